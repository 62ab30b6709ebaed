"""Gets a move past a cycle, or finds the symbols that would have to go along."""

from __future__ import annotations

from collections.abc import Callable, Collection

from tephra.imports.python.facts import Module, Statement, within
from tephra.imports.python.import_statement_text import line_around
from tephra.imports.python.moving import Attempt
from tephra.imports.python.stubs import follow_in_stubs
from tephra.imports.refusals import ImportRefusal, Inseparable
from tephra.imports.resolver import Mending, Move
from tephra.imports.try_larger_move import along

_MAX_ROUNDS = 12


def mend_move(move: Move) -> Mending:
    attempt = _working_attempt(move)
    follow_in_stubs(move, attempt.names, attempt.mending)
    return attempt.mending


def _working_attempt(move: Move) -> Attempt:
    attempt = Attempt(move, defer=False)
    try:
        if attempt.run() is None:
            return attempt
    except Inseparable as parted:
        parted.also_move = _also_move(move, attempt, parted.also_move, _needs) or parted.also_move
        raise
    attempt = Attempt(move, defer=True)
    if (cycle := attempt.run()) is None:
        return attempt
    # The cycle goes away if the move also takes what the moved code uses, or else what uses it.
    remedies = (_also_move(move, attempt, way(attempt), way) for way in (_needs, _users))
    cycle.also_move = next(filter(None, remedies), [])
    raise cycle


def _needs(attempt: Attempt) -> Collection[str]:
    return attempt.from_source


def _users(attempt: Attempt) -> Collection[str]:
    home = attempt.home
    uses = (use for use in home.global_uses if use.name in attempt.kept)
    spans = {home.statement_at(use.start).span for use in uses}
    bindings = (one for one in home.bindings if one.scope is home.top and not one.from_afar)
    return {one.name for one in bindings if within(spans, one.start)} - set(attempt.names)


def _also_move(
    move: Move,
    refused: Attempt,
    first: Collection[str],
    more_of: Callable[[Attempt], Collection[str]],
) -> list[str]:
    """The symbols, starting with `first`, whose going along makes the move work."""
    home, names, more = refused.home, set[str](), set(first)
    for _ in range(_MAX_ROUNDS):
        if more <= names:
            break
        names |= more
        symbols = _symbols(home, names)
        symbols = {
            at: one for at, one in symbols.items() if not within(refused.taken, at.span.start)
        }
        if not all(_is_symbol(home, statement) for statement in symbols):
            break
        try:
            spans = [line_around(home.text, statement.span) for statement in symbols]
            attempt = Attempt(along(move, spans), defer=True)
            if attempt.run() is None:
                return [symbols[statement] for statement in sorted(symbols)]
            more = set(more_of(attempt))
        except Inseparable as parted:
            more = set(parted.also_move)
        except ImportRefusal:
            break
    return []


def _is_symbol(home: Module, statement: Statement) -> bool:
    """Whether `move` can address the statement as a symbol. It must define exactly one name."""
    bindings = (one for one in home.bindings if one.scope is home.top and not one.from_afar)
    count = sum(within([statement.span], one.start) for one in bindings)
    return count == 1 and statement.kind in ("definition", "assignment")


def _symbols(home: Module, names: Collection[str]) -> dict[Statement, str]:
    """The statements that define these names, each with a symbol that picks it out."""
    found = {}
    for name in sorted(names):
        bindings = [one for one in home.globals[name] if not one.from_afar]
        for binding in bindings:
            symbol = f"{name}@{home.line_of(binding.start)}" if len(bindings) > 1 else name
            found[home.statement_at(binding.start)] = symbol
    return found
