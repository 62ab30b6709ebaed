"""What each agent client tells a hook, and how it wants to be answered."""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tephra.relay.wire import Message

_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
_FOLDER_KEYS = ("workdir", "dir_path", "working_directory")
_PATCHED_FILE = r"(?m)^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.*\S)"
_PATCH_COMMAND = r"""\s*(?:cd +(?:'([^']*)'|"([^"]*)"|([^\s&]+)) *&&\s*)?apply_patch\b"""
# Of a shell command, only this much is searched for the names of files.
_MAX_COMMAND = 20_000


class Dialect:
    """The hook format of Claude Code and Codex. Subclasses override it for the other clients."""

    before = "PreToolUse"
    after = "PostToolUse"
    prompt = "UserPromptSubmit"
    # Whether text that a hook gives before a tool runs reaches the model.
    hears_before = True

    def __init__(self, *, after_failure: str | None = None, **tools: str) -> None:
        """`tools` has the names of the client's tools that `edit`, `read` or run a `shell`."""
        self.actions = {name: action for action, names in tools.items() for name in names.split()}
        self.phases = {self.before: "before", self.after: "after", self.prompt: "prompt"}
        if after_failure:
            self.phases[after_failure] = "after"

    def tools_in(self, phase: str) -> list[str]:
        """The tools that need a hook in `phase`.

        A reading tool needs a hook only in the phase where a warning reaches the model.
        """
        return [
            name
            for name, action in self.actions.items()
            if phase != "prompt" and (action != "read" or self._warns_in(phase))
        ]

    def event(self, given: Message) -> Message:
        """The hub's form of a hook's input. Input that is not understood raises an error."""
        phase = self.phases[given["hook_event_name"]]
        cwd = given.get("cwd") or next(iter(given.get("workspace_roots", ())), os.curdir)
        event = {
            "phase": phase,
            "conversation": str(given.get("conversation_id") or given.get("session_id")),
            "cwd": os.path.abspath(cwd),
        }
        if phase == "prompt":
            return event
        tool, arguments = given["tool_name"], given["tool_input"]
        action, command = self.actions[tool], _first(arguments, ("command", "patchText"))
        folder = os.path.join(event["cwd"], _first(arguments, _FOLDER_KEYS))
        # Codex applies a patch itself, even if its model sends `apply_patch` to the shell.
        if action == "shell" and (patching := re.match(_PATCH_COMMAND, command)):
            action, folder = "edit", os.path.join(folder, "".join(patching.groups("")))
        files: list[str] = []
        if action == "shell":
            event["command"] = command[:_MAX_COMMAND]
        else:
            path = _first(arguments, _PATH_KEYS)
            files = [path] if path else re.findall(_PATCHED_FILE, command)
        return event | {
            "action": action,
            "tool": tool,
            "call": str(given.get("tool_use_id") or ""),
            "folder": folder,
            "files": [os.path.expanduser(file) for file in files],
            "warn": action == "read" or self._warns_in(phase),
        }

    def denial(self, reason: str) -> Message:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": self.before, **decision}}

    def note(self, event_name: str, text: str) -> Message:
        return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}

    def _warns_in(self, phase: str) -> bool:
        return phase == ("before" if self.hears_before else "after")


class _Gemini(Dialect):
    before, after, prompt = "BeforeTool", "AfterTool", "BeforeAgent"
    hears_before = False

    def denial(self, reason: str) -> Message:
        return {"decision": "deny", "reason": reason}


class _Cursor(Dialect):
    before, after, prompt = "preToolUse", "postToolUse", "beforeSubmitPrompt"
    hears_before = False

    def denial(self, reason: str) -> Message:
        return {"permission": "deny", "agent_message": reason, "user_message": reason}

    def note(self, event_name: str, text: str) -> Message:
        return {"additional_context": text}


class _Opencode(Dialect):
    """opencode has no command hooks, so the plugin that `tephra setup` writes sends its events."""

    before, after, prompt = "tool.execute.before", "tool.execute.after", "chat.message"
    hears_before = False

    def denial(self, reason: str) -> Message:
        return {"deny": reason}

    def note(self, event_name: str, text: str) -> Message:
        return {"note": text}


def _first(arguments: Message, keys: tuple[str, ...]) -> str:
    return next((value for key in keys if isinstance(value := arguments.get(key), str)), "")


DIALECTS = {
    "claude-code": Dialect(
        edit="Edit Write MultiEdit NotebookEdit",
        read="Read",
        shell="Bash",
        after_failure="PostToolUseFailure",
    ),
    "codex": Dialect(edit="apply_patch", shell="Bash"),
    "cursor": _Cursor(
        edit="Write Delete", read="Read", shell="Shell", after_failure="postToolUseFailure"
    ),
    "gemini": _Gemini(edit="replace write_file", read="read_file", shell="run_shell_command"),
    "opencode": _Opencode(edit="edit write apply_patch", read="read", shell="bash"),
}
