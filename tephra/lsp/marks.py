"""What agents did to one buffer, kept in place as the human types."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from tephra.engine.history.operation import Operation, Part
from tephra.text.change import Change, Side, Span
from tephra.text.text import Text

# These bound the cost of a keystroke.
MAX_MARKED_OPERATIONS = 10
MAX_MARKS_EACH = 20


@dataclass
class Marking:
    """One operation's marks in one buffer."""

    operation: Operation
    part: Part
    label: str
    growth: int
    # For each edit: whether it put text in, and where it is now.
    spans: list[tuple[bool, Span]]
    # False once it has been cleared, or the human has taken the edit back.
    visible: bool = True
    maybe_taken_back: bool = False

    def in_display_order(self) -> list[tuple[bool, Span]]:
        """Pasted text first, since the label goes with the first mark."""
        return sorted(self.spans, key=lambda mark: not mark[0])

    def follow(self, change: Change, text: Text, *, by_tephra: bool) -> None:
        """`text` is the result of `change`."""
        moved = [
            (pasted, list(_pieces(span, change, text)) if pasted else [change.covering(span)])
            for pasted, span in self.spans
        ]
        self.spans = [(pasted, one) for pasted, spans in moved for one in spans][:MAX_MARKS_EACH]
        if not by_tephra and not self.maybe_taken_back:
            emptied = not all(spans for _, spans in moved)
            beyond_typing = any(len(edit.old) + len(edit.new) > 2 for edit in change.edits)
            self.maybe_taken_back = emptied or beyond_typing or change.growth == -self.growth


def _pieces(span: Span, change: Change, text: Text) -> Iterator[Span]:
    """Where pasted text is after a change, without any lines that were added among its own."""
    (start, end), lines = change.covering(span), text.lines
    for edit in change.touching(span):
        if not edit.old and "\n" in edit.new:
            first = change.map_span(edit.span, Side.LEFT).start
            last = first + len(edit.new)
            if lines.end(lines.at(first)) == first and lines.end(lines.at(last)) == last:
                # The human pressed Enter at a line's end. Count the inserted line ending as the old
                # line's, so that the gap covers whole new lines.
                first, last = lines.start(lines.at(first) + 1), lines.start(lines.at(last) + 1)
            if start < first:
                yield Span(start, first)
            start = last
    if start < end:
        yield Span(start, end)
