"""Where lines are after a change: those that it shifted, and those that it put in."""

from tephra.text.change import Change
from tephra.text.text import Text


def shifts(old: Text, change: Change, new: Text) -> list[tuple[int, int]]:
    """Pairs of an old line number and how far that line moves.

    An untouched line moves by the distance of the last pair at or above it.
    """
    old_lines, new_lines = old.lines, new.lines
    deltas: dict[int, int] = {}
    for edit, span in change.placed():
        line = old_lines.at(edit.end)
        deltas[line + (not old_lines.is_start(edit.end))] = new_lines.at(span.end) - line
    entries, previous = [], 0
    for line, delta in deltas.items():
        if delta != previous and line <= old_lines.count:
            entries.append((line, delta))
        previous = delta
    return entries


def inserted_lines(change: Change, new: Text) -> list[tuple[int, int]]:
    """The first and last line of each piece of text that a change put in."""
    lines = new.lines
    found = []
    for edit, (start, end) in change.placed():
        # An ending that only closes the line above makes that line no part of the new text.
        below = lines.start(lines.at(start) + 1)
        closes_line = not lines.is_start(start) and start == lines.end(lines.at(start))
        if edit.new:
            found.append(lines.covering(below if closes_line and below < end else start, end))
    return found
