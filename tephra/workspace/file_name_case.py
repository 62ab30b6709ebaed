"""Finds the spelling on disk of a name, where the file system ignores case or normalisation."""

import os
import unicodedata
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from tephra import system


def folded(name: str) -> str:
    """The same for all names that any such file system takes for one."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).casefold())


def as_stored(path: str) -> str:
    """A result of `realpath`, with each name that exists spelled as its folder lists it."""
    if system.REALPATH_RESPELLS:
        return path
    rest: list[str] = []
    while (split := os.path.split(path))[1]:
        folder, name = split
        if (others := _other_spellings(name)) and os.path.lexists(path):
            if any(os.path.lexists(os.path.join(folder, other)) for other in others):
                with suppress(OSError):
                    status = os.stat(folder)
                    name = _listed(folder, name, (status.st_ino, status.st_mtime_ns))
            # Only on macOS is an exact file system commonly mounted inside one that is not.
            elif not system.MACOS:
                break
        rest.append(name)
        path = folder
    return os.path.join(path, *reversed(rest))


def would_be_one_file(one: Path, other: Path) -> bool:
    """For two real paths that differ where neither is on disk yet."""
    names = [str(one), str(other)]
    if system.MACOS:
        # Even its volumes that tell case apart ignore normalisation.
        names = [unicodedata.normalize("NFD", name) for name in names]
    if names[0].lower() != names[1].lower():
        return False
    folder, other_folder = (
        next(filter(os.path.lexists, (path, *path.parents)), path) for path in (one, other)
    )
    return str(folder) == str(other_folder) and (names[0] == names[1] or _ignores_case(folder))


def _ignores_case(folder: Path) -> bool:
    """Judged by a name in the folder or, if it has no suitable one, in the nearest above it."""
    for one in (folder, *folder.parents):
        with suppress(OSError):
            names = set(os.listdir(one))
            for name in names:
                if name.isascii() and name.swapcase() != name:
                    return name.swapcase() not in names and os.path.lexists(one / name.swapcase())
    return False


def _other_spellings(name: str) -> set[str]:
    if name.isascii():
        return {name.swapcase()} - {name}
    # File systems disagree on the case of some letters, such as ß, but never on that of ASCII.
    ascii_swapped = "".join(char.swapcase() if char.isascii() else char for char in name)
    normal_forms = unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)
    return {ascii_swapped, name.swapcase(), *normal_forms} - {name}


@lru_cache(maxsize=4096)
def _listed(folder: str, name: str, stamp: object) -> str:
    """`stamp` changes with the folder's entries."""
    names, wanted = os.listdir(folder), folded(name)
    return name if name in names else next((one for one in names if folded(one) == wanted), name)
