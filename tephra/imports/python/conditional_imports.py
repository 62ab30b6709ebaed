"""Imports under a `try` or an `if`, which travel with that statement."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection

from tephra.imports.python.existing_imports import Rewriting
from tephra.imports.python.facts import Alias, Import, Module, Statement, within
from tephra.imports.python.import_statement_text import Wanted, line_around
from tephra.imports.python.import_style import Habits
from tephra.imports.python.scopes import analyse
from tephra.text.change import Change
from tephra.text.text import Text


def guards_of(facts: Module, name: str) -> list[Statement]:
    """The statements that bind a name, if they are all guards."""
    statements = {facts.statement_at(binding.start) for binding in facts.globals.get(name, [])}
    return sorted(statements) if all(one.kind == "guard" for one in statements) else []


def is_optional(facts: Module, alias: Alias) -> bool:
    """Whether a guard works alike without this import.

    The imports in a `try` decide which branch runs, and so the values of its flags and fallbacks.
    """
    guard = facts.statement_at(alias.span.start).span
    if not re.search(r"\btry *:", facts.text[slice(*guard)]):
        return True
    return all(one.alias for one in facts.bindings if within([guard], one.start))


def copy_of(
    home: Module,
    guard: Statement,
    names: Collection[str],
    respelled: Callable[[Alias], Wanted],
    habits: Habits,
) -> str:
    """A guard for another file, without the imports that are not needed there."""
    start, end = line_around(home.text, guard.span)
    facts = analyse(home.text[start:end])
    needed = {*names, *(use.name for use in facts.uses)}
    dropped = set()
    added: dict[Import, list[Wanted]] = {}
    for alias in facts.aliases:
        if alias.bound not in needed and is_optional(facts, alias):
            dropped.add(alias)
        elif (wanted := respelled(alias)) != Wanted.like(alias):
            dropped.add(alias)
            added.setdefault(alias.statement, []).append(wanted)
    change = Change.of(Rewriting(facts, habits, dropped, added).edits())
    return str(Text.of(facts.text).apply(change)).rstrip("\n")
