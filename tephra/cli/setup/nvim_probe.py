"""Starts Neovim with the user's configuration, and asks it whether the plugin has loaded."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tephra.cli.executable_path import path_outside_venv
from tephra.cli.setup.target import CannotSetUp

_SCRIPT = Path(__file__).with_suffix(".lua")
_PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Report:
    supported: bool
    """Whether this Neovim is new enough for the plugin."""
    lazy: bool
    """Whether lazy.nvim manages its plugins."""
    folder: str | None = None
    """Where the plugin was loaded from, if it was."""
    missing_program: str | None = None
    """What the plugin would run as `tephra`, if Neovim cannot find that."""


def ask(nvim: str) -> Report:
    """Start Neovim without a UI, and return its report.

    Neovim opens a file in a scratch folder, so that no plugin restores or saves a user's session.
    """
    with TemporaryDirectory() as scratch:
        answer = Path(scratch, "report.json")
        Path(scratch, "empty").touch()
        load = "lua dofile(vim.env.TEPHRA_PROBE)"
        files = {"TEPHRA_PROBE": str(_SCRIPT), "TEPHRA_REPORT": str(answer)}
        try:
            subprocess.run(
                [nvim, "--headless", "-n", "-i", "NONE", "--cmd", load, "empty"],
                cwd=scratch,
                env=os.environ | files | {"PATH": path_outside_venv()},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_PATIENCE_SECONDS,
            )
            return Report(**json.loads(answer.read_bytes()))
        except (OSError, ValueError, subprocess.TimeoutExpired):
            raise CannotSetUp("`nvim --headless` did not finish starting.") from None
