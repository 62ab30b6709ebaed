"""The TypeScript compiler, installed once into the user's cache."""

import subprocess
from functools import cache
from pathlib import Path

from filelock import FileLock

_RELEASE = "typescript@7.1.2"


@cache
def _program():
    home = Path.home() / ".cache/tephra-ci" / _RELEASE
    program = home / "node_modules/.bin/tsc"
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "lock"):
        if not program.exists():
            subprocess.run(["npm", "install", "--silent", "--prefix", home, _RELEASE], check=True)
    return program


def tsc(root, *arguments):
    return subprocess.run([_program(), *arguments], cwd=root, capture_output=True, text=True)
