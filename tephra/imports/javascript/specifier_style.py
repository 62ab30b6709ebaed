"""How to name a file in an import, in the style of other imports."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from tephra.imports.javascript.facts import Role, Specifier
from tephra.imports.javascript.read_manifests import joined, package_name, substituted
from tephra.imports.javascript.specifier_lookup import (
    JAVASCRIPT,
    SUFFIXES,
    TYPESCRIPT,
    Resolution,
    is_relative,
    stem,
)

_NEVER_IMPLIED = (".mjs", ".cjs", ".mts", ".cts")
_COMPILED_TO = {".ts": ".js", ".tsx": ".js", ".mts": ".mjs", ".cts": ".cjs"}


class Suffix(Enum):
    NONE = auto()
    COMPILED = auto()  # `a.js` for `a.ts`
    OWN = auto()


class Style(NamedTuple):
    suffix: Suffix
    # How a specifier that is not relative starts, such as "@app". None for a relative one.
    alias: str | None = None
    spells_index: bool = False


def style_of(specifier: str) -> Style:
    written = specifier[len(stem(specifier)) :]
    suffix = Suffix.OWN if written in TYPESCRIPT else Suffix.COMPILED if written else Suffix.NONE
    alias = None if is_relative(specifier) else specifier.partition("/")[0]
    return Style(suffix, alias, stem(specifier).endswith("/index"))


def default_style(resolution: Resolution, importer: Path, commonjs: bool) -> Style:
    """The style that the settings demand, for use when no import shows a habit."""
    config = resolution.settings.config(importer.parent)
    if importer.suffix in JAVASCRIPT:
        return Style(Suffix.NONE if commonjs or importer.suffix == ".jsx" else Suffix.COMPILED)
    if config.options.get("allowImportingTsExtensions"):
        return Style(Suffix.OWN)
    lookup = config.word("moduleResolution") or config.word("module")
    by_node = lookup.startswith("node") and lookup not in ("node", "node10")
    strict = by_node or (not lookup and is_native_module(resolution, importer))
    return Style(Suffix.COMPILED if strict else Suffix.NONE)


def is_native_module(resolution: Resolution, file: Path) -> bool:
    """Whether Node takes the file, or what it is compiled to, for an ES module."""
    package = resolution.settings.package(file.parent)
    declared = bool(package and package.manifest.get("type") == "module")
    return file.suffix in (".mjs", ".mts") or (declared and file.suffix not in (".cjs", ".cts"))


def spell(resolution: Resolution, importer: Path, target: Path, style: Style) -> str:
    """The specifier nearest to `style` that leads from the importer to the target."""
    forms = list(_forms(target, style))
    plain = style
    # An alias may supply a suffix that a relative specifier has to spell out.
    if style.alias is not None and style.suffix is Suffix.NONE:
        plain = default_style(resolution, importer, not is_native_module(resolution, importer))
    candidates = [relative(importer, form) for form in _forms(target, plain)]
    if style.alias is not None:
        aliased = [list(_aliased(resolution, importer, target, form)) for form in forms]
        ranked = [name for names in aliased for name in sorted(names, key=len)]
        ranked.sort(key=lambda name: name.partition("/")[0] != style.alias)
        candidates = ranked + candidates
    leading = (name for name in candidates if resolution.resolve(importer, name) == target)
    return next(leading, relative(importer, str(target)))


def respell(
    before: Resolution,
    old: Path,
    after: Resolution,
    new: Path,
    specifier: Specifier,
    moved: Callable[[Path], Path] = lambda path: path,
) -> str:
    """A specifier from the file `old`, for the file `new`, when files have `moved`."""
    text = specifier.text
    if specifier.role is Role.PATH:
        if re.match(r"\w+:|/", text):
            return text
        file = moved(joined(old.parent, text))
        way = relative(new, str(file)) + "/" * text.endswith("/")
        return text if joined(new.parent, text) == file else way
    # Bundlers take what follows a question mark as options.
    path, mark, query = text.partition("?")
    target = before.resolve(old, path)
    if isinstance(target, str):
        return text
    # Only bundlers fill in a suffix such as `.mjs`, so a file that gains one has to be named by it.
    needs_suffix = moved(target).suffix != target.suffix and stem(path) == path
    needs_suffix &= moved(target).suffix in _NEVER_IMPLIED
    if after.resolve(new, path) == moved(target) and not needs_suffix:
        return text
    if not before.project.is_file(target):
        return relative(new, str(moved(target))) + mark + query
    return spell(after, new, moved(target), style_of(path)) + mark + query


def relative(importer: Path, path: str) -> str:
    way = Path(os.path.relpath(path, importer.parent)).as_posix()
    return way if is_relative(way) else f"./{way}"


def _forms(target: Path, style: Style) -> Iterator[str]:
    """The ways to write the target's absolute path, the most fitting first."""
    if target.suffix in SUFFIXES:
        bare = stem(target)
        if style.suffix is Suffix.NONE and target.suffix not in _NEVER_IMPLIED:
            if Path(bare).name == "index" and not style.spells_index:
                yield str(target.parent)
            yield bare
        if style.suffix is not Suffix.OWN or ".d." in target.name:
            yield bare + _COMPILED_TO.get(target.suffix, target.suffix)
    yield str(target)


def _aliased(resolution: Resolution, importer: Path, target: Path, form: str) -> Iterator[str]:
    """Specifiers other than relative ones that may lead to a path."""
    settings = resolution.settings
    config, own = settings.config(importer.parent), settings.package(importer.parent)
    aliases = list(config.aliases)
    if base := config.folder("baseUrl"):
        aliases.append(("*", f"{base}/*"))
    if own:
        aliases += [(name, str(joined(own.folder, path))) for name, path in own.aliases]
    for pattern, path in aliases:
        if "*" not in pattern:
            yield pattern
        elif name := substituted(form, path, pattern) or substituted(str(target), path, pattern):
            yield name
    package = settings.package(target.parent)
    if package and package.name and (package is not own or "exports" in package.manifest):
        if name := resolution.public_specifier(target):
            yield name
        elif "exports" not in package.manifest:
            yield package_name(package.name) + form.removeprefix(str(package.folder))
