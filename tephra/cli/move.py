"""Move definitions, a file or a folder.

Definitions go to the end of the file DEST, which is made if need be. With no SYMBOL, SRC itself
moves to DEST, or into it if DEST is a folder. `tephra undo` takes a move back.

\b
  tephra move shop.py::total,Cart.tax prices.py --imports
  tephra move util.py lib/ --imports --dry-run
"""

from __future__ import annotations

import os
import sys

from tephra.cli import ansi_output, lasting_session, session_flags
from tephra.cli.quick_flag_parser import Argument, Flag

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from tephra.relay.wire import Message

    Line = tuple[str, str | None]


def _path(text: str) -> str:
    if not text:
        raise ValueError("the path is empty")
    return text


def _source(text: str) -> tuple[str, list[str]]:
    # Split at the first "::", because a C++ name can contain more of them.
    path, colons, names = text.partition("::")
    symbols = [name.strip() for name in names.split(",")] if colons else []
    if not all(symbols):
        raise ValueError("a symbol is empty. To move the whole file, leave out the colons")
    return _path(path), symbols


FLAGS = (
    Argument("SRC[::SYMBOL[,SYMBOL]]", _source, key="source"),
    Argument("DEST", _path),
    Flag("--imports", "Mend the imports of every file in the roots."),
    Flag("--dry-run", "Print the diff, and change nothing."),
    lasting_session.NAME,
    *(flag for flag in session_flags.FLAGS if flag.key in ("roots", "max_file_size", "journal")),
)


def run(values: Message) -> int:
    source, symbols = values.pop("source")
    arguments = _arguments(source, symbols, values.pop("dest"))
    arguments |= {key: True for key in ("imports", "dry_run") if values.pop(key, False)}
    result = lasting_session.call(values, "move", arguments)
    reply = result["structuredContent"]
    if result.get("isError"):
        ansi_output.show(sys.stderr, *_refusal(reply["error"]))
        return 1
    ansi_output.show(sys.stdout, *_summary(reply), *ansi_output.diff_lines(reply.get("diff", "")))
    if (
        "imports" in arguments
        and "roots" not in values
        and (top := lasting_session.project()) != os.getcwd()
    ):
        ansi_output.warn(
            f"Importers outside this folder were not searched. For those, add --root {top}"
        )
    return 0


def _arguments(source: str, symbols: list[str], destination: str) -> Message:
    # In a shell a path starts at the working directory. In a tool it starts at the first root.
    source, destination = (os.path.join(os.getcwd(), path) for path in (source, destination))
    if symbols:
        ranges = [{"symbol": name} for name in symbols]
        to = {"file": destination, "at": "end", "indent": "auto"}
        return {"file": source, "ranges": ranges, "to": to, "create": True}
    names_a_folder = not os.path.basename(destination) and not os.path.isdir(source)
    if names_a_folder or os.path.isdir(destination):
        destination = os.path.join(destination, os.path.basename(os.path.normpath(source)))
    return {"file": source, "to": {"file": destination}}


def _refusal(error: Message) -> Iterator[Line]:
    yield f"Error: {error['message']}", "red"
    if also := error.get("also_move"):
        yield f"Also move: {','.join(also)}", None


def _summary(reply: Message) -> Iterator[Line]:
    yield reply["summary"] + (f" (op {reply['op']})" if "op" in reply else ""), "bold"
    if (mended := reply.get("mended")) and mended["count"]:
        more = mended["count"] - len(mended["files"])
        files = ", ".join(mended["files"]) + (f" and {more} more" if more else "")
        yield f"Mended imports in {files}", None
    for left in reply.get("left", ()):
        yield "Left for you: {file}:{line}: {why}".format_map(left), "yellow"
    for note in reply["notes"]:
        yield f"Note: {note}", "yellow"
