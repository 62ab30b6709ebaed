"""Where the `tephra` command is, for a client that starts it from outside this shell."""

import os
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tephra import __version__

INSTALL_ADVICE = "Run `uv tool install .` in Tephra's clone, then `uv tool update-shell`."


@dataclass(frozen=True)
class Program:
    path: Path
    on_path: bool

    @property
    def in_a_terminal(self) -> str:
        return "tephra" if self.on_path else str(self.path)


@cache
def locate() -> Program:
    """The command on PATH if it is this version of Tephra, or else the one that is running."""
    found = find_outside_venv()
    if found and version_of(found) == __version__:
        return Program(found, on_path=True)
    script = shutil.which("tephra", path=sysconfig.get_path("scripts"))
    return Program(Path(script or sys.argv[0]).absolute(), on_path=False)


def path_outside_venv() -> str:
    """PATH without the virtual environment that `uv run` or `activate` adds, which clients lack."""
    venv = Path(sysconfig.get_path("scripts")) if sys.prefix != sys.base_prefix else None
    folders = [one for one in os.get_exec_path() if os.path.isabs(one) and Path(one) != venv]
    return os.pathsep.join(folders)


def find_outside_venv(name: str = "tephra") -> Path | None:
    found = shutil.which(name, path=path_outside_venv())
    return Path(found) if found else None


def can_run(program: str) -> bool:
    """Whether a client that has the shell's PATH will find this command."""
    is_name = Path(program).name == program
    return bool(find_outside_venv(program) if is_name else shutil.which(program))


def version_of(program: Path) -> str | None:
    """None if the program does not run, or is not Tephra."""
    try:
        said = subprocess.run(
            [program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=30
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    match said.decode(errors="replace").split():
        case ["tephra", version]:
            return version
    return None
