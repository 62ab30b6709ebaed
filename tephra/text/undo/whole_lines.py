"""Undoes an edit of whole lines by comparing lines, not the characters that an editor reports.

Pressing End and then Enter inserts text before a line's ending, so by characters it changes the
line, although the line reads the same. Typing `#` at column 1 only borders the line's characters,
although it does change the line.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tephra.text.change import Edit, Side, Span
from tephra.text.diff import split_lines
from tephra.text.line_helpers import is_blank, line_of, margin_of
from tephra.text.placement.indented_block_extent import past_deeper_lines, rows
from tephra.text.text import Text
from tephra.text.timeline import Author
from tephra.text.undo.build_undo_change import ENDINGS, Region
from tephra.text.undo.later_changes import LaterChanges, inserted_beside

# Above this product of lengths, two sequences are not aligned.
MAX_ALIGNMENT = 400_000_000
_MAY_HAVE_RESTORED = {Author.UNKNOWN, Author.PARTIAL_UNDO}
_ENDING = re.compile(r"\r\n|\n|\r")


class LineEdit(NamedTuple):
    edit: Edit
    # The edit began with the ending of the unterminated line above, which it now leaves out.
    ended_line_above: bool


def as_lines(edit: Edit, then: Text) -> LineEdit | None:
    parts, at_end = [part for part in (edit.old, edit.new) if part], edit.end == len(then)
    if then.lines.is_start(edit.start):
        whole = at_end or all(part.endswith(ENDINGS) for part in parts)
        return LineEdit(edit, False) if whole else None
    # A line can also be added or removed together with the ending before it.
    lead = found[0] if (found := _ENDING.match(parts[0])) else ""
    if not lead or not all(part.startswith(lead) and part != lead for part in parts):
        return None
    if not at_end and then[edit.end : edit.end + len(lead)] != lead:
        return None
    tail = "" if at_end else lead
    old, new = (part and part[len(lead) :] + tail for part in (edit.old, edit.new))
    return LineEdit(Edit(edit.start + len(lead) * bool(old or tail), old, new, Side.LEFT), at_end)


def revert_lines(later: LaterChanges, lines: LineEdit) -> list[Region] | None:
    """The step's lines go, and lines added among them stay. None if any has been changed."""
    edit = lines.edit
    spans = _spans_of_lines(later, edit) if edit.old else _gap(later, edit)
    if not spans:
        return None
    first = Region(spans[0], edit.new, whole_lines=True, ended_line_above=lines.ended_line_above)
    grown = edit.old and not edit.new and _has_new_inside(later, edit, spans)
    rest = [replace(first, span=span, restore="") for span in spans[1:]]
    return [replace(first, leaves_lines=bool(grown)), *rest]


def _has_new_inside(later: LaterChanges, edit: Edit, spans: Sequence[Span]) -> bool:
    """Whether a new line among or below the lines to be removed is indented as part of them."""
    now, end = later.now, later.since.covering(Span(edit.end, edit.end)).end
    stops = [*(span.start for span in spans[1:]), end]
    return any(
        past_deeper_lines(now, span.end, stop, _margin(edit.old)) > span.end
        for span, stop in zip(spans, stops, strict=True)
    )


def _margin(text: str) -> str:
    return next((margin_of(line) for line in split_lines(text) if not is_blank(line)), "")


def align(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For each of the old lines that is still there, its index among the new ones."""
    from rapidfuzz import distance

    blocks = distance.Indel.opcodes(old, new) if len(old) * len(new) <= MAX_ALIGNMENT else ()
    return {
        block.src_start + offset: block.dest_start + offset
        for block in blocks
        if block.tag == "equal"
        for offset in range(block.src_end - block.src_start)
    }


def _spans_of_lines(later: LaterChanges, edit: Edit) -> list[Span] | None:
    since, then, now = later.since, later.then, later.now
    touched, span = since.touching(edit.span), since.covering(edit.span)
    ends_a_line = edit.old.endswith(ENDINGS) or span.end == len(now)
    if not touched and now.lines.is_start(span.start) and ends_a_line:
        return [span]
    ends = [offset for one in (edit, *touched[:1], *touched[-1:]) for offset in one.span]
    rows_then, rows_now = rows(then, Span(min(ends), max(ends))), rows(now, span)
    old, new = [line_of(then, row) for row in rows_then], [line_of(now, row) for row in rows_now]
    own = [row - rows_then.start for row in rows(then, edit.span)]
    # If one of two equal lines has been deleted, it may have been the one that the step added.
    found, lost = align(old, new), Counter(old) - Counter(new)
    if any(index not in found or old[index] in lost for index in own):
        return None
    spans: list[Span] = []
    for row in (rows_now[found[index]] for index in own):
        start, end = now.lines.start(row), now.lines.start(row + 1)
        spans.append(Span(spans.pop().start if spans and spans[-1].end == start else start, end))
    return spans


def _gap(later: LaterChanges, edit: Edit) -> list[Span] | None:
    """Where removed lines belong: at a line's start, and below new lines of the block above."""
    since, now, point = later.since, later.now, edit.span
    if touched := since.touching(point):
        # An editor may delete the line below together with the ending before it.
        if touched[0].new or not _ENDING.fullmatch(touched[0].old[: edit.start - touched[0].start]):
            return None
        start = end = since.covering(point).start
    else:
        start, end = (since.map_span(point, side).start for side in (Side.LEFT, Side.RIGHT))
    if inserted_beside(since, point) and later.authors(point) & _MAY_HAVE_RESTORED:
        # That text may have been cut from here too, and then nothing says which came first.
        return None
    if not now.lines.is_start(start):
        start = now.lines.start(now.lines.at(start) + 1)
    start = past_deeper_lines(now, start, end, _margin(edit.new))
    return [Span(start, start)]
