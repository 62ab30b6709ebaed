"""Keeps the blank lines around definitions as the file has them.

Splices of symbols with only blank lines between them form a `_Group`, which becomes one
splice. That splice keeps what it can of the blank lines above and below, and adds any that are
missing.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from tephra.text.addressing.address import Place
from tephra.text.change import Side, Span
from tephra.text.clip import Clip
from tephra.text.line_helpers import filled_line, is_blank, line_of, margin_of
from tephra.text.placement.definition_layout import Layout
from tephra.text.placement.splice import Splice
from tephra.text.text import Text

_BRANCHES = ("#else", "#elif")


def spaced(text: Text, splices: Sequence[Splice]) -> list[Splice]:
    """The same splices, with those whose place has a layout made to fit in."""
    splices = [
        replace(one, place=replace(one.place, layout=None))
        if one.place.layout and one.place.layout.inline
        else one
        for one in splices
    ]
    if not any(splice.place.layout for splice in splices):
        return list(splices)
    ordered = sorted(splices, key=lambda splice: splice.place.order)
    if any(left.place.span.end > right.place.span.start for left, right in pairwise(ordered)):
        # They overlap, which the splicer will refuse.
        return ordered
    if _stays_put(text, ordered):
        return []
    result: list[Splice] = []
    runs = list(_runs(text, ordered))
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        if run[0].place.layout is None:
            result += run
            continue
        floor = result[-1].place.span.end if result else 0
        ceiling = following[0].place.span.start if following else len(text)
        result += _Group(text, run, Span(floor, ceiling)).mended()
    return result


def ends_block(margin: str, below: str) -> bool:
    closes = below.lstrip().startswith(("}", ")", "#endif", *_BRANCHES))
    return closes or len(margin_of(below)) < len(margin)


def _starts_block(margin: str, above: str) -> bool:
    opens = above.rstrip().endswith(("{", "(")) or above.startswith(("#if", *_BRANCHES))
    return opens or len(margin_of(above)) < len(margin)


def _stays_put(text: Text, ordered: Sequence[Splice]) -> bool:
    """Whether one range goes, as it is, to its own start or end."""
    if len(ordered) != 2 or ordered[0].place.span.end != ordered[1].place.span.start:
        return False
    arriving = "".join(clip.text for splice in ordered for clip in splice.clips)
    return arriving == text[ordered[0].place.span.start : ordered[1].place.span.end]


def _runs(text: Text, ordered: Sequence[Splice]) -> Iterator[list[Splice]]:
    run = [ordered[0]]
    for left, right in pairwise(ordered):
        both = left.place.layout and right.place.layout
        if not both or not is_blank(text[left.place.span.end : right.place.span.start]):
            yield run
            run = []
        run.append(right)
    yield run


@dataclass(frozen=True)
class _Arrival:
    clip: Clip
    # Its own layout, and that of the symbol that it goes beside.
    own: Layout
    beside: Layout

    @classmethod
    def of(cls, clip: Clip, beside: Layout) -> _Arrival:
        if clip.layout:
            return cls(clip, clip.layout, beside)
        clip = clip.trimmed()
        value = beside.ends_with_value and clip.line_count == 1
        own = Layout(beside.margin, value, value, beside.spacing)
        return cls(replace(clip, whole_lines=True), own, beside)

    def gap(self, *, values: bool) -> int:
        """The destination's gap, or else the source's, or else the language's usual one."""
        here, there = self.beside.spacing, self.own.spacing
        if values:
            known = [here.between_values, there.between_values, 0]
        else:
            known = [here.between_blocks, there.between_blocks, here.usual]
        return next(gap for gap in known if gap is not None)


