"""How the demo looks."""

import json
import re
from difflib import SequenceMatcher
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from tephra.cli.rich_output import show

_MAX_WIDTH = 96
_BAR_WIDTH = 44
_SHOWN_AT_EACH_END = 3
_CONTEXT_ABOVE = 3
_DIFF_STYLES = {"+": "green", "-": "red", " ": "dim"}


class Screen:
    def __init__(self) -> None:
        self._console = Console(highlight=False, markup=False)
        self._console.width = min(self._console.width, _MAX_WIDTH)
        self._steps = 0

    def title(self, name: str, tagline: str) -> None:
        self._console.print()
        self._print(Text.assemble((name, "bold magenta"), "  ", (tagline, "dim")))

    def step(self, heading: str) -> None:
        self._steps += 1
        self._console.print()
        self._print(Text.assemble((f"{self._steps}  ", "bold magenta"), (heading, "bold")))
        self._console.print()

    def says(self, who: str, text: str, style: str = "") -> None:
        self._row(Text(who, "bold cyan"), Text(text, style))

    def call(self, tool: str, arguments: dict[str, Any]) -> None:
        self.says("agent", tool, "bold")
        for name, value in arguments.items():
            # Keys go unquoted, so that a range fits on one line.
            shown = re.sub(r'"(\w+)": ', r"\1:", json.dumps(value))
            self._row(Text(f" {name}", "dim"), Text(shown))

    def diff(self, name: str, place: str, before: str, after: str, typed: str = "") -> None:
        """A file's change. The line `typed` is pointed out as the human's."""
        rows = []
        for line in _diff(before.splitlines(), after.splitlines()):
            row = Text(line, _DIFF_STYLES.get(line[0], "dim"), no_wrap=True, overflow="ellipsis")
            if typed and line[1:] == typed.rstrip():
                row = Text.assemble((line, "yellow"), ("    <- typed, not saved", "dim yellow"))
            rows.append(row)
        title = Text.assemble((name, "bold not dim"), f"  {place}")
        width = self._console.width - 4
        panel = Panel(
            Group(*rows), title=title, title_align="left", border_style="dim", width=width
        )
        self._print(panel, indent=4)

    def bars(self, *rows: tuple[str, int, str]) -> None:
        """A bar chart of (label, amount, colour)."""
        most = max(amount for _, amount, _ in rows)
        chart = Table.grid(padding=(0, 2))
        for label, amount, colour in rows:
            bar = self._symbol("█", "#") * round(_BAR_WIDTH * amount / most)
            chart.add_row(label, Text.assemble((bar, colour), (f" {amount:,}", "bold")))
        self._print(chart, indent=4)

    def verdict(self, claim: str, holds: bool) -> None:
        mark = (self._symbol("✓", "ok"), "bold green") if holds else ("FAILED", "bold red")
        self._print(Text.assemble(mark, " ", claim), indent=4)

    def gap(self) -> None:
        self._console.print()

    def _row(self, label: Text, content: Text) -> None:
        row = Table.grid(padding=(0, 1))
        row.add_column(width=8)
        row.add_column(overflow="fold")
        row.add_row(label, content)
        self._print(row, indent=4)

    def _symbol(self, wanted: str, plain: str) -> str:
        return plain if self._console.options.ascii_only else wanted

    def _print(self, content: RenderableType, indent: int = 1) -> None:
        show(Padding.indent(content, indent), self._console)


def _diff(before: list[str], after: list[str]) -> list[str]:
    """Each change, after the lines just above it."""
    rows = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            rows += _shortened("-", before[start:end]) + _shortened("+", after[new_start:new_end])
        elif end < len(before):
            rows += [f" {line}" for line in before[start:end][-_CONTEXT_ABOVE:]]
    return rows


def _shortened(sign: str, lines: list[str]) -> list[str]:
    """Only a function's body is cut short, so that the imports above it show."""
    first = next((number for number, line in enumerate(lines) if line.startswith("def ")), 0)
    hidden = len(lines) - first - 2 * _SHOWN_AT_EACH_END
    if hidden > 1:
        gap = f"    ... {hidden} more lines"
        lines = [*lines[: first + _SHOWN_AT_EACH_END], gap, *lines[-_SHOWN_AT_EACH_END:]]
    return [sign + line for line in lines]
