"""A server's entry in a configuration: how to start it, and whatever its user has added."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tephra.cli.executable_path import can_run
from tephra.cli.setup.config import Config, Keys
from tephra.cli.setup.target import CannotSetUp

# A client's server and its hooks must agree on this, or they talk to different hubs.
_RUNTIME_VARIABLE = "TEPHRA_RUNTIME_DIR"


@dataclass(frozen=True)
class Entry:
    keys: Keys
    subcommand: str
    # The entry's `type`, where the client wants one.
    kind: str | None = None
    # Whether `command` is a list that holds the arguments too.
    one_list: bool = False
    # Whether the client has the shell's PATH.
    searches_path: bool = True
    # The folders that the client can name with a variable.
    variables: Mapping[str, Path] = field(default_factory=dict)
    # Without these settings, the client hides Tephra's tools behind a search.
    show_tools: Mapping[str, object] = field(default_factory=dict)
    # The name of the setting that lists environment variables to pass to the server, for a client
    # that passes on no others.
    passes_on: str | None = None

    def fresh(self, program: str, flags: Sequence[str] = ()) -> dict[str, Any]:
        arguments = [self.subcommand, *flags]
        kind = {"type": self.kind} if self.kind else {}
        if self.one_list:
            return {**kind, "command": [program, *arguments]}
        variables = {self.passes_on: [_RUNTIME_VARIABLE]} if self.passes_on else {}
        return {**kind, "command": program, "args": arguments, **self.show_tools, **variables}

    def words(self, config: Config) -> list[str] | None:
        """The entry's command line, or None if there is no entry."""
        if config.get(self.keys, dict) is None:
            return None
        words = config.get(self._list_keys, list) or []
        if not self.one_list:
            words = [config.get((*self.keys, "command"), str), *words]
        if self.subcommand not in words[1:] or not all(isinstance(one, str) for one in words):
            raise CannotSetUp(f"its tephra entry does not run `tephra {self.subcommand}`.")
        return list(words)

    def is_in(self, config: Config) -> bool:
        words = self.words(config)
        if words and self._command_is_missing(words):
            raise CannotSetUp(f"its command, {words[0]}, will not be found.")
        return words is not None

    def merge(self, config: Config, program: str, flags: Sequence[str] = ()) -> None:
        """Add the entry. In one that is there, mend a missing command and append `flags`."""
        words = self.words(config)
        if words is None:
            config.put(self.keys, self.fresh(program, flags))
            return
        if self._command_is_missing(words):
            config.put((*self._list_keys, 0) if self.one_list else (*self.keys, "command"), program)
        if self.kind and config.get((*self.keys, "type"), str) is None:
            config.put((*self.keys, "type"), self.kind)
        for key in self.unset_settings(config):
            config.put((*self.keys, key), self.show_tools[key])
        if self.passes_on:
            keys = (*self.keys, self.passes_on)
            if _RUNTIME_VARIABLE not in (config.get(keys, list) or []):
                config.append(keys, _RUNTIME_VARIABLE)
        for flag in flags:
            config.append(self._list_keys, flag)

    def unset_settings(self, config: Config) -> list[str]:
        return [key for key in self.show_tools if config.get((*self.keys, key), object) is None]

    def remove(self, config: Config) -> None:
        """An entry of this name that runs something else is refused."""
        if self.words(config):
            config.delete(self.keys)

    def abbreviate(self, path: Path) -> str:
        for variable, folder in self.variables.items():
            if path.is_relative_to(folder):
                return (variable / path.relative_to(folder)).as_posix()
        return str(path)

    @property
    def _list_keys(self) -> Keys:
        return (*self.keys, "command" if self.one_list else "args")

    def _command_is_missing(self, words: Sequence[str]) -> bool:
        """A wrapper such as `uv run`, or a variable that we do not know, is taken on trust."""
        program = words[0]
        for variable, folder in self.variables.items():
            program = program.replace(variable, str(folder))
        if Path(program).stem != "tephra" or "$" in program or "{" in program:
            return False
        return not (can_run(program) and (self.searches_path or Path(program).name != program))
