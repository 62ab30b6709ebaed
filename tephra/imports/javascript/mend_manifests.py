"""Mends the paths in `package.json` and `tsconfig.json` that name a renamed file or folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from tephra.imports.javascript.program import Program
from tephra.imports.javascript.read_manifests import joined, strings, table
from tephra.imports.javascript.specifier_lookup import stem
from tephra.imports.resolver import Mending, Rename
from tephra.text.change import Span

_MANIFEST = re.compile(r"package\.json|[jt]sconfig(\..+)?\.json")
# A string that is a value. Keys are matched too, so that the quotes pair up.
_STRING = re.compile(r'"((?:[^"\\\n]|\\.)*)"(\s*:)?')
_PACKAGE_PATHS = ("main", "module", "types", "typings", "source", "browser", "bin", "files")


def mend_manifests(before: Program, rename: Rename, mending: Mending) -> None:
    for file in before.project.ending_in(".json"):
        if _MANIFEST.fullmatch(file.name):
            now = rename.files.get(file, file)
            bases = dict(_paths(before, file))
            for found in _STRING.finditer(before.project.text(file) or ""):
                if not found[2] and found[1] in bases:
                    new = _renamed(before, rename, bases[found[1]], found[1])
                    if new != found[1]:
                        mending.replace(now, Span(*found.span(1)), new)
                elif not found[2] and _runs(file, found[1], rename.old):
                    mending.leave(now, found.start(), f"names {rename.old.name}, which has moved")
    after = Program(mending.applied_to(rename.after))
    for file in rename.files:
        _check_public(before, after, rename, file, mending)


def _runs(manifest: Path, command: str, old: Path) -> bool:
    """Whether a string, such as a command, has a path at or under `old` among its words."""
    if old in manifest.parents:
        return False
    words = (word for word in re.findall(r"[\w./@-]+", command) if "/" in word or "." in word)
    return any(joined(manifest.parent, word).is_relative_to(old) for word in words)


def _paths(program: Program, file: Path) -> Iterator[tuple[str, Path]]:
    """The strings of a manifest that are paths, each with the folder that it starts from."""
    content = program.settings.json(file)
    if file.name == "package.json":
        keys = (*_PACKAGE_PATHS, "exports", "imports", "workspaces")
        yield from ((path, file.parent) for key in keys for path in strings(content.get(key)))
        return
    options = table(content.get("compilerOptions"))
    values = [content.get(key) for key in ("files", "include", "exclude", "references")]
    values += [options.get(key) for key in ("baseUrl", "rootDir")]
    values += [path for path in strings(content.get("extends")) if path.startswith(".")]
    yield from ((path, file.parent) for path in strings(values))
    base = program.settings.read(file).folder("baseUrl") or file.parent
    yield from ((path, base) for path in strings(options.get("paths")))


def _renamed(before: Program, rename: Rename, base: Path, path: str) -> str:
    named = joined(base, path)
    now = rename.moved(named)
    if now == named and before.file(named) == rename.old and named.suffix != ".js":
        now = Path(stem(rename.new))
    if joined(rename.moved(base), path) == now:
        return path
    way = Path(os.path.relpath(now, rename.moved(base))).as_posix()
    return (
        "./" * (path.startswith("./") and not way.startswith(".")) + way + "/" * path.endswith("/")
    )


def _check_public(
    before: Program, after: Program, rename: Rename, file: Path, mending: Mending
) -> None:
    """Adds to `left` a file whose public specifier the rename changes.

    A manifest's patterns and paths of built files cannot simply be rewritten to follow the file.
    """
    package, public = before.settings.package(file.parent), before.public_specifier(file)
    if not package or not public or after.public_specifier(rename.files[file]) == public:
        return
    if file in before.entries(package) or not package.manifest.get("private"):
        manifest = rename.moved(package.folder / "package.json")
        mending.leave(manifest, 0, f"{public} led to {file.name}")
