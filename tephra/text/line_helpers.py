"""Small questions about one line: its text, its margin, and whether it is blank."""

from tephra.text.text import Text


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
