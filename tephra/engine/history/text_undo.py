"""The text changes of one undo, in all of its files, or the conflict that prevents them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tephra.engine.call import Call
from tephra.engine.history.missing_text import find_elsewhere
from tephra.engine.history.operation import Kind, Operation, Part
from tephra.engine.notes import AlreadyTakenBack, CarriedEdits, LeftAddedLines, Note
from tephra.engine.refusals import CannotUndo
from tephra.engine.slots import Slot
from tephra.engine.transaction.plan import TextChange
from tephra.engine.transaction.view import View
from tephra.errors import Refusal
from tephra.text.addressing.address import Point, Range, address_of
from tephra.text.clip import Clip
from tephra.text.text import Breaks
from tephra.text.timeline import Step
from tephra.text.undo.moves import carry_edits
from tephra.text.undo.regions import Region, Reversal
from tephra.text.undo.reversal import Reverter, reversal_of_both
from tephra.text.undo.taken_back import holds_most, telling_lines
from tephra.workspace.editor import Buffer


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
    # Where its text has been changed, and where it has gone from.
    changed: Sequence[str]
    gone: Sequence[str]
    # A file that seems to have that text now.
    found_in: str | None
    # Empty for the human, who has no slots to paste from.
    overwrites: Sequence[Overwrite]
    slots: Mapping[str, Slot]


class _File(NamedTuple):
    part: Part
    view: View
    reversal: Reversal

    @property
    def is_lost(self) -> bool:
        """It is missing, which is neither how the operation found it nor how it left it."""
        unmade = self.part.made is not None and not self.reversal.regions
        return not (self.view.snapshot.exists or unmade or self.part.removed_in)


class TextUndo:
    """Part of a planner, so it runs in a thread."""

    def __init__(
        self, call: Call, op: int, targets: Sequence[Operation], parts: Sequence[tuple[Part, View]]
    ) -> None:
        self._call, self._op = call, op
        self._time = min(one.time for one in targets).timestamp()
        # A paste that is undone with its cut is a move too, and so is the redo of that.
        chain = [one for target in targets for one in (target, *target.undoes)]
        is_move = any(one.first.kind is Kind.MOVE for one in targets)
        self._moves_text = is_move or len(targets) > 1 or any(len(one.undoes) > 1 for one in chain)
        self._files = self._reversals(parts)
        if any(one.reversal.blocked or one.is_lost for one in self._files):
            raise self._conflict([one.view.name for one in self._files if one.is_lost])
        self.changes = [_change(*one) for one in self._files]

    @property
    def partial(self) -> bool:
        """Whether it leaves out an edit of a move, so that reverting it would not move the text."""
        pairs = zip(self._files, self.changes, strict=True)
        return self._moves_text and any(
            any(edit.old.strip() or edit.new.strip() for edit in file.reversal.taken_back)
            or planned.change.size < _size(file.reversal)
            for file, planned in pairs
        )

    @property
    def notes(self) -> list[Note]:
        notes: list[Note] = []
        for _, view, reversal in self._files:
            if reversal.taken_back:
                notes.append(AlreadyTakenBack(view.name, wholly=not reversal.regions))
            if any(region.leaves_lines for region in reversal.regions):
                notes.append(LeftAddedLines(view.name))
            if reversal.carries_edits:
                notes.append(CarriedEdits(view.name))
        return notes

    def require_text_nowhere_else(self, buffers: Sequence[Buffer]) -> None:
        """Text that has left its file was not taken back if another file has it now."""
        roots, own = self._call.session.roots, {one.view.path for one in self._files}
        for _, view, reversal in self._files:
            lines = [line for edit in reversal.taken_back for line in telling_lines(edit.old)]
            if not lines or (view.snapshot.exists and not self._moves_text):
                continue
            for other, reverter in self._reverters.items():
                if other is not view and all(reverter.regions):
                    added = "\n".join(edit.new for edit in reverter.later.since.edits)
                    if holds_most(lines, added):
                        raise self._conflict([view.name], other.name)
            if path := find_elsewhere(
                lines, view.snapshot, self._time, roots.folders, buffers, own
            ):
                raise self._conflict([view.name], roots.name(path))

    def _reversals(self, parts: Sequence[tuple[Part, View]]) -> list[_File]:
        """One for each file, even where a cut and its paste both changed it."""
        by_view: dict[View, list[Part]] = {}
        for part, view in parts:
            by_view.setdefault(view, []).append(part)
        self._reverters = reverters = {
            view: Reverter(self._steps(part, view), view.text)
            for view, (part, *more) in by_view.items()
            if not more
        }
        if self._moves_text:
            carry_edits(list(reverters.values()))

        def reversal(view: View, first: Part, last: Part) -> Reversal:
            if view in reverters:
                return reverters[view].reversal()
            return reversal_of_both(self._steps(first, view), self._steps(last, view), view.text)

        return [
            _File(own[-1], view, reversal(view, own[0], own[-1])) for view, own in by_view.items()
        ]

    def _steps(self, part: Part, view: View) -> list[Step]:
        if steps := view.snapshot.timeline.from_step(part.rev, view.text):
            return steps
        raise CannotUndo(self._op, "too_old")

    def _conflict(self, gone: Sequence[str], found_in: str | None = None) -> UndoConflict:
        session, tool = self._call.session, self._call.tool
        overwrites, slots = [], {}
        for _, view, reversal in () if session.human else self._files:
            lines = view.text.lines
            for region in reversal.regions:
                if view.snapshot.exists or region.restore:
                    address, text = address_of(view.text, region.span, region.restore)
                    if name := session.slots.unused_name("undo") if text else None:
                        clip = Clip(text, cr_lines=lines.breaks is Breaks.CR)
                        first, last = lines.covering(*region.span)
                        slots[name] = Slot(clip, view.path, first, last, tool, automatic=True)
                    overwrites.append(Overwrite(view, region, address, name))
        changed = [one.view.name for one in self._files if one.reversal.blocked]
        return UndoConflict(self._op, changed, gone, found_in, overwrites, slots)


def _size(reversal: Reversal) -> int:
    return sum(len(one.restore) + one.span.end - one.span.start for one in reversal.regions)


def _change(part: Part, view: View, reversal: Reversal) -> TextChange:
    change = reversal.change(view.text)
    # A file that is open stays, empty; so does one that others have written to.
    emptied = not view.snapshot.buffer and len(view.text) == -change.growth
    unmake = part.made if emptied else None
    makes_or_removes = view.snapshot.exists == (unmake is not None)
    reverts = part.rev if reversal.regions or makes_or_removes else None
    return TextChange(view, change, part.role.opposite, reverts, unmake)
