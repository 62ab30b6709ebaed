"""Selective undo: takes one step out of a text's past and keeps every later one."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from tephra.text.change import Change, Edit, Side, Span
from tephra.text.text import Text
from tephra.text.timeline import Step, net

# Above this product of lengths, a rewritten stretch is not searched for the step's own part.
_MAX_ALIGNMENT = 400_000_000


@dataclass(frozen=True)
class Region:
    """A part of the step: where it is now, and what stood there before the step."""

    span: Span
    restore: str
    # A later change touched it, so `span` is an estimate.
    disturbed: bool


@dataclass(frozen=True)
class Reversal:
    # The parts still to be reverted, in order.
    regions: Sequence[Region]
    # The parts that the human has already taken back, as they would have been reverted.
    taken_back: Sequence[Edit]

    @property
    def blocked(self) -> bool:
        return any(region.disturbed for region in self.regions)

    def change(self, text: Text) -> Change:
        return Change.of(
            Edit(r.span.start, text[r.span.start : r.span.end], r.restore, Side.LEFT)
            for r in self.regions
        )


def reversal(steps: Sequence[Step], text: Text) -> Reversal:
    """How to revert `steps[0]` in `text`, which is the result of all of `steps`."""
    step, *later = steps
    inverse = step.change.invert()
    if later and not later[0].by_tephra and later[0].change.cancels(step.change):
        return _after_own_undo(inverse, net(later[1:]))
    since = net(later)
    then = text.apply(since.invert())
    agents_edits = [edit for step in later if step.by_tephra for edit in step.change.edits]
    removed_by_agents = "\0".join(edit.old for edit in agents_edits)
    added_by_agents = "\0".join(edit.new for edit in agents_edits)
    # The other half of a move within the file comes back too; that is not turning up elsewhere.
    restored = "\0".join(edit.new for edit in inverse.edits)
    added = "\0".join(edit.new for edit in since.edits if edit.new.strip() not in restored)
    only_agents = all(step.by_tephra for step in later)

    def may_be_a_move(edit: Edit) -> bool:
        """Text that an agent handled since, or that turns up elsewhere, was not just taken back."""
        went = edit.old and (edit.old in removed_by_agents or (not edit.new and edit.old in added))
        return bool(only_agents or went or (edit.new and edit.new in added_by_agents))

    estimates = _Estimates(since, text)
    regions, taken_back = [], []
    for edit in inverse.edits:
        done = _was_done(edit, since, then) or _was_swept_away(edit, since)
        if done and not may_be_a_move(edit):
            taken_back.append(edit)
        elif done or since.touching(edit.span):
            regions.append(Region(estimates.span(edit), edit.new, disturbed=True))
        else:
            regions.append(Region(since.map_span(edit.span, Side.LEFT), edit.new, disturbed=False))
    return Reversal(_disjoint(regions), taken_back)


def _after_own_undo(inverse: Change, since: Change) -> Reversal:
    """The human reverted the whole step at once. What came back may have changed again since."""
    regions, taken_back = [], []
    for edit, span in inverse.placed():
        if edit.new and since.touching(span):
            regions.append(Region(since.covering(span), edit.new, disturbed=True))
        else:
            taken_back.append(edit)
    return Reversal(_disjoint(regions), taken_back)


def _was_done(edit: Edit, since: Change, then: Text) -> bool:
    """Whether `since` holds `edit`, in whatever shape an editor or a diff reported it."""
    around = since.around(edit.span)
    bordering = [other for other in around if other.end >= edit.start and other.start <= edit.end]
    if any(_same_effect([other], edit, then) for other in around if other.growth == edit.growth):
        return True
    if len(bordering) > 1 and _same_effect(bordering, edit, then):
        return True
    # Cut text that was put back, with typing beside it.
    return not edit.old and any(
        not other.old and (other.new.startswith(edit.new) or other.new.endswith(edit.new))
        for other in bordering
        if not edit.new.isspace() and "\n" in edit.new
    )


def _was_swept_away(edit: Edit, since: Change) -> bool:
    """Whether text that is only to be removed has gone in one larger deletion."""
    touched = since.touching(edit.span)
    if edit.new or len(touched) != 1:
        return False
    return not touched[0].new and touched[0].start <= edit.start and edit.end <= touched[0].end


def _same_effect(others: Sequence[Edit], edit: Edit, then: Text) -> bool:
    start, end = min(others[0].start, edit.start), max(others[-1].end, edit.end)
    if end - start > 2 * sum(len(e.old) + len(e.new) for e in (edit, *others)):
        return False

    def result(edits: Sequence[Edit]) -> str:
        parts, kept = [], start
        for one in edits:
            parts += [then[kept : one.start], one.new]
            kept = one.end
        return "".join([*parts, then[kept:end]])

    return result(others) == result([edit])


class _Estimates:
    """Where an edit's text is now that later changes have rewritten it, and perhaps more."""

    def __init__(self, since: Change, text: Text) -> None:
        self._since = since
        self._text = text
        self._alignments: dict[int, list[Any]] = {}

    def span(self, edit: Edit) -> Span:
        lines = self._text.lines
        start = self._follow(edit.start, Side.RIGHT if edit.old else Side.LEFT)
        end = max(self._follow(edit.end, Side.LEFT), start) if edit.old else start
        if not edit.old and self._text[start : start + len(edit.new)] == edit.new:
            return Span(start, start + len(edit.new))
        if all(part.endswith(("\n", "\r")) for part in (edit.old, edit.new) if part):
            first, last = lines.covering(start, end)
            return Span(lines.start(first), lines.start(last + 1 if end > start else first))
        return Span(start, end)

    def _follow(self, offset: int, side: Side) -> int:
        """Carry an offset; inside a rewritten stretch, by aligning its characters."""
        from rapidfuzz.distance import Indel

        point = Span(offset, offset)
        if not (inside := self._since.touching(point)):
            return self._since.map_span(point, side).start
        (edit,) = inside
        base, within = self._since.covering(point).start, offset - edit.start
        if len(edit.old) * len(edit.new) > _MAX_ALIGNMENT:
            return base + within * len(edit.new) // len(edit.old)
        if edit.start not in self._alignments:
            self._alignments[edit.start] = list(Indel.opcodes(edit.old, edit.new))
        blocks = self._alignments[edit.start]
        block = blocks[bisect_right(blocks, within, key=attrgetter("src_end"))]
        return int(base + block.dest_start + (within - block.src_start) * (block.tag == "equal"))


def _disjoint(regions: list[Region]) -> list[Region]:
    """Estimates may run into each other."""
    floor = 0
    for index, region in enumerate(regions):
        if region.span.start < floor:
            regions[index] = Region(Span(floor, max(region.span.end, floor)), region.restore, True)
        floor = regions[index].span.end
    return regions
