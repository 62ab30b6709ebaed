"""Blocks of lines, as their indentation shows them."""

from tephra.text.change import Change, Side, Span
from tephra.text.line_helpers import filled_line, is_blank, line_of, margin_of
from tephra.text.text import Text


def rows(text: Text, span: Span) -> range:
    """The numbers of the lines that hold any of a span."""
    first, last = text.lines.covering(*span)
    return range(first, last + (span.start < span.end))


def past_deeper_lines(text: Text, start: int, end: int, margin: str) -> int:
    """From `start`, past the lines up to `end` that are indented further than `margin`."""
    for row in rows(text, Span(start, max(start, end))):
        if not is_blank(line := line_of(text, row)):
            if text.lines.end(row) > end or len(margin_of(line)) <= len(margin):
                break
            start = text.lines.start(row + 1)
    return start


def has_grown(block: Span, old: Text, since: Change, new: Text) -> bool:
    """Whether lines added right below a whole block are indented as part of it."""
    if since.touching(end := Span(block.end, block.end)):
        return False
    start, stop = (since.map_span(end, side).start for side in (Side.LEFT, Side.RIGHT))
    first = filled_line(old, old.lines.at(block.start), 1) if start < stop else None
    if first is None or old.lines.start(first) >= block.end:
        return False
    margin = margin_of(line_of(old, first))
    below = filled_line(old, old.lines.at(block.end - 1) + 1, 1)
    if below and len(margin_of(line_of(old, below))) > len(margin):
        return False
    start = start if new.lines.is_start(start) else new.lines.start(new.lines.at(start) + 1)
    return past_deeper_lines(new, start, stop, margin) > start
