"""The reply to a read: a header, rows, and remarks in square brackets."""

from collections.abc import AsyncIterable, Iterable, Iterator

from tephra.engine.operations.folder_outline import FileNames
from tephra.engine.operations.read import Outlined, Page
from tephra.engine.transaction.file_view import View
from tephra.text.preview import counted, line_label, shortened
from tephra.tools.wording.notes import about_state

_MAX_QUOTED = 200


def numbered(page: Page, *, searched: bool) -> str:
    rows = [f"{number}\t{text}" for number, text in page.lines]
    if page.more:
        line, char = page.more
        rows.append(
            f"[More: read again with start_line={line}{f' start_char={char}' * (char > 1)}]"
        )
    if page.nearest:
        text, (start, end) = page.view.text, page.nearest
        closest = shortened(text[start:end].strip(), _MAX_QUOTED)
        rows.append(f"[No match. The closest text is at line {text.lines.at(start)}: {closest!r}]")
    elif searched and not rows:
        rows.append("[No match]")
    return _framed(page.view, rows)


def outlined(found: Outlined, room: int) -> str:
    """The lines, kind and name of each symbol."""
    return _framed(found.view, _symbols(found, room))


async def folder_outlined(
    folder: str, count: int, first: int, files: AsyncIterable[FileNames], room: int
) -> str:
    """A row for each of `count` files, from number `first` on. Tabs separate the names."""
    rows = [f"{folder.rstrip('/')}/ {counted(count, 'file')}"]
    more = "[More: read again with outline=true start_line={}]".format
    room -= len(rows[0]) + 1
    async for file, names in files:
        number = first + len(rows) - 1
        row = "\t".join([file, *(["[no outline]"] if names is None else names)])
        fits = room - (len(more(number + 1)) + 1) * (number < count)
        if len(row) > fits and number > first:
            rows.append(more(number))
            break
        if len(row) > fits and names:
            whole_names = row.rfind("\t", 0, max(fits - 1, 0))
            row = row[: max(whole_names, len(file))] + "\t…"
        rows.append(row)
        room -= len(row) + 1
    return "\n".join(rows)


def _symbols(found: Outlined, room: int) -> Iterator[str]:
    symbols, error_line = found.listing
    for symbol in symbols:
        lines = line_label(symbol.first_line, symbol.last_line)
        row = f"{lines}\t{'  ' * symbol.depth}{symbol.name}"
        room -= len(row) + 1
        if room < 0 and symbol is not symbols[0]:
            # Past the first line shown, so that following this always makes progress.
            resume = max(symbol.first_line, symbols[0].first_line + 1)
            yield f"[More: read again with outline=true start_line={resume}]"
            break
        yield row
    if not symbols:
        yield "[No symbols]"
    if error_line:
        yield f"[Syntax error at line {error_line}: symbols near it may be missing]"


def _framed(view: View, rows: Iterable[str]) -> str:
    snapshot = view.snapshot
    header = [view.name, f"rev={view.rev}", f"line_count={view.text.lines.count}"]
    header += [f"via={'buffer' if snapshot.buffer else 'disk'}", *["unsaved"] * snapshot.unsaved]
    header += [f"encoding={snapshot.unusual_encoding}"] * bool(snapshot.unusual_encoding)
    return "\n".join([" ".join(header), *rows, *(f"[{note}]" for note in about_state(snapshot))])
