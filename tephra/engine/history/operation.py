"""One entry of the history. It points into its files' logs, and holds no text itself."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Enum
from itertools import compress, repeat
from pathlib import Path
from typing import NamedTuple

from tephra.workspace.document import Document
from tephra.workspace.snapshot import HardLink
from tephra.workspace.write_buffer_or_disk import Written


class Kind(Enum):
    """What an operation did, whichever tool asked for it. The journal stores the values."""

    COPY = "copy"
    CUT = "cut"
    PASTE = "paste"
    MOVE = "move"
    REPLACE = "replace"
    FILE = "file"
    UNDO = "undo"


class Role(Enum):
    """Whether a file gave text that went elsewhere, received such text, or neither."""

    SOURCE = "source"
    DESTINATION = "destination"
    OTHER = "other"
    # The call did not name the file, and only mended its imports. Replies leave it out of their
    # list of edited files.
    IMPORTER = "importer"

    @property
    def opposite(self) -> Role:
        return {Role.SOURCE: Role.DESTINATION, Role.DESTINATION: Role.SOURCE}.get(self, self)


class EditId(NamedTuple):
    """The least that can be kept or taken back: one edit of a step, or one file operation."""

    rev: int
    position: int


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """An operation's step in one file."""

    document: Document
    rev: int
    role: Role = Role.OTHER
    # If it created the file: the folders made for it.
    made: Sequence[Path] | None = None
    # If it removed the file: the encoding to make it in again.
    removed_in: str | None = None
    edit_count: int = 1
    # The hard link that was written, if the document goes by another.
    link: HardLink | None = None

    @classmethod
    def of(cls, written: Written, role: Role) -> Part:
        snapshot = written.write.snapshot
        removed_in = snapshot.content.label if written.removed else None
        rev, edit_count = written.step.rev, len(written.step.change.edits)
        return cls(written.document, rev, role, written.made, removed_in, edit_count, snapshot.link)

    @property
    def edits(self) -> list[EditId]:
        """The ids of the part's edits. Creating an empty file counts as one edit."""
        return [EditId(self.rev, position) for position in range(self.edit_count or 1)]

    @property
    def path(self) -> Path:
        """Where the file is now."""
        return self.document.path


@dataclass(frozen=True, slots=True)
class Label:
    """A few words for the human. They may name a symbol, so no journal keeps them."""

    # In the present tense, such as "move parse to util.py".
    to_do: str
    # For a cut or a move: how many lines were taken from each file, or arrived there.
    lines: Sequence[tuple[Document, int]] = ()


