"""Which other definitions of the source have to go with moved code, or had better."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence

from tephra.imports.javascript.module import Module, Reference, When, within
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
    """The declarations of `names`, and the statements that they or the taken text cannot leave.

    With None for `names`, they are all that the text needs at run time.
    """
    found = {one.statement for one in module.declarations if one.name in (names or ())}
    bonds = [spans for _, spans, _ in _bonds(module, commonjs)]
    needs = [one for one in module.references if one.when is not When.NEVER and names is None]
    while True:
        going, size = [*taken, *found], len(found)
        for spans in bonds:
            if any(within(span, going) for span in spans):
                found.update(_statement(module, span) for span in spans if not within(span, going))
        for name in {one.name for one in needs if within(one.span, going)}:
            found.update(one.statement for one in module.declared.get(name, ()))
        if len(found) == size:
            return sorted(span for span in found if not within(span, taken))


def symbols(module: Module, statements: Sequence[Span]) -> list[str]:
    """As a range can name them. Empty if one of the statements is not a single definition."""
    names = []
    for statement in statements:
        declared = [one for one in module.declarations if one.statement == statement]
        if len(declared) != 1 or not declared[0].modifier:
            return []
        name = declared[0].name
        pinned = len(module.declared[name]) > 1
        names.append(f"{name}@{module.line(declared[0].modifier.start)}" if pinned else name)
    return names


def _bonds(module: Module, commonjs: bool) -> Iterator[tuple[str, list[Span], bool]]:
    """Each name with places that must stay in one file, and whether they are its declarations."""
    for name, declarations in module.declared.items():
        statements = [one.statement for one in declarations]
        if len(set(statements)) > 1:
            yield name, statements, True
        uses: list[Reference] = module.uses.get(name, [])
        if assignments := [one for one in uses if one.assigns]:
            # `require` copies a value, so there the readers would not see it change either.
            exports = [link.statement for link in module.links if link.exports]
            readers = [one for one in uses if commonjs and not within(one.span, exports)]
            yield name, statements + [one.span for one in assignments + readers], False


def _statement(module: Module, span: Span) -> Span:
    index = bisect_right(module.statements, span.start, key=lambda statement: statement.start)
    return module.statements[max(index - 1, 0)]
