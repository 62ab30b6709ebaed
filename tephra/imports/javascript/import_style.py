"""How a file writes its imports. Where it gives no example, the files near it decide."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from tephra.cached_property import cached_property
from tephra.imports.javascript import brace_lists
from tephra.imports.javascript.facts import Form, Link, Module
from tephra.imports.javascript.program import Program
from tephra.imports.javascript.read_manifests import package_name
from tephra.imports.javascript.specifier_lookup import SUFFIXES, TYPESCRIPT
from tephra.imports.javascript.specifier_style import (
    Style,
    default_style,
    is_native_module,
    style_of,
)
from tephra.text.change import Span

T = TypeVar("T")
_USUAL_WIDTH = 80
_NEIGHBOURS = 8


class Habits:
    def __init__(self, program: Program, path: Path, models: Sequence[Path]) -> None:
        self._program, self._path = program, path
        self._models = [path, *models[:_NEIGHBOURS]]

    @cached_property
    def commonjs(self) -> bool:
        """Whether it uses `require` and `module.exports`."""
        path, own = self._path, self._program.module(self._path)
        if path.suffix in TYPESCRIPT or is_native_module(self._program, path):
            return False
        if path.suffix == ".cjs" or own.has_esm_syntax:
            return path.suffix == ".cjs"

        def seen(module: Module) -> list[bool]:
            return [False] if module.has_esm_syntax else [True] * module.has_commonjs_syntax

        return self._commonest(seen, path.suffix == ".js")

    @cached_property
    def quote(self) -> str:
        def seen(module: Module) -> Iterable[str]:
            starts = [one.specifier.span.start - 1 for one in module.links if one.specifier]
            linked = [module.text[start] for start in starts]
            return linked or re.findall(r"""(?m)(?:^|\(|[=,:] |return )(['"])""", module.text)

        return self._commonest(seen, "'")

    @cached_property
    def semicolon(self) -> str:
        def seen(module: Module) -> Iterable[str]:
            linked = [module.text[link.statement.end - 1] for link in module.links]
            others = (module.text[end - 1] for _, end in module.statements + module.directives)
            return (";" * (last == ";") for last in linked or others if last != "}" or linked)

        return self._commonest(seen, ";")

    @cached_property
    def keyword(self) -> str:
        return self._of_links(lambda _, link: [link.keyword] * (link.form is Form.REQUIRE), "const")

    @cached_property
    def inline_types(self) -> bool:
        """Whether it writes `import { a, type B }`."""

        def seen(module: Module) -> list[bool]:
            inline = [not link.type_only for link, item in module.items() if item.type_only]
            return [any(inline)] if inline else []

        return self._commonest(seen, False)

    @cached_property
    def sorts_names(self) -> bool:
        def seen(module: Module, link: Link) -> list[bool]:
            names = [module.text[slice(*item.span)] for item in link.listed]
            return [brace_lists.in_order(names)] * (len(names) > 1)

        return self._of_links(seen, True)

    def braced(self, names: Sequence[str], room: int) -> str:
        """`room` is how long the rest of the statement is."""
        padding = self._of_braces(r"\{( ?)[^\s}].*", " ")
        line = "{" + padding + ", ".join(names) + padding + "}"
        if len(names) == 1 or not self.too_long(room + len(line)):
            return line
        indent, comma = self._wrapping, self._of_braces(r"(?s).*?(,?)\n\s*\}", "")
        return "{\n" + ",\n".join(indent + name for name in names) + comma + "\n}"

    def too_long(self, length: int) -> bool:
        """Whether the file would spread a statement of this length over lines."""
        return length > self._width and bool(self._wrapping)

    def style(self, target: Path) -> Style:
        """The commonest style of the imports whose targets are located most like `target`."""

        def place(importer: Path, file: Path) -> tuple[bool, bool]:
            return file.parent == importer.parent, importer.parent in file.parents

        program = self._program
        for model in self._models:
            styles: dict[tuple[bool, ...], list[Style]] = {}
            for link in program.module(model).links:
                file = program.target(model, link)
                if (
                    link.specifier
                    and isinstance(file, Path)
                    and self._is_internal(link.specifier.text, file)
                ):
                    places = zip(place(model, file), place(self._path, target), strict=True)
                    likeness = (*(a == b for a, b in places), file.parent == target.parent)
                    styles.setdefault(likeness, []).append(style_of(link.specifier.text))
            if styles and (model == self._path or self._is_alike(model)):
                return Counter(styles[max(styles)]).most_common(1)[0][0]
        return default_style(program, self._path, self.commonjs)

    def _is_alike(self, model: Path) -> bool:
        """Whether the same rules for specifiers hold in both files."""
        program, paths = self._program, (model, self._path)
        rules = {(program.settings.package(p.parent), is_native_module(program, p)) for p in paths}
        return len(rules) == 1 and Habits(program, model, self._models).commonjs == self.commonjs

    def _is_internal(self, specifier: str, file: Path) -> bool:
        """Whether it names a script by its path, and not by the name of a package."""
        package = self._program.settings.package(file.parent)
        return file.suffix in SUFFIXES and not (package and package.name == package_name(specifier))

    @cached_property
    def _wrapping(self) -> str:
        return self._of_braces(r"(?s)\{[^\n]*\n([ \t]+).*", "")

    @cached_property
    def _width(self) -> int:
        modules = map(self._program.module, self._models)
        lines = (module.text[slice(*link.statement)] for module in modules for link in module.links)
        return max(
            [_USUAL_WIDTH, *(len(line) for line in lines if "," in line and "\n" not in line)]
        )

    def _of_braces(self, pattern: str, otherwise: str) -> str:
        def seen(module: Module, link: Link) -> list[str]:
            found = re.fullmatch(pattern, module.text[slice(*(link.braces or Span(0, 0)))])
            return [found[1]] if found else []

        return self._of_links(seen, otherwise)

    def _of_links(self, seen: Callable[[Module, Link], Iterable[T]], otherwise: T) -> T:
        return self._commonest(
            lambda module: (one for link in module.links for one in seen(module, link)), otherwise
        )

    def _commonest(self, seen: Callable[[Module], Iterable[T]], otherwise: T) -> T:
        for model in self._models:
            if counts := Counter(seen(self._program.module(model))):
                return counts.most_common(1)[0][0]
        return otherwise
