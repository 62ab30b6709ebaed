"""Which file a specifier names, by the rules of Node, TypeScript and bundlers together."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from tephra.imports.javascript.read_manifests import (
    Package,
    Settings,
    joined,
    package_name,
    strings,
    substituted,
)
from tephra.imports.project import Project

TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
SUFFIXES = TYPESCRIPT + JAVASCRIPT
# A file of the project, which need not exist, or the specifier of a package outside it.
Target = Path | str

# What a specifier may leave out, in the order in which it is tried.
_IMPLIED = (".ts", ".tsx", ".js", ".jsx", ".d.ts", ".json", ".mjs", ".mts", ".cjs", ".cts")
_COMPILED_FROM = {
    ".js": (".ts", ".tsx", ".jsx", ".d.ts"),
    ".jsx": (".tsx",),
    ".mjs": (".mts", ".d.mts"),
    ".cjs": (".cts", ".d.cts"),
}
_SUFFIX = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_BUILD_FOLDER = re.compile(r"(dist|build|lib|out)/((esm\d*|cjs|es\d*|types|src)/)?")


class Resolution:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.settings = Settings(project)
        self._known: dict[tuple[Path, str], Target] = {}
        self._entries: dict[Package, dict[Path, str]] = {}

    def resolve(self, importer: Path, specifier: str) -> Target:
        key = importer.parent, specifier
        if key not in self._known:
            unknown = joined(*key) if is_relative(specifier) else specifier
            self._known[key] = next(filter(None, self._files(*key)), unknown)
        return self._known[key]

    def entries(self, package: Package) -> dict[Path, str]:
        """The files that the package offers by name, each with its specifier."""
        if package not in self._entries:
            self._entries[package] = {
                file: name
                for name, path in reversed(package.entries)
                if "*" not in name and (file := self.source(package, path))
            }
        return self._entries[package]

    def public_specifier(self, file: Path) -> str | None:
        """How the users of a package import one of its files, if its manifest lets them."""
        if not (package := self.settings.package(file.parent)):
            return None
        for name, path in package.entries:
            for place in self._places(package, path) if "*" in name else ():
                for pattern, form in ((stem(place), stem(file)), (str(place), str(file))):
                    inner = substituted(form, pattern, "*")
                    if inner and self.source(package, path.replace("*", inner)) == file:
                        return name.replace("*", inner)
        return self.entries(package).get(file)

    def is_public(self, file: Path) -> bool:
        """Whether code outside the roots may import the file."""
        package = self.settings.package(file.parent)
        if Path(stem(file)).name == "index" or (package and file in self.entries(package)):
            return True
        return bool(package and not package.manifest.get("private") and self.public_specifier(file))

    def source(self, package: Package, path: str) -> Path | None:
        """The file that a manifest names, or the one from which that is built."""
        *unbuilt, named = self._places(package, path)
        files = [self.file(Path(stem(place))) for place in unbuilt]
        return next(filter(None, files), None) or self.file(named)

    def file(self, path: Path) -> Path | None:
        """The file that a path means, with a suffix or an index file filled in."""
        bare = str(path).removesuffix(path.suffix)
        compiled = [Path(bare + suffix) for suffix in _COMPILED_FROM.get(path.suffix, ())]
        # TypeScript prefers a source to the output that lies beside it.
        candidates = [*compiled[:1], path, *compiled[1:], *(Path(f"{path}{s}") for s in _IMPLIED)]
        return next(filter(self.project.is_file, candidates), None) or self._index(path)

    def _index(self, folder: Path) -> Path | None:
        if not self.project.is_dir(folder):
            return None
        package = self.settings.package(folder)
        mains = strings(package.manifest.get("main")) if package else []
        if (
            package
            and package.folder == folder
            and mains
            and folder in joined(folder, mains[0]).parents
        ):
            return self.source(package, mains[0])
        return next(filter(self.project.is_file, (folder / f"index{s}" for s in _IMPLIED)), None)

    def _files(self, folder: Path, specifier: str) -> Iterator[Path | None]:
        if is_relative(specifier):
            names_folder = specifier.rpartition("/")[2] in ("", ".", "..")
            yield (self._index if names_folder else self.file)(joined(folder, specifier))
            return
        config = self.settings.config(folder)
        for pattern, target in config.aliases:
            if path := substituted(specifier, pattern, target):
                yield self.file(joined(folder, path))
        if base := config.folder("baseUrl"):
            yield self.file(joined(base, specifier))
        own = self.settings.package(folder)
        name = package_name(specifier)
        package = own if own and name[:1] == "#" else self.settings.workspace.get(name)
        if package:
            for pattern, target in package.aliases if name[:1] == "#" else package.entries:
                if path := substituted(specifier, pattern, target):
                    yield self.source(package, path)
            if "exports" not in package.manifest and specifier != name:
                yield self.source(package, specifier[len(name) + 1 :])

    def _places(self, package: Package, path: str) -> list[Path]:
        """Where the source of a built file may be, and last the path itself."""
        named, config = joined(package.folder, path), self.settings.config(package.folder)
        places = []
        for option in ("outDir", "declarationDir"):
            if (built := config.folder(option)) and built in named.parents:
                roots = config.folder("rootDir"), package.folder / "src", package.folder
                places += [root / named.relative_to(built) for root in roots if root]
        relative = path.removeprefix("./")
        if found := _BUILD_FOLDER.match(relative):
            places.append(joined(package.folder, "src/" + relative[found.end() :]))
        return [*places, named]


def is_relative(specifier: str) -> bool:
    return specifier.partition("/")[0] in (".", "..")


def stem(path: Path | str) -> str:
    """The whole path without its suffix, if that is a script's."""
    return _SUFFIX.sub("", str(path))
