"""The edits for definitions that move from one file to another."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from tephra.imports.javascript.destination_imports import (
    Arrival,
    carried,
    imported_from,
    only_types,
    references,
    same,
)
from tephra.imports.javascript.exporting import Exports, check_barrels
from tephra.imports.javascript.facts import (
    DEFAULT,
    WHOLE,
    Declaration,
    Reference,
    within,
)
from tephra.imports.javascript.file_edits import Draft
from tephra.imports.javascript.import_statement_text import Wanted
from tephra.imports.javascript.import_style import Habits
from tephra.imports.javascript.importers import Departed, Importers
from tephra.imports.javascript.must_move_along import check_separable
from tephra.imports.javascript.program import Origin, Program
from tephra.imports.javascript.side_effects import changed_at_load
from tephra.imports.javascript.unmended_references import note_lost_globals, note_unmended
from tephra.imports.refusals import NameConflict
from tephra.imports.resolver import Mending, Move
from tephra.text.change import Span


class Moving:
    def __init__(self, move: Move, before: Program) -> None:
        self.mending = Mending()
        self._before, self._after = before, Program(move.after)
        self._old = before.module(move.source)
        self._taken = [piece.taken for piece in move.pieces]
        self._users = before.importers(move.source)
        self._models = [move.source, move.destination, *self._users]
        placed = [piece.placed for piece in move.pieces]
        self._source = self._draft(move.source)
        self._destination = self._draft(move.destination, placed)
        self._arrival = Arrival(before, move.source, self._taken, self._destination)
        self._moved = {one.name: one for one in self._arrival.declarations}
        self._source_exports, self._exports = Exports(self._source), Exports(self._destination)

    def plan(self) -> Mending:
        source, destination = self._source, self._destination
        check_separable(self._old, self._taken, source.habits.commonjs)
        self._check_arrived()
        self._make_room()
        importers = Importers(source.path, destination.path, self._departed())
        drafts = self._importer_drafts(importers)
        for draft in drafts:
            importers.repoint(draft)
        if self._before.is_public(source.path):
            importers.kept.update(importers.departed)
        elif not self._users:
            # A framework may load the file for its default export.
            importers.kept.add(DEFAULT)
        self._arrival.supply(self._from_source)
        self._mend_source(importers)
        loaded = any(one.target == source.path and not one.type_only for one in destination.wanted)
        must_run = not loaded and (source.module.effects or self._changes_moved())
        for draft in drafts:
            importers.extend_barrel(draft)
            if must_run:
                importers.keep_effects(draft)
        self._check_new_exports(importers)
        note_unmended(self._arrival, source)
        if self._old.has_esm_syntax:
            starred = any(source.path in self._before.starred(one.path)[1:] for one in drafts)
            self._source_exports.keep_a_module(starred)
            self._exports.keep_a_module(False)
        for draft in dict.fromkeys([source, destination, *drafts]):
            draft.finish()
        after = self._after.project
        note_lost_globals(self._before, after, source.path, destination.path, self.mending)
        return self.mending

    def _changes_moved(self) -> bool:
        """Whether a declaration that stays changes a moved value as it loads."""
        if self._moved.keys().isdisjoint(self._source.module.uses):
            return False
        staying = [one for one in self._old.statements if not within(one, self._taken)]
        changed = changed_at_load(self._before, self._source.path, staying)
        return not self._moved.keys().isdisjoint(changed)

    def _draft(self, path: Path, placed: Sequence[Span] = ()) -> Draft:
        habits = Habits(self._before, path, self._models)
        return Draft(self._after, self.mending, path, habits, placed)

    def _check_arrived(self) -> None:
        """No import can reach a definition that was put inside another."""
        destination = self._destination
        declarations = destination.module.declarations
        arrived = {one.name for one in declarations if within(one.statement, destination.placed)}
        for name in self._moved.keys() - arrived:
            if self._old.export_names(name) or name in self._source.module.uses:
                why = f"{name} is no longer at the top level, so its users cannot import it"
                destination.leave(destination.placed[0].start, why)
            del self._moved[name]

    def _make_room(self) -> None:
        """Drops the destination's imports and re-exports of the moved names.

        Refuses the move if one of those names means something else there.
        """
        before, draft = self._before, self._destination
        there = before.module(draft.path)
        for link, item in [one for one in draft.module.items() if not one[0].exports]:
            if within(link.statement, draft.placed) and there.binds(item.alias):
                self._check_same(item.alias)
                draft.drop(item)
        for name, declaration in self._moved.items():
            if name in there.imported:
                self._check_same(name)
            elif name in there.declared:
                raise self._arrival.conflict(name)
            self._arrival.claim(name)
            alias = declaration.exported_as
            if not alias or alias not in there.exported:
                continue
            if before.offered(draft.path, alias) == Origin(self._source.path, name):
                continue
            if alias != DEFAULT or name == DEFAULT:
                arriving_as = f"exported by {self._source.path.name}"
                raise NameConflict(alias, draft.path, arriving_as, "another export")
            for one in draft.module.declared[name]:
                self._exports.undefault(one)
        for link in draft.own_links:
            for item in link.items:
                origin = before.offered(draft.path, item.alias) if link.exports else None
                origin = origin if link.exports else before.origin(draft.path, item.alias)
                if origin and origin.target == self._source.path and origin.name in self._moved:
                    inline = self._moved[origin.name].exported_as
                    redundant = inline if link.exports else origin.name
                    if item.alias == redundant or (link.specifier and item.alias == origin.name):
                        draft.drop(item)

    def _check_same(self, name: str) -> None:
        paths = self._source.path, self._destination.path
        if not same(*(self._before.origin(path, name) for path in paths)):
            raise self._arrival.conflict(name)

    def _departed(self) -> dict[str, Departed]:
        found = {}
        for alias, export in self._old.exported.items():
            if isinstance(export, Declaration):
                name, went = export.name, False
            else:
                name = "" if export[0].specifier else export[1].name
                went = within(export[0].statement, self._taken)
            if name in self._moved and (alias != WHOLE or went):
                local = None if name == DEFAULT or "." in name else name
                found[alias] = Departed(
                    local, self._exports.of(name, alias), self._old.is_type(name)
                )
            elif went:
                found[alias] = Departed(None, alias, False)
        if found.pop(WHOLE, None):
            for path, offset in self._users.items():
                why = f"{self._source.path.name} has lost its `module.exports`"
                self.mending.leave(path, offset, why)
        return found

    def _importer_drafts(self, importers: Importers) -> list[Draft]:
        """Only files that may take a departed name are parsed."""
        names = "|".join(map(re.escape, importers.departed))
        takes = re.compile(rf"(?<![\w$])({names})(?![\w$])|\*\s*(as|from)\b|(import|require)\s*\(")
        drafts = []
        own = {draft.path: draft for draft in (self._source, self._destination)}
        for path, offset in self._users.items() if importers.departed else ():
            text = self._after.project.text(path) or ""
            by_name = self._old.has_esm_syntax and DEFAULT not in importers.departed
            if by_name and not takes.search(text):
                continue
            if path not in own and self._after.module(path).error is not None:
                why = f"does not parse, and may import {', '.join(importers.departed)} from here"
                self.mending.leave(path, offset, why)
            else:
                drafts.append(own.get(path) or self._draft(path))
        return drafts

    def _from_source(self, name: str, uses: list[Reference]) -> Wanted:
        path = self._source.path
        type_only = only_types(self._before, path, name, uses)
        return imported_from(
            self._destination, path, self._source_exports.of(name), name, type_only
        )

    def _mend_source(self, importers: Importers) -> None:
        draft, module = self._source, self._source.module
        for alias, new in importers.departed.items():
            listed = module.exported.get(alias)
            if alias not in importers.kept:
                if isinstance(listed, tuple):
                    draft.drop(listed[1])
            elif not listed and draft.habits.commonjs:
                draft.leave(0, f"no longer exports {alias}, which may be used from outside")
            elif not listed:
                importers.offer(draft, alias, new.is_type)
        gone = [item.span for item in draft.dropped]
        uses: dict[str, list[Reference]] = {}
        for reference in references(self._after, draft.path, module):
            if not within(reference.span, gone):
                uses.setdefault(reference.name, []).append(reference)
        for name, each in uses.items():
            code = [one for one in each if not one.documentary]
            if name in self._moved and any(self._old.binds(name, one.meaning) for one in code):
                type_only = only_types(self._before, draft.path, name, code)
                to, exported = self._destination.path, self._exports.of(name)
                draft.want(imported_from(draft, to, exported, name, type_only))
            elif name in self._old.imported and name not in module.imported:
                draft.want(carried(self._before, draft.path, draft, name, each))
        for name in self._arrival.uses().keys() - uses.keys():
            if name in module.imported and module.error is None:
                draft.drop(module.imported[name][1])

    def _check_new_exports(self, importers: Importers) -> None:
        path = self._source.path
        new = {one.exported: one.local for one in importers.departed.values()}
        new |= {exported: name for name, exported in self._exports.added.items()}
        for draft, names in ((self._destination, new), (self._source, self._source_exports.added)):
            origins = {alias: Origin(path, name) for alias, name in names.items() if name}
            origins.pop(DEFAULT, None)
            if not draft.habits.commonjs:
                check_barrels(self._before, draft, origins)
