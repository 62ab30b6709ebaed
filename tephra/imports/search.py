"""Finds a project's files by name, or by the words in them. There is no index to keep fresh."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from tephra.imports.project import whole_words
from tephra.imports.walk import Folder, walk

_BLOCK = 1 << 20
# As in git, a file is binary if it has a NUL among this many bytes.
_SNIFFED = 8_000
_WIDE_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)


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

    def containing(self, words: Collection[str], endings: tuple[str, ...]) -> Iterator[Path]:
        sieve = _Sieve(words)
        for name in self._ending_in(endings):
            self._progress()
            if name in self._open or sieve.passes(name):
                if self.text(path := Path(name)) is None:
                    self.unreadable.add(path)
                yield path

    def _ending_in(self, endings: tuple[str, ...]) -> list[str]:
        if endings not in self._named:
            stored = [(folder, name) for folder in self._folders.values() for name in folder.files]
            opened = [
                (self._folders[parent + os.sep], name)
                for parent, name in map(os.path.split, self._open)
                if parent + os.sep in self._folders
            ]
            found = (
                folder.path + name
                for folder, name in stored + opened
                if name.endswith(endings) and folder.keeps(name)
            )
            self._named[endings] = list(dict.fromkeys(found))
        return self._named[endings]

    @cached_property
    def _folders(self) -> dict[str, Folder]:
        folders = {}
        for root in self.roots:
            for folder in walk(root):
                self._progress()
                folders[folder.path] = folder
        return folders


class _Sieve:
    """Tells from a file's bytes whether it may hold a word, so that few files need decoding."""

    def __init__(self, words: Collection[str]) -> None:
        # Only ASCII is spelled alike in every encoding that source files have, the wide ones aside.
        self._needles = {max(re.split(r"[^\0-\x7f]", word), key=len).encode() for word in words}
        self._overlap = max(map(len, self._needles))
        exact = all(word.isascii() for word in words)
        self._whole = re.compile(whole_words(words).pattern.encode() if exact else b"")

    def passes(self, path: str) -> bool:
        """A file that cannot be opened does not: there is no sign that it matters."""
        try:
            descriptor = os.open(path, _READING)
        except OSError:
            return False
        try:
            data = block = os.read(descriptor, _BLOCK)
            if data.startswith(_WIDE_BOMS):
                return True
            if data.find(0, 0, _SNIFFED) >= 0:
                return False
            while not self._holds(data):
                if len(block) < _BLOCK:
                    return False
                block = os.read(descriptor, _BLOCK)
                data = data[-self._overlap :] + block
        except OSError:
            return False
        finally:
            os.close(descriptor)
        return True

    def _holds(self, data: bytes) -> bool:
        return any(needle in data for needle in self._needles) and bool(self._whole.search(data))
