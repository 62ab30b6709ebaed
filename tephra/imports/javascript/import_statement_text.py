"""Writes new import and export statements."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tephra.imports.javascript import brace_lists
from tephra.imports.javascript.facts import ALL, DEFAULT, Form, Link
from tephra.imports.javascript.import_style import Habits
from tephra.imports.javascript.specifier_lookup import Target

_DESTRUCTURING = (Form.REQUIRE, Form.AWAIT_IMPORT, Form.EXPORTS)


@dataclass(frozen=True)
class Wanted:
    """One name that a file has to import, or to export from a list."""

    form: Form
    target: Target
    name: str
    alias: str
    type_only: bool = False
    # The statement that had the name, in this file or another.
    model: Link | None = None
    # That statement is in this file, and the new one belongs beside it.
    beside: bool = False

    @property
    def listed(self) -> bool:
        """Whether it goes between braces."""
        return self.name != ALL and not (self.name == DEFAULT and self.form is Form.IMPORT)

    def entry(self, in_type_statement: bool) -> str:
        name, alias = _quoted(self.name), _quoted(self.alias)
        if self.form in _DESTRUCTURING:
            key, value = (alias, name) if self.form is Form.EXPORTS else (name, alias)
            return key if key == value else f"{key}: {value}"
        prefix = "type " * (self.type_only and not in_type_statement)
        return prefix + (name if name == alias else f"{name} as {alias}")


def statements(habits: Habits, names: Sequence[Wanted], specifier: str) -> Iterator[str]:
    """Writes the statements for names of one form and target, with `type` if all are types."""
    first = names[0]
    type_only = all(one.type_only for one in names)
    entries = [one.entry(type_only) for one in names if one.listed]
    if habits.sorts_names:
        entries.sort(key=brace_lists.order)
    lone = [one for one in names if not one.listed]
    # A default import can share a statement with braces, except in `import type`.
    default = next((one for one in lone if one.name == DEFAULT), None)
    shared = default if entries and not type_only else None
    keyword = first.model.keyword if first.model and first.beside else habits.keyword
    source = quoted_specifier(habits, specifier)
    types, attributes = "type " * type_only, first.model.attributes if first.model else ""
    head, tail = {
        Form.IMPORT: (f"import {types}", f" from {source} {attributes}".rstrip()),
        Form.IMPORT_EQUALS: (f"import {types}", f" = require({source})"),
        Form.REQUIRE: (f"{keyword} ", f" = require({source})"),
        Form.AWAIT_IMPORT: (f"{keyword} ", f" = await import({source})"),
        Form.REEXPORT: (f"export {types}", f" from {source}"),
        Form.EXPORT: (f"export {types}", ""),
        Form.EXPORTS: ("module.exports = ", ""),
    }[first.form]
    tail += habits.semicolon
    for one in lone:
        if one is not shared:
            starred = one.name == ALL and one.form in (Form.IMPORT, Form.REEXPORT)
            clause = ALL if one.alias == ALL else "* as " * starred + one.alias
            yield head + clause + tail
    if entries:
        head += f"{shared.alias}, " if shared else ""
        yield head + habits.braced(entries, len(head + tail)) + tail


def quoted_specifier(habits: Habits, specifier: str) -> str:
    quote = min((habits.quote, "'", '"'), key=specifier.count)
    return quote + specifier + quote


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"[\w$]+", name) else f'"{name}"'
