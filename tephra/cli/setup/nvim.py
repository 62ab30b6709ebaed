"""Neovim: the plugin is copied into a package folder, from where it loads by itself."""

import json
import os
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import tephra
from tephra.cli.program import locate
from tephra.cli.setup.target import Outcome, Refusal, Request, folder_from

# Lists what was installed, which is all that a later run may replace.
_RECEIPT = ".installed-by-tephra"


class Neovim:
    title = "Neovim"

    def path(self) -> Path:
        name = os.environ.get("NVIM_APPNAME") or "nvim"
        if sys.platform == "win32":
            data = folder_from("XDG_DATA_HOME", "AppData/Local") / f"{name}-data"
        else:
            data = folder_from("XDG_DATA_HOME", ".local/share") / name
        return data / "site" / "pack" / "tephra" / "start" / "tephra"

    def is_on_machine(self) -> bool:
        return shutil.which("nvim") is not None

    def is_set_up(self) -> bool:
        if not os.path.exists(self.path() / _RECEIPT):
            return os.path.exists(self.path() / "plugin" / "tephra.lua")
        if not self._is_current():
            raise Refusal("the plugin is not the one that this version of Tephra carries.")
        return True

    def sample(self, request: Request) -> str:
        folder = json.dumps(str(_source()), ensure_ascii=False)
        return f"vim.opt.runtimepath:append({folder})"

    def install(self, request: Request) -> Outcome:
        notes = []
        if not locate().on_path:
            command = json.dumps(str(locate().path), ensure_ascii=False)
            notes.append(
                "This `tephra` is not on your PATH, so add to init.lua: "
                f'require("tephra").setup({{ command = {command} }})'
            )
        summary = "The plugin loads by itself; `:checkhealth tephra` checks it."
        if os.path.realpath(self.path()) == os.path.realpath(_source()) or self._is_current():
            return Outcome(False, summary, notes)
        try:
            self._require_ours()
            self._replace()
        except OSError as error:
            raise Refusal(f"{error.strerror}.") from None
        return Outcome(True, summary, notes)

    def remove(self) -> Outcome:
        if not os.path.lexists(self.path()):
            return Outcome(False, "the plugin")
        try:
            self._require_ours()
            shutil.rmtree(self.path())
        except OSError as error:
            raise Refusal(f"{error.strerror}.") from None
        return Outcome(True, "the plugin")

    def _is_current(self) -> bool:
        try:
            return all((self.path() / name).read_bytes() == data for name, data in _files().items())
        except OSError:
            return False

    def _require_ours(self) -> None:
        folder = self.path()
        if not os.path.lexists(folder):
            return
        if folder.is_symlink() or not (folder / _RECEIPT).is_file():
            raise Refusal("`tephra setup` did not make it. Move it away and run this again.")
        ours = {_RECEIPT, *(folder / _RECEIPT).read_text("utf-8", "replace").splitlines()}
        if others := set(_names_in(folder)) - ours:
            raise Refusal(f"{min(others)} in it is not Tephra's. Move that and run this again.")

    def _replace(self) -> None:
        """Built beside `start`, so that Neovim never finds half a plugin."""
        folder = self.path()
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent.parent) as scratch:
            new = Path(scratch, "new")
            for name, data in _files().items():
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                (new / name).write_bytes(data)
            if folder.exists():
                folder.rename(Path(scratch, "old"))
            new.rename(folder)


def _source() -> Path:
    """In a wheel the plugin is inside the package; in a clone it is beside it."""
    package = Path(tephra.__file__).parent
    return package / "nvim" if (package / "nvim").is_dir() else package.parent / "editors" / "nvim"


def _names_in(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if not path.is_dir() or path.is_symlink())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _files() -> dict[str, bytes]:
    names = [name for name in _names_in(_source()) if name.startswith(("doc/", "lua/", "plugin/"))]
    files = {name: (_source() / name).read_bytes() for name in names}
    # What `:helptags` would write. Neovim does not run it for a package.
    tags = sorted(re.findall(rb"(?<!\S)\*([^\s*|]+)\*(?!\S)", files["doc/tephra.txt"]))
    files["doc/tags"] = b"".join(b"%s\ttephra.txt\t/*%s*\n" % (tag, tag) for tag in tags)
    files[_RECEIPT] = "".join(f"{name}\n" for name in sorted(files)).encode()
    return files
