"""Adds the `__init__.py` files that a new module needs, and checks that its name hides nothing."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path

from tephra.imports.python.destination_imports import meaning
from tephra.imports.python.module_names import SUFFIXES, is_standard, module_of
from tephra.imports.python.program import Program
from tephra.imports.refusals import NameConflict, Unmendable
from tephra.imports.resolver import Mending

# Python has these before it looks at its path: they are built in, frozen or loaded at its start.
_PRELOADED = frozenset(sys.builtin_module_names) | {
    *("abc", "codecs", "encodings", "genericpath", "io", "ntpath", "os", "posixpath"),
    *("runpy", "site", "stat", "zipimport"),
}


def missing_inits(before: Program, after: Program, old: Path, new: Path) -> dict[Path, str]:
    """New folders become regular packages, if the code comes from one or goes into one."""
    fresh = [folder for folder in new.parents if not before.project.is_dir(folder)]
    is_regular = before.layout.is_package(old.parent) or (
        bool(fresh) and before.layout.is_package(fresh[-1].parent)
    )
    lacking = (one for one in fresh if not after.layout.is_package(one) and one.name != "src")
    return {folder / "__init__.py": "" for folder in lacking if is_regular}


def check_standard_name(before: Program, after: Program, file: Path, mending: Mending) -> None:
    """A module named like one of the standard library either hides that or is hidden by it."""
    for module in (module_of(file), *after.layout.packages_above(module_of(file))):
        name = module.name
        if not is_standard(name) or after.layout.find(file, name) != module:
            continue
        is_new = not before.layout.exists(module)
        words = [f"import {name}", f"from {name}"]
        if is_new and (users := before.project.containing(words, SUFFIXES)):
            raise NameConflict(name, users[0], f"the module {file.name}", "in the standard library")
        if name in _PRELOADED:
            raise Unmendable(file, f"cannot be imported, as Python has its own {name} module")
        if is_new:
            mending.leave(file, 0, f"hides the standard library's {name}, or is hidden by it")


def refuse_hidden(
    before: Program, after: Program, files: Iterable[Path], names: Iterable[str] = ()
) -> None:
    """A new module must be what its name finds, and must not replace a name in its package.

    The module's own `names` are exempt, as a package may well offer `main` from `main.py`.
    """
    for file in files:
        module = module_of(file)
        twins = (module / "__init__.py", module.with_name(f"{module.name}.py"))
        if file in twins and all(map(after.project.is_file, twins)):
            raise Unmendable(file, f"would share the name {module.name} with another module")
        if package := after.layout.file_of(module.parent):
            facts = after.outline(package)
            for binding in facts.globals.get(module.name, []):
                source = binding.alias and after.source(package, binding.alias)
                if source not in (module, module.parent) and module.name not in names:
                    there = meaning(facts, binding)
                    raise NameConflict(module.name, package, f"the module {file.name}", there)
