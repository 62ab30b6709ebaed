"""A file's past as a sequence of steps, and the net change across any stretch of it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

from tephra.text.change import Change, Collision, Side
from tephra.text.text import Text

_REV = attrgetter("rev")
_MAX_STEPS_BETWEEN, _MAX_EDITS_BETWEEN = 8, 1_000
_MAX_CONDENSED = 32


class Author(Enum):
    TEPHRA = auto()
    # Reported by an editor.
    TYPING = auto()
    # Found by comparing the file with its last-known text.
    PROGRAM = auto()
    # The file went back to what the disk has held all along: a buffer was closed unsaved.
    DISCARD = auto()
    # Anyone, agents included: a journal holds only the net change between its session's steps.
    UNKNOWN = auto()
    # Tephra undid only some edits of a step, so that step and this undo cannot be taken out of the
    # log as a pair.
    PARTIAL_UNDO = auto()


class Step(NamedTuple):
    # Names the state that the step led to. Revisions rise, and no two files share one.
    rev: int
    change: Change
    author: Author
    # The `rev` of the step that this one undid.
    reverts: int | None = None
    # The steps between the undone step and this undo, rewritten as if neither had happened. None if
    # there are too many. They replace that whole stretch of the log, so a series of undos never
    # walks what it has already undone.
    between: tuple[Step, ...] | None = None
    # If it undid several steps at once, or part of one: the undos that it is the sum of.
    pieces: tuple[Step, ...] = ()

    @property
    def by_tephra(self) -> bool:
        return self.author is Author.TEPHRA


def standing(steps: Sequence[Step], after: int) -> Iterator[Step]:
    """Newest first, the steps after a state, without most of those that have been undone."""
    index = len(steps) - 1
    # A step that was undone as a whole must stay whole, to be paired with its undo.
    undone: set[int | None] = set()
    while index >= 0 and (step := steps[index]).rev > after:
        if step.pieces and step.rev not in undone:
            steps = [*islice(steps, index), *step.pieces]
            index = len(steps)
        elif step.between is not None and step.reverts and step.reverts > after:
            yield from reversed(step.between)
            index = bisect_left(steps, step.reverts, hi=index, key=_REV)
        else:
            undone.add(step.reverts)
            yield step
        index -= 1


def steps_between(steps: Sequence[Step], undo: Step) -> tuple[Step, ...] | None:
    """The `between` of an undo that is about to follow `steps`. It runs on the event loop."""
    index = bisect_left(steps, undo.reverts or 0, key=_REV)
    if index == len(steps) or (reverted := steps[index]).rev != undo.reverts:
        return None
    later = list(islice(standing(steps, reverted.rev), _MAX_EDITS_BETWEEN + 1))[::-1]
    if not later:
        return () if undo.change.inverts(reverted.change) else None
    edits = sum(len(step.change.edits) or 1 for step in (reverted, *later))
    if edits > _MAX_EDITS_BETWEEN or sum(step.by_tephra for step in later) > _MAX_STEPS_BETWEEN:
        return None
    kept = [reverted, *_merged(later)]
    return tuple(kept) if len(kept) <= 2 * _MAX_STEPS_BETWEEN and _take_out(kept, undo) else None


def _merged(steps: Sequence[Step]) -> list[Step]:
    """The steps without those that were undone.

    Consecutive steps by one author other than Tephra become one step.
    """
    groups = groupby(without_pairs(steps), lambda step: step.by_tephra * step.rev or step.author)
    turns = (list(group) for _, group in groups)
    return [turn[-1]._replace(change=net(turn), between=None, pieces=()) for turn in turns]


@dataclass(frozen=True)
class Timeline:
    # The oldest state that is still known.
    origin: int
    steps: Sequence[Step]

    def holding(self, rev: int) -> Timeline | None:
        """A timeline that has step `rev` in `steps` and ends in the same state, or None."""
        return self if self.step(rev) else None

    def knows(self, rev: int) -> bool:
        return self._index_after(rev) is not None

    def since(self, rev: int, before: int | None = None) -> Change | None:
        """The net change from that state to the newest, or to the one before step `before`.

        None if the state is unknown.
        """
        if not self.knows(rev):
            return None
        steps = self.steps[: bisect_left(self.steps, before, key=_REV)] if before else self.steps
        return net(without_pairs(list(standing(steps, rev))[::-1]))

    def condensed(self, rev: int) -> Timeline:
        """The same past with only a few steps after `rev`, so that older ones are quick to revert.

        If too many remain, they become one of an unknown author, as in a journal.
        """
        later = list(standing(self.steps, rev))[::-1]
        if len(later) <= _MAX_CONDENSED:
            return self
        if len(later := _merged(later)) > _MAX_CONDENSED // 2:
            later = [Step(later[-1].rev, net(later), Author.UNKNOWN)]
        return Timeline(
            self.origin, (*self.steps[: bisect_right(self.steps, rev, key=_REV)], *later)
        )

    def from_step(self, rev: int, text: Text) -> list[Step] | None:
        """That step and those after it, as if nothing that was undone had ever been done.

        An older step that was undone later is taken out too: only then is it known in which
        order two texts belong that were cut from one place. `text` is the newest state.
        """
        index = self._index_after(rev)
        if not index:
            return None
        after = reversed(list(standing(self.steps, rev)))
        own, *later = without_pairs([self.steps[index - 1], *after], keep=rev)
        of_older = [step for step in later if step.reverts and self.origin < step.reverts < rev]
        if of_older and (
            any(map(self._cancelled_in_part, of_older)) or _gaps_refilled(own.change, net(later))
        ):
            oldest = min(step.reverts or rev for step in of_older)
            earlier = self.steps[bisect_left(self.steps, oldest, key=_REV) : index - 1]
            steps = without_pairs([*earlier, own, *later], keep=rev)
            steps = [step for step in steps if step.rev >= rev]
            # The older step may have ended the last line, which this one relied on.
            if _line_starts(steps, text) == _line_starts([own, *later], text):
                own, *later = steps
        return [own, *(_unexplained(step, rev) for step in later)]

    def _cancelled_in_part(self, undo: Step) -> bool:
        """Whether an undo is smaller than the step that it reverted.

        For example, undoing a move needs no edit once the text that it was moved past has been cut.
        """
        reverted = self.step(undo.reverts or 0)
        return reverted is not None and undo.change.size < reverted.change.size

    def before(self, rev: int) -> int:
        """The state that a step was made in."""
        index = bisect_left(self.steps, rev, key=_REV)
        return self.steps[index - 1].rev if index else self.origin

    def onwards(self, rev: int) -> Sequence[Step]:
        """The steps as they were made, from that one or the oldest still known."""
        return self.steps[bisect_left(self.steps, rev, key=_REV) :]

    def step(self, rev: int) -> Step | None:
        index = self._index_after(rev)
        return self.steps[index - 1] if index else None

    def _index_after(self, rev: int) -> int | None:
        index = bisect_right(self.steps, rev, key=_REV)
        known = self.steps[index - 1].rev if index else self.origin
        return index if known == rev else None


def _unexplained(step: Step, rev: int) -> Step:
    """An undo of a step before `rev` that could not be taken out counts as anyone's change."""
    older = step.reverts is not None and step.reverts < rev
    return Step(step.rev, step.change, Author.UNKNOWN) if older else step


