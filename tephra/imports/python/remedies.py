"""Gets a move past a cycle, or finds the symbols that would have to go along."""

from __future__ import annotations

from collections.abc import Sequence

from tephra.imports.python.facts import Module
from tephra.imports.python.moving import Attempt
from tephra.imports.python.statements import line_around
from tephra.imports.refusals import Inseparable, Refusal
from tephra.imports.resolver import Mending, Move
from tephra.imports.trial import along
from tephra.text.change import Span

_MAX_ROUNDS = 12


def mend_move(move: Move) -> Mending:
    try:
        attempt = Attempt(move, defer=False)
        if attempt.run() is None:
            return attempt.mending
    except Inseparable as parted:
        parted.also_move = _also_move(move, attempt.home, parted.also_move) or parted.also_move
        raise
    attempt = Attempt(move, defer=True)
    if (cycle := attempt.run()) is None:
        return attempt.mending
    cycle.also_move = _also_move(move, attempt.home, attempt.from_source)
    raise cycle


def _also_move(move: Move, home: Module, first: Sequence[str]) -> list[str]:
    """The symbols, starting with `first`, whose going along makes the move work."""
    symbols: set[str] = set()
    more = set(first)
    for _ in range(_MAX_ROUNDS):
        if more <= symbols:
            break
        symbols |= more
        if (spans := _definitions(home, symbols)) is None:
            break
        try:
            attempt = Attempt(along(move, spans), defer=True)
            if attempt.run() is None:
                return sorted(symbols, key=lambda name: home.globals[name][0].start)
            more = set(attempt.from_source)
        except Inseparable as parted:
            more = set(parted.also_move)
        except Refusal:
            break
    return []


def _definitions(home: Module, symbols: set[str]) -> list[Span] | None:
    """Their lines, unless one of them is not a statement that `move` can take by its name."""
    bindings = (one for name in symbols for one in home.globals[name] if not one.from_afar)
    statements = {home.statement_at(binding.start) for binding in bindings}
    if any(statement.kind not in ("definition", "assignment") for statement in statements):
        return None
    return [line_around(home.text, statement.span) for statement in statements]
