"""What undo needs of each file that a session edited: its text once, and every step since."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Row

from tephra.engine.journal.database import Damaged, Database
from tephra.text.change import Change, Edit, Side
from tephra.text.diff import diff
from tephra.text.text import Text
from tephra.text.timeline import Author, Step, Timeline
from tephra.workspace import disk
from tephra.workspace.document import MAX_STEPS, Revisions
from tephra.workspace.encoded_content import UTF8, Content
from tephra.workspace.journal_history import Past
from tephra.workspace.refusals import FileRefusal
from tephra.workspace.snapshot import MAX_FILE_SIZE

# Others' changes can add a step before each operation.
KEPT_STEPS = 2 * MAX_STEPS["operation"]


@dataclass(frozen=True)
class NewStep:
    """A step that has just been made, the text after it, and the file's log around it."""

    path: Path
    step: Step
    text: Text
    timeline: Timeline | None
    encoding: str = UTF8


class FileLogs:
    def __init__(self, database: Database, session: str) -> None:
        self._db = database
        self._session = session
        # For each row id of `files`, the revision at which its stored log ends, if this hub saw it.
        self._tips: dict[int, int] = {}

    def append(self, new: NewStep, reverts: int | None) -> int:
        """Store a step, after whatever others did since the last one. Returns its id."""
        path, change = new.path, new.step.change
        file = self._file(path)
        if file is None:
            base = str(new.text.apply(change.invert()))
            file = self._db.insert(
                "files", session=self._session, path=str(path), encoding=new.encoding, base=base
            )
        else:
            sql = "UPDATE files SET encoding = ? WHERE id = ? AND encoding != ?"
            self._db.run(sql, new.encoding, file, new.encoding)
            self._fold_oldest(file)
            if gap := self._gap(file, new):
                self._insert(file, gap, by_tephra=False)
        self._tips[file] = new.step.rev
        return self._insert(file, change, by_tephra=True, reverts=reverts)

    def forget_tips(self) -> None:
        """After a rollback, a log may end earlier than was thought."""
        self._tips.clear()

    def past(self, path: Path, revisions: Revisions, revs: dict[int, int]) -> Past | None:
        """A file's log under new revisions, which are added to `revs` by their steps' ids."""
        file = self._file(path)
        if file is None:
            return None
        origin, text, steps = revisions.next_past(), self._base(file), []
        for row, change in self._steps(file):
            revs[row["id"]] = rev = revisions.next_past()
            author = Author.TEPHRA if row["by_tephra"] else Author.UNKNOWN
            steps.append(Step(rev, change, author, revs.get(row["reverts"])))
            text = _replayed(text, change)
        (encoding,) = self._db.run("SELECT encoding FROM files WHERE id = ?", file).fetchone()
        content = None if encoding == UTF8 else _still_in(encoding, path, text)
        return Past(Timeline(origin, steps), text, content)

    def _gap(self, file: int, new: NewStep) -> Change:
        """From the last stored step to just before this one: exactly if known, else by a diff."""
        tip, step = self._tips.get(file), new.step
        if new.timeline and tip is not None and tip < step.rev:
            gap = new.timeline.since(tip, before=step.rev)
            if gap is not None:
                return gap
        return diff(self._text_after(file), new.text.apply(step.change.invert()))

    def _fold_oldest(self, file: int) -> None:
        """Merge a long log's oldest steps into its base text, in batches since that rewrites it."""
        nth_newest = "SELECT id FROM steps WHERE file = ? ORDER BY id DESC LIMIT 1 OFFSET ?"
        if self._db.value(nth_newest, file, KEPT_STEPS * 3 // 2):
            last = self._db.value(nth_newest, file, KEPT_STEPS)
            base = str(self._text_after(file, last))
            self._db.run("UPDATE files SET base = ? WHERE id = ?", base, file)
            self._db.run("DELETE FROM steps WHERE file = ? AND id <= ?", file, last)

    def _insert(
        self, file: int, change: Change, *, by_tephra: bool, reverts: int | None = None
    ) -> int:
        step = self._db.insert("steps", file=file, by_tephra=by_tephra, reverts=reverts)
        for position, (start, old, new, side) in enumerate(change.edits):
            self._db.insert(
                "edits",
                step=step,
                position=position,
                start=start,
                side=side.value,
                old=old,
                new=new,
            )
        return step

    def _file(self, path: Path) -> int | None:
        sql = "SELECT id FROM files WHERE session = ? AND path = ?"
        return self._db.value(sql, self._session, str(path))

    def _base(self, file: int) -> Text:
        return Text.of(self._db.run("SELECT base FROM files WHERE id = ?", file).fetchone()[0])

    def _steps(self, file: int) -> Iterator[tuple[Row, Change]]:
        for step in self._db.run("SELECT * FROM steps WHERE file = ? ORDER BY id", file).fetchall():
            rows = self._db.run("SELECT * FROM edits WHERE step = ? ORDER BY position", step["id"])
            edits = (Edit(row["start"], row["old"], row["new"], Side(row["side"])) for row in rows)
            yield step, Change(tuple(edits))

    def _text_after(self, file: int, last_step: int | None = None) -> Text:
        text = self._base(file)
        for row, change in self._steps(file):
            text = _replayed(text, change)
            if row["id"] == last_step:
                break
        return text


def _still_in(encoding: str, path: Path, text: Text) -> Content | None:
    """The file's content, unless anything suggests that it has been converted since.

    A cut may have taken the only characters from which its encoding could be detected.
    """
    with suppress(FileRefusal):
        if file := disk.read(path, path.name, MAX_FILE_SIZE):
            content = Content.decoded(path.name, file.data, encoding, None)
            is_plain = file.data.isascii() and len(content.text) == len(file.data)
            if is_plain or content.text == text:
                return content
    return None


def _replayed(text: Text, change: Change) -> Text:
    if any(e.end > len(text) or text[e.start : e.end] != e.old for e in change.edits):
        raise Damaged("a file's steps do not fit its text")
    return text.apply(change)
