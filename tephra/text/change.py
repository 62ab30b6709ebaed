"""The one edit primitive.

A `Change` is an immutable, sorted list of disjoint replacements in the old text's offsets
(code points). Batches, shift reports, retries after typing, `rev` and undo all rest on three laws:

    invert   t.apply(a).apply(a.invert()) == t
    compose  t.apply(a).apply(b) == t.apply(a.compose(b))
    carry    t.apply(a).apply(b.map(a, LEFT)) == t.apply(b).apply(a.map(b, RIGHT))
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

_START, _END = attrgetter("start"), attrgetter("end")


class Side(Enum):
    """Which neighbour a point stays beside when other text is inserted at that point."""

    LEFT = "left"
    RIGHT = "right"


class Span(NamedTuple):
    """The offsets from `start` up to, but not including, `end`."""

    start: int
    end: int


class Edit(NamedTuple):
    """Replaces `old`, found at `start`, with `new`. It keeps `old` so that it can be inverted."""

    start: int
    old: str
    new: str
    side: Side = Side.RIGHT

    @property
    def end(self) -> int:
        return self.start + len(self.old)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def growth(self) -> int:
        return len(self.new) - len(self.old)

    def moved_to(self, start: int) -> Edit:
        return Edit(start, self.old, self.new, self.side)


class Collision(Exception):
    """The text to be carried over a change is text that the change touched."""


@dataclass(frozen=True, slots=True)
class Change:
    edits: tuple[Edit, ...] = ()
    # This is a field, as `cached_property` needs a `__dict__`, which would double the size of every
    # step in the history.
    _cached_shifts: tuple[int, ...] = field(default=(), init=False, repr=False, compare=False)

    @classmethod
    def of(cls, edits: Iterable[Edit]) -> Change:
        """Sort edits and drop those that change nothing.

        Insertions at one offset keep their order, and precede a replacement that starts there.
        """
        ordered = sorted(edits, key=lambda edit: (edit.start, bool(edit.old)))
        if any(left.end > right.start for left, right in pairwise(ordered)):
            raise Collision
        return cls(tuple(edit for run in _touching_runs(ordered) for edit in _effective(run)))

    @classmethod
    def compose_all(cls, changes: Sequence[Change]) -> Change:
        """The effect of `changes` one after another."""
        return _composed(list(_keystrokes_joined(changes))) if changes else cls()

    def __bool__(self) -> bool:
        return bool(self.edits)

    @property
    def growth(self) -> int:
        return self._shifts[-1]

    @property
    def size(self) -> int:
        """The characters that it removes, and those that it adds."""
        return sum(len(edit.old) + len(edit.new) for edit in self.edits)

    def placed(self) -> Iterator[tuple[Edit, Span]]:
        """Each edit, with the span that its `new` takes in the new text."""
        shift = 0
        for edit in self.edits:
            yield edit, Span(edit.start + shift, edit.start + shift + len(edit.new))
            shift += edit.growth

    def runs(self) -> Iterator[list[Edit]]:
        """The edits, in groups that touch one another."""
        return _touching_runs(self.edits)

    def invert(self) -> Change:
        """The change that undoes this one. Restored text goes before anything typed in its gap."""
        return Change(
            tuple(Edit(span.start, edit.new, edit.old, Side.LEFT) for edit, span in self.placed())
        )

    def inverts(self, earlier: Change) -> bool:
        """A quick test for the plainest case of `cancels`."""
        return len(self.edits) == len(earlier.edits) and all(
            (ours.start, ours.old, ours.new) == (span.start, theirs.new, theirs.old)
            for ours, (theirs, span) in zip(self.edits, earlier.placed(), strict=True)
        )

    def cancels(self, earlier: Change) -> bool:
        return self.growth == -earlier.growth and not earlier.compose(self)

    def compose(self, later: Change) -> Change:
        """One change with the effect of this one followed by `later`."""
        if not self or not later:
            return self or later
        edits: list[Edit] = []
        shift = 0
        for group in _overlapping_groups(self, later):
            edit = _fuse(group, shift)
            shift += sum(piece.edit.growth for piece in group if piece.earlier)
            if edits and edits[-1].start == edit.start and not edits[-1].old and not edit.old:
                edits[-1] = edits[-1]._replace(new=edits[-1].new + edit.new)
            else:
                edits.append(edit)
        return Change.of(edits)

    def touching(self, span: Span) -> tuple[Edit, ...]:
        """The edits that alter `span`. One that only borders it does not."""
        first = bisect_right(self.edits, span.start, key=_END)
        return self.edits[first : bisect_left(self.edits, span.end, lo=first, key=_START)]

    def around(self, span: Span) -> tuple[Edit, ...]:
        """The edits that alter or border `span`, and the nearest one beyond on each side."""
        first = bisect_left(self.edits, span.start, key=_END)
        return self.edits[max(first - 1, 0) : bisect_right(self.edits, span.end, key=_START) + 1]

    def map_span(self, span: Span, side: Side = Side.RIGHT) -> Span:
        """Where `span` is after this change. `side` matters only to an empty span."""
        if self.touching(span):
            raise Collision
        passed = bisect_right(self.edits, span.start, key=_END)
        if span.start == span.end and side is Side.LEFT:
            passed = min(passed, bisect_left(self.edits, span.start, key=_START))
        shift = self._shifts[passed]
        return Span(span.start + shift, span.end + shift)

    def covering(self, span: Span) -> Span:
        """Where `span` is after this change, widened to hold each edit that touched it."""
        if not (touched := self.touching(span)):
            return self.map_span(span)
        first = bisect_right(self.edits, span.start, key=_END)
        start, end = min(span.start, touched[0].start), max(span.end, touched[-1].end)
        return Span(start + self._shifts[first], end + self._shifts[first + len(touched)])

    def map(self, other: Change, side: Side | None = None) -> Change:
        """This change, made to follow `other`, which was made to the same text.

        `side` overrides that of each insertion. Raises `Collision` if both touch the same text.
        """
        if not other:
            return self
        edits = []
        floor = 0
        for edit in self.edits:
            start = max(other.map_span(edit.span, side or edit.side).start, floor)
            edits.append(edit.moved_to(start))
            floor = start + len(edit.old)
        return Change(tuple(edits))

    def without_overlaps(self, other: Change) -> Change:
        """Only those edits that can be carried over `other`."""
        return Change(tuple(edit for edit in self.edits if not other.touching(edit.span)))

    @property
    def _shifts(self) -> tuple[int, ...]:
        """How far the text has moved before each edit, and after the last."""
        if not self._cached_shifts:
            shifts = tuple(accumulate((edit.growth for edit in self.edits), initial=0))
            object.__setattr__(self, "_cached_shifts", shifts)
        return self._cached_shifts


def _composed(changes: Sequence[Change]) -> Change:
    """Halving keeps a long history near linear."""
    half = len(changes) // 2
    return _composed(changes[:half]).compose(_composed(changes[half:])) if half else changes[0]


def _keystrokes_joined(changes: Sequence[Change]) -> Iterator[Change]:
    """Most of a history is insertions that each continue the last. Those need no composing."""
    index = 0
    while index < len(changes):
        first = changes[index]
        index += 1
        if len(first.edits) == 1 and not (edit := first.edits[0]).old:
            typed, cursor = [edit.new], edit.start + len(edit.new)
            while index < len(changes) and len(edits := changes[index].edits) == 1:
                start, old, new, _ = edits[0]
                if old or start != cursor:
                    break
                typed.append(new)
                cursor += len(new)
                index += 1
            if len(typed) > 1:
                first = Change((edit._replace(new="".join(typed)),))
        yield first


def _touching_runs(edits: Sequence[Edit]) -> Iterator[list[Edit]]:
    run: list[Edit] = []
    for edit in edits:
        if run and run[-1].end < edit.start:
            yield run
            run = []
        run.append(edit)
    if run:
        yield run


def _effective(run: list[Edit]) -> list[Edit]:
    """Nothing, if a run of edits puts back just what it takes out."""
    balanced = sum(edit.growth for edit in run) == 0
    if balanced and "".join(edit.old for edit in run) == "".join(edit.new for edit in run):
        return []
    return [edit for edit in run if edit.old != edit.new]


class _Piece(NamedTuple):
    """An edit as seen from the middle text: after the earlier change, before the later one."""

    start: int
    end: int
    rank: int
    earlier: bool
    edit: Edit


def _overlapping_groups(earlier: Change, later: Change) -> Iterator[list[_Piece]]:
    pieces = [_Piece(*span, 1, True, edit) for edit, span in earlier.placed()]
    # In the gap left by a deletion, an insertion goes to its side, without overtaking another.
    rank, previous = 0, None
    for edit in later.edits:
        rank = 2 if edit.side is Side.RIGHT or (edit.start == previous and rank) else 0
        previous = edit.start
        pieces.append(_Piece(edit.start, edit.end, rank, False, edit))
    pieces.sort(key=lambda piece: piece[:3])

    group: list[_Piece] = []
    reach = 0
    for piece in pieces:
        if group and piece.start >= reach:
            yield group
            group = []
        group.append(piece)
        reach = max(reach, piece.end)
    yield group


def _fuse(group: list[_Piece], shift: int) -> Edit:
    """One edit for a group of overlapping pieces, which between them spell out the middle text."""
    start = group[0].start
    if len(group) == 1:
        return group[0].edit.moved_to(start - shift)
    middle, reach = [], start
    for piece in group:
        middle.append((piece.edit.new if piece.earlier else piece.edit.old)[reach - piece.start :])
        reach = max(reach, piece.end)
    text = "".join(middle)

    def rewritten(earlier: bool) -> str:
        parts, kept = [], 0
        for piece in group:
            if piece.earlier == earlier:
                parts += [
                    text[kept : piece.start - start],
                    piece.edit.old if earlier else piece.edit.new,
                ]
                kept = piece.end - start
        return "".join([*parts, text[kept:]])

    return Edit(start - shift, rewritten(earlier=True), rewritten(earlier=False))
