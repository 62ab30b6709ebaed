"""Finds, lists, writes and moves files and folders, following no link. Use a thread."""

import errno
import os
import shutil
import stat
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path, PurePath
from typing import NamedTuple

from tephra import system
from tephra.workspace import disk, refusals


class Entry(NamedTuple):
    # From the folder that was listed.
    path: PurePath
    # None if it could not be read or, for a folder, listed.
    status: os.stat_result | None


def status(path: Path, name: str) -> os.stat_result | None:
    with disk.reported(name), suppress(FileNotFoundError):
        return path.lstat()
    return None


def require(path: Path, name: str) -> os.stat_result:
    if found := status(path, name):
        return found
    raise refusals.FileMissing(name)


def require_folder(path: Path, name: str) -> os.stat_result:
    if not stat.S_ISDIR((found := require(path, name)).st_mode):
        raise refusals.NotAFolder(name)
    return found


def require_vacant(path: Path, name: str) -> None:
    if status(path, name):
        raise refusals.AlreadyExists(name)


def is_empty(folder: Path, name: str) -> bool:
    with disk.reported(name), os.scandir(folder) as found:
        return next(found, None) is None


def beneath(path: Path) -> Iterator[Path]:
    """All that a folder holds, at any depth; nothing for a file or a link."""
    if not os.path.islink(path):
        for folder, folders, files in os.walk(path):
            yield from (Path(folder, name) for name in (*folders, *files))


def listing(folder: Path, name: str, depth: int, ignored: Sequence[str]) -> Iterator[Entry]:
    """Level by level, so that a list cut short lacks the deepest entries."""

    def children(relative: PurePath) -> list[PurePath]:
        found = (relative / child for child in sorted(os.listdir(folder / relative)))
        return [
            path
            for path in found
            if not any(fnmatch(path.name, one) or fnmatch(path.as_posix(), one) for one in ignored)
        ]

    with disk.reported(name):
        waiting = deque(children(PurePath()))
    while waiting:
        path = waiting.popleft()
        try:
            found = (folder / path).lstat()
            if stat.S_ISDIR(found.st_mode) and len(path.parts) < depth:
                waiting += children(path)
        except FileNotFoundError:
            continue
        except OSError:
            yield Entry(path, None)
        else:
            yield Entry(path, found)


def write(path: Path, name: str, old: disk.File | None, data: bytes | None, mode: int) -> None:
    """Make, replace or remove a file whose folder exists. `mode` is for a new one."""
    replacement = disk.Replacement(path, name, old, data, umask=0, mode=mode)
    try:
        replacement.stage()
        replacement.publish()
    except disk.Changed:
        raise refusals.WrittenByAnother(name) from None
    finally:
        replacement.discard()


def move(source: Path, destination: Path, names: tuple[str, str]) -> None:
    require_vacant(destination, names[1])
    with disk.reported(*names):
        try:
            system.patiently(lambda: source.rename(destination))
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            _move_between_devices(source, destination, names)
    with suppress(OSError):
        for folder in {destination.parent, source.parent}:
            system.sync_folder(folder)


def _move_between_devices(source: Path, destination: Path, names: tuple[str, str]) -> None:
    try:
        shutil.move(source, destination)
    except OSError as error:
        raise refusals.PartlyMoved(names, error.strerror) from error
