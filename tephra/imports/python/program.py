"""The project's Python files, and what a name in one of them refers to."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from tephra.imports.project import Project
from tephra.imports.python.facts import Alias, Module, Use
from tephra.imports.python.module_names import Layout, module_of
from tephra.imports.python.quick_import_scan import opening
from tephra.imports.python.scopes import Depth, analyse
from tephra.imports.refusals import TooHardToParse, Unmendable


class Origin(NamedTuple):
    """What a name stands for: a name in a module, or with no `name` the module itself."""

    # A dotted name, if the module is not in the project.
    module: Path | str
    name: str | None = None


@lru_cache(maxsize=6)
def whole(text: str) -> Module:
    return analyse(text)


@lru_cache(maxsize=32)
def _outline(text: str) -> Module:
    return analyse(text, Depth.OUTLINE)


@lru_cache(maxsize=64)
def _imports(text: str) -> Module:
    return analyse(text, Depth.IMPORTS)


def parsed(path: Path, text: str, why: str = "does not parse") -> Module:
    module = whole(text)
    if module.beyond_parser:
        raise TooHardToParse(path, module.beyond_parser)
    if module.error is not None:
        raise Unmendable(path, f"{why} at line {module.line_of(module.error)}")
    return module


class Program:
    """One state of the project, for the length of one call."""

    def __init__(
        self, project: Project, focus: Sequence[Path], bases: Sequence[Path] | None = None
    ) -> None:
        self.project = project
        self.layout = Layout(project, focus, bases)
        self.whole = cache(lambda file: whole(project.text(file) or ""))
        self.outline = cache(lambda file: _outline(project.text(file) or ""))
        self.imports = cache(lambda file: _imports(project.text(file) or ""))
        self.opening = cache(lambda file: opening(project.text(file) or ""))
        self.offers = cache(self._offers)

    def text(self, file: Path) -> str:
        return self.project.text(file) or ""

    def source(self, file: Path, alias: Alias) -> Path | None:
        """The module that follows `from`, or else `import`."""
        return self.layout.find(file, alias.statement.module or alias.name)

    def member(self, module: Path, name: str) -> Origin:
        """What `module.name` is, without following the imports that bring it there."""
        if self.layout.submodule(module, name):
            # A package's own binding hides its submodule, as after `from .main import main`.
            file = self.layout.file_of(module)
            bindings = self.outline(file).globals.get(name, []) if file else []
            if not (file and bindings):
                return Origin(module / name)
            if (alias := bindings[-1].alias) and self.source(file, alias) == module:
                return Origin(module / alias.name)
        return Origin(module, name)

    def target(self, file: Path, alias: Alias) -> Origin:
        """What an import binds, without following the imports that bring it there."""
        written = alias.statement.module
        if written is None:
            name = alias.name if alias.asname else alias.bound
            if module := self.source(file, alias):
                return Origin([module, *module.parents][alias.name.count(".") - name.count(".")])
            return Origin(name)
        module = self.source(file, alias)
        return self.member(module, alias.name) if module else Origin(f"{written}.{alias.name}")

    def origin(self, start: Origin) -> Origin:
        """Follows re-exports to where the thing is defined."""
        seen = set()
        while start not in seen and isinstance(start.module, Path) and (name := start.name):
            seen.add(start)
            if not (file := self.layout.file_of(start.module)):
                break
            bindings = self.outline(file).globals.get(name, [])
            if len(bindings) == 1 and bindings[0].alias:
                start = self.target(file, bindings[0].alias)
            elif not bindings and (star := self.star_with(file, name)):
                start = Origin(star[1], name)
        return start

    def stars(self, file: Path) -> Iterator[tuple[Alias, Path]]:
        """A file's star imports from modules of the project."""
        if re.search(r"import\s*\*", self.text(file)):
            for alias in self.imports(file).stars:
                if module := self.source(file, alias):
                    yield alias, module

    def star_with(self, file: Path, name: str) -> tuple[Alias, Path] | None:
        """The last of the file's `stars` that brings this name."""
        found = [star for star in self.stars(file) if name in self.offers(star[1])]
        return found[-1] if found else None

    def modules_along(self, file: Path, module: Module, use: Use) -> list[Path]:
        """The modules that the leading parts of a use stand for: two for `shop.tax.RATE`."""
        targets = {self.target(file, alias) for alias in module.imports_of(use)}
        if len(targets) != 1:
            return []
        found: list[Path] = []
        step, name = self._through_package(targets.pop())
        while isinstance(step, Path) and name is None:
            found.append(step)
            if len(found) == len(use.path):
                break
            step, name = self._through_package(self.member(step, use.path[len(found)]))
        return found

    def tops(self, file: Path, facts: Module) -> list[Path]:
        """The outermost modules of a file's absolute imports."""
        names = (alias.statement.module or alias.name for alias in facts.aliases)
        return list(dict.fromkeys(filter(None, (self.layout.top(file, one) for one in names))))

    def _through_package(self, start: Origin) -> Origin:
        """Follows a name to the module that it stands for, if it stands for one.

        After `from shop import tax` in `api`, the name `api.tax` stands for `shop.tax`.
        """
        file = isinstance(start.module, Path) and start.name and self.layout.file_of(start.module)
        if file and re.search(rf"(import|as|,)\s+{re.escape(start.name or '')}\b", self.text(file)):
            origin = self.origin(start)
            return start if origin.name else origin
        return start

    def _offers(self, module: Path, asking: frozenset[Path] = frozenset()) -> frozenset[str]:
        """The names that `from module import *` brings."""
        file = self.layout.file_of(module)
        if not file or module in asking:
            return frozenset()
        facts = self.outline(file)
        if facts.exports is not None and not facts.computes_exports:
            return frozenset(facts.exports)
        names = {name for name, each in facts.globals.items() if not all(b.typed for b in each)}
        for _, other in self.stars(file):
            names |= self.offers(other, asking | {module_of(file)})
        return frozenset([name for name in names if name[0] != "_"] + list(facts.exports or ()))
