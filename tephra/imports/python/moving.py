"""Mends a project after code has moved from one Python file to another.

# shop/tax.py                       # shop/tax.py
import math                         from .prices import gross
def gross(net): ...          ->     # shop/prices.py
TOTAL = gross(100)                  import math
                                    def gross(net): ...
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tephra.imports.project import Clue
from tephra.imports.python import side_effects, unmendable_moves, unmended_references
from tephra.imports.python.conditional_imports import guards_of
from tephra.imports.python.cycles import find_cycle
from tephra.imports.python.destination_imports import Needs
from tephra.imports.python.facts import Module, Use, within
from tephra.imports.python.file_edits import Draft
from tephra.imports.python.import_style import Habits
from tephra.imports.python.importers import Importers
from tephra.imports.python.module_names import SUFFIXES, is_init, module_of
from tephra.imports.python.name_users import (
    attributes,
    borrowed,
    facts_for,
    free_names,
    signs,
    suspects,
)
from tephra.imports.python.new_module_packages import (
    check_standard_name,
    missing_inits,
    refuse_hidden,
)
from tephra.imports.python.program import Program, parsed, whole
from tephra.imports.python.source_imports import Leftovers, is_plain_import
from tephra.imports.python.string_mentions import SETTINGS
from tephra.imports.refusals import ImportCycle, Unmendable
from tephra.imports.resolver import Mending, Move


class Attempt:
    """One try at a move.

    `defer` is for a second try, after a cycle: names that annotations need are imported as types,
    and no import changes its place.
    """

    def __init__(self, move: Move, *, defer: bool) -> None:
        self._move, self._defer = move, defer
        self._source, self._destination = source, destination = move.source, move.destination
        self._before = Program(move.before, (source, destination))
        self._after = Program(move.after, (source, destination))
        self.mending = Mending()
        if not move.before.is_file(destination):
            self.mending.created |= missing_inits(self._before, self._after, source, destination)
            self._after = Program(
                move.after.with_texts(self.mending.created), (source, destination)
            )
        self.home = parsed(source, self._before.text(source))
        self.taken = [piece.taken for piece in move.pieces]
        self.names = moved_names(self.home, move)
        self._drafts: dict[Path, Draft] = {}
        self._tops: list[Path] = []
        # What the moved code needs from the source at run time.
        self.from_source: list[str] = []
        # What the source needs from the moved code at run time.
        self.kept: set[str] = set()

    def run(self) -> ImportCycle | None:
        """Fills in `mending`, and returns the cycle that it would make."""
        source, destination, home = self._source, self._destination, self.home
        unmendable_moves.refuse_parting(home, self.taken)
        used = {use.name for use in home.global_uses if within(self.taken, use.start)}
        used &= home.globals.keys()
        found = self._search(self._words(used))
        files = [file for file in found if file.suffix in SUFFIXES]
        self._tops = self._tops_of_source(files)
        arriving, staying = self._open(destination), self._open(source)
        self._set_buried_aside(arriving, staying, files)
        defined = [name for name in self.names if not is_plain_import(home, name)]
        unmendable_moves.refuse_clashes(self._before, source, home, self.names, arriving)
        unmendable_moves.refuse_star_clashes(
            self._before, self._after, source, destination, defined, files
        )

        needs = Needs(self._before, source, home, self.taken, arriving, self.mending, self._defer)
        needs.supply()
        self.from_source = needs.from_source
        leftovers = Leftovers(self._before, self._after, home, self.taken, staying)
        self.kept = kept = leftovers.import_back(defined, destination, defer=self._defer)
        leftovers.restore_imports()
        leftovers.drop_unused(files)
        Importers(
            self._before, self._after, source, arriving, self.names, kept, self._draft, self.mending
        ).mend(files)
        self._export(arriving)

        unmendable_moves.check_order(arriving, self._indirect_uses(arriving), self.mending)
        for draft in self._drafts.values():
            draft.write_to(self.mending, in_order=not self._defer)
        self._take_notes(arriving, found, used - set(self.names))
        done = Program(self.mending.applied_to(self._move.after), (source, destination))
        self._note_side_effects(arriving, staying, done)
        return self._cycle(done)

    def _search(self, words: Sequence[str | Clue]) -> list[Path]:
        """Finds the files with these words, while a worker process parses those needed later."""
        program, source, names, found = self._before, self._source, self.names, []
        texts = [self._after.text(file) for file in (source, self._destination)]
        with ThreadPoolExecutor(1) as pool:
            reading = [pool.submit(whole, text) for text in texts]
            reading.append(pool.submit(program.outline, source))
            for file in program.project.scan(words, SUFFIXES + SETTINGS):
                found.append(file)
                if file.suffix in SUFFIXES and any(suspects(program, source, names, [file])):
                    reading.append(pool.submit(facts_for, program, file, names))
        for one in reading:
            one.result()
        return sorted(found, key=str)

    def _words(self, used: set[str]) -> list[str | Clue]:
        """The words to search for. They skip the source's many other importers where possible."""
        home, source = self.home, self._source
        stem, destination = module_of(source).name, module_of(self._destination).name
        words: list[str | Clue] = [*self.names, f"{stem} import *", f"{destination} import *"]
        may_lose_any = home.stars or any(guards_of(home, name) for name in used)
        if may_lose_any or is_init(source) or self._before.layout.is_in_doubt(source):
            return [*words, *signs(source, used)]
        staying = {use.name for use in home.global_uses if not within(self.taken, use.start)}
        may_lose = used & {alias.bound for alias in home.aliases} - staying
        words += [(sign, name) for sign in signs(source, ()) for name in may_lose]
        return [*words, *(f"{stem}.{name}" for name in used)]

    def _open(self, file: Path) -> Draft:
        facts = parsed(file, self._after.text(file), "would not parse")
        models = [(file, self.home if file == self._source else facts), (self._source, self.home)]
        placed = sorted(piece.placed for piece in self._move.pieces)
        habits = self._habits(file, models)
        self._drafts[file] = Draft(file, facts, habits, placed if file != self._source else ())
        return self._drafts[file]

    def _draft(self, file: Path, facts: Module) -> Draft:
        if file not in self._drafts:
            self._drafts[file] = Draft(file, facts, self._habits(file, [(file, facts)]))
        return self._drafts[file]

    def _habits(self, file: Path, models: Sequence[tuple[Path, Module]]) -> Habits:
        tops = [top for model in models for top in self._after.tops(*model)]
        return Habits(self._after, file, models, tops + self._tops)

    def _tops_of_source(self, files: Sequence[Path]) -> list[Path]:
        """How the project names a source that may be in a namespace package."""
        program, source = self._before, self._source
        stem = re.escape(module_of(source).name)
        written = re.compile(rf"^[ \t]*(?:from|import) +((?:\w+\.)*{stem})\b", re.MULTILINE)
        names = ((f, name) for f in files[:20] for name in written.findall(program.text(f)))
        found = (pair for pair in names if program.layout.find(*pair) == module_of(source))
        return list(dict.fromkeys(filter(None, (program.layout.top(*pair) for pair in found))))

    def _set_buried_aside(self, arriving: Draft, staying: Draft, files: Sequence[Path]) -> None:
        """Drops from `names` each definition that arrives inside a class or function.

        No import can reach it there, so the move is refused if other code needs it.
        """
        bindings = arriving.facts.globals
        for name in list(self.names):
            if any(within(arriving.frozen, one.start) for one in bindings.get(name, [])):
                continue
            if not is_plain_import(self.home, name) and (
                name in free_names(staying.facts)
                or borrowed(self._before, {self._source: [name]}, files)
            ):
                why = f"would not have {name} at its top level, where imports can reach it"
                raise Unmendable(self._destination, why)
            self.names.remove(name)

    def _export(self, arriving: Draft) -> None:
        """A name that the source lists in `__all__` is listed by the destination too."""
        facts = arriving.facts
        names = [name for name in self.names if self.home.lists(name) and not facts.lists(name)]
        if names and facts.exports:
            last = max(facts.exports.values())
            margin = facts.text[facts.text.rfind("\n", 0, last.start) : last.start]
            joint, quote = margin if margin.isspace() else " ", facts.text[last.end - 1]
            added = "".join(f",{joint}{quote}{name}{quote}" for name in names)
            arriving.replace(last._replace(start=last.end), added)

    def _indirect_uses(self, arriving: Draft) -> Iterator[Use]:
        """The destination's uses of a moved name through its old module, or by an alias."""
        file, facts, old = arriving.file, arriving.facts, module_of(self._source)
        for use, index in attributes(self._before, file, facts, old, self.names):
            yield use._replace(path=use.path[index:])
        for alias in arriving.dropped:
            if alias.asname and alias.name in self.names:
                yield from (use._replace(path=(alias.name,)) for use in facts.uses_of(alias))

    def _take_notes(self, arriving: Draft, files: Sequence[Path], used: set[str]) -> None:
        source, home, taken, mending = self._source, self.home, self.taken, self.mending
        unmended_references.note_ties(self._after, source, arriving, mending)
        unmended_references.note_outer_names(home, taken, arriving, mending)
        unmended_references.note_later_changes(home, taken, self.from_source, arriving, mending)
        unmended_references.note_fixtures(home, taken, arriving, mending)
        unmended_references.note_strings(self._after, files, source, self.names, used, mending)
        unmended_references.note_assignments(self._after, files, source, used, mending)

    def _note_side_effects(self, arriving: Draft, staying: Draft, done: Program) -> None:
        source, before, mending = self._source, self._before, self.mending
        side_effects.note_search_path(self.home, self.taken, arriving, mending)
        if not self.kept:
            side_effects.note_unloaded(before, source, self.taken, arriving, mending)
        # A package is loaded before any module in it.
        if module_of(source) in done.layout.packages_above(module_of(arriving.file)):
            return
        users = [
            f for f in self._drafts if f not in (source, arriving.file) and mending.edits.get(f)
        ]
        if arriving.dropped:
            users.append(arriving.file)
        side_effects.note_changes_left_behind(before, done, staying, self.names, users, mending)

    def _cycle(self, done: Program) -> ImportCycle | None:
        source, destination = self._source, self._destination
        is_new = not self._move.before.is_file(destination)
        check_standard_name(self._before, done, destination, self.mending)
        if is_new:
            refuse_hidden(self._before, done, [destination], self.names)
        layout = done.layout
        entered = set(layout.packages_above(module_of(destination))) - set(source.parents)
        changed = [destination, *filter(None, map(layout.file_of, sorted(entered)))]
        return find_cycle(self._before, done, changed, {destination: source} if is_new else {})


def moved_names(home: Module, move: Move) -> list[str]:
    """The top-level names that leave the source altogether."""
    taken = [piece.taken for piece in move.pieces]
    each = home.globals.items()
    return [name for name, bindings in each if all(within(taken, one.start) for one in bindings)]
