"""Finds the parts of a definition that are written elsewhere in its file, and do not go with it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence

from tephra.syntax.languages import language_of
from tephra.syntax.long_file_lookup import around_names, showing
from tephra.syntax.symbol_index import outline_of
from tephra.syntax.symbols import Symbol
from tephra.syntax.workers import isolated
from tephra.text.addressing.address import Place
from tephra.text.change import Span
from tephra.text.text import Text

_TYPES = ("struct", "enum", "union", "type", "table")


def left_behind(file: str, text: Text, places: Sequence[Place]) -> dict[str, list[str]]:
    """For each type that the places take by symbol, the `impl` blocks or methods that stay."""
    if not any(place.layout for place in places):
        return {}
    language, spans = language_of(file, text), [place.span for place in places]
    if not (language and language.members_apart):
        return {}
    if folded := showing(file, text, spans):
        types = _types_in(file, folded.text, list(map(folded.from_whole, spans)))
        if not types:
            return {}
        # Whatever belongs to a type mentions its name.
        if folded := around_names(file, text, types, [end for span in spans for end in span]):
            text, spans = folded.text, list(map(folded.from_whole, spans))
    return _left_behind(file, text, spans)


@isolated
def _types_in(file: str, text: Text, spans: Sequence[Span]) -> list[str]:
    goes, symbols = _within(text, spans), outline_of(file, text).symbols
    return sorted({one.path[-1] for one in symbols if one.kind in _TYPES and goes(one)})


def _within(text: Text, spans: Sequence[Span]) -> Callable[[Symbol], bool]:
    taken = sorted(text.lines.covering(*span) for span in spans)

    def goes(symbol: Symbol) -> bool:
        index = bisect_right(taken, symbol.name_line, key=lambda lines: lines[0])
        return index > 0 and symbol.name_line <= taken[index - 1][1]

    return goes


@isolated
def _left_behind(file: str, text: Text, spans: Sequence[Span]) -> dict[str, list[str]]:
    outline, goes = outline_of(file, text), _within(text, spans)
    types = {(s.parent, s.path) for s in outline.symbols if s.kind in _TYPES and goes(s)}
    left = defaultdict(list)
    for symbol in outline.symbols if types else ():
        # A Rust `impl` has the path of its type. A Go method and a TOML subtable add to it.
        lengths = range(1, len(symbol.path) + (symbol.kind == "impl"))
        owner = next(
            (symbol.path[:n] for n in lengths if (symbol.parent, symbol.path[:n]) in types), None
        )
        if owner and not goes(symbol):
            left[".".join(owner)].append(symbol.short_name)
    return dict(left)
