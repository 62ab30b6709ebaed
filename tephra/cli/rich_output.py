"""Output for people. Names and paths come from agents, so no markup in them is obeyed."""

import sys
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

_UNLIMITED_WIDTH = 100_000


def literal(value: object, style: str = "") -> Text:
    """`value` with no markup, and with control and direction characters spelled out."""
    shown = (char if char.isprintable() else ascii(char)[1:-1] for char in str(value))
    return Text("".join(shown), style)


def short_path(path: Path) -> str:
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)


def print_line(text: str, style: str = "") -> None:
    show(literal(text, style))


def print_row(*cells: Text) -> None:
    show(Text("  ").join(cells))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[Text]]) -> None:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*row)
    show(table)


def show(content: RenderableType, console: Console | None = None) -> None:
    """Print with no trailing spaces, in whatever encoding the terminal has."""
    # In a pipe a row stays on one line, for grep.
    console = console or Console(width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH)
    with console.capture() as capture:
        console.print(content, soft_wrap=isinstance(content, Text))
    for line in capture.get().splitlines():
        encodable = line.encode(console.encoding, "backslashreplace").decode(console.encoding)
        print(encodable.rstrip())
    sys.stdout.flush()
