"""Which file a module's name stands for, and which name stands for a file.

A module is known by its path without a suffix: `shop/tax` is `shop/tax.py`, its stub, or the
package `shop/tax/`. A base is a folder on Python's path. Nothing declares those, so they are
inferred from where packages begin and from how the project already imports.
"""

from __future__ import annotations

import keyword
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tephra.cached_property import cached_property
from tephra.imports.project import Project

SUFFIXES = (".py", ".pyi", ".pyw")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")


def module_of(file: Path) -> Path:
    return file.parent if is_init(file) else file.with_suffix("")


def is_init(file: Path) -> bool:
    return file.stem == "__init__"


def is_standard(name: str) -> bool:
    return name.partition(".")[0] in sys.stdlib_module_names


class Layout:
    def __init__(
        self, project: Project, focus: Sequence[Path], bases: Sequence[Path] | None = None
    ) -> None:
        """Any file may import the files in `focus`, wherever in the roots their packages are.

        After a rename, give the `bases` from before it: a move puts no folder on the path.
        """
        self._project, self._focus, self._given_bases = project, focus, bases
        self.file_of = cache(self._file_of)
        self.is_package = cache(self._is_package)
        self._is_dir = cache(project.is_dir)
        self._up = cache(self._up_from)
        self._is_declared = cache(self._declares)
        self._under = cache(self._module_under)
        self._bases = cache(self._bases_of)
        self._base = cache(self._base_of)
        self._find = cache(self._find_from)

    def exists(self, module: Path) -> bool:
        return self.file_of(module) is not None or self._is_dir(module)

    def submodule(self, module: Path, name: str) -> Path | None:
        file = self.file_of(module)
        is_folder = file is None or is_init(file)
        return module / name if is_folder and self.exists(module / name) else None

    def find(self, importer: Path, name: str) -> Path | None:
        """The module of the project that `importer` gets by this absolute or relative name."""
        return self._find(importer.parent, name)

    def top(self, importer: Path, name: str) -> Path | None:
        """The outermost module of an absolute name, as `importer` finds it."""
        base = None if name.startswith(".") else self._base(importer.parent, name)
        return base and base / name.partition(".")[0]

    def packages_above(self, module: Path) -> list[Path]:
        """The packages that Python loads on its way to a module, outermost first."""
        return [folder for folder in reversed(self._up(module.parent)) if self.is_package(folder)]

    def is_in_doubt(self, file: Path) -> bool:
        """Whether only its importers can show a file's name, as in a namespace package."""
        outermost = [*self.packages_above(module_of(file)), module_of(file)][0]
        return not self._is_declared(outermost.parent)

    def name(
        self, importer: Path, module: Path, *, relative: bool, tops: Sequence[Path]
    ) -> str | None:
        """What `importer` should call a module.

        `tops` are modules that the project is seen to import by their bare names.
        """
        shown = [top.parent for top in tops if module.is_relative_to(top)]
        likely = [self._home(module, importer), *(top.parent for top in tops)]
        likely.sort(key=lambda base: -len(base.parts))
        for base in (*shown, *likely, *self._bases(importer.parent)):
            if base not in module.parents:
                continue
            parts = module.relative_to(base).parts
            if relative and base / parts[0] in importer.parents:
                return _relative(importer, module)
            if all(map(_is_name, parts)) and self.find(importer, ".".join(parts)) == module:
                return ".".join(parts)
        shared = set(self.packages_above(module)) & set(importer.parents)
        return _relative(importer, module) if shared else None

    def _file_of(self, module: Path) -> Path | None:
        stems = (f"{module}/__init__", module) if self._is_dir(module) else (module,)
        files = (Path(f"{stem}{suffix}") for suffix in SUFFIXES for stem in stems)
        return next(filter(self._project.is_file, files), None)

    def _is_package(self, folder: Path) -> bool:
        return any(self._project.is_file(folder / name) for name in ("__init__.py", "__init__.pyi"))

    def _find_from(self, folder: Path, name: str) -> Path | None:
        rest = name.lstrip(".")
        if dots := len(name) - len(rest):
            base = [folder, *folder.parents][dots - 1] if dots <= len(folder.parents) else None
        else:
            base = self._base(folder, name)
        return base and self._under(base, rest)

    def _module_under(self, base: Path, name: str) -> Path | None:
        above, _, last = name.rpartition(".")
        folder = self._under(base, above) if above else base
        return folder / last if folder and self.exists(folder / last) else None

    def _base_of(self, folder: Path, name: str) -> Path | None:
        bases = self._bases(folder)
        if is_standard(name):
            # A folder such as `utils/`, with a `json.py` in it, is seldom on the path itself.
            bases = list(filter(self._is_declared, bases))
        found = [(base, module) for base in bases if (module := self._under(base, name))]
        # As in Python, a bare folder counts only if no module has the name.
        files = [base for base, module in found if self.file_of(module)]
        return files[0] if files else found[0][0] if found and not is_standard(name) else None

    def _up_from(self, folder: Path) -> list[Path]:
        """The folder and those above it, as far as the roots go."""
        roots = self._project.roots
        return [one for one in (folder, *folder.parents) if any(map(one.is_relative_to, roots))]

    def _bases_of(self, folder: Path) -> list[Path]:
        bases = []
        for one in self._up(folder):
            is_root = one in self._project.roots
            if is_root or not self.is_package(one):
                bases += [one, one / "src"] if self._is_dir(one / "src") else [one]
            if is_root and self.is_package(one):
                bases.append(one.parent)
        return list(dict.fromkeys([*bases, *self.shared_bases]))

    @cached_property
    def shared_bases(self) -> list[Path]:
        homes = [self._home(module_of(file)) for file in self._focus]
        if self._given_bases is not None:
            homes = [*filter(self._is_declared, homes), *self._given_bases]
        return [*homes, *self._project.roots]

    def _declares(self, folder: Path) -> bool:
        return (
            folder in self._project.roots
            or folder.name == "src"
            or any(self._project.is_file(folder / name) for name in _MANIFESTS)
        ) and not self.is_package(folder)

    def _home(self, module: Path, importer: Path | None = None) -> Path:
        """The likeliest base of a module, where nothing shows how the project imports it."""
        above = self._up(module.parent)
        declared = next(filter(self._is_declared, above), None)
        if declared and declared.name == "src":
            return declared
        inside = [one for one in (module, *above) if not declared or declared in one.parents]
        if packages := list(filter(self.is_package, inside)):
            base = packages[-1].parent
            return declared if declared and importer and base not in importer.parents else base
        # Scripts in one folder import each other by their bare names.
        is_sibling = importer is not None and importer.parent == module.parent
        return module.parent if is_sibling or not declared else declared


def _is_name(part: str) -> bool:
    return part.isidentifier() and not keyword.iskeyword(part)


def _relative(importer: Path, module: Path) -> str | None:
    for ups, folder in enumerate(importer.parents):
        if module.is_relative_to(folder):
            parts = module.relative_to(folder).parts
            return "." * (ups + 1) + ".".join(parts) if all(map(_is_name, parts)) else None
    return None