def _line_starts(steps: Sequence[Step], text: Text) -> list[bool]:
    """Which edits of the first step start a line."""
    lines = text.apply(net(steps[1:]).invert()).lines
    return [lines.is_start(span.start) for _, span in steps[0].change.placed()]


def _gaps_refilled(change: Change, since: Change) -> bool:
    """Whether text has been put right where `change` took some out."""
    back = since.invert()
    gaps = [since.covering(span) for edit, span in change.placed() if edit.old]
    return any(
        other.old and other.start <= gap.end and gap.start <= other.end
        for gap in gaps
        for other in back.around(gap)
    )


def net(steps: Sequence[Step]) -> Change:
    return Change.compose_all([step.change for step in steps])


def without_pairs(steps: Sequence[Step], keep: int | None = None) -> list[Step]:
    """Steps with the same net effect, leaving out each undone step together with its undo."""
    kept: list[Step] = []
    # Once an undo and its redo are out, the redo stands for the step that was first undone.
    originals: dict[int | None, int | None] = {}
    for step in steps:
        step = step._replace(reverts=originals[step.reverts]) if step.reverts in originals else step
        paired = step.reverts and keep not in (step.rev, step.reverts)
        if paired and (reverted := _take_out(kept, step)):
            originals |= {step.rev: reverted.reverts} if reverted.reverts else {}
            continue
        # The human's own undo is not announced, but it cancels the step before it.
        last = kept[-1] if kept and keep not in (step.rev, kept[-1].rev) else None
        if last and not step.by_tephra and step.change.cancels(last.change):
            kept.pop()
        else:
            kept.append(step)
    return kept


def _take_out(steps: list[Step], undo: Step) -> Step | None:
    """Remove the step that `undo` reverted, rewriting the later ones to do without it."""
    index = bisect_right(steps, undo.reverts or 0, key=_REV) - 1
    if index < 0 or (reverted := steps[index]).rev != undo.reverts:
        return None
    inverse, rewritten = reverted.change.invert(), []
    with suppress(Collision):
        for step in steps[index + 1 :]:
            rewritten.append(step._replace(change=step.change.map(inverse, Side.RIGHT), pieces=()))
            inverse = inverse.map(step.change, Side.LEFT)
        if undo.change.cancels(Change.of(inverse.edits).invert()):
            steps[index:] = rewritten
            return reverted
    return None
