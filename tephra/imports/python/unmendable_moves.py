"""Moves that no import can mend, and that are refused."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from tephra.imports.python.destination_imports import BUILTINS, meaning
from tephra.imports.python.facts import Binding, Module, Role, Use, When, within
from tephra.imports.python.file_edits import Draft
from tephra.imports.python.import_statement_text import Wanted
from tephra.imports.python.module_names import module_of
from tephra.imports.python.program import Origin, Program
from tephra.imports.python.source_imports import is_plain_import
from tephra.imports.refusals import Inseparable, NameConflict, OutOfOrder, Unmendable
from tephra.imports.resolver import Mending
from tephra.text.change import Span


def symbol_at(facts: Module, offset: int) -> str | None:
    """The name that the top-level statement there defines."""
    statement = facts.statement_at(offset)
    if statement.kind not in ("definition", "assignment"):
        return None
    names = (
        one.name
        for one in facts.bindings
        if one.scope is facts.top and not one.from_afar and within([statement.span], one.start)
    )
    return next(names, None)


def refuse_parting(home: Module, taken: Sequence[Span]) -> None:
    """Refuses to part a name from code that assigns to it.

    Also refuses to move code that reads a variable which remaining code rebinds through `global`.
    """
    read = {use.name for use in home.global_uses if within(taken, use.start)}
    for name, bindings in home.globals.items():
        staying = [one for one in bindings if not within(taken, one.start)]
        goes_stale = name in read and any(one.from_afar for one in staying)
        is_parted = 0 < len(staying) < len(bindings) and not is_plain_import(home, name)
        if goes_stale or is_parted:
            raise Inseparable(name, _companions(home, staying))


def refuse_copying(home: Module, taken: Sequence[Span]) -> None:
    """Refuses a copy that would share with its source a variable rebound through `global`.

    A copy that includes the variable's definition has its own variable, and is sound.
    """
    touched = {use.name for use in home.global_uses if within(taken, use.start)}
    for name, bindings in home.globals.items():
        along = [one for one in bindings if within(taken, one.start)]
        is_shared = (along or name in touched) and all(one.from_afar for one in along)
        if is_shared and any(one.from_afar for one in bindings):
            raise Inseparable(name)


def _companions(home: Module, staying: list[Binding]) -> list[str]:
    symbols = [symbol_at(home, binding.start) for binding in staying]
    return [] if None in symbols else list(dict.fromkeys(filter(None, symbols)))


def refuse_clashes(
    program: Program, source: Path, home: Module, names: Collection[str], draft: Draft
) -> None:
    """No moved name may mean something else at the destination."""
    facts = draft.facts
    staying = {use.name for use in facts.global_uses if not within(draft.frozen, use.start)}
    for name in names:
        arriving = f"{meaning(home, home.globals[name][0])} of {source.name}"
        origin = program.origin(Origin(module_of(source), name))
        present = [b for b in facts.globals.get(name, []) if not within(draft.frozen, b.start)]
        for binding in present:
            alias = binding.alias
            if not alias or program.origin(program.target(draft.file, alias)) != origin:
                before = program.whole(draft.file)
                there = next(iter(before.globals.get(name, [])), None)
                told = meaning(before, there) if there and not alias else meaning(facts, binding)
                raise NameConflict(name, draft.file, arriving, told)
            if not is_plain_import(home, name):
                draft.dropped.add(alias)
        if present or name not in staying:
            continue
        if star := program.star_with(draft.file, name):
            if program.origin(Origin(star[1], name)) != origin:
                raise NameConflict(name, draft.file, arriving, str(Wanted.like(star[0])))
        elif name in BUILTINS:
            raise NameConflict(name, draft.file, arriving, "the builtin")


def refuse_star_clashes(
    before: Program,
    after: Program,
    source: Path,
    destination: Path,
    names: Collection[str],
    files: Sequence[Path],
) -> None:
    """No moved name may replace another name in a file that star-imports the destination."""
    module = module_of(destination)
    for file in files:
        star = next((one for one, of in before.stars(file) if of == module), None)
        if not star or file == source:
            continue
        facts = before.whole(file)
        used = {use.name for use in facts.global_uses}
        for name in sorted(after.offers(module).intersection(names)):
            earlier = before.star_with(file, name)
            bindings = facts.globals.get(name, [])
            if bindings and bindings[-1].start < star.span.start:
                there = meaning(facts, bindings[-1])
            elif not bindings and earlier and earlier[0].span < star.span:
                there = str(Wanted.like(earlier[0]))
            elif not bindings and not earlier and name in BUILTINS & used:
                there = "the builtin"
            else:
                continue
            if before.origin(Origin(module_of(file), name)) != (module_of(source), name):
                raise NameConflict(name, file, str(Wanted.like(star)), there)


def check_order(draft: Draft, through: Iterable[Use], mending: Mending) -> None:
    """What runs as the destination loads must find its names bound above it.

    `through` are uses that name a moved definition by an alias or by its old module.
    """
    facts, arrived = draft.facts, draft.frozen
    for statement in facts.imports:
        if statement.module == "__future__" and statement.span.start >= arrived[0].end:
            raise Unmendable(draft.file, "has an import from __future__, which must stay first")
    supplied = {one.asname or one.name.partition(".")[0] for one in draft.wanted}
    bound = {
        name: min(kept, key=lambda binding: binding.end)
        for name, bindings in facts.globals.items()
        if (kept := [one for one in bindings if one.alias not in draft.dropped])
        and not any(one.from_afar or one.typed for one in kept)
        and name not in supplied | BUILTINS
    }

    def is_early(name: str, use: Use) -> bool:
        binding = bound.get(name)
        return (
            binding is not None
            and binding.start >= facts.statement_at(use.start).span.end
            and (within(arrived, use.start) or within(arrived, binding.start))
        )

    uses = sorted([*facts.global_uses, *through], key=lambda use: use.start)
    for use in (use for use in uses if use.when is not When.LATER):
        if not is_early(use.name, use):
            reached = reached_from(facts, uses, use.name) if use.action == "call" else ()
            if late := next((name for name in reached if is_early(name, use)), None):
                why = f"calls {use.name}, which may need {late} before it is defined"
                mending.leave(draft.file, use.start, why)
        elif use.role is Role.ANNOTATION:
            draft.postpone_annotations()
        elif within(arrived, use.start) and within(arrived, bound[use.name].start):
            raise OutOfOrder(use.name)
        else:
            where = "below" if within(arrived, use.start) else "above"
            what = f"the definition of {use.name}" if where == "below" else "its first use"
            why = f"would use {use.name} before it is defined: put the code {where} {what}"
            raise Unmendable(draft.file, why)


def reached_from(facts: Module, uses: Sequence[Use], name: str) -> list[str]:
    """The global names that a function or class uses, directly or through others."""
    found = [name]
    for one in found:
        statements = (facts.statement_at(b.start) for b in facts.globals.get(one, []))
        spans = [each.span for each in statements if each.kind == "definition"]
        inside = (use for use in uses if spans and use.role is Role.VALUE)
        names = dict.fromkeys(use.name for use in inside if within(spans, use.start))
        found += [other for other in names if other not in found]
    return found[1:]
