"""Finds the definitions that must move along with the code, or whose moving avoids a cycle."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from tephra.imports.javascript.facts import Module, Reference, When, within
from tephra.imports.refusals import Inseparable
from tephra.text.change import Span


def check_separable(module: Module, taken: Sequence[Span], commonjs: bool) -> None:
    for name, spans, declared in _bonds(module, commonjs):
        if len({within(span, taken) for span in spans}) > 1:
            along = symbols(module, companions(module, taken, commonjs))
            raise Inseparable(name, along, declared)


def companions(
    module: Module, taken: Sequence[Span], commonjs: bool, names: Collection[str] | None = ()
) -> list[Span]:
    """The declarations of `names`, and the statements that must go with them or the taken text.

    If `names` is None, the result has every declaration that the text needs at run time.
    """
    ties: dict[Span, list[Span]] = defaultdict(list)
    for _, spans, _ in _bonds(module, commonjs):
        first, *others = (_statement(module, span) for span in spans)
        ties[first] += others
        for other in others:
            ties[other].append(first)
    for use in module.references if names is None else ():
        if use.when is not When.NEVER:
            declared = module.declared.get(use.name, ())
            ties[_statement(module, use.span)] += [one.statement for one in declared]
    going = {one for one in module.statements for a, b in taken if one.end > a and one.start < b}
    found = [*going, *(one.statement for one in module.declarations if one.name in (names or ()))]
    seen = set(found)
    for statement in found:
        fresh = set(ties[statement]) - seen
        seen |= fresh
        found += fresh
    return sorted(seen - going)


def symbols(module: Module, statements: Sequence[Span]) -> list[str]:
    """The statements as symbols for `ranges`. Empty if one of them is not a single definition."""
    names, by_statement = [], defaultdict(list)
    for declaration in module.declarations:
        by_statement[declaration.statement].append(declaration)
    for statement in statements:
        declared = by_statement[statement]
        if len(declared) != 1 or not declared[0].modifier:
            return []
        name = declared[0].name
        pinned = len(module.declared[name]) > 1
        names.append(f"{name}@{module.line(declared[0].modifier.start)}" if pinned else name)
    return names


def _bonds(module: Module, commonjs: bool) -> Iterator[tuple[str, list[Span], bool]]:
    """Each name, its spans that must stay in one file, and whether they are all declarations."""
    for name, declarations in module.declared.items():
        statements = [one.statement for one in declarations]
        if len(set(statements)) > 1:
            yield name, statements, True
        uses: list[Reference] = module.uses.get(name, [])
        if assignments := [one for one in uses if one.assigns]:
            # `require` copies a value, so in CommonJS a reader in another file would miss changes.
            exports = [link.statement for link in module.links if link.exports]
            readers = [one for one in uses if commonjs and not within(one.span, exports)]
            yield name, statements + [one.span for one in assignments + readers], False


def _statement(module: Module, span: Span) -> Span:
    index = bisect_right(module.statements, span.start, key=lambda statement: statement.start)
    return module.statements[max(index - 1, 0)]
