"""Adds the imports that moved or pasted code needs in its new file."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from tephra.imports.javascript import statement_placement
from tephra.imports.javascript.facts import (
    ALL,
    DEFAULT,
    WHOLE,
    Declaration,
    Form,
    Item,
    Link,
    Meaning,
    Module,
    Reference,
    Role,
    Scope,
    When,
    within,
)
from tephra.imports.javascript.file_edits import Draft
from tephra.imports.javascript.import_statement_text import Wanted
from tephra.imports.javascript.program import Origin, Program
from tephra.imports.javascript.read_manifests import package_name
from tephra.imports.javascript.specifier_lookup import JAVASCRIPT, TYPESCRIPT, is_relative
from tephra.imports.javascript.specifier_style import respell
from tephra.imports.refusals import NameConflict, Unmendable
from tephra.text.change import Span

OWN_PLACE = re.compile(r"\b__(dir|file)name\b|\bimport\.meta\.(url|dirname|filename|glob)\b")
_PRAGMA = re.compile(r"(?m)^(//|/\*\*?) *@(ts-(no)?check|flow|jsx\w*)\b.*$")


@dataclass
class Arrival:
    """`before` has the source as it was. `draft` is the destination's."""

    before: Program
    source: Path
    taken: Sequence[Span]
    draft: Draft
    # Text from a slot may be pasted to supply a name that the destination lacks.
    refuses_capture: bool = True

    @property
    def old(self) -> Module:
        return self.before.module(self.source)

    @property
    def declarations(self) -> list[Declaration]:
        """The source's declarations that are in the arriving text."""
        return [one for one in self.old.declarations if within(one.statement, self.taken)]

    def uses(self) -> dict[str, list[Reference]]:
        """The names that the text takes from the rest of its module, or from the globals."""
        own = {one.name for one in self.declarations}
        own |= {item.alias for link, item in self.old.items() if self._brings(link)}
        found: dict[str, list[Reference]] = {}
        for reference in references(self.before, self.source, self.old):
            if within(reference.span, self.taken) and reference.name not in own:
                found.setdefault(reference.name, []).append(reference)
        return found

    def supply(
        self,
        from_source: Callable[[str, list[Reference]], Wanted | None],
        settled: Collection[str] = (),
    ) -> None:
        """Imports the names that the text uses, except those in `settled`.

        `from_source` says how to import a name that the source declares.
        """
        old, there = self.old, self.before.module(self.draft.path)
        uses = self.uses()
        self._check_dialect()
        self._check_scopes(uses)
        order = {name: index for index, name in enumerate(old.imported)}
        for name in sorted(
            (n for n in uses if n not in settled), key=lambda n: order.get(n, len(order))
        ):
            code = [one for one in uses[name] if not one.documentary]
            if not any(old.binds(name, one.meaning) for one in uses[name]):
                if any(there.binds(name, one.meaning) for one in code):
                    raise self.conflict(name, "a global")
            elif there.binds(name):
                self._share(name, uses[name])
            elif name in old.imported:
                self.claim(name)
                self.draft.want(carried(self.before, self.source, self.draft, name, uses[name]))
                self._check_listed(name)
            elif wanted := code and from_source(name, code):
                self.claim(name)
                self.draft.want(wanted)
        self._adapt()

    def claim(self, name: str) -> None:
        """Refuses to bind a name that the destination uses as a global."""
        there = self.before.module(self.draft.path)
        uses = [one for one in there.uses.get(name, ()) if not one.documentary]
        if uses and not there.binds(name) and self.refuses_capture:
            raise self.conflict(name, present=f"the global, at line {there.line(uses[0].span[0])}")

    def conflict(self, name: str, arriving: str = "", present: str = "") -> NameConflict:
        return NameConflict(
            name,
            self.draft.path,
            arriving or described(self.source, self.old, name),
            present or described(self.draft.path, self.before.module(self.draft.path), name),
        )

    def _brings(self, link: Link) -> bool:
        return not link.exports and within(link.statement, self.taken)

    def _share(self, name: str, uses: list[Reference]) -> None:
        """Reuses a name that the destination already has, or refuses if it means something else."""
        before, draft = self.before, self.draft
        if not same(before.origin(self.source, name), before.origin(draft.path, name)):
            raise self.conflict(name)
        if imported := draft.module.imported.get(name):
            link, item = imported
            if item.type_only and not only_types(before, self.source, name, uses):
                draft.drop(item)
                target = draft.program.target(draft.path, link)
                draft.want(Wanted(link.form, target, item.name, name, False, link, beside=True))

    def _check_scopes(self, uses: dict[str, list[Reference]]) -> None:
        """Checks for names that change meaning as the text leaves or enters a function or class."""
        draft = self.draft
        if draft.module.error is not None:
            return
        now = {one.name: one for one in draft.module.references if within(one.span, draft.placed)}
        had = {one.name for one in self.old.references if within(one.span, self.taken)}
        for name in sorted(had & uses.keys() - now.keys()):
            raise self.conflict(name, present="a local name at that place")
        for name in sorted(now.keys() - had):
            draft.leave(now[name].span.start, f"{name} was local to the code around it")

    def _check_listed(self, name: str) -> None:
        """A package that the source depends on may be unknown to the destination's package."""
        target = self.before.target(self.source, self.old.imported[name][0])
        had, own = map(self.before.settings.package, (self.source.parent, self.draft.path.parent))
        if isinstance(target, str) and had and own:
            package = package_name(target)
            if had.depends_on(package) and not own.depends_on(package):
                self._leave(f"imports {package}, which its package.json does not list")

    def _adapt(self) -> None:
        """Mends or reports what depends on the text's file path, and adds a new file's header."""
        draft, old, module = self.draft, self.old, self.draft.module
        if not self.before.module(draft.path).text.strip() and not module.directives:
            end = old.statements[0].start if old.statements else 0
            lines = [one.span() for one in _PRAGMA.finditer(old.text, 0, end)] + old.directives
            kept = [Span(*line) for line in lines if not within(Span(*line), self.taken)]
            draft.header = "".join(old.text[start:end] + "\n" for start, end in kept)
            draft.grouped = statement_placement.separates_groups(old)
        for specifier in module.specifiers:
            if within(specifier.span, draft.placed):
                if specifier.role is not Role.PREFIX:
                    new = respell(self.before, self.source, draft.program, draft.path, specifier)
                    draft.replace(specifier.span, new)
                elif self.source.parent != draft.path.parent and is_relative(specifier.text):
                    draft.leave(specifier.span.start, "computes a relative specifier")
        for span in draft.placed:
            for found in OWN_PLACE.finditer(module.text, *span):
                if self.source.parent != draft.path.parent or "file" in found[0]:
                    draft.leave(found.start(), f"{found[0]} has changed with the move")

    def _check_dialect(self) -> None:
        path, module = self.draft.path, self.draft.module
        has_jsx = any(within(element, self.taken) for element in self.old.jsx)
        if has_jsx and path.suffix in TYPESCRIPT and path.suffix != ".tsx":
            raise Unmendable(path, "cannot hold JSX, as its name does not end in .tsx")
        if path.suffix not in JAVASCRIPT:
            return
        if self.source.suffix in TYPESCRIPT and module.error is not None:
            raise Unmendable(path, "is JavaScript, and the code has TypeScript's syntax")
        there = self.before.module(path)
        commonjs = path.suffix == ".cjs" or (there.has_commonjs_syntax and not there.has_esm_syntax)
        if commonjs and module.has_esm_syntax:
            raise Unmendable(path, "is CommonJS, and the code has `import` or `export`")
        self._check_exports()
        for name in ("require", "module", "exports") if module.has_esm_syntax else ():
            uses = [one for one in module.uses.get(name, ()) if within(one.span, self.draft.placed)]
            if uses and not self.old.has_esm_syntax and not module.binds(name):
                self.draft.leave(uses[0].span.start, f"an ES module has no `{name}`")

    def _check_exports(self) -> None:
        """`module.exports = ...` discards earlier exports, and leaves `exports` the old object."""
        module, placed = self.draft.module, self.draft.placed
        statements = [link.statement for link in module.links if link.form is Form.EXPORTS]
        statements += [one.statement for one in module.declarations if one.keyword == "exports"]
        for whole in (link.statement for link in module.links if link.replaces_exports):
            for other in statements:
                lost = other < whole or module.text.startswith("exports", other.start)
                if lost and within(other, placed) != within(whole, placed):
                    raise Unmendable(self.draft.path, "would lose exports to `module.exports =`")

    def _leave(self, why: str) -> None:
        self.draft.leave(self.draft.placed[0].start, why)


