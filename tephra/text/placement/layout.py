"""How definitions sit among their neighbours: their margin, and the blank lines between them."""

from __future__ import annotations

from dataclasses import dataclass

from tephra.text.text import Text


@dataclass(frozen=True)
class Spacing:
    """Blank lines between neighbours at one level of a file. None where it has no example."""

    between_blocks: int | None
    between_values: int | None
    # The language's custom for blocks.
    usual: int


@dataclass(frozen=True)
class Layout:
    """The indentation and spacing of consecutive definitions.

    A constant or a field counts as a value, and gets other blank lines than a function or class.
    """

    margin: str
    starts_with_value: bool
    ends_with_value: bool
    spacing: Spacing
    # They share a line with their neighbours, as JSON's members may.
    inline: bool = False


def margin_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def is_blank(line: str) -> bool:
    """A line with a form feed is not blank: it is a page break."""
    return not line.strip(" \t\r\n")


def line_of(text: Text, number: int) -> str:
    lines = text.lines
    return text[lines.start(number) : lines.end(number)]


def filled_line(text: Text, number: int, step: int) -> int | None:
    """The nearest line that is not blank, from `number` on, going down (1) or up (-1)."""
    count = text.lines.count
    while 1 <= number <= count:
        if not is_blank(line_of(text, number)):
            return number
        number += step
    return None
