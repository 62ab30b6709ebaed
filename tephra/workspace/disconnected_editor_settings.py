"""Keeps the pause and review settings of editors that have just left.

LSP cannot tell a reload from a quit, so each of them may be back.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tephra.workspace.editor_interface import Editor

AWAY_SECONDS = 60.0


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

    def all(self) -> list[AwayEditor]:
        self._editors = [one for one in self._editors if time.monotonic() < one.until]
        return self._editors

    def over(self, paths: Sequence[Path]) -> list[AwayEditor]:
        return [one for one in self.all() if any(map(one.covers, paths))]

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
