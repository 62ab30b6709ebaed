"""Finds a new import cycle that fails at run time, whichever module is imported first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from tephra.imports.cycle_check import Bind, Load, Read, Step, failures, new_failure, reachable
from tephra.imports.python.facts import Import, Module, When, within
from tephra.imports.python.module_names import module_of
from tephra.imports.python.program import Program
from tephra.imports.refusals import ImportCycle

# No module binds this, so reading it fails until the module has finished. Only then does
# Python make it an attribute of its package.
_FINISHED = "the module"
_ENTRY = "import "


def find_cycle(
    before: Program, after: Program, changed: Sequence[Path], formerly: Mapping[Path, Path]
) -> ImportCycle | None:
    """An import that fails now and did not before.

    Every new import leads to or from a file in `changed`. `formerly` has the file that each
    new file's code was in.
    """
    old = _Loading(before, [formerly.get(file, file) for file in changed])
    new = _Loading(after, changed)
    tangled = new.tangled(changed)
    # If a package loads one of its modules, importing that module first is like importing the
    # package.
    firsts = ([*filter(partial(new.reaches, one), new.packages(one)), one][0] for one in tangled)
    entries = list(dict.fromkeys(firsts))
    meeting = new.meeting(entries)
    old_steps = old.steps({*meeting, *(str(formerly.get(Path(one), one)) for one in meeting)})
    new_steps = new.steps(meeting)
    for entry in entries:
        earlier = _ENTRY + str(formerly.get(Path(entry), entry))
        if failure := new_failure(_ENTRY + entry, old_steps, new_steps, earlier):
            name = failure.read.name
            chain = [Path(one) for one in failure.chain if not one.startswith(_ENTRY)]
            return ImportCycle(module_of(chain[-1]).name if name == _FINISHED else name, chain)
    return None


class _Loading:
    """What each file does as it loads. Files are known by their paths as strings."""

    def __init__(self, program: Program, changed: Sequence[Path]) -> None:
        self._program, self._layout, self._changed = program, program.layout, changed
        self.loads = cache(self._loads)
        self._file = cache(self._file_of)
        self._above = cache(self._packages_above)
        self._closure = cache(lambda file: frozenset(reachable([file], self.loads)))

    def packages(self, file: str) -> list[str]:
        return self._above(module_of(Path(file)))

    def reaches(self, file: str, start: str) -> bool:
        return file in self._closure(start)

    def tangled(self, files: Sequence[Path]) -> list[str]:
        """The files that are in a cycle with one of these."""
        starts = [str(file) for file in files if file.suffix != ".pyi"]
        below = reachable(starts, self.loads)
        loaders = defaultdict(list)
        for file in below:
            for loaded in self.loads(file):
                loaders[loaded].append(file)
        above = set(
            reachable([one for start in starts for one in loaders[start]], loaders.__getitem__)
        )
        return [file for file in below if file in above]

    def meeting(self, entries: Sequence[str]) -> set[str]:
        """The files that import a module while it is still loading, and those modules."""
        outline = self.steps(set())

        @cache
        def steps(file: str) -> list[Step]:
            loads = (step for step in outline(file) if isinstance(step, Load))
            return [step for load in loads for step in (load, Read(load.module, _FINISHED))]

        found = (failure for entry in entries for failure in failures(_ENTRY + entry, steps))
        return {file for failure in found for file in failure.chain[-2:]}

    def steps(self, meeting: set[str]) -> Callable[[str], Sequence[Step]]:
        """Gives each file's steps for `cycle_check`.

        Only the files in `meeting` can read a name too early, so the others need just their loads.
        """

        @cache
        def steps(file: str) -> Sequence[Step]:
            if file.startswith(_ENTRY):
                file = file.removeprefix(_ENTRY)
                return list(map(Load, [*self.packages(file), file]))
            if file not in meeting:
                return list(map(Load, self.loads(file)))
            ordered = sorted(self._steps(Path(file)), key=lambda step: step[0])
            return [s for _, s in ordered if not isinstance(s, Read) or s.module in meeting]

        return steps

    def _packages_above(self, module: Path) -> list[str]:
        return [file for one in self._layout.packages_above(module) for file in self._file(one)]

    def _file_of(self, module: Path) -> list[str]:
        file = self._layout.file_of(module)
        return [str(file)] if file and file.suffix != ".pyi" else []

    def _loads(self, name: str) -> list[str]:
        file, program = Path(name), self._program
        facts = program.outline(file) if file in self._changed else program.opening(file)
        imports = (statement for _, statement in _run_at_load(facts))
        modules = (module for one in imports for module in self._modules(file, one))
        started = self.packages(name)
        return list(dict.fromkeys(one for at in modules for one in self._loading(started, at)))

    def _modules(self, file: Path, statement: Import) -> Iterator[Path]:
        for alias in statement.aliases:
            if module := self._program.source(file, alias):
                if statement.module:
                    yield self._layout.submodule(module, alias.name) or module
                else:
                    # `import a.b` binds `a`, whose names can then be read.
                    yield from [*self._layout.packages_above(module), module]

    def _steps(self, file: Path) -> Iterator[tuple[int, Step]]:
        program, facts = self._program, self._program.outline(file)
        for offset, statement in _run_at_load(facts):
            yield from ((offset, step) for step in self._importing(file, statement))
        for name, bindings in facts.globals.items():
            yield from ((one.end, Bind(name)) for one in bindings if not one.typed)
        for use in facts.global_uses:
            if use.when is When.LOAD and len(use.path) > 1:
                along = program.modules_along(file, facts, use)
                for index, (module, name) in enumerate(zip(along, use.path[1:], strict=False)):
                    is_submodule = along[index + 1 : index + 2] == [module / name]
                    owner, name = (module / name, _FINISHED) if is_submodule else (module, name)
                    yield from ((use.start, Read(one, name, False)) for one in self._file(owner))

    def _importing(self, file: Path, statement: Import) -> Iterator[Step]:
        program, started = self._program, self.packages(str(file))
        for module in self._modules(file, statement):
            yield from map(Load, self._loading(started, module))
        source = statement.module and program.source(file, statement.aliases[0])
        for alias in statement.aliases if source else ():
            assert source
            is_star = alias.name == "*"
            # A condition may keep it from running, and a `try` may forgive it.
            certain = statement.block is None and not is_star
            for name in sorted(program.offers(source)) if is_star else [alias.name]:
                if not self._layout.submodule(source, name):
                    yield from (Read(one, name, certain) for one in self._file(source))
                yield from [Bind(name)] if is_star else []

    def _loading(self, started: list[str], module: Path) -> list[str]:
        """The packages above the importer have begun to load before it, so they are left out."""
        return [one for one in self._above(module) if one not in started] + self._file(module)


def _run_at_load(facts: Module) -> list[tuple[int, Import]]:
    """Imports, each with when it runs. Those of a function count if the top level calls it."""
    found = [(one.span.start, one) for one in facts.imports if one.when is When.LOAD]
    late = [one for one in facts.imports if one.scope.kind == "function" and not one.typed]
    late = [one for one in late if one.scope.parent is facts.top]
    for use in facts.global_uses if late else ():
        if use.when is When.LOAD and use.action == "call" and len(use.path) == 1:
            bodies = [facts.statement_at(one.start).span for one in facts.globals.get(use.name, [])]
            found += [(use.start, one) for one in late if within(bodies, one.span.start)]
    return sorted(found, key=lambda pair: pair[0])
