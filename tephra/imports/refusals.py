"""Why a resolver will not let a move happen. Paths and symbols are those from before the move."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tephra.syntax.refusals import ParserLimit


class ImportRefusal(Exception):
    """The move would break the project, so nothing may change."""


@dataclass
class NameConflict(ImportRefusal):
    """A name means one thing to the arriving code and another in the file at `path`."""

    name: str
    path: Path
    # Each meaning in a few words, such as "from os import path" or "defined at line 12".
    arriving: str
    present: str


@dataclass
class ImportCycle(ImportRefusal):
    """An import would fail at run time, as `name` is read before its module has bound it."""

    name: str
    # Each file loads the next, and the last is the one that has not bound the name yet.
    chain: Sequence[Path]
    # Symbols of the source that break the cycle if they move too. Empty if none were found.
    also_move: Sequence[str] = ()


@dataclass
class Inseparable(ImportRefusal):
    """A variable would be parted from code that assigns to it, which no import can do."""

    name: str
    # The symbols of the source that have to go along: the variable, or the code that assigns.
    also_move: Sequence[str] = ()
    # True if the name would instead be parted from its other declarations, such as overloads.
    declared_twice: bool = False


@dataclass
class OutOfOrder(ImportRefusal):
    """As the destination loads, one piece would read `name` before a later piece has bound it."""

    name: str


@dataclass
class TooHardToParse(ImportRefusal):
    path: Path
    limit: ParserLimit


@dataclass
class Unmendable(ImportRefusal):
    """Any other reason, such as a source that does not parse or a path that no import can name."""

    path: Path
    # It follows the file's name in a sentence: "does not parse at line 3".
    why: str
