"""Reverts operations one after another, in memory, and adds that up to one plan."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tephra.engine.call import Call
from tephra.engine.history.file_operation_undo import FileUndo
from tephra.engine.history.operation import EditId, Operation, Part
from tephra.engine.history.replaced_file_check import look_at, was_replaced
from tephra.engine.history.text_undo import FileReversal, TextUndo
from tephra.engine.history.undo_draft import Draft
from tephra.engine.notes import KeptEncoding, Note
from tephra.engine.refusals import FileMovedOn, FileReplaced
from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.plan import TextChange
from tephra.errors import Refusal
from tephra.text.timeline import net
from tephra.workspace.document import Document
from tephra.workspace.editor_interface import Buffer
from tephra.workspace.file_operations import Convert, FileOperation, Rename
from tephra.workspace.snapshot import Snapshot


class Turn(NamedTuple):
    """What is reverted at once: an operation, or a cut with its paste, less any `spared` edits."""

    # The number by which a refusal names it.
    op: int
    targets: Sequence[Operation]
    parts: Sequence[Part]
    file_parts: Sequence[Part]
    spared: Collection[EditId] = ()

    @classmethod
    def of(cls, op: int, targets: Sequence[Operation], spared: Collection[EditId]) -> "Turn":
        def wanted(parts: Sequence[Part]) -> list[Part]:
            backwards = reversed(parts)
            return [
                one for one in backwards if not (spared and all(e in spared for e in one.edits))
            ]

        parts = [part for one in targets for part in wanted(one.parts)]
        file_parts = [part for one in targets for part in wanted(one.file_parts)]
        return cls(op, targets, parts, file_parts, spared)

    @property
    def all_parts(self) -> list[Part]:
        return [*self.parts, *self.file_parts]

    @property
    def edits(self) -> set[EditId]:
        return {one for part in self.all_parts for one in part.edits if one not in self.spared}

    def takes_all_of(self, part: Part) -> bool:
        return not (self.spared and any(one in self.spared for one in part.edits))


class Obstacle(NamedTuple):
    refusal: Refusal
    edits: Collection[EditId]


class Rewind:
    """Reverts turns one after another in memory. As part of a planner, it runs in a thread.

    It goes on past an obstacle as well as it can, so that all of them can be shown.
    """

    def __init__(
        self,
        call: Call,
        view_of: Callable[[Document, str | None], View],
        buffers: Sequence[Buffer] | None,
        turns: Sequence[Turn],
        *,
        single: bool = False,
        removes_open_files: bool = False,
    ) -> None:
        """With `buffers`, text that has gone is looked for in them and in the project.

        `turns` are those that will be reverted, and `single` promises that there is one.
        """
        self._call, self._view_of, self._buffers = call, view_of, buffers
        self._single, self._removes_open_files = single, removes_open_files
        # The files that the plan's own writes remove, with the folders that go too.
        self._unmade: dict[Draft, Sequence[Path]] = {}
        # The steps that are reverted in full. Steps from a journal are left out, because they are
        # not in their file's own log.
        self._revs: dict[Document, set[int]] = {}
        for turn in turns if len(turns) > 1 else ():
            for part in turn.parts:
                if part.rev > 0 and turn.takes_all_of(part):
                    self._revs.setdefault(part.document, set()).add(part.rev)
        self.drafts: dict[Document, Draft] = {}
        self.files = FileUndo(call)
        self.obstacles: list[Obstacle] = []
        self.notes: list[Note] = []

    def revert(self, turn: Turn) -> TextUndo | None:
        """None if the turn's text could not even be looked at."""
        try:
            for part in turn.file_parts:
                self._revert_file_part(turn, part)
        except Refusal as refusal:
            self.obstacles.append(Obstacle(refusal, turn.edits))
        try:
            parts = [(part, self._draft(turn.op, part)) for part in turn.parts]
            text = TextUndo(self._call, turn.op, turn.targets, parts, turn.spared)
        except Refusal as refusal:
            self.obstacles.append(Obstacle(refusal, turn.edits))
            return None
        with_overwrites = self._single and not self._call.session.human
        if blocked := text.blocked:
            self.obstacles.append(Obstacle(text.conflict(with_overwrites=with_overwrites), blocked))
        elif self._buffers is not None and (
            conflict := text.found_elsewhere(self._buffers, with_overwrites=with_overwrites)
        ):
            self.obstacles.append(Obstacle(conflict, turn.edits))
        self.notes += text.notes
        for file in text.files:
            if not file.is_lost:
                self._apply(file, turn)
        return text

    def finish(self) -> tuple[list[TextChange], list[FileOperation]]:
        """The plan's text changes and file operations. Files that regain moved text come first."""
        changes = list(self._changes())
        return changes, [one.operation for one in self.files.inverses]

    def _changes(self) -> Iterator[TextChange]:
        for draft in sorted(self.drafts.values(), key=lambda one: one.turn_to_write):
            if not draft.view.snapshot.document.in_trash:
                if draft.exists or draft in self._unmade:
                    yield draft.planned(self._unmade.get(draft))
            elif draft.exists and net(draft.pieces):
                self.files.rewrite_once_restored(draft)

    def _revert_file_part(self, turn: Turn, part: Part) -> None:
        document, inverse = part.document, part.document.inverses[part.rev]
        edit = next((p for p in turn.parts if p.document is document and p.edit_count), None)
        if isinstance(inverse, Convert) and edit:
            view = self._draft(turn.op, edit).view
            # The text matters more than its encoding, which only a saved file can change.
            if _stays_unsaved(view.snapshot):
                self.notes.append(KeptEncoding(view.name, inverse.source, inverse.encoding))
                return
        self.files.revert(turn.op, part, self.drafts.get(document), edited=edit is not None)
        if isinstance(inverse, Rename):
            now = look_at(document.path, lambda: self._view_of(document, None))
            if now and was_replaced(now, part.rev):
                raise FileReplaced(turn.op, inverse.path.name)

    def _draft(self, op: int, part: Part) -> Draft:
        document = part.document
        if self.files.where(document) is None:
            raise FileMovedOn(op, part.path.name)
        if part.link and part.link.is_parted_from(document.path):
            raise FileMovedOn(op, part.link.path.name)
        if document not in self.drafts:
            view = self._view_of(document, part.removed_in)
            if view.snapshot.document is not document:
                raise FileMovedOn(op, part.path.name)
            self.drafts[document] = Draft(view, self._revs.get(document, ()))
        return self.drafts[document]

    def _apply(self, file: FileReversal, turn: Turn) -> None:
        part, draft, reversal, change = file
        snapshot = draft.view.snapshot
        # A file that the operation created is not removed if others have written to it. As a rule,
        # it is not removed while it is open in an editor either.
        removable = not snapshot.buffer or (self._removes_open_files and not snapshot.unsaved)
        goes = part.made is not None and removable and len(draft.text) == -change.growth
        draft.play(part.role.opposite)
        if reversal.regions or draft.exists == goes:
            draft.revert(part, change, whole=turn.takes_all_of(part))
        if goes and self._single and not (snapshot.buffer or self.files.inverses):
            self._unmade[draft] = part.made or ()
        elif goes and draft.exists:
            self.files.remove(draft, part.made or ())
        elif not goes and not draft.exists:
            self.files.spare(snapshot.document)
        draft.exists = not goes


def _stays_unsaved(snapshot: Snapshot) -> bool:
    """Whether an edit would go to a buffer, and not on to the disk."""
    if snapshot.buffer is None:
        return False
    editor = snapshot.buffer.editor
    return snapshot.unsaved or not editor.has_plugin or editor.settings.save == "never"
