"""The agent clients: where each keeps its servers, hooks and rules, and how it starts them."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import click

from tephra.cli.executable_path import INSTALL_ADVICE, locate
from tephra.cli.setup import approvals
from tephra.cli.setup.approvals import Approval
from tephra.cli.setup.config import Config, nested, render
from tephra.cli.setup.entry import Entry
from tephra.cli.setup.hooks import CommandHooks, CursorHooks, OpencodePlugin
from tephra.cli.setup.rules import Rules
from tephra.cli.setup.target import Outcome, Part, Request, config_home, folder_from


@dataclass(frozen=True)
class Client:
    title: str
    # Its command, and a folder that it makes: either shows that it is installed.
    program: str | None
    own_folder: Path
    # The file that holds Tephra's entry. It is in the project, or in `own_folder` if `per_user`.
    file: str
    entry: Entry
    per_user: bool = False
    # Whether it expands ${workspaceFolder} and ${userHome}.
    has_variables: bool = False
    starts_in_project: bool = True
    hooks: Part | None = None
    rules: Rules | None = None
    # Returns the approvals that the client needs, given the path of the entry's file.
    needs: Callable[[Path], Sequence[Approval]] = lambda file: ()
    # What the user must know of the hooks.
    hooks_note: str | None = None

    def path(self) -> Path:
        return (self.own_folder if self.per_user else Path.cwd()) / self.file

    def is_on_machine(self) -> bool:
        return bool(self.program and shutil.which(self.program)) or os.path.isdir(self.own_folder)

    def is_set_up(self) -> bool:
        config = Config(self.path())
        return self._entry_in(config).is_in(config)

    def sample(self, request: Request) -> str:
        entry = self._entry()
        fresh = entry.fresh(self._command(entry), self._root_flags(entry, request, []))
        return render(self.path(), nested(entry.keys, fresh))

    def install(self, request: Request) -> Outcome:
        config = Config(self.path())
        entry = self._entry_in(config)
        flags = self._root_flags(entry, request, entry.words(config) or [])
        entry.merge(config, self._command(entry), flags)
        words = entry.words(config) or []
        return Outcome(config.save(), f"The entry runs: {shlex.join(words)}", self._notes(words))

    def remove(self) -> Outcome:
        config = Config(self.path())
        self._entry_in(config).remove(config)
        return Outcome(config.save(), "the entry")

    def hides_tools(self) -> bool:
        config = Config(self.path())
        return bool(self._entry_in(config).unset_settings(config))

    def approvals(self) -> Sequence[Approval]:
        return self.needs(self.path())

    def _entry(self) -> Entry:
        variables = {"${workspaceFolder}": Path.cwd(), "${userHome}": Path.home()}
        return replace(self.entry, variables=variables if self.has_variables else {})

    def _entry_in(self, config: Config) -> Entry:
        return self._entry()

    def _command(self, entry: Entry) -> str:
        """The command to write in the entry.

        A full path works without the shell's PATH. But a project's file gets committed, so it gets
        the bare name where possible, unless the client's variables can abbreviate the path.
        """
        if self.per_user or self.has_variables:
            return entry.abbreviate(locate().path)
        return locate().in_a_terminal

    def _root_flags(self, entry: Entry, request: Request, words: Sequence[str]) -> list[str]:
        present = [value for flag, value in pairwise(words) if flag == "--root"]
        present += [word.removeprefix("--root=") for word in words if word.startswith("--root=")]
        roots = request.roots
        if not (roots or present or self.starts_in_project):
            roots = [Path.cwd()]
            if not self.has_variables and Path.cwd() in (Path.home().resolve(), Path("/")):
                raise click.UsageError("Run this in your project's folder, or pass --root DIR.")
        wanted = dict.fromkeys(map(entry.abbreviate, roots))
        return [word for root in wanted if root not in present for word in ("--root", root)]

    def _notes(self, words: Sequence[str]) -> list[str]:
        notes = []
        if not self.per_user and os.path.isabs(words[0]):
            notes.append("That path is this machine's: think before you commit the file.")
        if not locate().on_path:
            notes.append(f"This `tephra` is not on your PATH. {INSTALL_ADVICE}")
        if os.environ.get("TEPHRA_RUNTIME_DIR") and not self.entry.passes_on:
            notes.append("TEPHRA_RUNTIME_DIR is set here. Set it in the entry's environment too.")
        return notes


class _Opencode(Client):
    def path(self) -> Path:
        commented = super().path().with_suffix(".jsonc")
        return commented if commented.exists() else super().path()

    def _entry_in(self, config: Config) -> Entry:
        """Version 2 nests its servers one level down, and still reads version 1's layout."""
        servers = config.get(("mcp",), dict) or {}
        if "servers" in servers and "tephra" not in servers:
            return replace(self._entry(), keys=("mcp", "servers", "tephra"))
        return self._entry()


