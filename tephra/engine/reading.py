"""Looking at files, slots and the history."""

from collections.abc import Iterator
from typing import Any

from tephra.engine.call import Call
from tephra.engine.history import Operation
from tephra.engine.plan import Result
from tephra.engine.results import unsaved_note
from tephra.engine.view import View
from tephra.errors import TephraError
from tephra.syntax.outline import outline_of
from tephra.text.addressing.address import Miss, Point
from tephra.text.addressing.misses import explain
from tephra.text.preview import line_label, shortened
from tephra.text.text import Text
from tephra.workspace.snapshot import FileRef
from tephra.workspace.threads import LARGE_JOB, computing

DEFAULT_MAX_CHARS = 20_000


async def read(
    call: Call, ref: FileRef, start: tuple[int, int], end_line: int | None, max_chars: int
) -> str:
    """A header, numbered lines from `start`, and how to go on if `max_chars` cut them short."""
    view = (await call.view(ref)).require_file()
    if end_line is not None and end_line < start[0]:
        raise TephraError(
            "invalid_argument", f"end_line {end_line} is before start_line {start[0]}."
        )
    try:
        offset = Point(*start, anchor_required=False).resolve(view.text).span.start
    except Miss as miss:
        raise explain([(view.name, view.text, miss)]) from None
    rows = _numbered(view.text, start[0], offset, end_line, max_chars)
    body = await computing(min(max_chars, len(view.text)), lambda: list(rows))
    call.saw(view)
    return "\n".join([header(view), *body, *footer(view)])


async def outline(
    call: Call, ref: FileRef, start_line: int, end_line: int | None, max_chars: int
) -> str:
    """A header, and the lines, kind and name of each symbol that starts in the range."""
    view = (await call.view(ref)).require_file()
    rows = _outlined(view, start_line, end_line or view.text.lines.count, max_chars)
    body = await computing(LARGE_JOB, lambda: list(rows))
    call.saw(view)
    return "\n".join([header(view), *body, *footer(view)])


def _outlined(view: View, first: int, last: int, room: int) -> Iterator[str]:
    found = outline_of(view.name, view.text)
    prose = found.parsed.language.prose
    symbols = [symbol for symbol in found.symbols if first <= symbol.first_line <= last]
    for symbol in symbols:
        kind = "" if prose or symbol.kind == "impl" else f"{symbol.kind} "
        lines = line_label(symbol.first_line, symbol.last_line)
        row = f"{lines}\t{'  ' * symbol.depth}{kind}{shortened(symbol.label, 200)}"
        room -= len(row) + 1
        if room < 0 and symbol is not symbols[0]:
            # Past the first line shown, so that following this always makes progress.
            resume = max(symbol.first_line, symbols[0].first_line + 1)
            yield f"[More: read again with outline=true start_line={resume}]"
            break
        yield row
    if not symbols:
        yield "[No symbols]"
    if line := found.error_line:
        yield f"[Syntax error at line {line}: symbols near it may be missing]"


def header(view: View) -> str:
    snapshot = view.snapshot
    words = [
        view.name,
        f"rev={view.rev}",
        f"line_count={view.text.lines.count}",
        f"via={snapshot.via}",
    ]
    words += ["unsaved"] * snapshot.unsaved
    words += [f"encoding={snapshot.unusual_encoding}"] * bool(snapshot.unusual_encoding)
    return " ".join(words)


def footer(view: View) -> list[str]:
    notes = [*view.snapshot.notes, *[unsaved_note(view.name)] * view.snapshot.unsaved]
    return [f"[{note}]" for note in notes]


def _numbered(text: Text, first: int, offset: int, last: int | None, room: int) -> Iterator[str]:
    lines = text.lines
    for line in range(first, min(last or lines.count, lines.count) + 1):
        start, end = max(offset, lines.start(line)), lines.end(line)
        label = f"{line}\t"
        if line > first and len(label) + end - start > room:
            yield f"[More: read again with start_line={line}]"
            return
        if end - start > room:
            yield label + text[start : start + room]
            char = start + room - lines.start(line) + 1
            yield f"[More: read again with start_line={line} start_char={char}]"
            return
        yield label + text[start:end]
        room -= len(label) + end - start + 1


async def peek(call: Call, name: str | None, max_chars: int) -> Result:
    slots = call.session.slots
    if name is None:
        return {"slots": [slot.to_json(name) for name, slot in slots.all().items()]}
    await slots.settled([name])
    clip = slots.get(name).clip
    return {
        "slot": name,
        "lines": clip.line_count,
        "bytes": clip.size,
        "text": clip.text[:max_chars],
        "truncated": len(clip.text) > max_chars,
    }


def history(call: Call, limit: int | None, ref: FileRef | None = None) -> list[dict[str, Any]]:
    """Everyone's operations within the session's roots, newest first."""

    def visible(operation: Operation) -> bool:
        wanted = ref is None or ref.path in operation.paths
        return wanted and all(path in call.session.roots for path in operation.paths)

    return [operation.to_json() for operation in call.engine.history.recent(limit, visible)]
