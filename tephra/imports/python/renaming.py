"""Mends a project after a file or folder has moved.

tax.py -> shop/duty.py      import tax                ->  from shop import duty
                            from tax import RATE      ->  from shop.duty import RATE
"""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path

from tephra.imports.python.cycles import find_cycle
from tephra.imports.python.facts import Alias, Module, Use
from tephra.imports.python.file_edits import Draft
from tephra.imports.python.import_statement_text import Wanted
from tephra.imports.python.import_style import Habits
from tephra.imports.python.module_names import SUFFIXES, is_init, module_of
from tephra.imports.python.modules_after_rename import Relocation
from tephra.imports.python.name_users import borrowed
from tephra.imports.python.new_module_packages import check_standard_name, refuse_hidden
from tephra.imports.python.qualified_uses import Redirect, References, is_offered
from tephra.imports.python.string_mentions import SETTINGS, mentions
from tephra.imports.refusals import Unmendable
from tephra.imports.resolver import Mending, Rename


def mend_rename(rename: Rename) -> Mending:
    files = {old: new for old, new in rename.files.items() if old.suffix in SUFFIXES}
    return _Renaming(rename, Relocation(rename, files)).run() if files else Mending()


class _Renaming:
    """Files are known by their old paths until they are edited."""

    def __init__(self, rename: Rename, moved: Relocation) -> None:
        self._rename, self._moved = rename, moved
        self._before, self._after = moved.before, moved.after
        self._mending = Mending(created=dict(moved.created))

    def run(self) -> Mending:
        project, moved, old = self._before.project, self._moved, self._rename.old
        found = project.containing([moved.old.name], SUFFIXES + SETTINGS)
        files = {*filter(self._may_import, found), *moved.files}
        if is_init(old):
            files.update(one for one in project.ending_in(*SUFFIXES) if old.parent in one.parents)
        read = {file: self._facts(file) for file in sorted(files)}
        names = {file: self._names_of_module(file, facts) for file, facts in read.items()}
        lent = borrowed(self._before, names)
        for file, facts in read.items():
            if facts.error is not None:
                why = "does not parse, so its imports are not mended"
                self._mending.leave(moved.file(file), facts.error, why)
            elif moved.file(file).suffix in SUFFIXES:
                self._mend(file, facts, {name for one, name in lent if one == file})
        self._check()
        self._note_own_paths()
        if moved.old != moved.new:
            self._note_strings(found)
            self._note_old_neighbours()
        return self._mending

    def _may_import(self, file: Path) -> bool:
        name = re.escape(self._moved.old.name)
        listed = rf"^[ \t]*(?:\w+, *)*{name} *(?:[,)#\\]|as |$)"
        sign = re.compile(rf"(?:from|import)\b.*\b{name}\b|\.{name}\b|{listed}", re.MULTILINE)
        return file.suffix in SUFFIXES and bool(sign.search(self._before.text(file)))

    def _facts(self, file: Path) -> Module:
        """A file's facts. Its imports are enough, unless it moved or can reach a moved module."""
        facts, moved = self._before.imports(file), self._moved
        modules = filter(None, (self._imported(file, alias) for alias in facts.aliases))
        related = (moved.module(one) != one or one in moved.old.parents for one in modules)
        dotted = re.search(rf"\.{re.escape(moved.old.name)}\.\w+(?![\w.]* import)", facts.text)
        return self._before.whole(file) if file in moved.files or dotted or any(related) else facts

    def _imported(self, file: Path, alias: Alias) -> Path | None:
        """The module that an import names, or None if it imports a name from a module."""
        if alias.statement.module is None:
            return self._before.source(file, alias)
        module, name = self._before.target(file, alias)
        return module if isinstance(module, Path) and name is None else None

    def _names_of_module(self, file: Path, facts: Module) -> list[str]:
        """The file's global names that would change because the module's name does."""
        old, new = self._moved.old, self._moved.new
        aliases = (one for one in facts.aliases if one.statement.scope is facts.top)
        bare = (one for one in aliases if one.bound == one.name == old.name != new.name)
        return [one.bound for one in bare if self._imported(file, one) == old]

    def _mend(self, file: Path, facts: Module, lent: set[str]) -> None:
        moved, now = self._moved, self._moved.file(file)
        tops = [moved.top(top) for top in self._before.tops(file, facts)]
        draft = Draft(now, facts, Habits(self._after, now, [(now, facts)], tops))
        references = References(self._after, draft)
        uses = defaultdict(list)
        for use in facts.uses:
            for alias in facts.imports_of(use):
                uses[alias].append(use)
        for alias in facts.aliases:
            imported = self._imported(file, alias)
            module = imported and moved.module(imported)
            if not module:
                self._mend_from(file, draft, alias)
            is_stale = bool(module) and self._finds(file, alias) != module
            found = [self._redirect(file, facts, use, alias, is_stale) for use in uses[alias]]
            redirects = list(filter(None, found))
            keep_name = alias.bound in lent or is_offered(file, facts, alias)
            if module and is_stale:
                self._refuse_lost(module)
                draft.dropped.add(alias)
                name = references.add(module, alias, replace=True, keep_name=keep_name)
                for use, parts, _ in (one for one in redirects if one.module == module):
                    draft.replace(use.prefix(parts), name)
                redirects = [one for one in redirects if one.module != module]
                if None in found and name.partition(".")[0] != alias.bound:
                    # `import a.b` was also how the file got `a`.
                    draft.beside[alias.statement].append(Wanted(None, alias.bound))
            is_spent = bool(module and found) and None not in found and not (keep_name or is_stale)
            references.redirect(alias, redirects, replace=is_spent)
        draft.write_to(self._mending)

    def _finds(self, file: Path, alias: Alias) -> Path | None:
        source = self._moved.source_of(file, alias)
        return source / alias.name if source and alias.statement.module else source

    def _mend_from(self, file: Path, draft: Draft, alias: Alias) -> None:
        """Mends an import of a name from a module, or of something outside the project."""
        statement, moved = alias.statement, self._moved
        if source := self._before.source(file, alias):
            if moved.source_of(file, alias) != (module := moved.module(source)):
                self._refuse_lost(module)
                name = draft.habits.name(module, statement)
                draft.repoint(alias, Wanted.like(alias)._replace(module=name))
        elif (statement.module or "").startswith(".") and moved.changes_folder(file):
            why = f"{statement.module} was not found, and is relative to the old folder"
            self._mending.leave(draft.file, statement.span.start, why)

    def _redirect(
        self, file: Path, facts: Module, use: Use, alias: Alias, is_stale: bool
    ) -> Redirect | None:
        """Redirects a use's dotted path, up to the last module that the path no longer reaches."""
        moved = self._moved.module
        if (
            not is_stale
            and self._moved.old.name not in use.path[1:]
            and not is_init(self._rename.old)
        ):
            return None
        along = self._before.modules_along(file, facts, use)
        if not along:
            module = self._imported(file, alias)
            return Redirect(use, 1, moved(module)) if module and is_stale else None
        own = (alias.asname or alias.name).split(".")
        parts = len(own) if is_stale and list(use.path[: len(own)]) == own else 0
        if is_stale and not parts and moved(along[0]) != along[0]:
            parts = 1
        for index in range(1, len(along)):
            above, name, module = along[index - 1], use.path[index], along[index]
            if module == above / name and moved(module) != moved(above) / name:
                parts = max(parts, index + 1)
        parts = min(parts, len(along))
        return Redirect(use, parts, moved(along[parts - 1])) if parts else None

    def _refuse_lost(self, module: Path) -> None:
        if not self._after.layout.exists(module):
            why = "is imported, and would no longer be a Python module"
            raise Unmendable(self._rename.old, why)

    def _check(self) -> None:
        moved = self._moved
        formerly = {new: old for old, new in moved.files.items() if new.suffix in SUFFIXES}
        done = moved.program(self._mending.applied_to(self._rename.after))
        renamed = [file for file in formerly if module_of(file) == moved.new != moved.old]
        refuse_hidden(self._before, done, renamed)
        for file in renamed:
            check_standard_name(self._before, done, file, self._mending)
        entered = set(done.layout.packages_above(moved.new)) - set(moved.old.parents)
        changed = [*formerly, *filter(None, map(done.layout.file_of, sorted(entered)))]
        if cycle := find_cycle(self._before, done, changed, formerly):
            cycle.chain = [formerly.get(file, file) for file in cycle.chain]
            raise cycle

    def _note_strings(self, files: list[Path]) -> None:
        """Dotted paths and file names in strings and settings."""
        old = self._moved.old
        name, parent = re.escape(old.name), re.escape(old.parent.name)
        if self._before.layout.is_package(old.parent):
            path = rf"\b{parent}[./]{name}\b|(?<=['\"])\.{name}(?=['\"])"
        else:
            path = rf"\b{parent}\.{name}\b|(?<![\w.-]){name}[.:/]\w+|(?<=['\"]){name}(?=['\"])"
        pattern = re.compile(rf"{path}|\b(?:from \.*{name}(?=[\w.]* import)|import {name})\b")
        for file in files:
            now = self._rename.files.get(file, file)
            for match in mentions(now, self._before.text(file), pattern, self._mending):
                self._mending.leave(now, match.start(), f"names {match[0]} in a string")

    def _note_own_paths(self) -> None:
        for old, new in self._moved.files.items():
            if len(old.parts) != len(new.parts) or self._moved.changes_folder(old):
                for use in self._before.whole(old).global_uses:
                    if use.name == "__file__":
                        self._mending.leave(new, use.start, "__file__ is now in another folder")

    def _note_old_neighbours(self) -> None:
        rename, old = self._rename, self._moved.old
        stub = rename.old.with_suffix(".pyi")
        if not self._moved.is_folder and rename.after.is_file(stub):
            self._mending.leave(stub, 0, f"is the stub of {rename.new.name}, and should follow it")
        if package := self._after.layout.file_of(old.parent):
            facts = self._after.outline(package)
            if facts.exports and old.name in facts.exports.keys() - facts.globals.keys():
                offset = facts.exports[old.name].start
                self._mending.leave(package, offset, f"lists {old.name} in __all__")
