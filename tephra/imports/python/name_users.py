"""Which of a module's names other files take from it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from tephra.imports.python.facts import Module, Use
from tephra.imports.python.module_names import SUFFIXES, is_init, module_of
from tephra.imports.python.program import Program
from tephra.text.whole_words import whole_words

_FROM_PACKAGE = ". import"


def signs(file: Path, names: Collection[str]) -> list[str]:
    """Search words: any file that takes one of these names from `file` holds one of them."""
    stem = module_of(file).name
    found = [f"{stem} import", f"{stem} as", *(f"{stem}.{name}" for name in names)]
    return [*found, _FROM_PACKAGE] if is_init(file) else found


def suspects(
    program: Program, file: Path, names: Collection[str], files: Sequence[Path]
) -> Iterator[Path]:
    """Those of `files` whose text looks as if they took one of the names, or all, from `file`."""
    if not names:
        return
    stem, name = re.escape(module_of(file).name), "|".join(map(re.escape, names))
    listed = rf"[\s\\]+import\b(?:\s*\*|(?:\s*\((?:[^)#]|#.*\n)*?|(?:[^\n]|\\\n)*?)\b(?:{name})\b)"
    sign = re.compile(rf"{stem}(?:{listed}|\.(?:{name})\b)")
    inside = re.compile(rf"from\s*\.+{listed}")
    aliased = re.compile(rf"{stem}\s+as\s+(\w+)")
    for other in files:
        text = program.text(other)
        if other != file and (
            sign.search(text)
            or (is_init(file) and file.parent in other.parents and inside.search(text))
            or any(re.search(rf"{one}\.(?:{name})\b", text) for one in aliased.findall(text))
        ):
            yield other


def facts_for(program: Program, file: Path, names: Collection[str]) -> Module:
    """A file's facts. Only its imports are read, unless it has `import *` or `.name` for a name."""
    dotted = re.search(
        rf"import\s*\*|\.\s*(?:{'|'.join(map(re.escape, names))})\b", program.text(file)
    )
    return program.whole(file) if dotted else program.imports(file)


def attributes(
    program: Program, file: Path, facts: Module, module: Path, names: Collection[str]
) -> Iterator[tuple[Use, int]]:
    """The uses of `module.name` in a file, each with the place of the name in its path."""
    for use in facts.uses:
        if any(part in names for part in use.path[1:]):
            along = program.modules_along(file, facts, use)
            for index, (one, part) in enumerate(zip(along, use.path[1:], strict=False)):
                if one == module and part in names:
                    yield use, index + 1


def free_names(facts: Module) -> set[str]:
    """The names that only a star import or the builtins can give a file."""
    names = {use.name for use in facts.global_uses} | set(facts.exports or ())
    early = {
        use.name
        for use in facts.global_uses
        if use.scope is facts.top and facts.top.names.get(use.name, 0) > use.start
    }
    return names - facts.globals.keys() | early


def borrowed(
    program: Program,
    wanted: Mapping[Path, Collection[str]],
    files: Sequence[Path] | None = None,
    asking: frozenset[Path] = frozenset(),
) -> set[tuple[Path, str]]:
    """The names in `wanted` that other files take from each file.

    `files`, if given, must include every file that holds one of the words from `signs`.
    """
    wanted = {file: names for file, names in wanted.items() if names and file not in asking}
    if files is None:
        words = [sign for file, names in wanted.items() for sign in signs(file, names)]
        files = program.project.containing(words, SUFFIXES)
    return {
        (file, name)
        for file, names in wanted.items()
        for other in suspects(program, file, names, files)
        for name in _taken(program, other, module_of(file), set(names), asking | {file})
    }


def _taken(
    program: Program, file: Path, module: Path, names: set[str], asking: frozenset[Path]
) -> set[str]:
    facts = facts_for(program, file, names)
    if facts.error is not None:
        return set(whole_words(names).findall(facts.text))
    imported = {
        alias.name
        for alias in facts.aliases
        if alias.statement.module and program.source(file, alias) == module
    }
    taken = {use.path[index] for use, index in attributes(program, file, facts, module, names)}
    # A test may patch the name by its dotted path.
    taken |= {name for name in names if re.search(rf"\.{module.name}\.{name}[.'\"]", facts.text)}
    if "*" in imported and (offered := names & program.offers(module)):
        taken |= offered & free_names(facts)
        passed_on = borrowed(program, {file: offered - facts.globals.keys()}, None, asking)
        taken |= {name for _, name in passed_on}
    return names & (imported | taken)
