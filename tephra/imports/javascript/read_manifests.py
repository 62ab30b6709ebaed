"""What `tsconfig.json` and `package.json` say about a file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tephra.cached_property import cached_property
from tephra.imports.project import Project
from tephra.text import jsonc

_FOLDER_OPTIONS = ("baseUrl", "outDir", "rootDir", "declarationDir")


@dataclass(frozen=True)
class Config:
    """A tsconfig's `compilerOptions`, with those that it extends. Folders are absolute."""

    options: dict[str, Any] = field(default_factory=dict)
    # The folder of the file that gives `paths`.
    paths_folder: Path = Path()

    def folder(self, option: str) -> Path | None:
        return Path(self.options[option]) if isinstance(self.options.get(option), str) else None

    def word(self, option: str) -> str:
        return str(self.options.get(option, "")).lower()

    @cached_property
    def aliases(self) -> list[tuple[str, str]]:
        """Each pattern of `paths` with each of its targets, made absolute, most specific first."""
        base = self.folder("baseUrl") or self.paths_folder
        paths = table(self.options.get("paths"))
        return [
            (pattern, str(joined(base, target)))
            for pattern in sorted(paths, key=specificity)
            for target in strings(paths[pattern])
        ]


@dataclass(frozen=True, eq=False)
class Package:
    folder: Path
    manifest: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.manifest.get("name", ""))

    @cached_property
    def entries(self) -> list[tuple[str, str]]:
        """Each specifier or pattern that others may import, with each path that it stands for."""
        exports = self.manifest.get("exports")
        if exports is None:
            fields = ("source", "types", "typings", "module", "main")
            paths = [path for one in fields for path in strings(self.manifest.get(one))]
            return [(self.name, path) for path in paths or ["index"]]
        if not any(key.startswith(".") for key in table(exports)):
            exports = {".": exports}
        keys = sorted(exports, key=specificity)
        return [(self.name + key[1:], path) for key in keys for path in strings(exports[key])]

    @cached_property
    def aliases(self) -> list[tuple[str, str]]:
        """Like `entries`, but for the `imports` field, which only the package itself can use."""
        imports = table(self.manifest.get("imports"))
        keys = sorted(imports, key=specificity)
        return [(key, path) for key in keys for path in strings(imports[key])]

    def depends_on(self, name: str) -> bool:
        return any(
            name in table(listed)
            for key, listed in self.manifest.items()
            if key.lower().endswith("dependencies")
        )


class Settings:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._configs: dict[Path, Config] = {}
        self._packages: dict[Path, Package | None] = {}
        # Files that were needed and are not JSON.
        self.unreadable: set[Path] = set()

    def config(self, folder: Path) -> Config:
        if folder not in self._configs:
            files = (folder / name for name in ("tsconfig.json", "jsconfig.json"))
            if file := next(filter(self._project.is_file, files), None):
                self._configs[folder] = self._with_references(file)
            else:
                self._configs[folder] = self.config(folder.parent) if folder.name else Config()
        return self._configs[folder]

    def package(self, folder: Path) -> Package | None:
        if folder not in self._packages:
            if self._project.is_file(file := folder / "package.json"):
                self._packages[folder] = Package(folder, self.json(file))
            else:
                self._packages[folder] = self.package(folder.parent) if folder.name else None
        return self._packages[folder]

    @cached_property
    def workspace(self) -> dict[str, Package]:
        """The packages in the roots, by name."""
        found = (self.package(file.parent) for file in self._project.ending_in("package.json"))
        return {package.name: package for package in found if package and package.name}

    @cached_property
    def configs(self) -> list[Config]:
        files = self._project.ending_in("tsconfig.json", "jsconfig.json")
        return [self.config(file.parent) for file in files]

    def read(self, file: Path) -> Config:
        return self._read(file, file.parent, ())

    def _with_references(self, file: Path) -> Config:
        """Reads a tsconfig. With `files: []`, it inherits from its `references` in that folder."""
        content, config = self.json(file), self.read(file)
        references = content.get("references")
        if content.get("files") == [] and isinstance(references, list):
            for path in strings([table(one).get("path") for one in references]):
                if (other := joined(file.parent, path)).parent == file.parent:
                    config = _overlaid(self.read(other), config)
        return config

    def _read(self, file: Path, top: Path, extending: tuple[Path, ...]) -> Config:
        content, config = self.json(file), Config()
        for name in strings(content.get("extends")):
            base = next(filter(self._project.is_file, self._bases(file.parent, name)), None)
            if base and base not in extending:
                config = _overlaid(config, self._read(base, top, (*extending, file)))
        options = dict(table(content.get("compilerOptions")))

        def expanded(path: str) -> str:
            return path.replace("${configDir}", str(top))

        for option in _FOLDER_OPTIONS:
            for path in strings(options.get(option)):
                options[option] = str(joined(file.parent, expanded(path)))
        if paths := table(options.get("paths")):
            options["paths"] = {key: list(map(expanded, strings(to))) for key, to in paths.items()}
        return _overlaid(config, Config(options, file.parent))

    def _bases(self, folder: Path, name: str) -> Iterator[Path]:
        """Where the file may be that `extends` names."""
        places = [joined(folder, name)]
        if not name.startswith((".", "/")):
            package = self.workspace.get(package_name(name))
            places = [joined(package.folder, "." + name[len(package.name) :])] if package else []
            places += [above / "node_modules" / name for above in (folder, *folder.parents)]
        for place in places:
            yield from (place, Path(f"{place}.json"), place / "tsconfig.json")

    def json(self, file: Path) -> dict[str, Any]:
        try:
            return table(jsonc.loads(self._project.text(file) or ""))
        except ValueError:
            self.unreadable.add(file)
            return {}


def _overlaid(base: Config, top: Config) -> Config:
    return Config(
        base.options | top.options, (top if "paths" in top.options else base).paths_folder
    )


def joined(folder: Path, relative: str) -> Path:
    return Path(os.path.normpath(folder / relative))


def package_name(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def substituted(text: str, pattern: str, replacement: str) -> str | None:
    """`replacement` if the text fits the pattern, with its `*` replaced by what `*` matched."""
    found = re.fullmatch(re.escape(pattern).replace(r"\*", "(.+)", 1), text)
    return found and (replacement.replace("*", found[1]) if found.groups() else replacement)


def specificity(pattern: str) -> tuple[bool, int]:
    return "*" in pattern, -pattern.find("*")


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """The strings in a JSON value, at any depth."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value] if isinstance(value, str) else [one for part in inner for one in strings(part)]
