"""How a file writes its imports: their names for modules, groups, order and wrapping."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tephra.cached_property import cached_property
from tephra.imports.python.facts import Import, Module
from tephra.imports.python.import_statement_text import Wanted, Wrapping, position
from tephra.imports.python.module_names import is_standard
from tephra.imports.python.program import Program
from tephra.imports.refusals import Unmendable

_USUAL_WIDTH = 88
_SETTINGS = ("pyproject.toml", "ruff.toml", ".ruff.toml", "setup.cfg", ".flake8", "tox.ini")
_WIDTH = re.compile(r"^(?:max-)?line[-_]length *= *(\d+)", re.MULTILINE)


def _module(wanted: Wanted) -> tuple[int, str]:
    name = wanted.module or wanted.name
    return len(name.lstrip(".")) - len(name), name.lower()


_ORDERS: tuple[Callable[[Wanted], Any], ...] = (
    lambda one: (one.module is not None, _module(one), one.name.lower()),
    lambda one: (one.module is not None, _module(one), one.name),
    lambda one: (one.module is not None, _module(one)[1], one.name.lower()),
    lambda one: (one.module is not None, _module(one)),
    lambda one: (_module(one), one.module is not None),
)


class Habits:
    """`models` are files to learn from, best first: the file itself, then one related to it.

    `tops` are modules that the project is seen to import by their bare names, best first.
    """

    def __init__(
        self,
        program: Program,
        file: Path,
        models: Sequence[tuple[Path, Module]],
        tops: Sequence[Path],
    ) -> None:
        self._program, self._file, self._models = program, file, models
        self._tops = tops

    def name(self, module: Path, like: Import | None = None) -> str:
        """The name to import a module by, relative or absolute as `like` or else the file is."""
        relative = (like.module or "").startswith(".") if like else self._is_relative
        name = self._program.layout.name(self._file, module, relative=relative, tops=self._tops)
        if name is None:
            file = self._program.layout.file_of(module) or module
            raise Unmendable(file, f"has a path that no import in {self._file.name} can name")
        return name

    def name_as_copied(self, module: Path, like: Import) -> str:
        """Names the module of a copied import, in the style of `like` only if the file has none."""
        return self.name(module, like if self._leaning(*self._models[0]) == 0 else None)

    def section(self, wanted: Wanted) -> int:
        """The import's group, from 0: `__future__`, standard, third-party, project, relative."""
        name = wanted.module or wanted.name
        if name.startswith("."):
            return 4
        if self._program.layout.top(self._file, name):
            return 3
        return 0 if name == "__future__" else 1 if is_standard(name) else 2

    def position(self, peers: Sequence[Import], wanted: Wanted, otherwise: int) -> int:
        return position([Wanted.like(one.aliases[0]) for one in peers], wanted, _ORDERS, otherwise)

    @cached_property
    def one_name_each(self) -> bool:
        """Whether each `from` statement imports a single name."""
        for _, facts in self._models:
            statements = [one for one in facts.imports if one.module and not one.block]
            if any(len(one.aliases) > 1 for one in statements):
                return False
            named = Counter(one.module for one in statements if one.aliases[0].name != "*")
            if any(count > 1 for count in named.values()):
                return True
        return False

    @cached_property
    def wrapping(self) -> Wrapping:
        texts = "\n".join(facts.text for _, facts in self._models)
        indent = re.search(r"^\w.*:\n+([ \t]+)", texts, re.MULTILINE)
        facts = self._models[0][1]
        lines = (facts.text[slice(*one.span)].partition("\n")[0] for one in facts.imports)
        return Wrapping(max([self._width(), *map(len, lines)]), indent[1] if indent else "    ")

    def _width(self) -> int:
        settings = (folder / name for folder in self._file.parents for name in _SETTINGS)
        found = next(filter(None, (_WIDTH.search(self._program.text(one)) for one in settings)), 0)
        return int(found[1]) if isinstance(found, re.Match) else _USUAL_WIDTH

    @cached_property
    def _is_relative(self) -> bool:
        for model in self._models:
            if leaning := self._leaning(*model):
                return leaning > 0
        package = self._models[-1][0].with_name("__init__.py")
        return self._leaning(package, self._program.opening(package)) > 0

    def _leaning(self, file: Path, facts: Module) -> int:
        """The number of relative imports, minus that of absolute ones that could be relative."""
        names = [one.module or one.aliases[0].name for one in facts.imports]
        own = [name for name in names if self._program.layout.top(file, name) in file.parents]
        return sum(name.startswith(".") for name in names) - len(own)
