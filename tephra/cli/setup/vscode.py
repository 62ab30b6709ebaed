"""Installs the extension in VS Code and the editors built on it, through each editor's command."""

import json
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from tephra.cached_property import cached_property
from tephra.cli.executable_path import locate
from tephra.cli.setup.target import CannotSetUp, Outcome, Request, Unfinished, folder_from
from tephra.cli.setup.vsix import Vsix

_EDITORS = ("code", "cursor", "codium", "code-server")
_PATIENCE_SECONDS = 120


class VsCodeExtension:
    title = "VS Code"

    def path(self) -> Path:
        """Where the .vsix is kept, for installing by hand in an editor with no command on PATH."""
        return folder_from("XDG_DATA_HOME", ".local/share") / "tephra" / "tephra.vsix"

    def is_on_machine(self) -> bool:
        return bool(_editors())

    def is_set_up(self) -> bool:
        having = {editor: version for editor, version in self._versions.items() if version}
        if outdated := [one for one, version in having.items() if version != self._vsix.version]:
            where = ", ".join(outdated)
            raise CannotSetUp(f"the extension in {where} is not the one that this Tephra carries.")
        return bool(having)

    def missing_from(self) -> list[str]:
        return [editor for editor, version in self._versions.items() if not version]

    def sample(self, request: Request) -> str:
        return f"Run “Extensions: Install from VSIX...” in the editor, and choose {self.path()}"

    def install(self, request: Request) -> Outcome:
        editors = _editors()
        behind = [one for one in editors if self._versions.get(one) != self._vsix.version]
        if behind or not (editors and self.path().exists()):
            self._write_package()
        if not editors:
            raise Unfinished(f"None of these is on PATH: {', '.join(_EDITORS)}.")
        _in_each(behind, self._install_in, "Installed in")
        notes = []
        if not locate().on_path:
            command = json.dumps(str(locate().path), ensure_ascii=False)
            notes.append(
                "This `tephra` is not on your PATH, so add to the editor's settings: "
                f'"tephra.command": {command}'
            )
        return Outcome(bool(behind), f"The extension is in {', '.join(editors)}.", notes)

    def remove(self) -> Outcome:
        having = [editor for editor, version in self._versions.items() if version]
        _in_each(having, self._uninstall_from, "Removed from")
        had_package = self.path().exists()
        try:
            self.path().unlink(missing_ok=True)
        except OSError as error:
            raise CannotSetUp(f"{error.strerror}.") from None
        what = f"the extension from {', '.join(having)}, and " if having else ""
        return Outcome(bool(having) or had_package, f"{what}its package")

    @cached_property
    def _vsix(self) -> Vsix:
        return Vsix()

    @cached_property
    def _versions(self) -> dict[str, str | None]:
        """The extension's version in each editor, or None if it is absent or the editor fails.

        Asking an editor takes a second, so the answers are cached.
        """
        versions: dict[str, str | None] = {}
        for editor in _editors():
            try:
                versions[editor] = self._version_in(editor)
            except CannotSetUp:
                versions[editor] = None
        return versions

    def _version_in(self, editor: str) -> str | None:
        listed = _run(editor, "--list-extensions", "--show-versions").split()
        return dict(one.partition("@")[::2] for one in listed).get(self._vsix.id)

    def _write_package(self) -> None:
        try:
            self.path().parent.mkdir(parents=True, exist_ok=True)
            self.path().write_bytes(self._vsix.packed())
        except OSError as error:
            raise CannotSetUp(f"{error.strerror}.") from None

    def _install_in(self, editor: str) -> None:
        said = _run(editor, "--install-extension", str(self.path()), "--force")
        # Some of these commands exit with 0 whatever happened.
        if self._version_in(editor) != self._vsix.version:
            raise CannotSetUp(f"{editor} did not take the extension: {said}")

    def _uninstall_from(self, editor: str) -> None:
        _run(editor, "--uninstall-extension", self._vsix.id)


def _editors() -> list[str]:
    return [editor for editor in _EDITORS if shutil.which(editor)]


def _in_each(editors: Sequence[str], action: Callable[[str], None], verb: str) -> None:
    """One editor's failure does not keep the others from their turn."""
    reports, failed = [], False
    for editor in editors:
        try:
            action(editor)
            reports.append(f"{verb} {editor}.")
        except CannotSetUp as refusal:
            reports.append(str(refusal))
            failed = True
    if failed:
        raise Unfinished("\n".join(reports))


def _run(editor: str, *arguments: str) -> str:
    try:
        done = subprocess.run(
            [shutil.which(editor) or editor, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE_SECONDS,
        )
    except OSError as error:
        raise CannotSetUp(f"{editor} does not run: {error.strerror}.") from None
    except subprocess.TimeoutExpired:
        raise CannotSetUp(f"{editor} did not answer in {_PATIENCE_SECONDS} s.") from None
    if done.returncode:
        raise CannotSetUp(f"`{editor} {arguments[0]}` failed: {done.stdout.strip()}")
    return done.stdout.strip()
