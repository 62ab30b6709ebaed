"""The edits for a file or folder that has a new path."""

from __future__ import annotations

from pathlib import Path

from tephra.imports.javascript.destination_imports import OWN_PLACE
from tephra.imports.javascript.facts import Role, Specifier
from tephra.imports.javascript.mend_manifests import mend_manifests
from tephra.imports.javascript.program import HOSTS, Program
from tephra.imports.javascript.read_manifests import joined
from tephra.imports.javascript.specifier_lookup import JAVASCRIPT, SUFFIXES, stem
from tephra.imports.javascript.specifier_style import is_native_module, respell
from tephra.imports.resolver import Mending, Rename
from tephra.text.change import Span


class Renaming:
    def __init__(self, rename: Rename, before: Program) -> None:
        self._rename, self._before = rename, before
        self._mending, self._moved = Mending(), rename.moved
        self._after = Program(rename.after)

    def plan(self) -> Mending:
        rename, before = self._rename, self._before
        if not rename.before.ending_in(*SUFFIXES, *HOSTS):
            return self._mending
        mend_manifests(before, rename, self._mending)
        self._after = Program(self._mending.applied_to(rename.after))
        # A new path can also capture a specifier that led to another file.
        named = {file for file, _, _ in before.candidates([*rename.files, *rename.files.values()])}
        moved = {file for file in rename.files if file.suffix in SUFFIXES + HOSTS}
        for file in sorted(named | moved):
            if file in moved or any(self._changes(file, text) for _, text in before.quoted(file)):
                self._mend(file)
        for file in sorted(moved):
            self._check_place(file)
        return self._mending

    def _respelled(self, file: Path, specifier: Specifier) -> str:
        return respell(self._before, file, self._after, self._moved(file), specifier, self._moved)

    def _changes(
        self, file: Path, text: str, roles: tuple[Role, ...] = (Role.LINK, Role.PATH)
    ) -> bool:
        """Whether a string would have to change if it were a specifier."""
        specifiers = (Specifier(text, Span(0, 0), role) for role in roles)
        return any(self._respelled(file, one) != text for one in specifiers)

    def _mend(self, file: Path) -> None:
        module, now = self._before.module(file), self._moved(file)
        if module.error is not None:
            for offset, text in self._before.quoted(file):
                if self._changes(file, text, (Role.LINK,)):
                    new = self._respelled(file, Specifier(text, Span(0, 0), Role.LINK))
                    self._mending.leave(now, offset, f"does not parse; {text} should be {new}")
            return
        for specifier in module.specifiers:
            if specifier.role is Role.PREFIX:
                folder = specifier.text.rpartition("/")[0]
                if self._moved(joined(file.parent, folder)) != joined(now.parent, folder):
                    self._mending.leave(now, specifier.span.start, "computes a relative specifier")
            elif (new := self._respelled(file, specifier)) != specifier.text:
                self._mending.replace(now, specifier.span, new)

    def _check_place(self, file: Path) -> None:
        """Adds to `left` what depends on where the file is, apart from specifiers."""
        before, now = self._before, self._moved(file)
        module = before.module(file)
        mended = {one.span.end for one in module.specifiers if one.role is Role.PATH}
        for found in OWN_PLACE.finditer(module.text) if now.parent != file.parent else ():
            in_url = any(0 < found.start() - end < 5 for end in mended)
            line = module.text[found.start() :].partition("\n")[0]
            # Within a folder that moves whole, only a path that climbs out of it can break.
            if not in_url and (file == self._rename.old or ".." in line):
                self._mending.leave(now, found.start(), f"{found[0]} has changed with the move")
        native = is_native_module(self._after, now)
        suits = (
            module.has_esm_syntax or not module.has_commonjs_syntax
            if native
            else not module.has_esm_syntax
        )
        if now.suffix in JAVASCRIPT and native != is_native_module(before, file) and not suits:
            self._mending.leave(now, 0, f"is now {'an ES module' if native else 'CommonJS'}")
        if file == self._rename.old:
            suffixes = JAVASCRIPT if ".d." in file.name else (".d.ts", ".d.mts", ".d.cts")
            for twin in (Path(stem(file) + suffix) for suffix in suffixes):
                if before.project.is_file(twin) and stem(now) != stem(file):
                    self._mending.leave(twin, 0, f"belongs with {file.name}, which has moved")
