"""What no import can mend: moves to refuse, and effects to tell the agent of."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from tephra.imports.python.draft import Draft
from tephra.imports.python.facts import Binding, Module, Role, Use, When, within
from tephra.imports.python.layout import module_of
from tephra.imports.python.leftovers import is_plain_import
from tephra.imports.python.needs import BUILTINS, meaning
from tephra.imports.python.program import Origin, Program
from tephra.imports.python.statements import Wanted
from tephra.imports.refusals import Inseparable, NameConflict, OutOfOrder, Unmendable
from tephra.imports.resolver import Mending
from tephra.text.change import Span

_REGISTERS = re.compile(r"regist|receiver|route|command|fixture|task|listen", re.IGNORECASE)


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


def refuse_parting(home: Module, taken: Sequence[Span], *, copied: bool = False) -> None:
    """A name has to stay with all that assigns to it, and moved code cannot read it from afar."""
    read = {use.name for use in home.global_uses if within(taken, use.start)}
    for name, bindings in home.globals.items():
        staying = [one for one in bindings if not within(taken, one.start)]
        goes_stale = name in read and any(one.from_afar for one in staying)
        is_parted = 0 < len(staying) < len(bindings) and not is_plain_import(home, name)
        if copied and any(one.from_afar for one in bindings) and (goes_stale or is_parted):
            if all(one in staying for one in bindings if not one.from_afar):
                raise Inseparable(name)
        elif not copied and (goes_stale or is_parted):
            raise Inseparable(name, _companions(home, staying))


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
            reached = _reached(facts, uses, use.name) if use.action == "call" else ()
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


def _reached(facts: Module, uses: Sequence[Use], name: str) -> list[str]:
    """The global names that a function or class uses, directly or through others."""
    found = [name]
    for one in found:
        statements = (facts.statement_at(b.start) for b in facts.globals.get(one, []))
        spans = [each.span for each in statements if each.kind == "definition"]
        inside = (use for use in uses if spans and use.role is Role.VALUE)
        names = dict.fromkeys(use.name for use in inside if within(spans, use.start))
        found += [other for other in names if other not in found]
    return found[1:]


def note_ties(program: Program, source: Path, draft: Draft, mending: Mending) -> None:
    """Tells of what in the arriving code depends on the file that it was in."""
    file, facts = draft.file, draft.facts
    for use in facts.global_uses:
        is_tied = use.name == "globals" or (use.name == "__file__" and file.parent != source.parent)
        if is_tied and within(draft.frozen, use.start) and source != file:
            mending.leave(file, use.start, f"{use.name} now stands for another file")
    for statement in facts.imports:
        name = statement.module or ""
        if not within(draft.frozen, statement.span.start) or not name.startswith("."):
            continue
        module = program.layout.find(source, name)
        if file.parent != source.parent and (
            not module or module != program.layout.find(file, name)
        ):
            proper = f": it should be {draft.habits.name(module, statement)}" if module else ""
            mending.leave(file, statement.span.start, f"{name} is relative to the old file{proper}")


def note_later_changes(
    home: Module, taken: Sequence[Span], needed: Collection[str], draft: Draft, mending: Mending
) -> None:
    """Code that imports from its source runs after all of it, and sees what the rest changes."""
    at_load = [use for use in home.global_uses if use.when is When.LOAD]
    below = (use for use in at_load if use.start >= min(taken).end and not within(taken, use.start))
    changed = {use.name: use for use in below if use.action == "store" and use.scope is home.top}
    read = {u.name for u in at_load if within(taken, u.start) and u.role is Role.VALUE}
    for name in sorted(read.intersection(needed)) if changed else ():
        if seen := next(filter(changed.get, [name, *_reached(home, at_load, name)]), None):
            why = f"now runs after its source has set {'.'.join(changed[seen].path)}"
            mending.leave(draft.file, draft.frozen[0].start, why)
            return


def note_outer_names(home: Module, taken: Sequence[Span], draft: Draft, mending: Mending) -> None:
    """Tells of names that the code took from a function or class around it."""
    along = {(one.scope, one.name) for one in home.bindings if within(taken, one.start)}
    inside = (use for use in home.uses if within(taken, use.start))
    outer = {u.name for u in inside if u.owner is not home.top and (u.owner, u.name) not in along}
    for use in draft.facts.global_uses:
        if use.name in outer and within(draft.frozen, use.start):
            outer.remove(use.name)
            mending.leave(draft.file, use.start, f"{use.name} was a local name at the source")


def effect_at_load(draft: Draft) -> int | None:
    """Where the arriving code does something by being loaded, such as registering a handler."""
    facts = draft.facts
    for statement in facts.statements:
        if statement.kind == "other" and within(draft.frozen, statement.span.start):
            inside = (one for one in facts.bindings if within([statement.span], one.start))
            if not any(inside):
                return statement.span.start
    for use in facts.global_uses:
        is_decorator = facts.text[use.start - 2 : use.start] == "\n@" or (
            use.start == 1 and facts.text[0] == "@"
        )
        is_library = use.name in ("functools", "typing", "t", "dataclasses", "contextlib", "attr")
        registers = _REGISTERS.search(use.path[-1]) or (len(use.path) > 1 and not is_library)
        if is_decorator and registers and within(draft.frozen, use.start):
            return use.start
    return None
