"""Finds declarations that change something as they load, as `const id = ids.push(1)` does."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tephra.imports.javascript.facts import Module, Reference, Scope, When, within
from tephra.imports.javascript.program import Program
from tephra.text.change import Span

# What follows a name whose value is changed: a call such as `.push(`, or an assignment to a member.
_CHANGE = re.compile(
    r"(\.[\w$]+|\[[^\]\n]*\])*"
    r"(\.(push|unshift|splice|set|add|delete|on|use|addEventListener|register\w*)\("
    r"|(\.[\w$]+|\[[^\]\n]*\])\s*(\+\+|(\+|\?\?|\|\|)?=(?![=>])))"
)


def changed_at_load(program: Program, path: Path, spans: Sequence[Span]) -> Iterator[str]:
    """The names whose values this code changes, itself or in a function that it calls."""
    module = program.module(path)
    for use in module.references:
        if use.when is not When.NOW or not within(use.span, spans) or not module.binds(use.name):
            continue
        is_called = module.text.startswith("(", use.span.end)
        is_decorator = module.text.endswith("@", 0, use.span.start)
        if _is_change(module, use):
            yield use.name
        # `@register('name')` also runs the function that `register` returns.
        depth = is_called + is_decorator
        origin = program.origin(path, use.name) if depth else None
        if origin and isinstance(origin.target, Path):
            yield from _changed_by_function(program.module(origin.target), origin.name, depth)


def _changed_by_function(module: Module, name: str, depth: int) -> Iterator[str]:
    spans = [one.statement for one in module.declared.get(name, ()) if one.keyword != "class"]
    for use in module.references:
        if within(use.span, spans) and 0 < _depth(use.scope) <= depth and _is_change(module, use):
            yield use.name


def _is_change(module: Module, use: Reference) -> bool:
    is_exports = use.name in ("exports", "module")
    return not is_exports and bool(_CHANGE.match(module.text, use.span.end))


def _depth(scope: Scope) -> int:
    """How many functions enclose the scope, counting the scope itself."""
    return scope.is_function + _depth(scope.parent) if scope.parent else 0
