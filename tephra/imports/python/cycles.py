"""Whether every module can still be the first to be imported."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from tephra.imports.loading import Bind, Load, Read, Step, new_failure, reachable
from tephra.imports.python.facts import Import, Module, When, within
from tephra.imports.python.layout import module_of
from tephra.imports.python.program import Origin, Program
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
    old, new = _Loading(before), _Loading(after)
    tangled = new.tangled(changed)
    was = {str(file): str(formerly.get(Path(file), file)) for file in tangled}
    old_steps = old.steps_within({*was.values(), *tangled})
    new_steps = new.steps_within(set(tangled))
    tried = set()
    for file in tangled:
        # If its package loads it, importing it first is the same as importing the package.
        entry = next((one for one in new.packages(Path(file)) if file in new.closure(one)), file)
        if entry in tried:
            continue
        tried.add(entry)
        earlier = _ENTRY + str(formerly.get(Path(entry), entry))
        if failure := new_failure(_ENTRY + entry, old_steps, new_steps, earlier):
            name = failure.read.name
            chain = [Path(one) for one in failure.chain if not one.startswith(_ENTRY)]
            return ImportCycle(module_of(chain[-1]).name if name == _FINISHED else name, chain)
    return None


class _Loading:
    """What each file does as it loads. Files are known by their paths as strings."""

    def __init__(self, program: Program) -> None:
        self._program, self._layout = program, program.layout
        self.loads = cache(self._loads)
        self.packages = cache(self._packages)
        self.closure = cache(lambda file: frozenset(reachable([file], self.loads)))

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

    def steps_within(self, tangled: set[str]) -> Callable[[str], Sequence[Step]]:
        """Outside a cycle no name is read too early, so there only the order of loading counts."""

        @cache
        def steps(file: str) -> Sequence[Step]:
            if file.startswith(_ENTRY):
                file = file.removeprefix(_ENTRY)
                return list(map(Load, [*self.packages(Path(file)), file]))
            if file not in tangled:
                return list(map(Load, self.loads(file)))
            ordered = sorted(self._steps(Path(file)), key=lambda step: step[0])
            return [s for _, s in ordered if not isinstance(s, Read) or s.module in tangled]

        return steps

    def _packages(self, file: Path) -> list[str]:
        return [
            one
            for module in self._layout.packages_above(module_of(file))
            for one in self._file(module)
        ]

    def _file(self, module: Path) -> list[str]:
        file = self._layout.file_of(module)
        return [str(file)] if file and file.suffix != ".pyi" else []

    def _loads(self, name: str) -> list[str]:
        file = Path(name)
        imports = _run_at_load(self._program.outline(file))
        steps = [step for _, one in imports for step in self._importing(file, one, brief=True)]
        return list(dict.fromkeys(step.module for step in steps if isinstance(step, Load)))

    def _steps(self, file: Path) -> Iterator[tuple[int, Step]]:
        program, facts = self._program, self._program.outline(file)
        for offset, statement in _run_at_load(facts):
            yield from ((offset, step) for step in self._importing(file, statement, brief=False))
        for name, bindings in facts.globals.items():
            yield from ((one.end, Bind(name)) for one in bindings if not one.typed)
        for use in facts.global_uses:
            if use.when is When.LOAD and len(use.path) > 1:
                along = program.modules_along(file, facts, use)
                for index, (module, name) in enumerate(zip(along, use.path[1:], strict=False)):
                    is_submodule = along[index + 1 : index + 2] == [module / name]
                    owner, name = (module / name, _FINISHED) if is_submodule else (module, name)
                    yield from ((use.start, Read(one, name, False)) for one in self._file(owner))

    def _importing(self, file: Path, statement: Import, *, brief: bool) -> Iterator[Step]:
        # A condition may keep it from running, and a `try` may forgive it.
        certain = statement.block is None
        for alias in statement.aliases:
            module = self._program.source(file, alias)
            if module is None:
                continue
            is_submodule = statement.module and self._layout.exists(module / alias.name)
            if is_submodule and (
                brief or self._program.member(module, alias.name) == Origin(module / alias.name)
            ):
                yield from self._loading(file, module / alias.name)
                continue
            yield from self._loading(file, module)
            if statement.module and not brief:
                names = self._program.offers(module) if alias.name == "*" else [alias.name]
                for name in sorted(names):
                    yield from (
                        Read(one, name, certain and name == alias.name)
                        for one in self._file(module)
                    )
                    yield from [Bind(name)] if alias.name == "*" else []

    def _loading(self, importer: Path, module: Path) -> Iterator[Load]:
        """The packages above the importer have begun to load before it, so they are left out."""
        started = self.packages(importer)
        above = self.packages(module / "__init__.py")
        yield from (Load(one) for one in above if one not in started)
        yield from map(Load, self._file(module))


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
