"""Editors that have just left: their pause and review settings, and their unsaved files.

LSP cannot tell a reload from a quit, so each of them may be back.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tephra.workspace.editor_interface import Buffer, Editor

AWAY_SECONDS = 60.0
# Shorter, because after a quit calls wait for all of it.
RESTORE_SECONDS = 20.0


@dataclass(eq=False)
class AwayEditor:
    """An editor that has left, with the pause and review settings that still apply."""

    name: str
    folders: Sequence[Path]
    open_files: Sequence[Path]
    paused: bool
    reviews: bool
    until: float

    def covers(self, path: Path) -> bool:
        return path in self.open_files or any(map(path.is_relative_to, self.folders))

    def is_back_as(self, editor: Editor) -> bool:
        """One folder in common is enough: VS Code also reloads when its folders change."""
        ours, theirs = set(self.folders), set(editor.folders)
        return editor.name == self.name and (ours == theirs or not ours.isdisjoint(theirs))


class AwayEditors:
    def __init__(self) -> None:
        self._editors: list[AwayEditor] = []
        # Until when each file's unsaved text is expected back.
        self._unsaved: dict[Path, float] = {}

    def all(self) -> list[AwayEditor]:
        self._editors = [one for one in self._editors if time.monotonic() < one.until]
        return self._editors

    def over(self, paths: Sequence[Path]) -> list[AwayEditor]:
        return [one for one in self.all() if any(map(one.covers, paths))]

    def unsaved_files(self) -> list[Path]:
        """The files whose unsaved text an editor may be about to restore."""
        now = time.monotonic()
        self._unsaved = {path: until for path, until in self._unsaved.items() if now < until}
        return list(self._unsaved)

    def expect_back(self, buffer: Buffer, copies: Sequence[Buffer]) -> None:
        """For a buffer whose editor is leaving. The next window may have a copy open already."""
        is_back = any(one.unsaved for one in copies if one is not buffer)
        if buffer.editor.restores_unsaved and buffer.unsaved and not is_back:
            self._unsaved[buffer.path] = time.monotonic() + RESTORE_SECONDS

    def reopened(self, buffer: Buffer) -> None:
        if buffer.editor.restores_unsaved:
            self._unsaved.pop(buffer.path, None)

    def left(self, editor: Editor, open_files: Sequence[Path]) -> None:
        paused, reviews = editor.paused, editor.settings.review
        if paused or reviews:
            until = time.monotonic() + AWAY_SECONDS
            away = AwayEditor(editor.name, editor.folders, open_files, paused, reviews, until)
            self._editors = [*self.all(), away]

    def returned(self, editor: Editor) -> bool:
        """Forgets the absent editors that this one replaces. Returns whether any was paused."""
        back = [one for one in self.all() if one.is_back_as(editor)]
        self._editors = [one for one in self._editors if one not in back]
        return any(one.paused for one in back)

    def resume(self, folders: Sequence[Path]) -> None:
        """Lifts absent editors' pauses over these folders, when the human resumes elsewhere."""
        for one in self.all():
            one.paused &= not overlap(one.folders, folders)


def overlap(ours: Sequence[Path], theirs: Sequence[Path]) -> bool:
    return any(a.is_relative_to(b) or b.is_relative_to(a) for a in ours for b in theirs)
