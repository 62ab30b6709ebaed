"""The text of one import statement: writes it, and adds and removes names in it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from tephra.imports.python.facts import Alias
from tephra.text.change import Span

T = TypeVar("T")
_ENTRY = re.compile(r"[\w.*]+(?:[\s\\]+as[\s\\]+\w+)?")


class Wanted(NamedTuple):
    """`from module import name as asname`, or with no module `import name as asname`."""

    module: str | None
    name: str
    asname: str | None = None

    @classmethod
    def like(cls, alias: Alias) -> Wanted:
        return cls(alias.statement.module, alias.name, alias.asname)

    @property
    def entry(self) -> str:
        return f"{self.name} as {self.asname}" if self.asname else self.name

    def __str__(self) -> str:
        return f"{f'from {self.module} ' if self.module else ''}import {self.entry}"


class Wrapping(NamedTuple):
    width: int
    indent: str


def position(
    items: Sequence[T], new: T, orders: Sequence[Callable[[T], Any]], otherwise: int
) -> int:
    """Where `new` belongs, by the first of the orders that the items are in."""
    for order in orders:
        keys = list(map(order, items))
        if keys == sorted(keys):
            return sum(key <= order(new) for key in keys)
    return otherwise


def _by_kind(entry: str) -> tuple[int, str]:
    """As isort has it: constants, then classes, then the rest."""
    name = entry.split()[0]
    return 0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2, name.lower()


_NAME_ORDERS: tuple[Callable[[str], Any], ...] = (_by_kind, str.lower, str)


def written(wanted: Sequence[Wanted], margin: str, wrapping: Wrapping) -> str:
    """One statement for names of one module. Its first line has no margin."""
    module, entries = wanted[0].module, sorted((one.entry for one in wanted), key=_by_kind)
    if module is None:
        return f"import {', '.join(entries)}"
    return _fitted(f"from {module} import ", entries, margin, wrapping)


def without(statement: str, index: int) -> str:
    """The statement without one of its several names."""
    entries = _entries(statement)
    start, end = entries[index]
    line = line_around(statement, entries[index])
    if _is_alone(statement, entries[index]):
        return statement[: line.start] + statement[line.end :]
    if index + 1 < len(entries) and entries[index + 1].start < line.end:
        return statement[:start] + statement[entries[index + 1].start :]
    if index and "#" not in statement[entries[index - 1].end : start]:
        return statement[: entries[index - 1].end] + statement[end:]
    after = re.sub(r"^ *,(?:[ \\]*\n *)?", "", statement[end:])
    return statement[:start] + after


def with_entry(statement: str, entry: str, margin: str, wrapping: Wrapping) -> str:
    """The `from` statement with one more name, in its order and its layout."""
    spans = _entries(statement)
    entries = [statement[start:end] for start, end in spans]
    index = position(entries, entry, _NAME_ORDERS, len(entries))
    neighbour = spans[min(index, len(spans) - 1)]
    if "\n" not in statement and "(" not in statement:
        entries.insert(index, entry)
        return _fitted(statement[: spans[0].start], entries, margin, wrapping)
    if _is_alone(statement, neighbour):
        line = line_around(statement, neighbour)
        indent = statement[line.start : neighbour.start]
        if index < len(spans):
            return f"{statement[: line.start]}{indent}{entry},\n{statement[line.start :]}"
        rest = statement[neighbour.end : line.end]
        rest, comma = (rest, ",") if rest.lstrip().startswith(",") else ("," + rest, "")
        return f"{statement[: neighbour.end]}{rest}{indent}{entry}{comma}\n{statement[line.end :]}"
    # Several names to a line, in brackets or with backslashes.
    start, end = line_around(statement, neighbour)
    joint = ", "
    if len(f"{margin * (start == 0)}{statement[start:end].rstrip()}, {entry}") > wrapping.width:
        indents = re.findall(r"\n([ \t]+)[^\s)]", statement) or [margin + wrapping.indent]
        joint = (",\n" if "(" in statement else ", \\\n") + indents[0]
    if index < len(spans):
        return f"{statement[: neighbour.start]}{entry}{joint}{statement[neighbour.start :]}"
    return f"{statement[: neighbour.end]}{joint}{entry}{statement[neighbour.end :]}"


def line_around(text: str, span: Span) -> Span:
    """The whole lines that a span is on, with their ending."""
    return Span(text.rfind("\n", 0, span.start) + 1, text.find("\n", span.end) + 1 or len(text))


def _fitted(lead: str, entries: Sequence[str], margin: str, wrapping: Wrapping) -> str:
    line = lead + ", ".join(entries)
    if len(margin + line) <= wrapping.width or entries == ["*"]:
        return line
    lines = "".join(f"{margin}{wrapping.indent}{entry},\n" for entry in entries)
    return f"{lead}(\n{lines}{margin})"


def _entries(statement: str) -> list[Span]:
    code = re.sub(r"#.*", lambda comment: " " * len(comment[0]), statement)
    start = next(re.finditer(r"\bimport\b", code)).end()
    return [Span(*match.span()) for match in _ENTRY.finditer(code, start)]


def _is_alone(statement: str, entry: Span) -> bool:
    start, end = line_around(statement, entry)
    rest = re.fullmatch(r" *,?\s*(#.*)?\n", statement[entry.end : end])
    return bool(rest) and not statement[start : entry.start].strip()
