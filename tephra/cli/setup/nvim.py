"""Neovim: the plugin is copied into a package folder, from where it loads by itself."""

import json
import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import tephra
from tephra.cli.executable_path import locate
from tephra.cli.setup import nvim_probe
from tephra.cli.setup.target import CannotSetUp, Outcome, Request, folder_from

# Lists what was installed, which is all that a later run may replace.
_RECEIPT = ".installed-by-tephra"


@dataclass(frozen=True)
class Verdict:
    """Whether Neovim loads the plugin. `fix` says what to do if the plugin will not work."""

    detail: str
    fix: str | None = None
    installed: bool = True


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
        verdict = self.verdict()
        if verdict.installed and verdict.fix:
            raise CannotSetUp(verdict.detail)
        return verdict.installed

    def verdict(self) -> Verdict:
        if os.path.exists(self.path() / _RECEIPT) and not self._is_current():
            detail = "The plugin is not the one that this version of Tephra carries."
            return Verdict(detail, "Run `tephra setup nvim`.")
        if (nvim := shutil.which("nvim")) is None:
            detail = "`nvim` is not on PATH. In Neovim, `:checkhealth tephra` checks the plugin."
            return Verdict(detail, installed=self._is_copied())
        try:
            return self._judge(nvim_probe.ask(os.path.abspath(nvim)))
        except CannotSetUp as refusal:
            fix = "Start Neovim, and run `:checkhealth tephra`."
            return Verdict(refusal.message, fix, self._is_copied())

    def sample(self, request: Request) -> str:
        return f"vim.opt.runtimepath:append({_lua_string(_source())})"

    def install(self, request: Request) -> Outcome:
        is_link = os.path.realpath(self.path()) == os.path.realpath(_source())
        if changed := not (is_link or self._is_current()):
            try:
                self._require_ours()
                self._replace()
            except OSError as error:
                raise CannotSetUp(f"{error.strerror}.") from None
        verdict = self.verdict()
        unchecked = not (self.is_on_machine() or locate().on_path)
        fix = _name_the_program() if unchecked else verdict.fix
        return Outcome(changed, verdict.detail, [fix] if fix else [])

    def remove(self) -> Outcome:
        if not os.path.lexists(self.path()):
            return Outcome(False, "the plugin")
        try:
            self._require_ours()
            shutil.rmtree(self.path())
        except OSError as error:
            raise CannotSetUp(f"{error.strerror}.") from None
        return Outcome(True, "the plugin")

    def _judge(self, report: nvim_probe.Report) -> Verdict:
        if not report.supported:
            detail = "This Neovim is too old for the plugin."
            return Verdict(detail, "Install Neovim 0.11 or later.", self._is_copied())
        if report.folder is None:
            detail = "Neovim does not load the plugin."
            return Verdict(detail, self._how_to_load(report), self._is_copied())
        if report.missing_program:
            detail = f"Neovim loads the plugin, but will not find `{report.missing_program}`."
            return Verdict(detail, _name_the_program())
        return Verdict(f"Neovim loads the plugin from {report.folder}.")

    def _how_to_load(self, report: nvim_probe.Report) -> str:
        if not self._is_copied():
            return "Run `tephra setup nvim`."
        folder = _lua_string(self.path())
        if report.lazy:
            return f"Add to lazy.nvim's plugins: {{ dir = {folder}, lazy = false, opts = {{}} }}"
        return (
            "Add to the end of init.lua: "
            f'vim.opt.runtimepath:append({folder}); require("tephra").setup({{}})'
        )

    def _is_copied(self) -> bool:
        return os.path.exists(self.path() / "plugin" / "tephra.lua")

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
            raise CannotSetUp("`tephra setup` did not make it. Move it away and run this again.")
        ours = {_RECEIPT, *(folder / _RECEIPT).read_text("utf-8", "replace").splitlines()}
        if others := set(_names_in(folder)) - ours:
            raise CannotSetUp(f"{min(others)} in it is not Tephra's. Move that and run this again.")

    def _replace(self) -> None:
        """Build the plugin outside `start/` and move it in, so Neovim never finds half of it."""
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


def _lua_string(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def _name_the_program() -> str:
    call = f'require("tephra").setup({{ command = {_lua_string(locate().path)} }})'
    return f"To tell the plugin where `tephra` is, add to init.lua: {call}"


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
