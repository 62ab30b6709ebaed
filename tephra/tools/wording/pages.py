"""The reply to a read: a header, rows, and remarks in square brackets."""

from collections.abc import Iterable, Iterator

from tephra.engine.operations.read import Page
from tephra.engine.transaction.view import View
from tephra.syntax.lookup import printed_names
from tephra.syntax.outline import Outline
from tephra.text.preview import line_label
from tephra.tools.wording.notes import about_state


def numbered(page: Page) -> str:
    rows = [f"{number}\t{text}" for number, text in page.lines]
    if page.more:
        line, char = page.more
        rows.append(
            f"[More: read again with start_line={line}{f' start_char={char}' * (char > 1)}]"
        )
    return _framed(page.view, rows)


def outlined(view: View, outline: Outline, first: int, last: int | None, room: int) -> str:
    """The lines, kind and name of each symbol that starts in the range."""
    return _framed(view, _symbols(outline, first, last or view.text.lines.count, room))


def _symbols(outline: Outline, first: int, last: int, room: int) -> Iterator[str]:
    printed = printed_names(outline)
    symbols = [symbol for symbol in outline.symbols if first <= symbol.first_line <= last]
    for symbol in symbols:
        lines = line_label(symbol.first_line, symbol.last_line)
        row = f"{lines}\t{'  ' * symbol.depth}{printed(symbol)}"
        room -= len(row) + 1
        if room < 0 and symbol is not symbols[0]:
            # Past the first line shown, so that following this always makes progress.
            resume = max(symbol.first_line, symbols[0].first_line + 1)
            yield f"[More: read again with outline=true start_line={resume}]"
            break
        yield row
    if not symbols:
        yield "[No symbols]"
    if line := outline.error_line:
        yield f"[Syntax error at line {line}: symbols near it may be missing]"


def _framed(view: View, rows: Iterable[str]) -> str:
    snapshot = view.snapshot
    header = [view.name, f"rev={view.rev}", f"line_count={view.text.lines.count}"]
    header += [f"via={'buffer' if snapshot.buffer else 'disk'}", *["unsaved"] * snapshot.unsaved]
    header += [f"encoding={snapshot.unusual_encoding}"] * bool(snapshot.unusual_encoding)
    return "\n".join([" ".join(header), *rows, *(f"[{note}]" for note in about_state(snapshot))])
