"""Mends a project after a file or folder has moved.

tax.py -> shop/duty.py      import tax                ->  from shop import duty
                            from tax import RATE      ->  from shop.duty import RATE
"""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path

from tephra.imports.python.borrowing import borrowed
from tephra.imports.python.cycles import find_cycle
from tephra.imports.python.draft import Draft
from tephra.imports.python.facts import Alias, Module, Use
from tephra.imports.python.habits import Habits
from tephra.imports.python.layout import SUFFIXES, is_init, module_of
from tephra.imports.python.mentions import SETTINGS, mentions
from tephra.imports.python.packages import missing_inits, refuse_hidden
from tephra.imports.python.program import Program
from tephra.imports.python.references import Redirect, References, is_offered
from tephra.imports.python.statements import Wanted
from tephra.imports.refusals import Unmendable
from tephra.imports.resolver import Mending, Rename


def mend_rename(rename: Rename) -> Mending:
    files = {old: new for old, new in rename.files.items() if old.suffix in SUFFIXES}
    return _Renaming(rename, files).run() if files else Mending()


class _Renaming:
    def __init__(self, rename: Rename, files: dict[Path, Path]) -> None:
        self._rename, self._files = rename, files
        self._is_folder = rename.old not in rename.files
        old, new = min(files.items(), key=lambda pair: len(pair[0].parts))
        self._before = before = Program(rename.before, [old])
        self._mending = Mending()
        if new.suffix in SUFFIXES and (not self._is_folder or before.layout.is_package(rename.old)):
            after = Program(rename.after, [new])
            self._mending.created |= missing_inits(before, after, rename.old, rename.new)
        self._after = Program(rename.after.with_texts(self._mending.created), [new])
        self._old = rename.old if self._is_folder else module_of(old)
        self._new = rename.new if self._is_folder else module_of(new)
        if not self._is_folder and before.layout.file_of(self._old) != old:
            # A stub has moved, and its module stays.
            self._new = self._old

    def run(self) -> Mending:
        before, old = self._before, self._rename.old
        found = before.project.containing([self._old.name], SUFFIXES + SETTINGS)
        files = {file for file in found if self._may_import(file)} | self._files.keys()
        if is_init(old):
            files |= {
                one for one in before.project.ending_in(*SUFFIXES) if old.parent in one.parents
            }
        parsed = {file: self._facts(file) for file in sorted(files)}
        bound = {file: self._bound_modules(file, facts) for file, facts in parsed.items()}
        needed = borrowed(before, bound)
        for file, facts in parsed.items():
            path = self._files.get(file, file)
            if facts.error is not None:
                self._mending.leave(
                    path, facts.error, "does not parse, so its imports are not mended"
                )
            elif path.suffix in SUFFIXES:
                self._mend(file, facts, {name for one, name in needed if one == file})
        self._note_mentions(found)
        self._note_ties()
        arrived = [new for new in self._files.values() if new.suffix in SUFFIXES]
        done = Program(self._mending.applied_to(self._rename.after), arrived[:1])
        refuse_hidden(done, [one for one in arrived if module_of(one) == self._new != self._old])
        formerly = {new: old for old, new in self._files.items()}
        entered = set(done.layout.packages_above(self._new)) - set(self._old.parents)
        changed = [*arrived, *filter(None, map(done.layout.file_of, sorted(entered)))]
        if cycle := find_cycle(before, done, changed, formerly):
            cycle.chain = [formerly.get(file, file) for file in cycle.chain]
            raise cycle
        return self._mending

    def _may_import(self, file: Path) -> bool:
        name = re.escape(self._old.name)
        sign = rf"(?:from|import)\b.*\b{name}\b|\.{name}\b|^\s*(?:\w+, *)*{name}\s*(?:[,)#]|as |$)"
        return file.suffix in SUFFIXES and bool(re.search(sign, self._before.text(file), re.M))

    def _facts(self, file: Path) -> Module:
        """Its imports are enough, unless it can reach a moved module as an object."""
        facts = self._before.imports(file)
        modules = filter(None, (self._imported(file, alias) for alias in facts.aliases))
        related = (self._moved(one) != one or one in self._old.parents for one in modules)
        dotted = re.search(rf"\.{re.escape(self._old.name)}\.\w+(?![\w.]* import)", facts.text)
        return self._before.whole(file) if file in self._files or dotted or any(related) else facts

    def _moved(self, module: Path) -> Path:
        """Where a module is now."""
        if module == self._old or (self._is_folder and self._old in module.parents):
            return self._new / module.relative_to(self._old)
        return module

    def _imported(self, file: Path, alias: Alias) -> Path | None:
        """The module that an import is of, if it is of a module and not of a name in one."""
        if alias.statement.module is None:
            return self._before.source(file, alias)
        module, name = self._before.target(file, alias)
        return module if isinstance(module, Path) and name is None else None

    def _bound_modules(self, file: Path, facts: Module) -> list[str]:
        """The file's global names that would change with the module's."""
        aliases = (one for one in facts.aliases if one.statement.scope is facts.top)
        bare = (one for one in aliases if one.bound == one.name == self._old.name != self._new.name)
        return [one.bound for one in bare if self._imported(file, one) == self._old]

    def _mend(self, file: Path, facts: Module, lent: set[str]) -> None:
        path = self._files.get(file, file)
        tops = [self._moved_top(top) for top in self._before.tops(file, facts)]
        draft = Draft(path, facts, Habits(self._after, path, [(path, facts)], tops))
        references = References(self._after, draft)
        uses = defaultdict(list)
        for use in facts.uses:
            for alias in facts.imports_of(use):
                uses[alias].append(use)
        for alias in facts.aliases:
            module = self._imported(file, alias)
            if module is None:
                self._mend_from(file, draft, alias)
                continue
            is_stale = self._is_stale(path, alias, self._moved(module))
            found = [self._redirect(file, facts, use, alias, is_stale) for use in uses[alias]]
            redirects = list(filter(None, found))
            keep_name = alias.bound in lent or is_offered(file, facts, alias)
            if is_stale:
                self._refuse_lost(self._moved(module))
                draft.dropped.add(alias)
                name = references.add(self._moved(module), alias, replace=True, keep_name=keep_name)
                for one in [one for one in redirects if one.module == self._moved(module)]:
                    draft.replace(one.use.prefix(one.parts), name)
                    redirects.remove(one)
                if None in found and name.partition(".")[0] != alias.bound:
                    draft.beside[alias.statement].append(Wanted(None, alias.bound))
            spent = bool(found) and None not in found and not keep_name and not is_stale
            references.redirect(alias, redirects, replace=spent)
        draft.write_to(self._mending)

    def _moved_top(self, top: Path) -> Path:
        """A renamed package is still imported by its bare name, unless it went into a folder."""
        return self._moved(top) if self._moved(top).parent == top.parent else top

    def _mend_from(self, file: Path, draft: Draft, alias: Alias) -> None:
        statement = alias.statement
        if source := statement.module and self._before.source(file, alias):
            module = self._moved(source)
            if self._after.source(draft.file, alias) != module or not self._is_reachable(
                draft.file, alias
            ):
                self._refuse_lost(module)
                name = draft.habits.name(module, statement)
                draft.repoint(alias, Wanted.like(alias)._replace(module=name))
        elif (statement.module or "").startswith(".") and self._has_left_home(file):
            why = f"{statement.module} was not found, and is relative to the old folder"
            self._mending.leave(draft.file, statement.span.start, why)

    def _has_left_home(self, file: Path) -> bool:
        return not self._is_folder and self._files.get(file, file).parent != file.parent

    def _is_stale(self, path: Path, alias: Alias, module: Path) -> bool:
        source = self._after.source(path, alias)
        found = source and (source / alias.name if alias.statement.module else source)
        return found != module or not self._is_reachable(path, alias)

    def _is_reachable(self, path: Path, alias: Alias) -> bool:
        """False for a relative import of a moved file that would climb out of its package."""
        name = alias.statement.module or ""
        dots = len(name) - len(name.lstrip("."))
        if not dots or path not in self._files.values():
            return True
        old = next(old for old, new in self._files.items() if new == path)
        was_inside = self._before.layout.is_package(old.parents[dots - 1])
        return not was_inside or bool(
            self._after.layout.packages_above(path.parents[dots - 1] / "_")
        )

    def _redirect(
        self, file: Path, facts: Module, use: Use, alias: Alias, is_stale: bool
    ) -> Redirect | None:
        """The part of a use, up to its last module that is no longer found that way."""
        along = self._before.modules_along(file, facts, use)
        if not along:
            module = self._imported(file, alias)
            return Redirect(use, 1, self._moved(module)) if module and is_stale else None
        own = [alias.bound] if alias.asname else alias.name.split(".")
        parts = len(own) if is_stale and list(use.path[: len(own)]) == own else 0
        if is_stale and not parts and self._moved(along[0]) != along[0]:
            parts = 1
        for index in range(1, len(along)):
            above, name, module = along[index - 1], use.path[index], along[index]
            if module == above / name and self._moved(module) != self._moved(above) / name:
                parts = max(parts, index + 1)
        parts = min(parts, len(along))
        return Redirect(use, parts, self._moved(along[parts - 1])) if parts else None

    def _refuse_lost(self, module: Path) -> None:
        if not self._after.layout.exists(module):
            raise Unmendable(
                self._rename.old, "is imported, and would no longer be a Python module"
            )

    def _note_mentions(self, files: list[Path]) -> None:
        """Dotted paths and file names in strings and settings."""
        if self._old == self._new:
            return
        old = self._old
        name, parent = re.escape(old.name), re.escape(old.parent.name)
        if self._before.layout.is_package(old.parent):
            path = rf"\b{parent}[./]{name}\b|(?<=['\"])\.{name}(?=['\"])"
        else:
            path = rf"\b{parent}\.{name}\b|(?<![\w.-]){name}(?:[.:/]\w+)|(?<=['\"]){name}(?=['\"])"
        pattern = re.compile(rf"{path}|\b(?:from|import) \.*{name}\b")
        for file in files:
            here = self._rename.files.get(file, file)
            for match in mentions(file, self._before.text(file), pattern):
                self._mending.leave(here, match.start(), f"names {match[0]} in a string")

    def _note_ties(self) -> None:
        rename, layout = self._rename, self._after.layout
        for old, new in self._files.items():
            if len(old.parts) != len(new.parts) or self._has_left_home(old):
                for use in self._before.whole(old).global_uses:
                    if use.name == "__file__":
                        self._mending.leave(new, use.start, "__file__ is now in another folder")
        stub = rename.old.with_suffix(".pyi")
        if not self._is_folder and self._old != self._new and rename.after.is_file(stub):
            self._mending.leave(stub, 0, f"is the stub of {rename.new.name}, and should follow it")
        if self._old != self._new and (package := layout.file_of(self._old.parent)):
            facts = self._after.outline(package)
            if (
                facts.exports
                and facts.lists(self._old.name)
                and self._old.name not in facts.globals
            ):
                offset = facts.exports[self._old.name].start
                self._mending.leave(package, offset, f"lists {self._old.name} in __all__")
