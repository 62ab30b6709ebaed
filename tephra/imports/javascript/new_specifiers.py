"""Chooses the specifier of a new import, which may have to enter another package by its name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tephra.imports.javascript.facts import ALL, DEFAULT, Form
from tephra.imports.javascript.import_statement_text import Wanted
from tephra.imports.javascript.import_style import Habits
from tephra.imports.javascript.program import Program
from tephra.imports.javascript.read_manifests import Package, package_name
from tephra.imports.javascript.specifier_lookup import JAVASCRIPT, is_relative
from tephra.imports.javascript.specifier_style import relative, spell, style_of


def route(
    program: Program, importer: Path, habits: Habits, names: Sequence[Wanted]
) -> tuple[str, str | None]:
    """The specifier, and why it may not work."""
    first, target = names[0], names[0].target
    if isinstance(target, str):
        return target, None
    if not program.project.is_file(target):
        return relative(importer, str(target)), None
    style = habits.style(target)
    model = first.model.specifier.text if first.model and first.model.specifier else None
    if model and first.beside:
        style = style_of(model)._replace(spells_index=style.spells_index)
    own, package = program.settings.package(importer.parent), _foreign(program, importer, target)
    if not own or not package:
        specifier = spell(program, importer, target, style)
        required = first.form is Form.REQUIRE and target.suffix in JAVASCRIPT
        if required and program.module(target).has_esm_syntax:
            return specifier, f"requires {specifier}, which is an ES module"
        return specifier, None
    if model and not is_relative(model) and program.resolve(importer, model) == target:
        specifier = model
    else:
        style = style._replace(alias=package.name.partition("/")[0])
        specifier = spell(program, importer, target, style)
    if is_relative(specifier):
        return specifier, f"imports {specifier}, which its package does not export"
    used = {package_name(one.text) for one in program.module(importer).specifiers}
    if package_name(specifier) == package.name not in used and not own.depends_on(package.name):
        return specifier, f"imports {package.name}, which its package.json does not list"
    return specifier, None


def through_entry(program: Program, importer: Path, wanted: Wanted) -> Wanted:
    """A name of another package is taken from an entry point, if one passes it on."""
    target, name = wanted.target, wanted.name
    package = _foreign(program, importer, target) if isinstance(target, Path) else None
    if package and name not in (ALL, DEFAULT) and target not in program.entries(package):
        origin = program.trace_export(target, name)[1]
        for entry in program.entries(package):
            if target in program.starred(entry) or program.offered(entry, name) == origin:
                return replace(wanted, target=entry)
    return wanted


def _foreign(program: Program, importer: Path, target: Path) -> Package | None:
    """The target's package, unless the importer is in it or reaches into it by relative paths."""
    own, package = map(program.settings.package, (importer.parent, target.parent))
    if not own or not package or package is own or not package.name:
        return None
    specifiers = (one.text for one in program.module(importer).specifiers if is_relative(one.text))
    folders = (Path(program.resolve(importer, specifier)).parent for specifier in specifiers)
    return None if any(program.settings.package(one) is package for one in folders) else package
