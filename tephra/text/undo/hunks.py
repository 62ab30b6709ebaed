"""Groups the edits of several undos into hunks: stretches of lines that go back together."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Generic, NamedTuple, TypeVar

from tephra.text.change import Change, Edit, Span
from tephra.text.diff import split_lines
from tephra.text.text import Text
from tephra.text.undo.whole_lines import align

Key = TypeVar("Key", bound=Hashable)


class Undo(NamedTuple, Generic[Key]):
    """An undo's change, and the span that each key stands for in the text before that change."""

    change: Change
    places: Sequence[tuple[Key, Span]]


class Extent(NamedTuple):
    """A range of lines. If `lines` is 0, `line` is the line below the gap."""

    line: int
    lines: int


@dataclass(frozen=True)
class Hunk(Generic[Key]):
    """Adjacent changed lines. The edits lead from the text with everything undone to today's."""

    keys: frozenset[Key]
    # Whole lines of the earlier text. There are none if its edits cancel out.
    edits: Sequence[Edit]
    before: Extent
    after: Extent

    @property
    def removed(self) -> list[str]:
        return [line for edit in self.edits for line in split_lines(edit.old)]

    @property
    def added(self) -> list[str]:
        return [line for edit in self.edits for line in split_lines(edit.new)]


def hunks(now: Text, undos: Sequence[Undo[Key]], before: Text) -> list[Hunk[Key]]:
    """`undos` lead from `now` to `before`. Hunks never touch, so each can be reverted alone."""
    total = _sum(undos)
    stretches: list[tuple[Span, int, list[Key]]] = [
        (_whole_lines(now, span), 0, [key]) for key, span in total.places
    ]
    for edit, span in total.change.placed():
        # An edit that leaves a line open changes the line that follows it too.
        runs_on = not before.lines.is_start(span.end)
        stretches.append((_whole_lines(now, edit.span, runs_on=runs_on), edit.growth, []))
    found, shift = [], 0
    for (start, end), growth, keys in _merged(stretches):
        earlier = Span(start + shift, end + shift + growth)
        found.append(_hunk(frozenset(keys), before, earlier, now, Span(start, end)))
        shift += growth
    return found


def _sum(undos: Sequence[Undo[Key]]) -> Undo[Key]:
    """Halving keeps a long run near linear."""
    if len(undos) <= 1:
        return undos[0] if undos else Undo(Change(), ())
    first, second = _sum(undos[: len(undos) // 2]), _sum(undos[len(undos) // 2 :])
    back = first.change.invert()
    places = [*first.places, *((key, back.covering(span)) for key, span in second.places)]
    return Undo(first.change.compose(second.change), places)


def _whole_lines(text: Text, span: Span, *, runs_on: bool = False) -> Span:
    lines = text.lines
    whole = lines.is_start(span.end) and not runs_on
    end = span.end if whole else lines.start(lines.at(span.end) + 1)
    return Span(lines.start(lines.at(span.start)), end)


def _merged(
    stretches: list[tuple[Span, int, list[Key]]],
) -> list[tuple[Span, int, list[Key]]]:
    merged: list[tuple[Span, int, list[Key]]] = []
    for span, growth, keys in sorted(stretches, key=lambda one: one[0]):
        if merged and span.start <= merged[-1][0].end:
            (start, end), so_far, gathered = merged.pop()
            gathered += keys
            span, growth, keys = Span(start, max(end, span.end)), so_far + growth, gathered
        merged.append((span, growth, keys))
    return merged


def _hunk(keys: frozenset[Key], before: Text, earlier: Span, now: Text, later: Span) -> Hunk[Key]:
    """Lines that came out the same are left out, as a diff would."""
    old, new = split_lines(before[slice(*earlier)]), split_lines(now[slice(*later)])
    offsets = list(accumulate(map(len, old), initial=earlier.start))
    gaps = list(_differences(old, new))
    edits = [Edit(offsets[a.start], "".join(old[a]), "".join(new[b])) for a, b in gaps]
    gaps = gaps or [(slice(0, 0), slice(0, 0))]
    (old_first, new_first), (old_last, new_last) = gaps[0], gaps[-1]
    return Hunk(
        keys,
        edits,
        Extent(before.lines.at(earlier.start) + old_first.start, old_last.stop - old_first.start),
        Extent(now.lines.at(later.start) + new_first.start, new_last.stop - new_first.start),
    )


def _differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[slice, slice]]:
    same = align(old, new).items() if old and new else ()
    for (a, b), (next_a, next_b) in pairwise([(-1, -1), *same, (len(old), len(new))]):
        if next_a - a > 1 or next_b - b > 1:
            yield slice(a + 1, next_a), slice(b + 1, next_b)
