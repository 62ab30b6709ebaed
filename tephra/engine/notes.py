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
    """An editor still has a buffer open at a path that a file operation has acted on."""

    editor: str


@dataclass(frozen=True)
class BrokeSyntax(Note):
    line: int


@dataclass(frozen=True)
class LeftBehind(Note):
    """A type was cut or moved without its methods, or a table without its subtables."""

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
    """The ranges were joined in their source order, so that `name` is defined before its use."""

    name: str


@dataclass(frozen=True)
class OtherLevel(Note):
    """Pasted text is not indented like its target symbol, so it is in another block.

    This applies only to languages in which indentation defines the blocks.
    """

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
    """Matches that `all` left alone, as they appeared after the text that the call addressed."""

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
    """An undo restored the text in an unsaved buffer, so the `former` encoding is not back."""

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
