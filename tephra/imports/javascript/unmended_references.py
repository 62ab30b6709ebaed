"""Reports the dependencies between moved code and its source that no import can mend."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from tephra.imports.javascript.destination_imports import Arrival
from tephra.imports.javascript.facts import Module, Role, within
from tephra.imports.javascript.file_edits import Draft
from tephra.imports.javascript.program import Program
from tephra.imports.javascript.side_effects import changed_at_load
from tephra.imports.javascript.specifier_lookup import JAVASCRIPT, TYPESCRIPT, stem
from tephra.imports.project import Project
from tephra.imports.resolver import Mending
from tephra.text.change import Span

_THIS_MEMBER = re.compile(r"\bthis\.([\w$]+)")


def note_unmended(arrival: Arrival, source: Draft) -> None:
    _in_source(arrival, source)
    _in_destination(arrival, source)
    if not arrival.old.has_esm_syntax:
        _through_this(arrival.draft, arrival.draft.placed, source.module, arrival.old)
        _through_this(source, source.module.statements, arrival.draft.module, arrival.old)


def note_lost_globals(
    before: Program, after: Project, source: Path, destination: Path, mending: Mending
) -> None:
    """A TypeScript file with no import or export is a script, and all its names are global."""
    for path in dict.fromkeys([source, destination]):
        script = before.module(path)
        if path.suffix not in TYPESCRIPT or script.has_esm_syntax or not script.statements:
            continue
        done = Program(mending.applied_to(after))
        now = [done.module(one) for one in (source, destination)]
        kept = {name for one in now if not one.has_esm_syntax for name in one.declared}
        lost = [name for name in script.declared if name not in kept]
        # An interface may add to one of the platform's, such as `Window`.
        needed = [name for name in lost if script.declared[name][0].keyword == "interface"]
        for file in done.project.containing(lost, (*TYPESCRIPT, *JAVASCRIPT)) if lost else ():
            user = done.module(file)
            needed += [name for name in lost if name in user.uses and not user.binds(name)]
        if needed:
            mending.leave(path, 0, f"{', '.join(dict.fromkeys(needed))} will no longer be global")
        is_ambient = any(one.role is Role.MENTION for one in script.specifiers)
        if is_ambient and done.module(path).has_esm_syntax:
            mending.leave(path, 0, "is now a module, where `declare module` declares no new one")


def _through_this(draft: Draft, spans: Sequence[Span], other: Module, old: Module) -> None:
    """In a function that CommonJS exports, `this` is its module's exports."""
    module = draft.module
    parted = (old.exported.keys() & other.exported.keys()) - module.exported.keys()
    for declaration in module.declarations if parted else ():
        is_exported = declaration.keyword != "class" and old.export_names(declaration.name)
        if is_exported and within(declaration.statement, spans):
            for found in _THIS_MEMBER.finditer(module.text, *declaration.statement):
                if found[1] in parted:
                    draft.leave(found.start(), f"{found[0]} is now an export of another file")


def _in_source(arrival: Arrival, source: Draft) -> None:
    module = source.module
    # A local definition that has left is a name that its function can no longer find.
    for name in module.uses.keys() - arrival.old.uses.keys():
        source.leave(module.uses[name][0].span.start, f"{name} was local, and has moved")
    types = arrival.before.module(Path(stem(source.path) + ".d.ts"))
    for declaration in arrival.declarations:
        name, word = declaration.name, re.escape(declaration.name)
        if declaration.keyword == "exports" and (found := re.search(rf"\b{word}\b", module.text)):
            source.leave(found.start(), f"uses {name}, which has moved")
        if source.path.suffix in TYPESCRIPT and declaration.keyword != "class":
            # TypeScript lets only the file that declares a function add properties to it.
            adding = re.compile(rf"{word}\.[\w$]+\s*=[^=]")
            for start, _ in module.effects:
                if adding.match(module.text, start):
                    source.leave(start, f"adds to {name}, which has moved")
        if source.path.suffix in JAVASCRIPT and name in types.exported:
            source.leave(0, f"its .d.ts file still declares {name}")


def _in_destination(arrival: Arrival, source: Draft) -> None:
    draft, old = arrival.draft, arrival.old
    start = draft.placed[0].start
    if any(within(link.statement, arrival.taken) for link in old.stars):
        draft.leave(start, f"{source.path.name} has lost an `export *`")
    loaded = any(one.target == draft.path and not one.type_only for one in source.wanted)
    own = {one.name for one in arrival.declarations}
    acts = any(within(effect, arrival.taken) for effect in old.effects)
    changed = changed_at_load(arrival.before, arrival.source, arrival.taken)
    if not loaded and (acts or set(changed) - own):
        draft.leave(start, f"has statements that loading {source.path.name} no longer runs")
    for span in draft.placed:
        for found in re.compile(r"\bexports\.([\w$]+)").finditer(draft.module.text, *span):
            if found[1] in source.module.exported and not old.has_esm_syntax:
                draft.leave(found.start(), f"{found[0]} meant the export of {source.path.name}")