@dataclass(eq=False, slots=True, weakref_slot=True)
class Operation:
    id: int
    kind: Kind
    tool: str
    agent: str
    session_id: str
    # Its files, under the names that they had then.
    paths: Sequence[Path]
    summary: str = ""
    # Its changes of text, in the order written, and then its file operations.
    parts: list[Part] = field(default_factory=list)
    file_parts: list[Part] = field(default_factory=list)
    # It is not known whether one of its parts landed.
    in_doubt: bool = False
    # This undo of a move did not carry the text from one place to the other, so it has no redo.
    partial: bool = False
    # Instructions for reverting the operation by hand. Only a journal of format 1 sets this,
    # because its file operations have no inverse.
    way_back: str | None = None
    undone_by: Operation | None = None
    # The operations that this one undid, oldest first.
    undoes: Sequence[Operation] = ()
    # Set instead of `undoes` if any of those operations was not undone in full.
    undoes_in_part: Sequence[Operation] = ()
    # Each undo that reverted only some of this operation's edits, with those edits.
    undone_in_part: Sequence[tuple[Operation, frozenset[EditId]]] = ()
    # The human has accepted all of it, or these of its edits.
    kept: bool = False
    kept_edits: frozenset[EditId] = frozenset()
    human: bool = False
    # For a paste: the operation that filled its slots, if one filled them all.
    fed_by: Operation | None = None
    # It took every occurrence of some text, undid several operations in turn, or undid an operation
    # that did either.
    sweeping: bool = False
    # The number of its run. An undo by the human takes the run number of what it undid.
    run: int = 0
    label: Label | None = None
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    # The position of its call in the order sent. Parallel calls may finish in another order.
    sent: int = 0

    @property
    def is_undo(self) -> bool:
        return self.kind is Kind.UNDO

    @property
    def undone(self) -> bool:
        if (standing := self.standing()) is None:
            return True
        return bool(standing.undone_in_part) and standing.edits <= standing.taken_back

    @property
    def edits(self) -> set[EditId]:
        return {edit for part in self.all_parts for edit in part.edits}

    @property
    def taken_back(self) -> set[EditId]:
        """Those of its edits that partial undos have reverted."""
        return {edit for undo, edits in self.undone_in_part if not undo.undone for edit in edits}

    @property
    def last_undo(self) -> Operation | None:
        """The newest undo of any of its edits that is still in force. Undoing that is a redo."""
        last = self
        while last.undone_by:
            last = last.undone_by
        if (standing := self.standing()) is None:
            return last
        undos = (undo.standing() for undo, _ in reversed(standing.undone_in_part))
        return next(filter(None, undos), None)

    @property
    def all_parts(self) -> list[Part]:
        return self.parts + self.file_parts

    @property
    def all_paths(self) -> list[Path]:
        """Its files' paths at the time, and the paths that renames have given them since."""
        now = (part.path for part in self.all_parts if not part.document.in_trash)
        return list(dict.fromkeys([*self.paths, *now]))

    @property
    def revertible(self) -> bool:
        """Whether its files' logs still reach back to it."""
        parts = (self.standing() or self).all_parts
        return bool(parts) and all(part.document.holds(part.rev) for part in parts)

    @property
    def reverted(self) -> Sequence[Operation]:
        """What it undid, in full or in part."""
        return self.undoes or self.undoes_in_part

    @property
    def first(self) -> Operation:
        """The operation with which a chain of undos and redos began."""
        operation = self
        while operation.undoes:
            operation = operation.undoes[-1]
        return operation

    @property
    def is_compound(self) -> bool:
        """Whether it undid several operations at once, or is a redo or undo of such an undo."""
        operation = self
        while len(operation.reverted) == 1:
            operation = operation.reverted[0]
        return bool(operation.reverted)

    @property
    def has_first_effect(self) -> bool:
        """Whether it is the first operation of its chain, or a redo of that."""
        operation, depth = self, 0
        while operation.reverted:
            operation, depth = operation.reverted[-1], depth + 1
        return depth % 2 == 0

    def mark_undone(
        self, whole: Sequence[Operation], in_part: Mapping[Operation, frozenset[EditId]]
    ) -> None:
        """Record this operation as the undo of `whole`, and of the given edits of `in_part`."""
        self.undoes, self.undoes_in_part = whole, (*in_part,)
        for operation in whole:
            operation.undone_by = self
        for operation, edits in in_part.items():
            operation.undone_in_part = [*operation.undone_in_part, (self, edits)]
        if len(whole) == 1 and len(redone := whole[0].undoes) == 1:
            self._keep_as(redone[0])
        if self.human:
            self.run = max((one.run for one in self.reverted), default=0)

    def _keep_as(self, original: Operation) -> None:
        """Mark as kept in this redo the edits that were kept in the original.

        If a file now has a different number of edits and any was kept, all of them count as kept.
        """
        before = {one.document: one for one in original.all_parts}
        for part in self.all_parts if original.kept_edits else ():
            old = before[part.document].edits if part.document in before else []
            kept = [edit in original.kept_edits for edit in old]
            same = len(kept) == len(part.edits)
            self.kept_edits |= set(compress(part.edits, kept if same else repeat(any(kept))))

    def parts_as(self, role: Role) -> list[Part]:
        return [part for part in self.parts if part.role is role]

    @property
    def spans_files(self) -> bool:
        """Whether it took text from one file to another."""
        return bool(self.parts_as(Role.SOURCE) and self.parts_as(Role.DESTINATION))

    def in_force(self) -> Operation | None:
        """This operation, or the redo that stands for it; None while it is undone."""
        operation: Operation | None = self
        while operation and operation.undone_by:
            operation = operation.undone_by.undone_by
        return operation

    def standing(self, among: int = 1) -> Operation | None:
        """As `in_force`, but stops before a redo that did more than bring back `among` operations.

        The operation or redo before that one is returned instead.
        """
        if self.in_force() is None:
            return None
        operation = self
        while (undo := operation.undone_by) and (redo := undo.undone_by):
            if len(undo.undoes) > among or len(redo.undoes) > 1 or undo.partial:
                break
            operation = redo
        return operation
