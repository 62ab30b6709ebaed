"""The text changes that revert one operation, or the conflict that prevents them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tephra.engine.call import Call
from tephra.engine.history.moved_text_search import find_elsewhere
from tephra.engine.history.operation import EditId, Kind, Operation, Part
from tephra.engine.history.undo_draft import Draft
from tephra.engine.notes import AlreadyTakenBack, CarriedEdits, LeftAddedLines, Note
from tephra.engine.refusals import CannotUndo
from tephra.engine.slots import Slot
from tephra.engine.transaction.file_view import View
from tephra.errors import Refusal
from tephra.text.addressing.address import Point, Range, address_of
from tephra.text.change import Change, Span
from tephra.text.clip import Clip
from tephra.text.text import Breaks
from tephra.text.timeline import Step
from tephra.text.undo.already_undone import holds_most, telling_lines
from tephra.text.undo.build_undo_change import Region, Reversal
from tephra.text.undo.keep_edits_to_moved_text import carry_edits
from tephra.text.undo.revert_step import Reverter, reversal_of_both
from tephra.workspace.editor_interface import Buffer


class Overwrite(NamedTuple):
    """How an agent can revert one region in spite of a conflict."""

    view: View
    region: Region
    address: Point | Range
    # The slot that holds the text to put there, if there is any.
    slot: str | None


@dataclass
class UndoConflict(Refusal):
    op: int
    # The files in which the operation's text has been changed, and those from which it has gone.
    changed: Sequence[str]
    gone: Sequence[str]
    # A file that seems to have that text now.
    found_in: str | None
    # Empty for the human, who has no slots to paste from, and for an undo of several operations.
    overwrites: Sequence[Overwrite]
    slots: Mapping[str, Slot]


class FileReversal(NamedTuple):
    part: Part
    draft: Draft
    reversal: Reversal
    change: Change

    @property
    def is_lost(self) -> bool:
        """Whether the file is missing, though the operation neither found nor left it that way."""
        unmade = self.part.made is not None and not self.reversal.regions
        return not (self.draft.exists or unmade or self.part.removed_in)


class TextUndo:
    """Part of a planner, so it runs in a thread. It leaves the drafts as they are."""

    def __init__(
        self,
        call: Call,
        op: int,
        targets: Sequence[Operation],
        parts: Sequence[tuple[Part, Draft]],
        spared: Collection[EditId] = (),
    ) -> None:
        self._call, self._op, self._spared = call, op, spared
        self._time = min(one.time for one in targets).timestamp()
        # A paste that is undone with its cut is a move too, and so is the redo of that.
        chain = [one for target in targets for one in (target, *target.undoes)]
        is_move = any(one.first.kind is Kind.MOVE or one.spans_files for one in targets)
        self._moves_text = is_move or len(targets) > 1 or any(len(one.undoes) > 1 for one in chain)
        self.files = self._reversals(parts)

    @property
    def partial(self) -> bool:
        """Whether this undo skips an edit of a move, so that a redo would not move the text."""
        return self._moves_text and any(
            any(edit.old.strip() or edit.new.strip() for edit in file.reversal.taken_back)
            or file.change.size < _size(file.reversal)
            for file in self.files
        )

    @property
    def notes(self) -> list[Note]:
        notes: list[Note] = []
        for _, draft, reversal, _ in self.files:
            if reversal.taken_back:
                notes.append(AlreadyTakenBack(draft.view.name, wholly=not reversal.regions))
            if any(region.leaves_lines for region in reversal.regions):
                notes.append(LeftAddedLines(draft.view.name))
            if reversal.carries_edits:
                notes.append(CarriedEdits(draft.view.name))
        return notes

    def places(self, file: FileReversal) -> Iterator[tuple[EditId, Span]]:
        """The span of each edit in the file's draft. Edits already taken back are left out."""
        for edit, regions in self._regions(file):
            yield edit, Span(regions[0].span.start, regions[-1].span.end)

    @property
    def blocked(self) -> set[EditId]:
        """The edits that cannot be reverted."""
        found: set[EditId] = set()
        for file in self.files:
            if file.is_lost:
                found.update(file.part.edits)
            elif file.reversal.blocked:
                own = [e for e, regions in self._regions(file) if any(r.disturbed for r in regions)]
                found.update(own or file.part.edits)
        return found

    def conflict(self, *, with_overwrites: bool) -> UndoConflict:
        gone = [one.draft.view.name for one in self.files if one.is_lost]
        return self._conflict(gone, None, with_overwrites)

    def found_elsewhere(
        self, buffers: Sequence[Buffer], *, with_overwrites: bool
    ) -> UndoConflict | None:
        """Text that has left its file was not taken back if another file has it now."""
        roots, own = self._call.session.roots, {one.draft.view.path for one in self.files}
        for _, draft, reversal, _ in self.files:
            lines = [line for edit in reversal.taken_back for line in telling_lines(edit.old)]
            if not lines or (draft.exists and not self._moves_text):
                continue
            view = draft.view
            for other, reverter in self._reverters.items():
                if other is not draft and all(reverter.regions):
                    added = "\n".join(edit.new for edit in reverter.later.since.edits)
                    if holds_most(lines, added):
                        return self._conflict([view.name], other.view.name, with_overwrites)
            if path := find_elsewhere(
                lines, view.snapshot, self._time, roots.folders, buffers, own
            ):
                return self._conflict([view.name], roots.name(path), with_overwrites)
        return None

    def _regions(self, file: FileReversal) -> Iterator[tuple[EditId, Sequence[Region]]]:
        reverter = self._reverters.get(file.draft)
        each = reverter.regions if reverter else [[*file.reversal.regions]]
        for edit in file.part.edits if each else ():
            # The last edits of a step may be reverted as one.
            if regions := each[min(edit.position, len(each) - 1)]:
                yield edit, regions

    def _reversals(self, parts: Sequence[tuple[Part, Draft]]) -> list[FileReversal]:
        """One reversal for each file, even where a cut and its paste both changed that file."""
        by_draft: dict[Draft, list[Part]] = {}
        for part, draft in parts:
            by_draft.setdefault(draft, []).append(part)
        self._reverters = reverters = {
            draft: Reverter(
                self._steps(part, draft),
                draft.text,
                self._spared_in(part),
                taken_back=part.rev in draft.reset,
            )
            for draft, (part, *more) in by_draft.items()
            if not more
        }
        if self._moves_text:
            carry_edits(list(reverters.values()))

        def reversal(draft: Draft, first: Part, last: Part) -> FileReversal:
            if draft in reverters:
                found = reverters[draft].reversal()
            else:
                earlier, later = self._steps(first, draft), self._steps(last, draft)
                found = reversal_of_both(earlier, later, draft.text)
            return FileReversal(last, draft, found, found.change(draft.text))

        return [reversal(draft, own[0], own[-1]) for draft, own in by_draft.items()]

    def _spared_in(self, part: Part) -> set[int]:
        return (
            {one.position for one in part.edits if one in self._spared} if self._spared else set()
        )

    def _steps(self, part: Part, draft: Draft) -> list[Step]:
        if steps := draft.steps_from(part):
            return steps
        raise CannotUndo(self._op, "too_old")

    def _conflict(
        self, gone: Sequence[str], found_in: str | None, with_overwrites: bool
    ) -> UndoConflict:
        session, tool = self._call.session, self._call.tool
        overwrites, slots = [], {}
        for _, draft, reversal, _ in self.files if with_overwrites else ():
            view, lines = draft.view, draft.view.text.lines
            for region in reversal.regions:
                if view.snapshot.exists or region.restore:
                    address, text = address_of(view.text, region.span, region.restore)
                    if name := session.slots.unused_name("undo") if text else None:
                        clip = Clip(text, cr_lines=lines.breaks is Breaks.CR)
                        first, last = lines.covering(*region.span)
                        slots[name] = Slot(clip, view.path, first, last, tool, automatic=True)
                    overwrites.append(Overwrite(view, region, address, name))
        changed = [one.draft.view.name for one in self.files if one.reversal.blocked]
        return UndoConflict(self._op, changed, gone, found_in, overwrites, slots)


def _size(reversal: Reversal) -> int:
    return sum(len(one.restore) + one.span.end - one.span.start for one in reversal.regions)
