"""The interface between Tephra and one language's rules for imports.

A resolver is given the project `before` and `after` the text has moved, and answers with the edits
that `after` still needs. It runs in a thread, perhaps in several at once, and changes nothing.
Offsets count code points, in texts whose lines all end in LF.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from tephra.imports.project import Project
from tephra.text.change import Span


class Piece(NamedTuple):
    """One range of moved text. It may be any text, not only whole definitions."""

    # Its span in the source before the move, without the blank lines that went with it.
    taken: Span
    # Its span in the destination after the move. The text differs only if it was reindented.
    placed: Span


@dataclass(frozen=True)
class Move:
    """Text that left one file for another. The destination may be missing from `before`."""

    before: Project
    after: Project
    source: Path
    destination: Path
    pieces: Sequence[Piece]


@dataclass(frozen=True)
class Paste:
    """Text from a slot. Its source may have changed or gone since, or be the destination."""

    before: Project
    after: Project
    source: Path
    # The whole source when the slot was filled. `piece.taken` lies in this.
    source_text: str
    destination: Path
    piece: Piece


@dataclass(frozen=True)
class Rename:
    """A file or folder that went from `old` to `new`. Every resolver hears of every rename."""

    before: Project
    after: Project
    old: Path
    new: Path
    # The old and new path of each file that went, in any language.
    files: Mapping[Path, Path]

    def moved(self, path: Path) -> Path:
        """Where any path is afterwards."""
        return self.new / path.relative_to(self.old) if path.is_relative_to(self.old) else path


class Left(NamedTuple):
    """Something that the resolver saw and could not mend."""

    path: Path
    offset: int
    # A few words for the agent, such as "names shop.tax.RATE in a string".
    why: str


@dataclass
class Mending:
    """A resolver's answer. Paths and offsets are those of `after`."""

    # A file's edits may touch but not overlap. Insertions at one offset keep their order.
    edits: dict[Path, list[tuple[Span, str]]] = field(default_factory=dict)
    # Files to make, such as a new package's `__init__.py`.
    created: dict[Path, str] = field(default_factory=dict)
    left: list[Left] = field(default_factory=list)

    def replace(self, path: Path, span: Span, text: str) -> None:
        """Keep the span small: the human sees each edit, and undo has to find it again."""
        self.edits.setdefault(path, []).append((span, text))

    def insert(self, path: Path, offset: int, text: str) -> None:
        self.replace(path, Span(offset, offset), text)

    def leave(self, path: Path, offset: int, why: str) -> None:
        self.left.append(Left(path, offset, why))

    def applied_to(self, after: Project) -> Project:
        """The project as it will be, for a resolver that checks its own work."""
        texts = {path: _edited(after.text(path) or "", edits) for path, edits in self.edits.items()}
        return after.with_texts(texts | self.created)


class Resolver(Protocol):
    """One language, or a family whose files import one another. It may raise `ImportRefusal`."""

    @property
    def suffixes(self) -> tuple[str, ...]:
        """A move or paste comes here if both of its files have one of these."""

    def move(self, move: Move) -> Mending: ...

    def paste(self, paste: Paste) -> Mending: ...

    def rename(self, rename: Rename) -> Mending: ...

    def unresolved(self, move: Move) -> Sequence[str]:
        """The names that a move without mending leaves undefined in either of its two files.

        Every such move asks this, so it reads no other file and never refuses.
        """


def _edited(text: str, edits: Sequence[tuple[Span, str]]) -> str:
    parts, kept = [], 0
    for (start, end), new in sorted(edits, key=lambda edit: edit[0]):
        parts += [text[kept:start], new]
        kept = end
    return "".join([*parts, text[kept:]])
