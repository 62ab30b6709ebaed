"""What a client wants the user to approve before it will use Tephra. `--allow` grants it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tephra.cli.setup.config import Config, Keys, nested, render
from tephra.cli.setup.target import CannotSetUp, Outcome, Request, folder_from


@dataclass(frozen=True)
class Approval:
    """A setting that grants one approval.

    If `value` is a list, the setting is a list that must contain `value[0]`.
    """

    file: Path
    keys: Keys
    value: object
    # What it lets the client do, and how to grant it by hand.
    grants: str
    step: str
    # Trust in a folder is not about Tephra alone, so `--remove` leaves it.
    is_ours: bool = True
    # Whether another setting has the same effect.
    implied: Callable[[Config], bool] = lambda config: False

    def path(self) -> Path:
        return self.file

    def is_set_up(self) -> bool:
        config = Config(self.file)
        if isinstance(self.value, list):
            return self.value[0] in (config.get(self.keys, list) or []) or self.implied(config)
        return config.get(self.keys, object) == self.value or self.implied(config)

    def sample(self, request: Request) -> str:
        return render(self.file, nested(self.keys, self.value))

    def install(self, request: Request) -> Outcome:
        config = Config(self.file)
        if not self.is_set_up():
            if not self.is_ours and Path.home().resolve().is_relative_to(Path.cwd()):
                raise CannotSetUp("that would trust your whole home folder. Run this in a project.")
            if isinstance(self.value, list):
                config.append(self.keys, self.value[0])
            else:
                config.put(self.keys, self.value)
        return Outcome(config.save(), f"Approval to {self.grants}")

    def remove(self) -> Outcome:
        config = Config(self.file)
        if self.is_ours and isinstance(self.value, list):
            config.discard(self.keys, self.value[0])
        return Outcome(config.save(), f"the approval to {self.grants}")


_START, _CALL = "start Tephra", "call Tephra's tools without asking"


def for_claude_code(entry_file: Path) -> Sequence[Approval]:
    file = Path.cwd() / ".claude/settings.local.json"
    return (
        Approval(
            file,
            ("enabledMcpjsonServers",),
            ["tephra"],
            _START,
            "start `claude` here, trust the folder, and accept the MCP server tephra",
            implied=lambda config: config.get(("enableAllProjectMcpServers",), object) is True,
        ),
        Approval(
            file,
            ("permissions", "allow"),
            ["mcp__tephra"],
            _CALL,
            "add mcp__tephra under /permissions, or pass `--allowedTools mcp__tephra`",
        ),
    )


def for_codex(entry_file: Path) -> Sequence[Approval]:
    return (
        Approval(
            entry_file,
            ("projects", str(Path.cwd()), "trust_level"),
            "trusted",
            "read this folder's settings and hooks",
            "start `codex` here and trust the folder",
            is_ours=False,
        ),
        Approval(
            entry_file,
            ("mcp_servers", "tephra", "default_tools_approval_mode"),
            "approve",
            _CALL,
            f'set default_tools_approval_mode = "approve" in [mcp_servers.tephra] in {entry_file}',
        ),
    )


def for_gemini(entry_file: Path) -> Sequence[Approval]:
    usual = folder_from("GEMINI_CLI_HOME", "") / ".gemini/trustedFolders.json"
    return (
        Approval(
            Path(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or usual),
            (str(Path.cwd()),),
            "TRUST_FOLDER",
            "read this folder's settings, servers and hooks",
            "start `gemini` here and trust the folder, or run /permissions there",
            is_ours=False,
            implied=_gemini_trusts_a_parent,
        ),
        Approval(
            entry_file,
            ("mcpServers", "tephra", "trust"),
            True,
            _CALL,
            f'set "trust": true in mcpServers.tephra in {entry_file}',
        ),
    )


def _gemini_trusts_a_parent(config: Config) -> bool:
    """The nearest folder that has a rule decides."""
    rules = (config.get((str(one),), str) for one in (Path.cwd(), *Path.cwd().parents))
    return next(filter(None, rules), None) in ("TRUST_FOLDER", "TRUST_PARENT")
