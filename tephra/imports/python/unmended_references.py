"""Reports what a move or paste may have broken, where only the agent can judge."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from tephra.imports.python.facts import Module, Role, When, within
from tephra.imports.python.file_edits import Draft
from tephra.imports.python.module_names import SUFFIXES, module_of
from tephra.imports.python.name_users import attributes
from tephra.imports.python.program import Program
from tephra.imports.python.string_mentions import mentions
from tephra.imports.python.unmendable_moves import reached_from
from tephra.imports.resolver import Mending
from tephra.text.change import Span


def note_ties(program: Program, source: Path, draft: Draft, mending: Mending) -> None:
    """Adds to `left` the parts of the arriving code that depend on the file that it was in."""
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
    """Adds to `left` moved code that now sees assignments which used to run after it.

    Code that imports from its source runs only after the whole source has run.
    """
    at_load = [use for use in home.global_uses if use.when is When.LOAD]
    below = (use for use in at_load if use.start >= min(taken).end and not within(taken, use.start))
    changed = {use.name: use for use in below if use.action == "store" and use.scope is home.top}
    read = {u.name for u in at_load if within(taken, u.start) and u.role is Role.VALUE}
    for name in sorted(read.intersection(needed)) if changed else ():
        if seen := next(filter(changed.get, [name, *reached_from(home, at_load, name)]), None):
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


def note_fixtures(home: Module, taken: Sequence[Span], draft: Draft, mending: Mending) -> None:
    """pytest finds a fixture by a parameter's name, in the test's own module."""
    fixtures = {
        home.statement_at(use.start).span for use in home.global_uses if use.path[-1] == "fixture"
    }
    staying = [span for span in fixtures if not within(taken, span.start)]
    names = {name for name, each in home.globals.items() if within(staying, each[0].start)}
    for binding in draft.facts.bindings:
        if binding.name in names - draft.facts.globals.keys() and within(
            draft.frozen, binding.start
        ):
            names.remove(binding.name)
            mending.leave(draft.file, binding.start, f"needs the fixture {binding.name}")


def note_strings(
    program: Program,
    files: Sequence[Path],
    source: Path,
    moved: Collection[str],
    used: Collection[str],
    mending: Mending,
) -> None:
    """Adds to `left` the strings that name a `moved` name or patch a `used` one.

    The moved code now has its own binding of each `used` name, which such a patch misses.
    """
    module = module_of(source).name
    stem = re.escape(module)
    gone, copied = ("|".join(map(re.escape, names)) or "(?!)" for names in (moved, used))
    pattern = re.compile(
        rf"{stem}(?<!\w{stem})(?:(?:[.:]|['\"]\)\.| import (?:[\w, ]+ )?)({gone})\b"
        rf"|\.({copied})(?=['\"])|,\s*['\"]({gone}|{copied})(?=['\"]))"
    )
    for file in files:
        for match in mentions(file, program.text(file), pattern, mending):
            name = match[match.lastindex or 0]
            but = "" if name in moved else f", but the moved code now has its own {name}"
            mending.leave(file, match.start(), f"names {module}.{name} in a string{but}")


def note_assignments(
    program: Program, files: Sequence[Path], source: Path, used: Collection[str], mending: Mending
) -> None:
    """After `settings.DEBUG = True`, code that has imported `DEBUG` keeps the old value."""
    sign = re.compile(rf"\.(?:{'|'.join(map(re.escape, used))}) *=(?!=)")
    for file in files if used else ():
        if file != source and file.suffix in SUFFIXES and sign.search(program.text(file)):
            facts = program.whole(file)
            for use, index in attributes(program, file, facts, module_of(source), used):
                if use.action == "store" and len(use.path) == index + 1:
                    why = f"assigns to {use.path[index]}, of which the moved code now has a copy"
                    mending.leave(file, use.start, why)