class _Group:
    def __init__(self, text: Text, splices: Sequence[Splice], room: Span) -> None:
        """`room` is the stretch that other splices leave free."""
        self.text, self.splices = text, splices
        self.first, self.last = splices[0].place, splices[-1].place
        lines = text.lines
        # The first line that the splices cover, and the line after their last.
        self.top, self.bottom = self._line(self.first.span.start), self._line(self.last.span.end)
        upper, lower = filled_line(text, self.top - 1, -1), filled_line(text, self.bottom, 1)
        self.above = line_of(text, upper) if upper else None
        self.below = line_of(text, lower) if lower else None
        highest = max((upper or 0) + 1, self._line(room.start))
        lowest = min(lower or lines.count, lines.at(room.end))
        self.blanks_above = max(self.top - highest, 0)
        self.blanks_below = max(lowest - self.bottom, 0)
        self.arrivals = [
            _Arrival.of(clip, splice.place.layout)
            for splice in splices
            for clip in splice.clips
            if splice.place.layout and not is_blank(clip.text)
        ]

    def mended(self) -> list[Splice]:
        if not self.arrivals:
            return [self._splice(*self._gaps_left(), [])]
        leaving = [self.text[slice(*s.place.span)] for s in self.splices if not s.clips]
        if leaving == [arrival.clip.text for arrival in self.arrivals]:
            return []
        clips = [self._ended(self.arrivals[0].clip)]
        for upper, lower in pairwise(self.arrivals):
            values = upper.own.ends_with_value and lower.own.starts_with_value
            clips += [self._blanks(lower.gap(values=values)), self._ended(lower.clip)]
        return [self._splice(self._gap_above(), self._gap_below(), clips)]

    def _gaps_left(self) -> tuple[int, int]:
        """When text is only removed, either the blank lines above it or those below it stay.

        At the start or end of a block, those at the block's edge stay. Elsewhere the wider gap
        does.
        """
        assert self.first.layout and self.last.layout
        opens = self.above is None or _starts_block(self.first.layout.margin, self.above)
        closes = self.below is None or ends_block(self.last.layout.margin, self.below)
        if closes or (not opens and self.blanks_below >= self.blanks_above):
            return 0, self.blanks_below
        return self.blanks_above, 0

    def _gap_above(self) -> int:
        arrival = self.arrivals[0]
        value = arrival.own.starts_with_value
        if self.above is None:
            return self.blanks_above
        if self.splices[0].clips and self.first.side is Side.LEFT:
            return arrival.gap(values=value and arrival.beside.ends_with_value)
        if value or _starts_block(arrival.own.margin, self.above):
            return self.blanks_above
        return max(self.blanks_above, arrival.gap(values=False))

    def _gap_below(self) -> int:
        arrival = self.arrivals[-1]
        value = arrival.own.ends_with_value
        if self.below is None:
            return self.blanks_below
        if self.splices[-1].clips and self.last.side is Side.RIGHT:
            return arrival.gap(values=value and arrival.beside.starts_with_value)
        if value or ends_block(arrival.own.margin, self.below):
            return self.blanks_below
        return max(self.blanks_below, arrival.gap(values=False))

    def _splice(self, above: int, below: int, clips: Sequence[Clip]) -> Splice:
        lines = self.text.lines
        kept_above, kept_below = min(above, self.blanks_above), min(below, self.blanks_below)
        start = lines.start(self.top - self.blanks_above + kept_above)
        end = lines.start(self.bottom + self.blanks_below - kept_below)
        place = Place(Span(start, end), self.first.side, new_line=not lines.is_start(start))
        padded = [self._blanks(above - kept_above), *clips, self._blanks(below - kept_below)]
        return Splice(place, padded)

    def _line(self, offset: int) -> int:
        """The first line that starts at `offset` or later."""
        lines = self.text.lines
        return lines.at(offset) + (not lines.is_start(offset))

    def _ended(self, clip: Clip) -> Clip:
        if clip.terminated:
            return clip
        return replace(clip, text=clip.text + self._ending(clip))

    def _blanks(self, count: int) -> Clip:
        ending = self._ending(self.arrivals[0].clip) if count else ""
        return Clip(ending * count, cr_lines=ending == "\r")

    def _ending(self, clip: Clip) -> str:
        """The line ending above the splices or, in a file with none, that of the arriving text."""
        lines = self.text.lines
        line = max(min(self.top, lines.count) - 1, 1)
        own = "\r" if clip.cr_lines else "\r\n" if "\r\n" in clip.text else "\n"
        return self.text[lines.end(line) : lines.start(line + 1)] or own
