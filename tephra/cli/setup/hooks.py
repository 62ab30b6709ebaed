"""Installs the hooks that make a client run `tephra hook` before and after its own tools."""

import json
import re
import shlex
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from tephra.cli.executable_path import can_run, locate
from tephra.cli.setup.config import Config, Keys, render
from tephra.cli.setup.target import CannotSetUp, Outcome, Request
from tephra.cli.setup.text_file import TextFile
from tephra.relay.hook_dialects import DIALECTS

_SUMMARY = "Hooks that guard unsaved buffers, and record the client's own edits"
_OUTDATED = "its hooks are not those of this version of Tephra, or will not find it."
_PROGRAM = r""".*\btephra(?:\.exe)?['"]?"""
_ONE_COMMAND = r"""(?:'[^']*'|"[^"]*"|[^'";&|\n])*(?:\|\| exit 0)?"""


@dataclass(frozen=True)
class CommandHooks:
    """Hooks that a client reads from the `hooks` key of a JSON file.

    Each event there has a list of groups, and each group has commands and a tool matcher.
    """

    client: str
    file: str
    # Ten seconds, in the client's unit.
    timeout: int = 10
    # Whether the hook will have the PATH of the user's shell.
    searches_path: bool = True

    def path(self) -> Path:
        return Path.cwd() / self.file

    def is_set_up(self) -> bool:
        config = Config(self.path())
        found = {event: self._ours(config, event) for event in self._wanted()}
        if not any(found.values()):
            return False
        if not all(self._is_current(config, event) for event in found):
            raise CannotSetUp(_OUTDATED)
        return True

    def sample(self, request: Request) -> str:
        groups = {event: [group] for event, group in self._wanted().items()}
        return render(self.path(), {"hooks": groups})

    def install(self, request: Request) -> Outcome:
        config = Config(self.path())
        self._prepare(config)
        for event, group in self._wanted().items():
            if not self._is_current(config, event):
                self._take_out(config, event)
                config.append(("hooks", event), group)
        return Outcome(config.save(), _SUMMARY)

    def remove(self) -> Outcome:
        config = Config(self.path())
        for event in self._wanted():
            self._take_out(config, event)
        self._tidy(config)
        return Outcome(config.save(), "the hooks")

    def _wanted(self) -> dict[str, dict[str, Any]]:
        dialect, groups = DIALECTS[self.client], {}
        for event, phase in dialect.phases.items():
            tools = dialect.tools_in(phase)
            groups[event] = ({"matcher": "|".join(tools)} if tools else {}) | self._group()
        return groups

    def _group(self) -> dict[str, Any]:
        return {"hooks": [{"type": "command", "command": self._command(), "timeout": self.timeout}]}

    def _command(self) -> str:
        """A colleague who shares the file may lack `tephra`. That must not block their tools."""
        program = locate()
        if self.searches_path or not program.path.is_relative_to(Path.home()):
            word = shlex.quote(program.in_a_terminal if self.searches_path else str(program.path))
        else:
            word = "~/" + shlex.quote(program.path.relative_to(Path.home()).as_posix())
        return f"{word} hook {self.client} || exit 0"

    def _handlers(self, config: Config, group: Keys) -> list[Keys]:
        count = len(config.get((*group, "hooks"), list) or [])
        return [(*group, "hooks", index) for index in range(count)]

    def _ours(self, config: Config, event: str) -> list[tuple[Keys, str]]:
        """Each of Tephra's handlers, and the part of its command that names the program.

        One that runs another command as well is the user's, and is never rewritten or removed.
        """
        pattern = re.compile(rf"(?={_ONE_COMMAND}\Z)({_PROGRAM}) hook {self.client}\b")
        return [
            (handler, match[1])
            for index in range(len(config.get(("hooks", event), list) or []))
            for handler in self._handlers(config, ("hooks", event, index))
            if (match := pattern.match(config.get((*handler, "command"), str) or ""))
        ]

    def _is_current(self, config: Config, event: str) -> bool:
        """Whether the event has exactly one Tephra handler, with the right matcher and program.

        Nothing else is compared, so the user's own time limit or a wrapper such as `uv run` stays.
        """
        match self._ours(config, event):
            case [(handler, program)]:
                matcher = config.get((*handler[:3], "matcher"), str)
                return matcher == self._wanted()[event].get("matcher") and _starts(program)
        return False

    def _take_out(self, config: Config, event: str) -> None:
        for handler, _ in reversed(self._ours(config, event)):
            is_alone = len(self._handlers(config, handler[:3])) == 1
            config.delete(handler[:3] if is_alone else handler)

    def _prepare(self, config: Config) -> None:
        """Add what the file needs beside its hooks."""

    def _tidy(self, config: Config) -> None:
        """Remove what `_prepare` added, if no hooks are left."""


class CursorHooks(CommandHooks):
    """Cursor's hooks file has a version, and a matcher beside each command in place of groups."""

    def sample(self, request: Request) -> str:
        return render(self.path(), {"version": 1, **json.loads(super().sample(request))})

    def _group(self) -> dict[str, Any]:
        return {"command": self._command(), "timeout": self.timeout}

    def _handlers(self, config: Config, group: Keys) -> list[Keys]:
        return [group]

    def _prepare(self, config: Config) -> None:
        if config.get(("version",), object) is None:
            config.put(("version",), 1)

    def _tidy(self, config: Config) -> None:
        if config.get((), dict) == {"version": 1}:
            config.delete(("version",))


class OpencodePlugin:
    """opencode's hooks are a plugin file that Tephra writes and recognises by its first line."""

    def path(self) -> Path:
        return Path.cwd() / ".opencode/plugins/tephra.js"

    def is_set_up(self) -> bool:
        text = self._file().text
        if text and text != self.sample(Request()) + "\n":
            raise CannotSetUp(_OUTDATED)
        return bool(text)

    def sample(self, request: Request) -> str:
        tools = {phase: DIALECTS["opencode"].tools_in(phase) for phase in ("before", "after")}
        settings = json.dumps({"program": locate().in_a_terminal, **tools})
        return _template().replace("{ /* settings */ }", settings).strip()

    def install(self, request: Request) -> Outcome:
        file = self._file()
        file.text = self.sample(request) + "\n"
        return Outcome(file.save(), _SUMMARY)

    def remove(self) -> Outcome:
        file = self._file()
        file.text = ""
        return Outcome(file.save(), "the hooks")

    def _file(self) -> TextFile:
        file = TextFile(self.path())
        if file.text and not file.text.startswith(_template().partition("\n")[0]):
            raise CannotSetUp("`tephra setup` did not make it. Move it away and run this again.")
        return file


def _template() -> str:
    return files("tephra.cli.setup").joinpath("opencode_plugin.js").read_text("utf-8")


def _starts(command: str) -> bool:
    """Whether the command can run. A wrapper, or a path with a variable, is taken on trust."""
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    return len(words) > 1 or "$" in command or can_run(str(Path(words[0]).expanduser()))
