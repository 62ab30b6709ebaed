"""What an agent should know of a call that succeeded. `tools.wording.notes` words each one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

LeadFate = Literal["kept", "replaced", "removed"]


@dataclass(frozen=True)
class Note:
    file: str


@dataclass(frozen=True)
class Unsaved(Note):
    # The file holds moved text that is on no disk.
    only_copy: bool = False


@dataclass(frozen=True)
class StillOpen(Note):
    """A file operation has left a buffer behind."""

    editor: str


@dataclass(frozen=True)
class BrokeSyntax(Note):
    line: int


@dataclass(frozen=True)
class LeftBehind(Note):
    """A type went without its methods, or a table without its subtables."""

    symbol: str
    parts: list[str]


@dataclass(frozen=True)
class EndingsConverted(Note):
    ending: str | None = None


class EndingAdded(Note):
    pass


@dataclass(frozen=True)
class BeforeIndentation(Note):
    """The anchor skipped a line's indentation, but the text went in front of it."""

    line: int
    result: str
    likely_char: int


@dataclass(frozen=True)
class Unresolved(Note):
    """A move without `imports` has left these names undefined."""

    names: Sequence[str]


@dataclass(frozen=True)
class Reordered(Note):
    """The ranges were joined in the order of their source, so that `name` is defined in time."""

    name: str


@dataclass(frozen=True)
class OtherLevel(Note):
    """Where indentation makes the blocks, text was not indented like the symbol that it names."""

    symbol: str


class LeftAddedLines(Note):
    """An undo removed a block, but not the lines that had been added inside it."""


class CarriedEdits(Note):
    """Moved text went back with the edits that were made to it in this file."""


@dataclass(frozen=True)
class LeadsHandled(Note):
    """What became of the comments and decorators above symbols that were replaced."""

    fate: LeadFate
    symbols: Sequence[str]


@dataclass(frozen=True)
class MatchesLeft(Note):
    """They appeared after the text that `all` was meant for."""

    count: int


class ReplacedNothing(Note):
    pass


class OverwroteUnread(Note):
    pass


@dataclass(frozen=True)
class WasValidUtf8(Note):
    source: str
    target: str


@dataclass(frozen=True)
class AlreadyTakenBack(Note):
    wholly: bool


@dataclass(frozen=True)
class KeptEncoding(Note):
    """An undo brought back the text in a buffer, and so not the `former` encoding."""

    encoding: str
    former: str


@dataclass(frozen=True)
class OtherHalf(Note):
    """The human's undo reached only one of a cut and its paste. `op` is the one that stands."""

    op: int


class StillCut(OtherHalf):
    pass


class StillPasted(OtherHalf):
    pass
