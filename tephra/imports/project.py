"""The project as a resolver sees it: live text with LF line endings, and changes laid over it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from tephra.cached_property import cached_property
from tephra.text.whole_words import has_word

# Words that must all be in one file. A word may be a phrase.
Clue = tuple[str, ...]


class Files(Protocol):
    """The files as they are. One call sees each file in one state, however often it asks."""

    @property
    def roots(self) -> Sequence[Path]: ...

    def text(self, path: Path) -> str | None: ...

    def is_file(self, path: Path) -> bool: ...

    def is_dir(self, path: Path) -> bool: ...

    def ending_in(self, endings: tuple[str, ...]) -> Iterable[Path]: ...

    def containing(self, clues: Collection[Clue], endings: tuple[str, ...]) -> Iterable[Path]:
        """At least the files that hold one of the clues."""


class Project:
    """One immutable state of the project's files. Paths are absolute and real."""

    def __init__(self, files: Files, changed: Mapping[Path, str | Path | None] = {}) -> None:
        self._files = files
        # A file's new text, the path that it came from unchanged, or None if it has gone.
        self._changed = changed

    @property
    def roots(self) -> Sequence[Path]:
        return self._files.roots

    def text(self, path: Path) -> str | None:
        """The file's text, with unsaved typing and no byte order mark. Ignored files can be read.

        None if the file is missing, outside the roots, too large or not text.
        """
        known = self._changed.get(path, path)
        return self._files.text(known) if isinstance(known, Path) else known

    def is_file(self, path: Path) -> bool:
        if path in self._changed:
            return self._changed[path] is not None
        return self._files.is_file(path)

    def is_dir(self, path: Path) -> bool:
        if path in self._changed:
            return False
        return path in self._folders_of_changed or self._files.is_dir(path)

    def ending_in(self, *endings: str) -> list[Path]:
        """The files that are not ignored and have one of these endings, such as "package.json"."""
        return sorted(self._with_changed(self._files.ending_in(endings), endings), key=str)

    def containing(self, words: Collection[str | Clue], endings: tuple[str, ...]) -> list[Path]:
        """Those of `ending_in` that hold any of `words`, with no letter, digit or _ next to it.

        Each call may pass over the whole project, so ask for all the words at once.
        """
        return sorted(self.scan(words, endings), key=str)

    def scan(self, words: Collection[str | Clue], endings: tuple[str, ...]) -> Iterator[Path]:
        """The files of `containing`, each as soon as it is found."""
        if clues := [(one,) if isinstance(one, str) else one for one in words]:
            candidates = self._with_changed(self._files.containing(clues, endings), endings)
            yield from (path for path in candidates if self._has_any(path, clues))

    def with_texts(self, texts: Mapping[Path, str]) -> Project:
        return Project(self._files, {**self._changed, **texts})

    def renamed(self, old: Path, files: Mapping[Path, Path]) -> Project:
        arrived = {to: self._changed.get(path, path) for path, to in files.items()}
        folders = {folder for path in files for folder in path.parents if old in folder.parents}
        gone = dict.fromkeys([old, *folders, *files])
        return Project(self._files, {**self._changed, **gone, **arrived})

    @cached_property
    def _folders_of_changed(self) -> set[Path]:
        return {folder for path in self._added_or_edited for folder in path.parents}

    @property
    def _added_or_edited(self) -> list[Path]:
        return [path for path, known in self._changed.items() if known is not None]

    def _has_any(self, path: Path, clues: Collection[Clue]) -> bool:
        text = self.text(path) or ""
        return any(all(has_word(text, word) for word in clue) for clue in clues)

    def _with_changed(self, paths: Iterable[Path], endings: tuple[str, ...]) -> Iterator[Path]:
        yield from (path for path in paths if path not in self._changed)
        yield from (path for path in self._added_or_edited if path.name.endswith(endings))
