"""A change as a unified diff."""

from collections.abc import Iterator

from tephra.text.change import Change, Span
from tephra.text.diff import split_lines
from tephra.text.text import Text

_CONTEXT_LINES = 3


def unified_diff(file: str, old: Text, change: Change, new: Text) -> str:
    """Drawn from the change itself, so it shows what is done rather than something equivalent."""
    if not change:
        return ""
    out = [f"--- a/{file}\n+++ b/{file}\n"]
    lines = old.lines
    for hunk in _hunks(old, change, new):
        start = lines.start(lines.at(hunk[0][0].start) - _CONTEXT_LINES)
        new_start = hunk[0][1].start - (hunk[0][0].start - start)
        body, kept = [], start
        for removed, added in hunk:
            body += _marked(" ", old[kept : removed.start])
            body += _marked("-", old[removed.start : removed.end])
            body += _marked("+", new[added.start : added.end])
            kept = removed.end
        body += _marked(" ", old[kept : lines.start(lines.at(kept) + _CONTEXT_LINES)])
        before = _extent(lines.at(start), sum(line[0] != "+" for line in body))
        after = _extent(new.lines.at(new_start), sum(line[0] != "-" for line in body))
        out += [f"@@ -{before} +{after} @@\n", *body]
    return "".join(out)


def _hunks(old: Text, change: Change, new: Text) -> Iterator[list[tuple[Span, Span]]]:
    """The changed lines, old and new, in groups close enough to share their context."""
    lines = old.lines
    hunk: list[tuple[Span, Span]] = []
    for edit, span in change.placed():
        head = edit.start - lines.start(lines.at(edit.start))
        whole = lines.is_start(edit.end) and new.lines.is_start(span.end)
        tail = 0 if whole else lines.start(lines.at(edit.end) + 1) - edit.end
        removed = Span(edit.start - head, edit.end + tail)
        added = Span(span.start - head, span.end + tail)
        if hunk and removed.start <= hunk[-1][0].end:
            previous_removed, previous_added = hunk.pop()
            removed = Span(previous_removed.start, removed.end)
            added = Span(previous_added.start, added.end)
        elif hunk and lines.at(removed.start) - lines.at(hunk[-1][0].end) > 2 * _CONTEXT_LINES:
            yield hunk
            hunk = []
        hunk.append((removed, added))
    yield hunk


def _marked(mark: str, text: str) -> list[str]:
    endings = {"\n": "", "\r": "\n"}
    return [
        mark + line + endings.get(line[-1], "\n\\ No newline at end of file\n")
        for line in split_lines(text)
    ]


def _extent(first: int, count: int) -> str:
    return str(first) if count == 1 else f"{first if count else first - 1},{count}"
