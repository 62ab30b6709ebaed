"""A file's past as a sequence of steps, and the net change across any stretch of it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from tephra.text.change import Change, Collision, Side

_REV = attrgetter("rev")


class Step(NamedTuple):
    # Names the state that the step led to. Revisions rise, and no two files share one.
    rev: int
    change: Change
    # Made through Tephra, rather than by the human or another program.
    by_tephra: bool = False
    # The `rev` of the step that this one undid.
    reverts: int | None = None


@dataclass(frozen=True)
class Timeline:
    # The oldest state that is still known.
    origin: int
    steps: Sequence[Step]

    def holding(self, rev: int) -> Timeline | None:
        """A plain timeline that has this step and ends in the same state."""
        return self if self.step(rev) else None

    def knows(self, rev: int) -> bool:
        return self._index_after(rev) is not None

    def since(self, rev: int, before: int | None = None) -> Change | None:
        """The net change from that state to the newest, or to the one before step `before`.

        None if the state is unknown.
        """
        index = self._index_after(rev)
        if index is None:
            return None
        steps = [step for step in self.steps[index:] if before is None or step.rev < before]
        return net(without_pairs(steps))

    def from_step(self, rev: int) -> list[Step] | None:
        """That step and those after it, as if nothing that was undone had ever been done.

        An older step that was undone later is taken out too: only then is it known in which
        order two texts belong that were cut from one place.
        """
        index = self._index_after(rev)
        if not index:
            return None
        own, *later = without_pairs(self.steps[index - 1 :], keep=rev)
        oldest = min([rev, *(step.reverts for step in later if step.reverts)])
        if oldest == rev or not _gaps_refilled(own.change, net(later)):
            return [own, *later]
        earlier = self.steps[bisect_left(self.steps, oldest, key=_REV) : index - 1]
        steps = without_pairs([*earlier, own, *later], keep=rev)
        return [step for step in steps if step.rev >= rev]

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
    """The same effect without the steps that were taken back, or those that took them back."""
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
            rewritten.append(step._replace(change=step.change.map(inverse, Side.RIGHT)))
            inverse = inverse.map(step.change, Side.LEFT)
        if undo.change.cancels(inverse.invert()):
            steps[index:] = rewritten
            return reverted
    return None
