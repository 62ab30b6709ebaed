"""Keeps lines whole when an edit of whole lines is carried over the human's typing.

Text typed at the start of a line does not overlap an edit of that line, yet it belongs to the line.
If the human types `# ` before a line that an agent is cutting, carrying the cut over it would leave
the `# ` in front of the next line.
"""

from tephra.text.change import Change, Collision, Span
from tephra.text.text import Text


def on_its_line(span: Span, text: Text) -> Span:
    """Checks that a span for whole lines still starts a line after it was carried into `text`.

    If it does not, an empty span moves to its line's start, and any other raises `Collision`.
    """
    start = text.lines.start(text.lines.at(span.start))
    if start == span.start:
        return span
    if span.start < span.end:
        raise Collision
    return Span(start, start)


def map_whole_lines(change: Change, old: Text, since: Change, new: Text) -> Change:
    """`change.map(since)`, with whole lines kept whole."""
    edits = []
    for edit, moved in zip(change.edits, change.map(since).edits, strict=True):
        whole = old.lines.is_start(edit.start) and (edit.old or edit.new).endswith(("\n", "\r"))
        edits.append(moved.moved_to(on_its_line(moved.span, new).start) if whole else moved)
    return Change.of(edits)
