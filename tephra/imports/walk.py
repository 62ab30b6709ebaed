"""The folders of a project, without what git ignores and what package managers install."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from tephra.imports.stat_stamps import Stamp, is_settled, stamp_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_SKIPPED = frozenset({".git", ".hg", ".svn", "node_modules", "site-packages", "__pycache__"})
# A folder that holds one of these is an environment, whatever it is called.
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_MAX_KNOWN_FOLDERS = 20_000

# The ignore files in force, innermost first: each one's folder, with a final slash, and its text.
Rules = tuple[tuple[str, str], ...]


@dataclass(slots=True)
class Folder:
    # The path ends in a slash. Paths are strings, since making a `Path` costs more than reading a
    # small file.
    path: str
    files: tuple[str, ...]
    folders: tuple[str, ...]
    stamp: Stamp | None
    rules: Rules = ()
    has_rules: bool = field(init=False)
    is_environment: bool = field(init=False)
    # The paths of the subfolders that are searched.
    children: tuple[str, ...] = field(init=False)
    _ignored: dict[str, bool] = field(default_factory=dict, init=False)
    _named: dict[tuple[str, ...], list[str]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.has_rules = ".gitignore" in self.files
        self.is_environment = not _ENVIRONMENT_MARKS.isdisjoint(self.files + self.folders)
        names = [name + os.sep for name in self.folders if name not in _SKIPPED]
        self.children = tuple([self.path + name for name in names if self.keeps(name)])

    def ending_in(self, endings: tuple[str, ...]) -> list[str]:
        if endings not in self._named:
            names = (one for one in self.files if one.endswith(endings) and self.keeps(one))
            self._named[endings] = [self.path + name for name in names]
        return self._named[endings]

    def keeps(self, name: str) -> bool:
        """Whether an entry is not ignored. A subfolder's `name` must end in a slash."""
        if not self.rules:
            return True
        if name not in self._ignored:
            self._ignored[name] = _is_ignored(self.path + name, self.rules)
        return not self._ignored[name]


_known: dict[str, Folder] = {}


def walk(root: Path, project: Path | None = None) -> Iterator[Folder]:
    """Yields the folders to search. A link's target is found only by its real path, in a root."""
    top = os.path.join(root, "")
    pending = [(top, _rules_above(root, project))]
    while pending:
        path, rules = pending.pop()
        try:
            folder = _folder(path, rules)
        except OSError:
            continue
        if path == top or not folder.is_environment:
            yield folder
            for child in folder.children:
                pending.append((child, folder.rules))


def _folder(path: str, rules: Rules) -> Folder:
    """Lists a folder again only if its stamp has changed, as adding or removing an entry does."""
    stamp, folder = stamp_of(path), _known.get(path)
    if folder is None or folder.stamp != stamp:
        trusted = stamp if is_settled(stamp) else None
        files, folders = [], []
        for entry in os.scandir(path):
            if entry.is_file(follow_symlinks=False):
                files.append(entry.name)
            elif entry.is_dir(follow_symlinks=False):
                folders.append(entry.name)
        folder = Folder(path, tuple(files), tuple(folders), trusted, rules)
    if folder.has_rules:
        rules = _rules_in(path, ".gitignore") + rules
    if folder.rules != rules:
        folder = replace(folder, rules=rules)
    if len(_known) >= _MAX_KNOWN_FOLDERS and path not in _known:
        _known.clear()
    _known[path] = folder
    return folder


def _rules_above(root: Path, project: Path | None) -> Rules:
    """The ignore rules that `root` inherits from its repository, or else from `project`.

    If those rules ignore the root itself, none apply.
    """
    folders = [root, *root.parents]
    top = next((one for one in folders if os.path.exists(one / ".git")), project or root)
    rules: Rules = ()
    for folder in folders[1 : folders.index(top) + 1]:
        rules += _rules_in(os.path.join(folder, ""), ".gitignore")
    rules += _rules_in(os.path.join(top, ""), ".git/info/exclude")
    return () if top != root and _is_ignored(os.path.join(root, ""), rules) else rules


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
