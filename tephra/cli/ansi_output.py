"""Lines and diffs in colour, for the commands that cannot wait for `rich` to load."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import TextIO

_COLOURS = {"bold": 1, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def show(stream: TextIO, *lines: tuple[str, str | None]) -> None:
    """Print texts, each with its colour and a newline.

    A pipe gets the exact text in UTF-8. A terminal must not obey control characters from a file.
    """
    if stream.isatty():
        text = "".join(_for_terminal(text, colour) + "\n" for text, colour in lines)
        data = text.encode(stream.encoding, "backslashreplace")
    else:
        data = "".join(text + "\n" for text, _ in lines).encode(errors="backslashreplace")
    try:
        stream.buffer.write(data)
        stream.buffer.flush()
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def warn(text: str, colour: str = "yellow") -> None:
    show(sys.stderr, (text, colour))


def diff_lines(diff: str) -> Iterator[tuple[str, str | None]]:
    """A removed line can begin with "---" too, so a header is known by the lines after it."""
    lines = diff.removesuffix("\n").split("\n") if diff else []
    headers = {
        number - above
        for number, line in enumerate(lines)
        if number >= 2 and line[:2] + lines[number - 1][:4] + lines[number - 2][:4] == "@@+++ --- "
        for above in (1, 2)
    }
    for number, line in enumerate(lines):
        colour = {"+": "green", "-": "red", "@": "cyan"}.get(line[:1])
        yield line, "bold" if number in headers else colour


def _for_terminal(text: str, colour: str | None) -> str:
    text = "".join(
        char if char.isprintable() or char in "\t\n" else ascii(char)[1:-1] for char in text
    )
    if colour is None or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m"
