"""What every program that Tephra can configure has in common."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import click


class CannotSetUp(click.ClickException):
    """Why a target cannot be read or changed safely. Nothing was written."""


class Unfinished(CannotSetUp):
    """Part of the work was done. The message says which."""


@dataclass(frozen=True)
class Request:
    roots: Sequence[Path] = ()
    languages: Sequence[str] = ()
    hooks: bool = True
    rules: bool = True
    allow: bool = False


@dataclass(frozen=True)
class Outcome:
    changed: bool
    summary: str
    notes: Sequence[str] = ()


class Part(Protocol):
    """One thing that setup puts in one file or folder. Each method may raise `CannotSetUp`."""

    def path(self) -> Path: ...

    def is_set_up(self) -> bool:
        """Raises `CannotSetUp` for a setup that is there but will not work."""

    def sample(self, request: Request) -> str:
        """What a person would add by hand."""

    def install(self, request: Request) -> Outcome: ...

    def remove(self) -> Outcome: ...


class Target(Part, Protocol):
    """A program that setup configures. It is also the `Part` that Tephra needs to run there."""

    @property
    def title(self) -> str: ...

    def is_on_machine(self) -> bool: ...


def folder_from(variable: str, default: str) -> Path:
    """The folder that an environment variable names, or else `default` in the home folder."""
    return Path(os.environ.get(variable) or Path.home() / default)


def config_home() -> Path:
    if sys.platform == "win32":
        return folder_from("APPDATA", "AppData/Roaming")
    return folder_from("XDG_CONFIG_HOME", ".config")
