"""From a name to the symbols that it means, or to an error that lists the likely ones."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache

from tephra.syntax import refusals
from tephra.syntax.symbol_index import Outline, outline_of
from tephra.syntax.symbols import MAX_PRINTED, Symbol
from tephra.text.preview import shortened
from tephra.text.text import Text

# Symbols of these kinds share their name with a definition, and a lookup prefers the definition.
_SECONDARY = ("declaration", "impl", "extension")
# Namesakes of these kinds are overloads, a getter and its setter, or a TOML array of tables.
_OVERLOADS = ("function", "method", "constructor", "signature", "declaration", "table")


def find(file: str, outline: Outline, name: str, after: Symbol | None = None) -> list[Symbol]:
    """One symbol, or several in a row. A later sibling of `after` is preferred to its namesakes."""
    run = _run(file, outline, name, after)
    found = run[0]
    sure = "@" in name or name.endswith(found.full_name)
    if not sure and outline.may_hide(found.path[-1]):
        raise refusals.MayBeHidden(file, name, _candidates(outline, run), len(run))
    for symbol in run:
        if doubt := outline.doubt(symbol):
            raise refusals.ExtentInDoubt(file, symbol.name_line, symbol.short_name, doubt)
    return run


def overloads_apart(outline: Outline, name: str) -> list[list[Symbol]]:
    """One block's overloads in adjacent groups, in order. Empty if no code separates them."""
    found = _meant(outline, name)
    in_one_block = len({symbol.node.parent for symbol in found}) == 1
    if not (in_one_block and _are_overloads(found) and any(map(outline.is_overload, found))):
        return []
    runs: list[list[Symbol]] = []
    for symbol in found:
        if runs and outline.following(runs[-1][-1]) is symbol:
            runs[-1].append(symbol)
        else:
            runs.append([symbol])
    return runs if len(runs) > 1 else []


def definitions_named(file: str, text: Text, name: str) -> list[Symbol]:
    """Finds symbols for a read, so overloads may be apart and their extents may be in doubt."""
    outline = outline_of(file, text)
    found = _meant(outline, name)
    return found if found and _are_overloads(found) else _run(file, outline, name)


def printed_names(outline: Outline) -> Callable[[Symbol], str]:
    """Gives a symbol's kind and name for an outline, in the shortest form that `find` takes."""

    @cache
    def reached(name: str) -> set[Symbol]:
        return set(_in_a_row(outline, _meant(outline, name)))

    def printed(symbol: Symbol) -> str:
        language = outline.parsed.language
        kind = "" if language.prose or symbol.kind == "impl" else f"{symbol.kind} "
        labels = [symbol.label, *[symbol.full_name] * language.key_paths]
        names = [kind + shortened(label, MAX_PRINTED) for label in labels]
        return next((n for n in names if symbol in reached(n)), f"{names[0]}@{symbol.first_line}")

    return printed


def _run(file: str, outline: Outline, name: str, after: Symbol | None = None) -> list[Symbol]:
    found = _meant(outline, name, after)
    if not found:
        raise _not_found(file, outline, name)
    if run := _in_a_row(outline, found):
        return run
    raise refusals.Ambiguous(file, name, _candidates(outline, found), len(found))


def _meant(outline: Outline, given: str, after: Symbol | None = None) -> list[Symbol]:
    """A name is `[kind ]path[@line]`, unless a symbol is called just that."""
    name, line = _unpinned(outline, given)
    kind, _, rest = name.partition(" ")
    found = _named(outline, name)
    if not found and rest:
        name, found = rest, [symbol for symbol in _named(outline, rest) if symbol.kind == kind]
    found = [symbol for symbol in found if line in (None, symbol.first_line, symbol.name_line)]
    if after:
        later = [s for s in found if s.parent is after.parent and s.first_line > after.first_line]
        found = later or found
    spellings = outline.parsed.language.spellings(name)
    found = [symbol for symbol in found if ".".join(symbol.path) in spellings] or found
    # A class is preferred to its constructor.
    among = set(found)
    found = [s for s in found if not (s.kind == "constructor" and s.parent in among)]
    if len({symbol.path for symbol in found}) == 1:
        found = [symbol for symbol in found if symbol.kind not in _SECONDARY] or found
    if _is_dotted(outline) and line is None and name == given.strip():
        # TOML can define `a.b` with no `a`.
        exact = any(".".join(symbol.path) in spellings for symbol in found)
        return found if exact else outline.below(spellings) or found
    return found


def _unpinned(outline: Outline, given: str) -> tuple[str, int | None]:
    pinned = re.fullmatch(r"(.+)@([0-9]{1,9})", name := given.strip())
    return (pinned[1], int(pinned[2])) if pinned and not _named(outline, name) else (name, None)


def _named(outline: Outline, name: str) -> list[Symbol]:
    found = next(filter(None, map(outline.named, outline.parsed.language.spellings(name))), [])
    if not found and len(name) == MAX_PRINTED and name.endswith("…"):
        return [symbol for symbol in outline.symbols if symbol.label.startswith(name[:-1])]
    return found


def _are_overloads(found: Sequence[Symbol]) -> bool:
    return all(one.path == found[0].path and one.kind in _OVERLOADS for one in found)


def _in_a_row(outline: Outline, found: list[Symbol]) -> list[Symbol]:
    """The symbols that go together, or none if the name is ambiguous."""
    # `typedef struct Node {...} Node` is one definition.
    if all(symbol.node == found[0].node for symbol in found):
        found = found[:1]
    if not found or (len(found) > 1 and not _are_overloads(found) and not _is_dotted(outline)):
        return []
    run, wanted = found[:1], set(found)
    # A TOML table takes along the subtables that follow it.
    prefixes = {symbol.path for symbol in found if _is_dotted(outline)}
    while below := outline.following(run[-1]):
        if below not in wanted and prefixes.isdisjoint(
            below.path[:n] for n in range(len(below.path))
        ):
            break
        run.append(below)
    return run if wanted.issubset(run) else []


def _is_dotted(outline: Outline) -> bool:
    """Whether keys below a key are written outside it, as in TOML."""
    return outline.parsed.language.key_paths and outline.parsed.language.members_apart


def _not_found(file: str, outline: Outline, given: str) -> refusals.NoSuchSymbol:
    from rapidfuzz import fuzz

    name, line = _unpinned(outline, given)
    wanted = name[-100:].lower()

    def likeness(symbol: Symbol) -> float:
        bare = fuzz.ratio(wanted.rpartition(".")[2], symbol.path[-1].lower())
        return bare + fuzz.ratio(wanted, symbol.full_name.lower()) / 2

    nearest = _meant(outline, name) or sorted(outline.symbols, key=likeness, reverse=True)[:5]
    candidates = _candidates(outline, nearest)
    return refusals.NoSuchSymbol(file, name, candidates, len(nearest), line, outline.error_line)


def _candidates(outline: Outline, symbols: Sequence[Symbol]) -> list[refusals.Candidate]:
    def unique_name(symbol: Symbol) -> str:
        name = symbol.short_name
        if name != symbol.full_name and _meant(outline, name) != [symbol]:
            # Namesakes on one line differ only in their paths.
            name = symbol.full_name
        shared = sum(other.full_name == name for other in outline.named(name)) > 1
        return f"{name}@{symbol.first_line}" if shared else name

    shown = {unique_name(symbol): symbol for symbol in symbols[: refusals.MAX_CANDIDATES]}
    return [refusals.Candidate(name, one.first_line, one.last_line) for name, one in shown.items()]
