"""The edits for text from a slot, whose source may have changed since."""

from __future__ import annotations

from tephra.imports.javascript.destination_imports import (
    Arrival,
    carried,
    imported_from,
    only_types,
)
from tephra.imports.javascript.exporting import Exports
from tephra.imports.javascript.facts import DEFAULT, Reference
from tephra.imports.javascript.file_edits import Draft
from tephra.imports.javascript.import_statement_text import Wanted
from tephra.imports.javascript.import_style import Habits
from tephra.imports.javascript.program import Program
from tephra.imports.javascript.unmended_references import note_lost_globals
from tephra.imports.refusals import Inseparable
from tephra.imports.resolver import Mending, Paste


def pasted(paste: Paste, before: Program) -> Mending:
    mending, after = Mending(), Program(paste.after)
    then = Program(paste.before.with_texts({paste.source: paste.source_text}))
    habits = Habits(then, paste.destination, [paste.source])
    draft = Draft(after, mending, paste.destination, habits, [paste.piece.placed])
    arrival = Arrival(then, paste.source, [paste.piece.taken], draft, refuses_capture=False)
    if paste.source == paste.destination:
        for name, uses in arrival.uses().items():
            if name in arrival.old.imported and not draft.module.binds(name):
                draft.want(carried(then, paste.source, draft, name, uses))
        draft.finish()
        return mending
    source = Draft(after, mending, paste.source, Habits(before, paste.source, []))
    exports, there = Exports(source), before.module(paste.destination)

    def from_source(name: str, uses: list[Reference]) -> Wanted | None:
        if name in source.module.imported:
            return carried(before, paste.source, draft, name, uses)
        if name not in source.module.declared:
            draft.leave(paste.piece.placed.start, f"{name} is no longer in {paste.source.name}")
            return None
        if any(use.assigns for use in uses):
            raise Inseparable(name)
        type_only = only_types(then, paste.source, name, uses)
        return imported_from(draft, paste.source, exports.of(name), name, type_only)

    for name in {declaration.name for declaration in arrival.declarations}:
        if name in there.imported and then.origin(draft.path, name) == (paste.source, name):
            draft.drop(draft.module.imported[name][1])
        elif there.binds(name) and name != DEFAULT:
            raise arrival.conflict(name)
    # A name that has left the source and is declared in the destination came in an earlier paste.
    settled = [name for name in there.declared if not source.module.binds(name)]
    arrival.supply(from_source, set(settled) & arrival.old.declared.keys())
    draft.finish()
    source.finish()
    note_lost_globals(before, paste.after, paste.source, paste.destination, mending)
    return mending