_HOME = Path.home()
_APP_DATA = _HOME / "Library/Application Support" if sys.platform == "darwin" else config_home()
_USUAL = Entry(("mcpServers", "tephra"), "mcp")

CLIENTS = {
    "claude-code": Client(
        "Claude Code",
        "claude",
        _HOME / ".claude",
        ".mcp.json",
        replace(_USUAL, show_tools={"alwaysLoad": True}),
        hooks=CommandHooks("claude-code", ".claude/settings.json"),
        rules=Rules(("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"), "CLAUDE.md"),
        needs=approvals.for_claude_code,
    ),
    "codex": Client(
        "Codex",
        "codex",
        folder_from("CODEX_HOME", ".codex"),
        "config.toml",
        Entry(
            ("mcp_servers", "tephra"),
            "mcp",
            show_tools={"omit_tools_from": ["deferred"]},
            passes_on="env_vars",
        ),
        per_user=True,
        hooks=CommandHooks("codex", ".codex/hooks.json", searches_path=False),
        rules=Rules(("AGENTS.override.md", "AGENTS.md"), "AGENTS.md"),
        needs=approvals.for_codex,
        hooks_note="Run /hooks in Codex and trust Tephra's. Until then it silently skips them.",
    ),
    "cursor": Client(
        "Cursor",
        "cursor",
        _HOME / ".cursor",
        ".cursor/mcp.json",
        _USUAL,
        has_variables=True,
        starts_in_project=False,
        hooks=CursorHooks("cursor", ".cursor/hooks.json", searches_path=False),
        rules=Rules((), "AGENTS.md"),
        hooks_note="These hooks are untried: they follow Cursor's documentation.",
    ),
    "vscode": Client(
        "VS Code",
        "code",
        _HOME / ".vscode",
        ".vscode/mcp.json",
        Entry(("servers", "tephra"), "mcp", kind="stdio"),
        has_variables=True,
        starts_in_project=False,
    ),
    "gemini": Client(
        "Gemini CLI",
        "gemini",
        _HOME / ".gemini",
        ".gemini/settings.json",
        _USUAL,
        hooks=CommandHooks("gemini", ".gemini/settings.json", timeout=10_000),
        rules=Rules((), "GEMINI.md"),
        needs=approvals.for_gemini,
    ),
    "opencode": _Opencode(
        "opencode",
        "opencode",
        _HOME / ".config/opencode",
        "opencode.json",
        Entry(("mcp", "tephra"), "mcp", kind="local", one_list=True),
        hooks=OpencodePlugin(),
        rules=Rules(("AGENTS.md", "CLAUDE.md"), "AGENTS.md"),
    ),
    "claude-desktop": Client(
        "Claude Desktop",
        None,
        _APP_DATA / "Claude",
        "claude_desktop_config.json",
        replace(_USUAL, searches_path=False),
        per_user=True,
        starts_in_project=False,
    ),
}
