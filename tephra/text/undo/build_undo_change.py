"""Merges the regions that an undo rewrites, edit by edit, into one `Change`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tephra.text.change import Change, Edit, Side, Span
from tephra.text.text import Text

ENDINGS = ("\n", "\r")


@dataclass(frozen=True)
class Region:
    """Text that the step changed: where it is now, and what stood there before the step."""

    span: Span
    restore: str
    # A later change touched it, so `span` is an estimate.
    disturbed: bool = False
    # It must not be joined to its neighbours.
    whole_lines: bool = False
    # The step also added the ending of the line above. Undo removes that if no line is left below.
    ended_line_above: bool = False
    # Lines that were added inside it stay, just below it.
    leaves_lines: bool = False


@dataclass(frozen=True)
class Reversal:
    # The regions still to be reverted, in order.
    regions: Sequence[Region]
    # The inverses of the edits that the human has already taken back.
    taken_back: Sequence[Edit] = ()
    # Moved text has been edited here, and goes back with those edits.
    carries_edits: bool = False

    @property
    def blocked(self) -> bool:
        return any(region.disturbed for region in self.regions)

    def change(self, text: Text) -> Change:
        return Change.of(
            Edit(one.span.start, text[one.span.start : one.span.end], one.restore, Side.LEFT)
            for one in self.regions
        )


def arranged(found: Iterable[Region], text: Text) -> list[Region]:
    """Regions that are in order, made disjoint and given the line endings that they need."""
    regions, floor = [], 0
    for region in found:
        if region.span.start < floor:
            # Only estimates run into each other.
            region = Region(Span(floor, max(region.span.end, floor)), region.restore, True)
        regions.append(region)
        floor = region.span.end
    # Those from `last` on touch one another, and reach the end of the text.
    last, start, followed = len(regions), len(text), False
    for index in reversed(range(len(regions))):
        region = regions[index]
        if region.span.end == start and last == index + 1:
            last, start = index, region.span.start
        else:
            followed = True
        if region.whole_lines and followed and region.restore[-1:] not in ("", *ENDINGS):
            regions[index] = replace(region, restore=region.restore + ending_of(text))
        followed |= bool(region.restore)
    return regions[:last] + _at_the_end(regions[last:], text)


def _at_the_end(regions: list[Region], text: Text) -> list[Region]:
    """Fixes the line ending above the regions that end the text.

    The line above needs an ending if lines are restored below it. Otherwise it loses an ending that
    the step gave it.
    """
    if not regions or not (start := regions[0].span.start):
        return regions
    lines = text.lines
    first = next((index for index, one in enumerate(regions) if one.restore), None)
    if first is None:
        if lines.is_start(start) and any(one.ended_line_above for one in regions):
            span = Span(lines.end(lines.at(start) - 1), regions[0].span.end)
            regions[0] = replace(regions[0], span=span)
    elif regions[first].whole_lines and not lines.is_start(start):
        restore = regions[first].restore
        ending = ending_of(text if text.endings else Text.of(restore))
        regions[first] = replace(regions[first], restore=ending + restore)
    return regions


def ending_of(text: Text) -> str:
    """The text's last line ending, or LF if it has none."""
    lines = text.lines
    return text[lines.end(max(lines.count - 1, 1)) : lines.start(lines.count)] or "\n"
