"""The folders of a project, without what git ignores and what package managers install."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_SKIPPED = frozenset({".git", ".hg", ".svn", "node_modules", "site-packages", "__pycache__"})
# A folder that holds one of these is an environment, whatever it is called.
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_MAX_KNOWN_FOLDERS = 20_000
# A folder can change twice within one tick of a file system's clock, and look unchanged.
_COARSEST_TICK_NS = 2 * 10**9

# The ignore files in force, innermost first: each one's folder, with a final slash, and its text.
Rules = tuple[tuple[str, str], ...]


@dataclass
class Folder:
    # With a final slash. Strings, since making a `Path` costs more than reading a small file.
    path: str
    files: tuple[str, ...]
    folders: tuple[str, ...]
    stamp: tuple[int, int] | None
    rules: Rules = ()
    _ignored: dict[str, bool] = field(default_factory=dict)

    def keeps(self, name: str) -> bool:
        """A subfolder's name ends in a slash."""
        if not self.rules:
            return True
        if name not in self._ignored:
            self._ignored[name] = _is_ignored(self.path + name, self.rules)
        return not self._ignored[name]


_known: dict[str, Folder] = {}


def walk(root: Path) -> Iterator[Folder]:
    """Links are not followed. What they lead to is found in its own place, if that is in a root."""
    top = os.path.join(root, "")
    pending = [(top, _rules_above(root))]
    while pending:
        path, rules = pending.pop()
        try:
            folder = _folder(path, rules)
        except OSError:
            continue
        if path != top and not _ENVIRONMENT_MARKS.isdisjoint(folder.files + folder.folders):
            continue
        yield folder
        pending += [
            (path + name + os.sep, folder.rules)
            for name in folder.folders
            if name not in _SKIPPED and folder.keeps(name + os.sep)
        ]


def _folder(path: str, rules: Rules) -> Folder:
    """It is listed again only if its time has changed, which any new or lost entry does."""
    status = os.stat(path)
    stamp = status.st_ino, max(status.st_mtime_ns, status.st_ctime_ns)
    folder = _known.get(path)
    if folder is None or folder.stamp != stamp:
        settled = time.time_ns() - stamp[1] > _COARSEST_TICK_NS
        entries = list(os.scandir(path))
        files = tuple(entry.name for entry in entries if entry.is_file(follow_symlinks=False))
        folders = tuple(entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
        folder = Folder(path, files, folders, stamp if settled else None)
    if ".gitignore" in folder.files:
        rules = _rules_in(path, ".gitignore") + rules
    if folder.rules != rules:
        folder = Folder(path, folder.files, folder.folders, folder.stamp, rules)
    if len(_known) < _MAX_KNOWN_FOLDERS or path in _known:
        _known[path] = folder
    else:
        _known.clear()
    return folder


def _rules_above(root: Path) -> Rules:
    """Those of the repository that holds the root, unless they ignore the root itself."""
    rules: Rules = ()
    for folder in (root, *root.parents):
        path = os.path.join(folder, "")
        rules += _rules_in(path, ".gitignore") if folder != root else ()
        if os.path.exists(path + ".git"):
            rules += _rules_in(path, ".git/info/exclude")
            return () if folder != root and _is_ignored(os.path.join(root, ""), rules) else rules
    return ()


def _rules_in(folder: str, name: str) -> Rules:
    try:
        return ((folder, Path(folder + name).read_text("utf-8-sig", "surrogateescape")),)
    except OSError:
        return ()


def _is_ignored(path: str, rules: Rules) -> bool:
    verdicts = (_spec(text).check_file(path[len(folder) :]).include for folder, text in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)


@lru_cache(maxsize=256)
def _spec(text: str) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    lines = []
    for line in text.splitlines():
        # Git passes over a malformed pattern.
        with suppress(ValueError):
            GitIgnoreSpec.from_lines([line], backend="simple")
            lines.append(line)
    return GitIgnoreSpec.from_lines(lines, backend="simple")
