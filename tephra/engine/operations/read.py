"""Reads a file's live text, a page at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from tephra.engine.call import Call
from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.locate import Missed
from tephra.syntax.outline_entries import Listing, lines_of, listing
from tephra.text.addressing.address import Miss, Point
from tephra.text.addressing.lf_text import Normalized
from tephra.text.addressing.matching import Absent, matching_lines
from tephra.text.change import Span
from tephra.text.text import Text
from tephra.workspace.snapshot import FileRef
from tephra.workspace.threads import analysing, blocking

# With no length given, an excerpt stops at the last whole line within this many characters.
DEFAULT_CHARACTERS = 100_000


class Selection(NamedTuple):
    """The lines to read. Each field narrows what the others select."""

    start: Point
    end_line: int | None = None
    symbols: Sequence[str] = ()
    find: str | None = None


class Page(NamedTuple):
    view: View
    # Each line with its number, and without its line ending.
    lines: Sequence[tuple[int, str]]
    # The ranges of lines that the page shows to their end.
    whole: Sequence[range]
    # The line and character at which to go on, if it was cut short.
    more: tuple[int, int] | None = None
    # If `find` matched nothing: the text most like it.
    nearest: Span | None = None


class Excerpt(NamedTuple):
    view: View
    text: str
    # The offset at which to go on, if the default size limit cut the excerpt short.
    next_offset: int | None


class Outlined(NamedTuple):
    view: View
    # It lists the symbols that start on a selected line.
    listing: Listing


async def page(call: Call, ref: FileRef, selection: Selection, room: int) -> Page:
    """`room` is the page's size in characters, including the line numbers."""
    view = (await call.view(ref)).require_file()
    in_thread = analysing if selection.symbols else blocking
    found = await in_thread(partial(_page, view, selection, room))
    call.saw(view, [_span(view.text, run) for run in found.whole])
    return found


def _page(view: View, selection: Selection, room: int) -> Page:
    text = view.text
    try:
        offset = selection.start.resolve(text).span.start
    except Miss as miss:
        raise Missed([(view.name, text, miss)]) from None
    stretches = _stretches(view, selection)
    if selection.find is None:
        return _filled(view, chain.from_iterable(stretches), offset, room)
    found = _filled(view, _matching(text, stretches, selection.find), offset, room)
    if found.lines or not stretches:
        return found
    searched = _span(text, range(stretches[0].start, stretches[-1].stop))
    return Page(view, [], [], nearest=Absent(selection.find, searched).nearest(text))


def _stretches(view: View, selection: Selection) -> list[range]:
    """The numbers of the selected lines, in sorted ranges that do not touch."""
    count = view.text.lines.count
    first, last = selection.start.line, min(selection.end_line or count, count)
    names = list(dict.fromkeys(selection.symbols))
    named = lines_of(view.name, view.text, names) if names else []
    extents = {(max(top, first), min(bottom, last)) for top, bottom in named}
    runs: list[range] = []
    for top, bottom in sorted(extents or [(first, last)]):
        if runs and top <= runs[-1].stop:
            runs[-1] = range(runs[-1].start, max(runs[-1].stop, bottom + 1))
        elif top <= bottom:
            runs.append(range(top, bottom + 1))
    return runs


def _matching(text: Text, stretches: Sequence[range], wanted: str) -> Iterator[int]:
    for stretch in stretches:
        yield from matching_lines(Normalized(text, _span(text, stretch), ended=True), wanted)


def _span(text: Text, lines: range) -> Span:
    return Span(text.lines.start(lines.start), text.lines.start(lines.stop))


def _filled(view: View, numbers: Iterable[int], offset: int, room: int) -> Page:
    """As many of the lines as fit, with nothing from before `offset`."""
    text, lines = view.text, view.text.lines
    rows: list[tuple[int, str]] = []
    whole: list[range] = []
    for line in numbers:
        start, end = max(offset, lines.start(line)), lines.end(line)
        length = len(f"{line}\t") + end - start
        if rows and length > room:
            return Page(view, rows, whole, (line, 1))
        rows.append((line, text[start : min(end, start + room)]))
        if end - start > room:
            return Page(view, rows, whole, lines.position(start + room))
        room -= length + 1
        first = whole.pop().start if whole and whole[-1].stop == line else line
        whole.append(range(first, line + 1))
    return Page(view, rows, whole)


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


async def outline(call: Call, ref: FileRef, selection: Selection, room: int) -> Outlined:
    view = (await call.view(ref)).require_file()
    found = await analysing(
        lambda: listing(view.name, view.text, _stretches(view, selection), room)
    )
    call.saw(view, [])
    return Outlined(view, found)
