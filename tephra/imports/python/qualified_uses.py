"""Rewrites qualified uses of a moved name: `tax.RATE` becomes `rates.RATE`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tephra.imports.python.facts import Alias, Import, Module, Role, Use, When
from tephra.imports.python.file_edits import Draft
from tephra.imports.python.import_statement_text import Wanted
from tephra.imports.python.module_names import is_init
from tephra.imports.python.program import Origin, Program


class Redirect(NamedTuple):
    """The first `parts` of a use should stand for `module`."""

    use: Use
    parts: int
    module: Path


def is_offered(file: Path, facts: Module, alias: Alias) -> bool:
    """Whether an import is a re-export, so that its name has to stay though it is unused."""
    statement = alias.statement
    if statement.scope is not facts.top:
        return False
    comment = facts.text[alias.span.end : facts.text.find("\n", alias.span.end) + 1 or None]
    is_marked = alias.asname == alias.name or "F401" in comment
    origin = statement.module or ""
    is_from_package = origin.startswith(".") or origin.partition(".")[0] in file.parent.parts
    is_public = is_init(file) and is_from_package and alias.bound[0] != "_" and not statement.typed
    return is_marked or facts.lists(alias.bound) or is_public


class References:
    """`program` is the project with the modules in their new places."""

    def __init__(self, program: Program, draft: Draft) -> None:
        self._program, self._draft, self._facts = program, draft, draft.facts
        self._claimed: dict[str, Path] = {}

    def redirect(self, alias: Alias, redirects: Sequence[Redirect], *, replace: bool) -> None:
        """With `replace`, nothing else needs `alias`: it goes, and its name is free."""
        if replace:
            self._draft.dropped.add(alias)
        for use, parts, module in redirects:
            name = self._existing(module, use, alias.statement)
            name = name or self.add(module, alias, replace=replace)
            self._draft.replace(use.prefix(parts), name)

    def add(self, module: Path, like: Alias, *, replace: bool, keep_name: bool = False) -> str:
        """Imports a module beside `like` and in its style. Returns the name to use it by."""
        statement = like.statement
        name = self._draft.habits.name(module, statement)
        is_plain = statement.module is None and not name.startswith(".")
        if is_plain and "." in like.name and not like.asname and self._can_bind_root(name):
            self._draft.beside[statement].append(Wanted(None, name))
            return name
        keeps = replace and (keep_name or like.asname is not None)
        choices = [like.bound] if keeps else [module.name, *[like.bound] * replace]
        bound = self._first_free([*choices, f"{module.name}_module"], module, like, replace)
        if like.asname and is_plain and bound != name:
            wanted = Wanted(None, name, bound)
        else:
            wanted = module_import(name, bound)
        self._draft.beside[statement].append(wanted)
        return bound

    def at_top(self, module: Path) -> str:
        """Imports a module at the top of the file. Returns the name to use it by."""
        bound = self._first_free([module.name, f"{module.name}_module"], module, None, False)
        self._draft.want(module_import(self._draft.habits.name(module), bound))
        return bound

    def _first_free(self, names: list[str], module: Path, like: Alias | None, freed: bool) -> str:
        def is_free(name: str) -> bool:
            is_own = like is not None and freed and name == like.bound
            unused = is_own or name not in self._facts.names
            return unused and self._claimed.setdefault(name, module) == module

        while not any(map(is_free, names)):
            names = [names[-1] + "_"]
        return next(filter(is_free, names))

    def _can_bind_root(self, name: str) -> bool:
        root = name.partition(".")[0]
        aliases = [one.alias for one in self._facts.bindings if one.name == root]
        return all(one and one.statement.module is None and not one.asname for one in aliases)

    def _existing(self, module: Path, use: Use, near: Import) -> str | None:
        """The name by which the file reaches the module already, at the place of `use`."""
        file = self._draft.file
        for alias in self._facts.aliases:
            statement = alias.statement
            is_plain = statement.module is None
            in_time = statement.span.start < use.start or (
                use.when is When.LATER and statement.scope is not use.scope
            )
            if (
                alias not in self._draft.dropped
                and alias.name.endswith(module.name)
                and use.scope.owner(alias.bound, use.start) is statement.scope
                and (statement.block in (None, near.block) or use.role is Role.TYPE)
                and in_time
                and (
                    self._program.source(file, alias) == module
                    if is_plain
                    else self._program.target(file, alias) == Origin(module)
                )
            ):
                return alias.asname or alias.name
        return None


def module_import(name: str, bound: str) -> Wanted:
    """The import that binds the module with this absolute or relative name to `bound`."""
    parent, dot, last = name.rpartition(".")
    if not parent.strip("."):
        parent += dot
    return Wanted(parent or None, last, None if bound == last else bound)
