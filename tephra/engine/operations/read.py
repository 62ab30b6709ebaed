"""Reads a file's live text, a page at a time."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from tephra.engine.call import Call
from tephra.engine.transaction.locate import Missed
from tephra.engine.transaction.view import View
from tephra.syntax.outline import Outline, outline_of
from tephra.text.addressing.address import Miss, Point
from tephra.text.change import Span
from tephra.workspace.snapshot import FileRef
from tephra.workspace.threads import blocking

# With no length given, an excerpt stops at the last whole line within this many characters.
DEFAULT_CHARACTERS = 100_000


class Page(NamedTuple):
    view: View
    # Each with its number, and without its ending.
    lines: Sequence[tuple[int, str]]
    # The line and character at which to go on, if it was cut short.
    more: tuple[int, int] | None


class Excerpt(NamedTuple):
    view: View
    text: str
    # How many lines to skip to go on, if it was cut short unasked.
    next_offset: int | None


async def page(call: Call, ref: FileRef, start: Point, end_line: int | None, room: int) -> Page:
    """`room` counts each line's number too."""
    view = (await call.view(ref)).require_file()
    found = await blocking(partial(_page, view, start, end_line, room))
    lines = view.text.lines
    after = found.more[0] if found.more else (end_line or lines.count) + 1
    call.saw(view, [Span(lines.start(start.line), lines.start(after))])
    return found


def _page(view: View, first: Point, last: int | None, room: int) -> Page:
    text, lines = view.text, view.text.lines
    try:
        offset = first.resolve(text).span.start
    except Miss as miss:
        raise Missed([(view.name, text, miss)]) from None
    rows: list[tuple[int, str]] = []
    for line in range(first.line, min(last or lines.count, lines.count) + 1):
        start, end = max(offset, lines.start(line)), lines.end(line)
        length = len(f"{line}\t") + end - start
        if rows and length > room:
            return Page(view, rows, (line, 1))
        rows.append((line, text[start : min(end, start + room)]))
        if end - start > room:
            return Page(view, rows, lines.position(start + room))
        room -= length + 1
    return Page(view, rows, None)


async def excerpt(call: Call, ref: FileRef, offset: int, length: int | None) -> Excerpt:
    """Whole lines, after skipping `offset` of them. A negative one counts from the end."""
    view = (await call.view(ref)).require_file()
    text, lines = view.text, view.text.lines
    count = lines.count - lines.is_start(len(text))
    skipped = offset if offset >= 0 else max(count + offset, 0)
    start = lines.start(skipped + 1)
    if length is not None:
        last = skipped + length
    elif len(text) - start <= DEFAULT_CHARACTERS:
        last = count
    else:
        last = max(lines.at(start + DEFAULT_CHARACTERS) - 1, skipped + 1)
    call.saw(view, [Span(start, lines.start(last + 1))])
    cut_short = length is None and last < count
    return Excerpt(view, text[start : lines.start(last + 1)], last if cut_short else None)


async def outline(call: Call, ref: FileRef) -> tuple[View, Outline]:
    view = (await call.view(ref)).require_file()
    found = await blocking(partial(outline_of, view.name, view.text))
    call.saw(view, [])
    return view, found
