"""Makes a file export one of its own names, in the way that it exports others."""

from __future__ import annotations

import re

from tephra.imports.javascript.facts import Declaration, Form, Link, Module, within
from tephra.imports.javascript.file_edits import Draft
from tephra.imports.javascript.import_statement_text import Wanted
from tephra.imports.javascript.program import Origin, Program
from tephra.imports.javascript.specifier_lookup import TYPESCRIPT
from tephra.imports.refusals import NameConflict, Unmendable
from tephra.text.change import Span

_HOLDER = re.compile(r"((const|let|var) [\w$]+ = )?((async|function|class)\b|[({]|[\w$]+ =>)")


class Exports:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        # The name that importers ask for, by the file's own name.
        self.added: dict[str, str] = {}

    def of(self, name: str, preferred: str | None = None) -> str:
        """The name under which the file exports `name`. The export is added if there is none."""
        draft, module = self._draft, self._draft.module
        if name in self.added:
            return self.added[name]
        if known := [alias for alias in module.export_names(name) if self._stays(alias)]:
            return preferred if preferred in known else name if name in known else known[0]
        if name in module.exported and self._stays(name):
            where = f"exported as something else at line {module.line(_place(module, name))}"
            raise NameConflict(name, draft.path, "an export that the move needs", where)
        self.added[name] = name
        if draft.habits.commonjs or self._whole():
            self._assign(name)
        elif spans := self._modifiers(name):
            for span in spans:
                draft.replace(span, "export ")
        else:
            draft.want(Wanted(Form.EXPORT, draft.path, name, name, module.is_type(name)))
        return name

    def undefault(self, declaration: Declaration) -> None:
        """Turns `export default function f` into `export function f`."""
        assert declaration.modifier
        self._draft.replace(declaration.modifier, "")
        self.added[declaration.name] = declaration.name

    def keep_a_module(self, starred: bool) -> None:
        """TypeScript takes a file with no import or export for a script, whose names are global."""
        draft, module = self._draft, self._draft.module
        if draft.wanted or self.added or not all(map(draft.is_emptied, module.links)):
            return
        has_code = len(module.statements) > len(module.links) + len(module.effects)
        exports = any(one.exported_as for one in module.declarations)
        if draft.path.suffix in TYPESCRIPT and (starred or has_code) and not exports:
            draft.append("export {}")

    def _stays(self, alias: str) -> bool:
        export = self._draft.module.exported[alias]
        return isinstance(export, Declaration) or export[1] not in self._draft.dropped

    def _modifiers(self, name: str) -> list[Span]:
        """Where to write `export`, unless the file keeps its exports in a list."""
        draft = self._draft
        listing = any(link.form is Form.EXPORT and link.listed for link in draft.own_links)
        if listing and not any(one.exported_as for one in draft.module.declarations):
            return []
        declarations = draft.module.declared[name]
        statements = {one.statement for one in declarations}
        alone = all(
            one.name == name for one in draft.module.declarations if one.statement in statements
        )
        spans = [one.modifier for one in declarations if one.modifier]
        return spans if alone and len(spans) == len(declarations) else []

    def _whole(self) -> Link | None:
        return next((link for link in self._draft.module.links if link.replaces_exports), None)

    def _assign(self, name: str) -> None:
        draft, module, whole = self._draft, self._draft.module, self._whole()
        declaration = module.declared[name][0]
        singles = [link.statement for link in module.links if link.form is Form.EXPORTS]
        singles += [one.statement for one in module.declarations if one.keyword == "exports"]
        if whole and not draft.habits.commonjs:
            draft.leave(whole.statement.start, f"has to export {name} too, but uses `export =`")
        elif whole and not _can_hold_more(module, whole):
            why = f"cannot export {name}: its `module.exports` is a value that this would change"
            raise Unmendable(draft.path, why)
        elif whole and whole.braces:
            # A constant cannot be listed above its declaration.
            early = declaration.keyword == "function" or declaration.statement < whole.statement
            last = all(
                within(one, draft.placed) for one in module.statements if one > whole.statement
            )
            if early or last:
                draft.want(Wanted(Form.EXPORTS, draft.path, name, name))
                draft.lowered = draft.lowered if early else whole
            else:
                draft.append(f"module.exports.{name} = {name}")
        elif whole and whole.items[0].name and len(singles) == 1:
            # TypeScript rejects `module.exports.a =` beside `module.exports =`.
            draft.append(f"{whole.items[0].name}.{name} = {name}")
        elif singles:
            short = not whole and module.text.startswith("exports", singles[0].start)
            draft.append(f"{'' if short else 'module.'}exports.{name} = {name}")
        else:
            draft.want(Wanted(Form.EXPORTS, draft.path, name, name))


def check_barrels(before: Program, draft: Draft, origins: dict[str, Origin]) -> None:
    """Refuses a new export that `export *` would put beside, or over, another of its name.

    `origins` says what each new export was before the move.
    """
    barrels = [draft.path] if origins and before.project.is_file(draft.path) else []
    for barrel in barrels:
        for name, origin in origins.items():
            other = before.offered(barrel, name)
            if other and other != origin and name not in before.module(barrel).exported:
                present = f"passed on from {getattr(other.target, 'name', other.target)}"
                raise NameConflict(name, barrel, f"now exported by {draft.path.name}", present)
        barrels += [
            path
            for path in before.importers(barrel, holding=r"export\s+(type\s+)?\*")
            if path not in barrels and barrel in before.starred(path)
        ]


def _can_hold_more(module: Module, whole: Link) -> bool:
    """Whether `module.exports` is set to an object, function or class, unlike an array, say."""
    if whole.braces:
        return True
    declared = module.declared.get(whole.items[0].name)
    start = declared[0].statement.start if declared else whole.items[0].span.start
    return bool(_HOLDER.match(module.text, start))


def _place(module: Module, alias: str) -> int:
    export = module.exported[alias]
    return (export if isinstance(export, Declaration) else export[0]).statement.start
