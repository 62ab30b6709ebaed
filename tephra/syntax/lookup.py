"""From a name to one symbol, or to an error that lists the likely ones."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from tephra.errors import Code, TephraError
from tephra.syntax.outline import USE_LINES, Outline
from tephra.syntax.symbols import Symbol
from tephra.text.preview import line_label, shortened

_MAX_CANDIDATES = 12
# A prototype or an `impl` shares its name with a definition. The name means the definition.
_SECONDARY = ("declaration", "impl")


class Name(NamedTuple):
    """`Parser.parse`, or `parse@42` for the one of several that starts at a line."""

    text: str
    line: int | None = None

    @classmethod
    def parse(cls, given: str, outline: Outline) -> Name:
        pinned = re.fullmatch(r"(.+)@([0-9]{1,9})", given)
        if pinned and given not in outline.by_name:
            return cls(pinned[1], int(pinned[2]))
        return cls(given)


def find(file: str, outline: Outline, name: Name, after: Symbol | None = None) -> Symbol:
    """With `after`, a later sibling of that symbol is preferred to its namesakes."""
    dotted = name.text if name.text in outline.by_name else name.text.replace("::", ".")
    named = outline.by_name.get(dotted, [])
    found = [s for s in named if name.line in (None, s.first_line, s.name_line)]
    if not found:
        raise _not_found(file, outline, name, named)
    if after:
        later = [s for s in found if s.parent is after.parent and s.first_line > after.first_line]
        found = later or found
    exact = [symbol for symbol in found if ".".join(symbol.path) == dotted]
    found = exact or found
    if len({symbol.path for symbol in found}) == 1:
        found = [symbol for symbol in found if symbol.kind not in _SECONDARY] or found
    symbol = found[0]
    # `typedef struct Node {...} Node` is one definition.
    if any(other.node != symbol.node for other in found):
        problem = f"{file} has {len(found)} symbols named {shortened(name.text)!r}. "
        problem += f"{_how_to_take_all(outline, found)}Send one of"
        raise _listing("invalid_argument", problem, outline, found)
    if not exact and name.line is None and outline.may_hide(symbol.path[-1]):
        problem = (
            f"{file} has a syntax error that may hide another {name.text!r}. If you mean it, send"
        )
        raise _listing("invalid_argument", problem, outline, found)
    if reason := outline.doubt(symbol):
        raise TephraError(
            "invalid_argument",
            f"{file}:{symbol.name_line}: {symbol.full_name} {reason}, so its extent is in doubt. "
            + USE_LINES,
        )
    return symbol


def _how_to_take_all(outline: Outline, namesakes: Sequence[Symbol]) -> str:
    """Only for overloads in a row: a range would also take whatever lay between them."""
    first, last = namesakes[0], namesakes[-1]
    run = [
        symbol
        for symbol in outline.symbols
        if first.first_line <= symbol.first_line <= last.first_line
        and symbol.node.parent == first.node.parent
    ]
    if run != list(namesakes):
        return ""
    start, end = (f"{symbol.full_name}@{symbol.first_line}" for symbol in (first, last))
    return f"A range takes them all with symbol {start!r} and end_symbol {end!r}. "


def _not_found(file: str, outline: Outline, name: Name, named: Sequence[Symbol]) -> TephraError:
    from rapidfuzz import fuzz

    problem = f"{file} has no symbol {shortened(name.text)!r}"
    problem += f" that starts at line {name.line}." if name.line else "."
    if line := outline.error_line:
        problem += f" A syntax error at line {line} may hide it."
    if not outline.symbols:
        return TephraError("not_found", f"{problem} {USE_LINES}", candidates=[])
    wanted = name.text[-100:].lower()

    def likeness(symbol: Symbol) -> float:
        bare = fuzz.ratio(wanted.rpartition(".")[2], symbol.path[-1].lower())
        return bare + fuzz.ratio(wanted, symbol.full_name.lower()) / 2

    nearest = named or sorted(outline.symbols, key=likeness, reverse=True)[:5]
    return _listing("not_found", f"{problem} The nearest", outline, nearest)


def _listing(code: Code, problem: str, outline: Outline, symbols: Sequence[Symbol]) -> TephraError:
    def unique_name(symbol: Symbol) -> str:
        name = symbol.full_name
        shared = sum(other.full_name == name for other in outline.by_name[name]) > 1
        return f"{name}@{symbol.first_line}" if shared else name

    shown = {unique_name(symbol): symbol for symbol in symbols[:_MAX_CANDIDATES]}
    names = [f"{name} ({line_label(s.first_line, s.last_line)})" for name, s in shown.items()]
    more = "; read with outline: true lists the rest" if len(symbols) > _MAX_CANDIDATES else ""
    candidates = [
        {"symbol": name, "start_line": symbol.first_line, "end_line": symbol.last_line}
        for name, symbol in shown.items()
    ]
    return TephraError(code, f"{problem}: {', '.join(names)}{more}.", candidates=candidates)
