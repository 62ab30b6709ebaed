"""The modules of a project in one state, and the ways in which names pass between them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from tephra.imports.javascript.facts import ALL, DEFAULT, WHOLE, Declaration, Item, Link, Module
from tephra.imports.javascript.reading import read
from tephra.imports.javascript.specifier_lookup import SUFFIXES, Resolution, Target, stem
from tephra.imports.project import Project
from tephra.text.whole_words import whole_words

# Files that hold scripts among other things. Their imports are seen, but not parsed.
HOSTS = (".vue", ".svelte", ".astro", ".mdx")
_SPECIFIER = re.compile(
    r"""(?:\bfrom|\bimport|\bmodule|\(|\*/|\bpath\s*=)\s*(?=(['"`])([^'"`\n$]{1,300}))"""
)
_ONLY_DOTS = re.compile(r"[./]+")


class Origin(NamedTuple):
    """What a name stands for in the end: a declaration, all of a module, or a package's export."""

    target: Target
    name: str


class Hop(NamedTuple):
    """A module that passes a name on, and the statement by which it gets it."""

    path: Path
    link: Link
    # The name that the statement binds or offers.
    alias: str


class Program(Resolution):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._modules: dict[Path, Module] = {}

    def module(self, path: Target) -> Module:
        """Empty for a package, and for a file that is missing or is no script."""
        if isinstance(path, str) or path.suffix not in SUFFIXES:
            return Module("", error=0 if str(path).endswith(HOSTS) else None)
        if path not in self._modules:
            self._modules[path] = read(self.project.text(path) or "", path.suffix)
        return self._modules[path]

    def target(self, path: Path, link: Link) -> Target:
        return self.resolve(path, link.specifier.text) if link.specifier else path

    def origin(self, path: Path, name: str) -> Origin:
        """The origin of a name in a module's own scope."""
        return self.trace(path, name)[1]

    def trace(self, path: Path, name: str) -> tuple[list[Hop], Origin]:
        if imported := self.module(path).imported.get(name):
            return self.trace_item(path, *imported)
        return [], Origin(path, name)

    def trace_item(self, path: Path, link: Link, item: Item) -> tuple[list[Hop], Origin]:
        hops, origin = self.trace_export(self.target(path, link), item.name)
        return [Hop(path, link, item.alias), *hops], origin

    def trace_export(self, target: Target, name: str) -> tuple[list[Hop], Origin]:
        return self._trace(target, name, set()) or ([], Origin(target, name))

    def offered(self, target: Target, name: str) -> Origin | None:
        """What an import of the name would get, if the module is known to have it."""
        found = self._trace(target, name, set())
        return found[1] if found else None

    def _trace(
        self, target: Target, name: str, seen: set[Origin]
    ) -> tuple[list[Hop], Origin] | None:
        if isinstance(target, str) or Origin(target, name) in seen:
            return None
        seen.add(Origin(target, name))
        module = self.module(target)
        export = module.exported.get(WHOLE if name == ALL else name)
        if isinstance(export, Declaration):
            return [], Origin(target, export.name)
        if export:
            link, item = (
                export if export[0].specifier else module.imported.get(export[1].name, export)
            )
            if not link.specifier:
                return [], Origin(target, item.name or f"exports.{name}")
            further = self.target(target, link)
            hops, origin = self._trace(further, item.name, seen) or ([], Origin(further, item.name))
            return [Hop(target, link, item.alias), *hops], origin
        for link in module.stars if name not in (DEFAULT, ALL) else ():
            if found := self._trace(self.target(target, link), name, seen):
                return [Hop(target, link, ALL), *found[0]], found[1]
        return None

    def starred(self, path: Path) -> list[Path]:
        """The module, and all whose names it passes on with `export *`."""
        found = [path]
        for barrel in found:
            targets = (self.target(barrel, link) for link in self.module(barrel).stars)
            found += [one for one in targets if isinstance(one, Path) and one not in found]
        return found

    def importers(self, path: Path, holding: str = "") -> dict[Path, int]:
        """The files that seem to name a module and match `holding`, and where each names it."""
        found: dict[Path, int] = {}
        for file, offset, specifier in self.candidates([path]):
            if file not in found and self.resolve(file, specifier) == path:
                found[file] = offset
        text = self.project.text
        return {file: at for file, at in found.items() if re.search(holding, text(file) or "")}

    def candidates(self, paths: Collection[Path]) -> Iterator[tuple[Path, int, str]]:
        """Strings that might be specifiers of these files. Nothing is parsed to find them."""
        words, folders = self._words(paths)
        pattern = whole_words(words)
        files = set(self.project.containing(words, SUFFIXES + HOSTS))
        if folders:
            scripts = self.project.ending_in(*SUFFIXES, *HOSTS)
            files.update(file for file in scripts if not folders.isdisjoint(file.parents))
        for file in sorted(files):
            for offset, specifier in self.quoted(file):
                if pattern.search(specifier) or _ONLY_DOTS.fullmatch(specifier):
                    yield file, offset, specifier

    def quoted(self, file: Path) -> Iterator[tuple[int, str]]:
        """Every string that stands where a specifier can."""
        found = _SPECIFIER.finditer(self.project.text(file) or "")
        return ((one.start(2), one[2]) for one in found)

    def _words(self, paths: Collection[Path]) -> tuple[set[str], set[Path]]:
        """Words and folders by which to find the importers of these files.

        A specifier of one holds one of the words, or is like `..` and is in one of the folders.
        """
        words, folders = set(), set()
        for path in paths:
            name = Path(stem(path)).name
            words.add(name.removesuffix(".json"))
            if name == "index":
                folders.add(path.parent)
            if package := self.settings.package(path.parent):
                if public := self.public_specifier(path):
                    words.add(public)
                    folders.add(package.folder)
                words.update(
                    name
                    for name, to in package.aliases
                    if "*" not in name and self.source(package, to) == path
                )
        for config in self.settings.configs:
            exact = ((name, to) for name, to in config.aliases if "*" not in name)
            words.update(name for name, to in exact if self.file(Path(to)) in paths)
        return (words | {folder.name for folder in folders}) - {""}, folders
