"""Describes modules to `cycle_check`: what each loads, binds and reads while it runs."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterator
from pathlib import Path

from tephra.imports import cycle_check
from tephra.imports.cycle_check import Bind, Failure, Load, Read, Step
from tephra.imports.javascript.facts import ALL, Form, Link, Module, Reference, When
from tephra.imports.javascript.program import Origin, Program
from tephra.imports.javascript.specifier_lookup import JAVASCRIPT, SUFFIXES
from tephra.imports.javascript.specifier_style import is_native_module
from tephra.text.change import Span

# What a module has bound once it has replaced `module.exports`.
_EXPORTS = "module.exports"


def new_failure(
    before: Program, after: Program, source: Path, destination: Path, changed: Collection[Path]
) -> Failure | None:
    """A read that comes too early now and did not before, whichever module is loaded first."""
    ends = [str(source), str(destination)]
    # Every import that a move adds starts or ends at the destination.
    cyclic = cycle_check.in_cycles(ends, _Order(after, ()).loads)
    watched = {*cyclic, *ends}
    then, now = _Order(before, watched), _Order(after, watched)
    for entry in dict.fromkeys([*ends, *cyclic, *(map(str, changed) if cyclic else ())]):
        formerly = entry if before.project.is_file(Path(entry)) else str(source)
        if failure := cycle_check.new_failure(entry, then.steps, now.steps, formerly):
            return failure
    return None


class _Order:
    """Only `watched` modules can be seen half-way through, so only their reads are followed."""

    def __init__(self, program: Program, watched: Collection[str]) -> None:
        self._program, self._watched = program, watched
        self._steps: dict[str, list[Step]] = {}

    def loads(self, name: str) -> list[str]:
        return [step.module for step in self.steps(name) if isinstance(step, Load)]

    def steps(self, name: str) -> list[Step]:
        if name not in self._steps:
            self._steps[name] = list(self._run(Path(name)))
        return self._steps[name]

    def _run(self, path: Path) -> Iterator[Step]:
        module, watched = self._program.module(path), str(path) in self._watched
        yield from (Bind(one.name) for one in module.declarations if one.keyword == "function")
        hoisted = [link for link in module.links if self._is_hoisted(path, link)]
        for link in hoisted:
            yield from self._link(path, link)
        binds: dict[Span, list[Step]] = {}
        for link in module.links:
            if link not in hoisted:
                binds.setdefault(link.statement, []).extend(self._link(path, link))
        for declaration in module.declarations:
            binds.setdefault(declaration.statement, []).append(Bind(declaration.name))
        # What `export { a }` names is read only when an importer asks.
        lazy = {link.statement for link in module.links if link.form is Form.EXPORT and link.braces}
        followed: set[Origin] = set()
        for statement in module.statements:
            if watched and statement not in lazy:
                # A class or namespace may use itself while it is being defined.
                own = {one.name for one in binds.get(statement, ()) if isinstance(one, Bind)}
                for read in self._reads(path, statement, followed):
                    if read.module != str(path) or read.name not in own:
                        yield read
            yield from binds.get(statement, ())

    def _is_hoisted(self, path: Path, link: Link) -> bool:
        """An ES module's imports are bound before it runs. Compiled to CommonJS, they are not."""
        if link.form not in (Form.IMPORT, Form.REEXPORT):
            return False
        output = self._program.settings.config(path.parent).word("module")
        native = path.suffix in JAVASCRIPT or output.startswith(("es", "preserve"))
        return native or (output != "commonjs" and is_native_module(self._program, path))

    def _link(self, path: Path, link: Link) -> Iterator[Step]:
        program = self._program
        if link.form is Form.EXPORTS:
            yield from (Bind(f"exports.{item.alias}") for item in link.items)
            yield from [Bind(_EXPORTS)] * link.replaces_exports
        target = program.target(path, link)
        if link.specifier and isinstance(target, Path) and target.suffix in SUFFIXES:
            if self._is_kept(path, link):
                yield Load(str(target))
            if link.form in (Form.REQUIRE, Form.IMPORT_EQUALS):
                for item in link.items:
                    yield from _read_export(target, program.module(target), item.name, True)
        if link.specifier:
            yield from (Bind(_bound(link, item.alias)) for item in link.items)

    def _is_kept(self, path: Path, link: Link) -> bool:
        """TypeScript drops an import whose names are used only as types."""
        program, module = self._program, self._program.module(path)
        options = program.settings.config(path.parent).options
        if link.type_only or path.name.endswith(".d.ts"):
            return False
        if path.suffix in JAVASCRIPT or options.get("verbatimModuleSyntax") or not link.items:
            return True
        reflects = options.get("emitDecoratorMetadata")
        return any(
            use.when is not When.NEVER or (reflects and use.decorated)
            for item in link.items
            for use in module.uses.get(item.alias, ())
        ) or (link.exports and not all(item.type_only for item in link.items))

    def _reads(self, path: Path, statement: Span, followed: set[Origin]) -> Iterator[Read]:
        """What a statement reads, and then all that the functions it may call could read."""
        reflects = self._program.settings.config(path.parent).options.get("emitDecoratorMetadata")
        pending = [
            (path, one, one.when is When.NOW, one.may_run)
            for one in _references(self._program.module(path), statement)
            if one.when in (When.NOW, When.PERHAPS) or (reflects and one.decorated)
        ]
        for holder, reference, certain, runs in pending:
            reads, origin = self._read(holder, reference, certain)
            yield from reads
            if runs and origin not in followed and str(origin.target) in self._watched:
                followed.add(origin)
                module = self._program.module(origin.target)
                pending += [
                    (Path(origin.target), one, False, True)
                    for declaration in module.declared.get(origin.name, ())
                    for one in _references(module, declaration.statement)
                    if one.when is not When.NEVER
                ]

    def _read(self, path: Path, reference: Reference, certain: bool) -> tuple[list[Read], Origin]:
        program, reads = self._program, []
        hops, origin = program.trace(path, reference.name)
        if origin.name == ALL and reference.member and isinstance(origin.target, Path):
            whole = program.module(origin.target)
            reads += _read_export(origin.target, whole, reference.member, certain)
            further, origin = program.trace_export(origin.target, reference.member)
            hops += further
        for hop in hops:
            if not self._is_hoisted(hop.path, hop.link):
                reads.append(Read(str(hop.path), _bound(hop.link, hop.alias), certain))
        module = program.module(origin.target)
        copied = any(hop.link.form is Form.REQUIRE for hop in hops)
        if origin.name in module.declared and not module.is_type(origin.name) and not copied:
            reads.append(Read(str(origin.target), origin.name, certain))
        return reads, origin


def _bound(link: Link, alias: str) -> str:
    return f"* from {link.specifier.text}" if alias == ALL and link.specifier else alias


def _references(module: Module, statement: Span) -> list[Reference]:
    start, end = (
        bisect_left(module.references, offset, key=lambda reference: reference.span.start)
        for offset in statement
    )
    return module.references[start:end]


def _read_export(path: Path, module: Module, name: str, certain: bool) -> list[Read]:
    # A name that is not a known export is a property of the value assigned to `module.exports`.
    if name == ALL or name not in module.exported:
        return [Read(str(path), _EXPORTS, certain)] * any(
            one.replaces_exports for one in module.links
        )
    return [] if module.has_esm_syntax else [Read(str(path), f"exports.{name}", certain)]