def references(program: Program, path: Path, module: Module) -> list[Reference]:
    """The module's references, plus the imports that JSX uses without naming them."""
    config = program.settings.config(path.parent)
    factories = re.findall(r"@jsx(?:Frag)?\s+([\w$]+)", module.text) if module.jsx else []
    if not factories and not config.word("jsx").startswith("react-jsx"):
        options = (config.options.get(one, "React") for one in ("jsxFactory", "jsxFragmentFactory"))
        factories = [str(option).partition(".")[0] for option in options]
    return module.references + [
        Reference(name, element, Meaning.VALUE, When.LATER, Scope(None))
        for name in dict.fromkeys(factories)
        if name in module.imported
        for element in module.jsx
    ]


def only_types(program: Program, path: Path, name: str, uses: Sequence[Reference]) -> bool:
    """Whether these uses of one of the module's names need nothing at run time."""
    module, origin = program.module(path), program.origin(path, name)
    if name in module.imported and module.imported[name][1].type_only:
        return True
    if program.module(origin.target).is_type(origin.name):
        return True
    reflects = program.settings.config(path.parent).options.get("emitDecoratorMetadata")
    return all(one.when is When.NEVER and not (reflects and one.decorated) for one in uses)


def carried(
    before: Program, source: Path, draft: Draft, name: str, uses: list[Reference]
) -> Wanted:
    """The import that `source` had, for the draft's file."""
    link, item = before.module(source).imported[name]
    target = before.target(source, link)
    type_only = draft.path.suffix in TYPESCRIPT and only_types(before, source, name, uses)
    form = link.form if link.form is Form.IMPORT_EQUALS else draft.import_form
    if draft.path.suffix in JAVASCRIPT:
        form = draft.import_form
    exported, origin = _across(before, link, item, form, target), before.origin(source, name)
    # Code that moves into a package imports a name from its defining file, not the entry point.
    if isinstance(origin.target, Path):
        had, own, package = (
            before.settings.package(p.parent) for p in (source, draft.path, origin.target)
        )
        aliases = before.module(origin.target).export_names(origin.name)
        if own is package is not had and aliases and WHOLE not in aliases:
            target, exported = origin.target, aliases[0]
    return Wanted(form, target, exported, name, type_only, link)


