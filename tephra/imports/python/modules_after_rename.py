"""Where each module is after a rename, and whether an import still finds it."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from tephra.imports.project import Project
from tephra.imports.python.facts import Alias
from tephra.imports.python.module_names import SUFFIXES, module_of
from tephra.imports.python.new_module_packages import missing_inits
from tephra.imports.python.program import Program
from tephra.imports.resolver import Rename


class Relocation:
    """`files` has the old and new path of each Python file that went."""

    def __init__(self, rename: Rename, files: Mapping[Path, Path]) -> None:
        self.files = files
        self.is_folder = rename.old not in rename.files
        first, self._focus = min(files.items(), key=lambda pair: len(pair[0].parts))
        self.before = before = Program(rename.before, [first])
        self.old = rename.old if self.is_folder else module_of(first)
        self.new = rename.new if self.is_folder else module_of(self._focus)
        if not self.is_folder and before.layout.file_of(self.old) != first:
            # A stub has moved, and its module stays.
            self.new = self.old
        self.created: dict[Path, str] = {}
        if before.layout.is_package(self.old) if self.is_folder else rename.new.suffix in SUFFIXES:
            self.created = missing_inits(before, self.program(rename.after), rename.old, rename.new)
        self.after = self.program(rename.after.with_texts(self.created))

    def program(self, project: Project) -> Program:
        """A state of the project after the rename."""
        bases = [self.module(base) for base in self.before.layout.shared_bases]
        return Program(project, [self._focus], bases)

    def file(self, file: Path) -> Path:
        return self.files.get(file, file)

    def module(self, module: Path) -> Path:
        if module == self.old or (self.is_folder and self.old in module.parents):
            return self.new / module.relative_to(self.old)
        return module

    def top(self, top: Path) -> Path:
        """The outermost module on the way to a moved one, from the base that it had."""
        moved = self.module(top)
        bases = [self.module(top.parent), *self.after.layout.shared_bases]
        base = next((one for one in moved.parents if one in bases), None)
        return base / moved.relative_to(base).parts[0] if base else top

    def changes_folder(self, file: Path) -> bool:
        """Whether a file moves to another folder by itself, rather than with its folder."""
        return not self.is_folder and self.file(file).parent != file.parent

    def source_of(self, file: Path, alias: Alias) -> Path | None:
        """The module that an import of `file` names now, if Python would get that far."""
        name, now = alias.statement.module or alias.name, self.file(file)
        before, after = self.before.layout, self.after.layout
        if dots := len(name) - len(name.lstrip(".")):
            # A relative import cannot climb out of its outermost package.
            was_inside = now != file and before.is_package(file.parents[dots - 1])
            climbed = now.parents[min(dots, len(now.parents)) - 1]
            if was_inside and not (after.is_package(climbed) or after.packages_above(climbed)):
                return None
        elif (top := before.top(file, name)) and self.top(top) != after.top(now, name):
            return None
        return after.find(now, name)
