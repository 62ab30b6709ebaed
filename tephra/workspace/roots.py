"""The folders that an agent may reach."""

import os
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path

from tephra.workspace import refusals
from tephra.workspace.file_name_case import as_stored

# A file's calls and operations share one object, which is hashed and split only once.
_shared_path = lru_cache(maxsize=4096)(Path)


def real_path(path: str | Path) -> Path:
    """With symlinks resolved, and spelled as on disk: the one name on which everyone agrees."""
    return _shared_path(as_stored(os.path.realpath(path)))


def _real_entry(path: Path) -> Path:
    if os.path.islink(path):
        return Path(as_stored(os.path.join(os.path.realpath(path.parent), path.name)))
    return real_path(path)


def holds(folder: Path, path: Path) -> bool:
    """Equal parts settle the usual case without building a path."""
    return path.parts[: len(folder.parts)] == folder.parts or path.is_relative_to(folder)


class Roots:
    def __init__(self, folders: Iterable[Path]) -> None:
        self.folders = [real_path(folder) for folder in folders]

    def __contains__(self, path: object) -> bool:
        return isinstance(path, Path) and any(holds(folder, path) for folder in self.folders)

    def resolve(self, file: str) -> Path:
        return self._within(file, real_path)

    def entry(self, file: str) -> Path:
        """As `resolve`, but a symlink stands for itself: it is what a move or a deletion takes."""
        return self._within(file, _real_entry)

    def _within(self, file: str, locate: Callable[[Path], Path]) -> Path:
        if not self.folders:
            raise refusals.NoRoots
        try:
            path = locate(self.folders[0] / file)
        except ValueError as error:
            raise refusals.InvalidPath(file) from error
        if path not in self:
            raise refusals.OutsideRoots(file, self.folders)
        return path

    def name(self, path: Path) -> str:
        """The shortest name that `resolve` takes back to `path`."""
        if self.folders and holds(self.folders[0], path):
            return "/".join(path.parts[len(self.folders[0].parts) :]) or "."
        return str(path)


def refuse_git_internals(path: Path, name: str) -> None:
    # Some file systems ignore case.
    if any(part.lower() == ".git" for part in path.parts):
        raise refusals.InsideGit(name)