def imported_from(draft: Draft, target: Path, exported: str, name: str, type_only: bool) -> Wanted:
    """The import of what a file of the project exports."""
    form = draft.import_form
    if exported == WHOLE:
        exported = DEFAULT if form is Form.IMPORT else ALL
    return Wanted(form, target, exported, name, type_only and draft.path.suffix in TYPESCRIPT)


def described(path: Path, module: Module, name: str) -> str:
    if (imported := module.imported.get(name)) and (specifier := imported[0].specifier):
        what = "imported" if imported[1].name == name else imported[1].name
        return f"{what} from '{specifier.text}'"
    if declared := module.declared.get(name):
        return f"defined at line {module.line(declared[0].statement.start)} of {path.name}"
    return "a global"


def same(one: Origin, other: Origin) -> bool:
    targets = {str(origin.target).removeprefix("node:") for origin in (one, other)}
    return len(targets) == 1 and one.name == other.name


def _across(before: Program, link: Link, item: Item, form: Form, target: Path | str) -> str:
    """What `require` gives for a CommonJS module, `import` gives as its default."""
    if before.module(target).has_esm_syntax or (form is Form.REQUIRE) == (
        link.form is Form.REQUIRE
    ):
        return item.name
    whole, now = (DEFAULT, ALL) if form is Form.REQUIRE else (ALL, DEFAULT)
    return now if item.name == whole else item.name
