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
from pathlib import Path

from tephra.imports.python import checks
from tephra.imports.python.borrowing import attributes, signs
from tephra.imports.python.cycles import find_cycle
from tephra.imports.python.draft import Draft
from tephra.imports.python.facts import Module, Use, within
from tephra.imports.python.habits import Habits
from tephra.imports.python.importers import Importers
from tephra.imports.python.layout import SUFFIXES, module_of
from tephra.imports.python.leftovers import Leftovers, is_plain_import
from tephra.imports.python.mentions import SETTINGS, mentions
from tephra.imports.python.needs import Needs
from tephra.imports.python.packages import missing_inits, refuse_hidden
from tephra.imports.python.program import Program, parsed
from tephra.imports.refusals import ImportCycle, Unmendable
from tephra.imports.resolver import Mending, Move


class Attempt:
    """One try at a move. With `defer`, names that annotations need are imported as types."""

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

    def run(self) -> ImportCycle | None:
        """Fills in `mending`, and returns the cycle that it would make."""
        source, destination, home = self._source, self._destination, self.home
        checks.refuse_parting(home, self.taken)
        used = {use.name for use in home.global_uses if within(self.taken, use.start)}
        used &= home.globals.keys()
        words = [*self.names, *signs(source, used)]
        found = self._before.project.containing(words, SUFFIXES + SETTINGS)
        files = [file for file in found if file.suffix in SUFFIXES]
        self._tops = self._tops_of_source(files)
        arriving, staying = self._open(destination), self._open(source)
        defined = [name for name in self.names if not is_plain_import(home, name)]
        self._refuse_buried(arriving, defined)
        checks.refuse_clashes(self._before, source, home, self.names, arriving)

        needs = Needs(self._before, source, home, self.taken, arriving, self.mending, self._defer)
        needs.supply()
        self.from_source = needs.from_source
        leftovers = Leftovers(self._before, self._after, home, self.taken, staying)
        kept = leftovers.import_back(defined, destination, defer=self._defer)
        leftovers.restore_imports()
        leftovers.drop_unused(files)
        Importers(
            self._before, self._after, source, arriving, self.names, kept, self._draft, self.mending
        ).mend(files)
        self._export(arriving)

        checks.check_order(arriving, self._indirect_uses(arriving), self.mending)
        checks.note_ties(self._after, source, arriving, self.mending)
        checks.note_outer_names(home, self.taken, arriving, self.mending)
        checks.note_later_changes(home, self.taken, self.from_source, arriving, self.mending)
        self._note_mentions(found, used - set(self.names))
        self._note_stub()
        for draft in self._drafts.values():
            draft.write_to(self.mending)
        if not kept and (effect := checks.effect_at_load(arriving)) is not None:
            why = f"runs only if something imports {destination.name}"
            self.mending.leave(destination, effect, why)
        return self._cycle()

    def _open(self, file: Path) -> Draft:
        facts = parsed(file, self._after.text(file), "would not parse")
        models = [(file, self.home if file == self._source else facts), (self._source, self.home)]
        placed = sorted(piece.placed for piece in self._move.pieces)
        habits = Habits(self._after, file, models, self._tops)
        self._drafts[file] = Draft(file, facts, habits, placed if file != self._source else ())
        return self._drafts[file]

    def _draft(self, file: Path, facts: Module) -> Draft:
        if file not in self._drafts:
            habits = Habits(self._after, file, [(file, facts)], self._tops)
            self._drafts[file] = Draft(file, facts, habits)
        return self._drafts[file]

    def _tops_of_source(self, files: Sequence[Path]) -> list[Path]:
        """How the project names a source that may be in a namespace package."""
        program, source = self._before, self._source
        stem = re.escape(module_of(source).name)
        written = re.compile(rf"^\s*(?:from|import) +((?:\w+\.)*{stem})\b", re.MULTILINE)
        names = ((f, name) for f in files[:20] for name in written.findall(program.text(f)))
        found = (pair for pair in names if program.layout.find(*pair) == module_of(source))
        return list(dict.fromkeys(filter(None, (program.layout.top(*pair) for pair in found))))

    def _refuse_buried(self, arriving: Draft, names: Sequence[str]) -> None:
        """A definition that lands inside a class or function can no longer be imported."""
        bindings = arriving.facts.globals
        for name in names:
            if not any(within(arriving.frozen, one.start) for one in bindings.get(name, [])):
                why = f"would not have {name} at its top level, where imports can reach it"
                raise Unmendable(self._destination, why)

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

    def _note_mentions(self, files: Sequence[Path], used: set[str]) -> None:
        """Paths in strings. Patching what the moved code uses no longer reaches it, either."""
        stem = re.escape(module_of(self._source).name)
        moved, patched = ("|".join(map(re.escape, names)) or "(?!)" for names in (self.names, used))
        pattern = re.compile(
            rf"{stem}(?<!\w{stem})(?:(?:[.:]| import (?:[\w, ]+ )?)(?P<moved>{moved})\b"
            rf"|\.(?P<used>{patched})(?=['\"])|,\s*['\"](?P<either>{moved}|{patched})(?=['\"]))"
        )
        for file in files:
            for match in mentions(file, self._after.text(file), pattern):
                name = match["moved"] or match["used"] or match["either"]
                path = f"{module_of(self._source).name}.{name}"
                why = f"names {path} in a string"
                if name not in self.names:
                    why += f", but the moved code now has its own {name}"
                self.mending.leave(file, match.start(), why)

    def _note_stub(self) -> None:
        stub = self._source.with_suffix(".pyi")
        if stub != self._source:
            declared = self._after.outline(stub).globals
            for name in filter(declared.__contains__, self.names):
                why = f"declares {name}, which belongs in {self._destination.stem}.pyi"
                self.mending.leave(stub, declared[name][0].start, why)

    def _cycle(self) -> ImportCycle | None:
        source, destination = self._source, self._destination
        done = Program(self.mending.applied_to(self._move.after), (source, destination))
        is_new = not self._move.before.is_file(destination)
        if is_new:
            refuse_hidden(done, [destination], self.names)
        layout = done.layout
        entered = set(layout.packages_above(module_of(destination))) - set(source.parents)
        changed = [destination, *filter(None, map(layout.file_of, sorted(entered)))]
        return find_cycle(self._before, done, changed, {destination: source} if is_new else {})


def moved_names(home: Module, move: Move) -> list[str]:
    """The top-level names that leave the source altogether."""
    taken = [piece.taken for piece in move.pieces]
    each = home.globals.items()
    return [name for name, bindings in each if all(within(taken, one.start) for one in bindings)]
