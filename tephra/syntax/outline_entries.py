"""What a read shows of an outline, as plain values that can leave the parser's process."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from tephra.syntax.long_file_lookup import around_names
from tephra.syntax.lookup import definitions_named, printed_names
from tephra.syntax.refusals import Ambiguous, NoSuchSymbol
from tephra.syntax.symbol_index import Outline, outline_of
from tephra.syntax.symbols import Symbol
from tephra.syntax.workers import isolated
from tephra.text.text import Text


class Entry(NamedTuple):
    first_line: int
    last_line: int
    depth: int
    # With its kind, in the shortest form that can be sent back as a symbol.
    name: str


class Listing(NamedTuple):
    entries: list[Entry]
    error_line: int | None


@isolated
def listing(file: str, text: Text, lines: Sequence[range], room: int) -> Listing:
    """The symbols that start on these lines.

    Once their names add up to more than `room` characters, one more is listed and the rest are left
    out.
    """
    outline, selected = outline_of(file, text), set(chain.from_iterable(lines))
    printed, entries = printed_names(outline), list[Entry]()
    for one in outline.symbols:
        if one.first_line in selected:
            entries.append(Entry(one.first_line, one.last_line, one.depth, printed(one)))
            if room < 0:
                break
            room -= len(entries[-1].name)
    return Listing(entries, outline.error_line)


def lines_of(file: str, text: Text, names: Sequence[str]) -> list[tuple[int, int]]:
    """The first and last line of each definition that the names mean."""
    if folded := around_names(file, text, names):
        # A refusal must have the whole text's line numbers, so it is raised below.
        with suppress(Ambiguous, NoSuchSymbol):
            found = _lines_of(file, folded.text, names)
            return [(folded.whole_line(first), folded.whole_line(last)) for first, last in found]
    return _lines_of(file, text, names)


@isolated
def _lines_of(file: str, text: Text, names: Sequence[str]) -> list[tuple[int, int]]:
    found = (one for name in names for one in definitions_named(file, text, name))
    return [(one.first_line, one.last_line) for one in found]


@isolated
def top_level_names(file: str, text: Text) -> list[str]:
    outline = _without_nested_keys(outline_of(file, text))
    printed = printed_names(outline)

    def name(symbol: Symbol) -> str:
        plain = printed(symbol).removeprefix(f"{symbol.kind} ")
        return plain if outline.named(plain) == [symbol] else printed(symbol)

    return list(dict.fromkeys(name(one) for one in outline.symbols if _is_top_level(one)))


def _without_nested_keys(outline: Outline) -> Outline:
    """A lock file has tens of thousands of them."""
    parsed = outline.parsed
    if parsed.language.top_level_depth is None or parsed.root.has_error:
        return outline
    shallow = Outline(parsed, parsed.language.top_level_depth)
    # A key with a dot in it may be taken for the path of a nested one.
    dotted = any("." in name for symbol in shallow.symbols for name in symbol.path)
    return outline if dotted else shallow


def _is_top_level(symbol: Symbol) -> bool:
    """A namespace often holds a whole file, so it does not count as a level."""
    parent = symbol.parent
    return parent is None or (parent.kind == "namespace" and _is_top_level(parent))
