"""Finds a project's files by name, or by the words in them."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from tephra.cached_property import cached_property
from tephra.imports.project import Clue
from tephra.imports.walk import Folder, walk
from tephra.imports.word_filter import FILTERS, Sieve


class Search:
    """The `Files` of one call.

    `read` gives a file's live text, with LF endings. `open_files` are those that an editor has,
    whose text may not be on the disk. `progress` is called for each folder and file looked at.
    """

    def __init__(
        self,
        roots: Sequence[Path],
        read: Callable[[Path], str | None],
        open_files: Collection[Path] = (),
        progress: Callable[[], None] = lambda: None,
    ) -> None:
        self.roots = roots
        self._read = read
        self._open = frozenset(map(str, open_files))
        self._progress = progress
        self._texts: dict[Path, str | None] = {}
        self._named: dict[tuple[str, ...], list[str]] = {}
        self._searched: set[tuple[str, ...]] = set()
        # Files that a search found, and whose text could not be read.
        self.unreadable: set[Path] = set()

    def text(self, path: Path) -> str | None:
        if path not in self._texts:
            within = any(map(path.is_relative_to, self.roots)) and self.is_file(path)
            self._texts[path] = self._read(path) if within else None
        return self._texts[path]

    def is_file(self, path: Path) -> bool:
        return str(path) in self._open or os.path.isfile(path)

    def is_dir(self, path: Path) -> bool:
        return os.path.isdir(path)

    def ending_in(self, endings: tuple[str, ...]) -> Iterator[Path]:
        return map(Path, self._ending_in(endings))

    def containing(self, clues: Collection[Clue], endings: tuple[str, ...]) -> Iterator[Path]:
        sieve = Sieve(clues)
        self._searched.add(endings)
        for name in self._ending_in(endings):
            self._progress()
            if name in self._open or sieve.passes(name):
                if self.text(path := Path(name)) is None:
                    self.unreadable.add(path)
                yield path

    def prepare_next(self) -> None:
        """Make the next search of these files quicker. It is work for after the reply."""
        FILTERS.learn([name for endings in self._searched for name in self._ending_in(endings)])

    def _ending_in(self, endings: tuple[str, ...]) -> list[str]:
        if endings not in self._named:
            folders = self._folders
            found = [path for folder in folders.values() for path in folder.ending_in(endings)]
            for parent, name in map(os.path.split, self._open):
                folder = folders.get(os.path.join(parent, ""))
                if folder and name.endswith(endings) and folder.keeps(name):
                    found.append(folder.path + name)
            self._named[endings] = list(dict.fromkeys(found))
        return self._named[endings]

    @cached_property
    def _folders(self) -> dict[str, Folder]:
        FILTERS.interrupt()
        folders = {}
        for root in self.roots:
            for folder in walk(root):
                self._progress()
                folders[folder.path] = folder
        return folders
