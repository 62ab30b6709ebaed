"""One session's rows: finds them, loads them and keeps them up to date."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from sqlite3 import Row

from tephra.engine.history.log import RECENT_OPERATIONS
from tephra.engine.history.operation import Operation, Part
from tephra.engine.journal import rows
from tephra.engine.journal.database import Database, JournalError
from tephra.engine.journal.file_logs import FileLogs, NewStep
from tephra.engine.session import Session
from tephra.engine.slots import Slot
from tephra.workspace.document import Document, Revisions
from tephra.workspace.file_operations import FileOperation, Restore
from tephra.workspace.journal_history import Past
from tephra.workspace.roots import Roots

EXPIRY = timedelta(hours=24)
RESUMED_OPERATIONS = 2 * RECENT_OPERATIONS
# While writes fail, this many operations wait for the next one that works.
_MAX_UNSAVED = 100

# Whether the session with this id, last used by this relay, still has an agent.
InUse = Callable[[str, str | None], bool]


@dataclass(frozen=True)
class Entry:
    """An operation as it was when recorded, with the parts that it had just gained."""

    operation: Operation
    parts: Sequence[tuple[Part, NewStep]] = ()
    inverses: Sequence[FileOperation] = ()


@dataclass(frozen=True)
class Resumed:
    """What an earlier session left. A new session has no operations, slots or file logs."""

    # The highest op that the journal has ever held.
    last_op: int
    # Oldest first.
    operations: Sequence[Operation]
    slots: Mapping[str, Slot]
    pasts: Mapping[Path, Past]


class Store:
    def __init__(self, database: Database, session_id: str) -> None:
        self.session_id = session_id
        self._db = database
        self._logs = FileLogs(database, session_id)
        self._slots: Mapping[str, Slot] = {}
        self._unsaved: deque[Entry] = deque(maxlen=_MAX_UNSAVED)

    @classmethod
    def open(
        cls, database: Database, session: Session, is_in_use: InUse, revisions: Revisions
    ) -> tuple[Store, Resumed]:
        """Expire idle sessions, then resume this one or begin it."""
        options, now = session.options, datetime.now(UTC)
        with database.writing():
            idle = "SELECT id, relay FROM sessions WHERE last_active <= ?"
            for id, relay in database.run(idle, rows.timestamp(now - EXPIRY)).fetchall():
                if not is_in_use(id, relay):
                    database.run("DELETE FROM sessions WHERE id = ?", id)
            store = cls(database, _earlier(database, session, is_in_use) or session.id)
            database.run(
                "INSERT INTO sessions VALUES (?, ?, ?, ?) ON CONFLICT (id) "
                "DO UPDATE SET relay = excluded.relay, last_active = excluded.last_active",
                *(store.session_id, options.name, options.relay, rows.timestamp(now)),
            )
            reach = Roots((*session.roots.folders, *options.allow_roots))
            store._drop_unneeded_files()
            return store, store._load(reach, revisions)

    def save(self, entries: Sequence[Entry], slots: Mapping[str, Slot]) -> None:
        """Add operations, and bring the slots up to date, in one transaction."""
        self._unsaved += entries
        try:
            with self._db.writing():
                for entry in self._unsaved:
                    self._save_operation(entry)
                self._save_slots(slots)
                now = rows.timestamp(datetime.now(UTC))
                sql = "UPDATE sessions SET last_active = ? WHERE id = ?"
                self._db.run(sql, now, self.session_id)
        except JournalError:
            self._logs.forget_tips()
            raise
        self._unsaved.clear()
        self._slots = slots

    def renumber(self, numbers: Mapping[int, int]) -> None:
        with self._db.writing():
            for old, new in numbers.items():
                sql = "UPDATE operations SET op = ? WHERE session = ? AND op = ?"
                self._db.run(sql, new, self.session_id, old)
            self._db.run("UPDATE counter SET last_op = max(last_op, ?)", max(numbers.values()))

    def _drop_unneeded_files(self) -> None:
        """A session in daily use never expires, and would keep every file that it ever edited."""
        self._db.run(
            "DELETE FROM files WHERE session = ? AND path NOT IN (SELECT path FROM parts WHERE "
            "operation IN (SELECT id FROM operations WHERE session = ? ORDER BY id DESC LIMIT ?))",
            *(self.session_id, self.session_id, RESUMED_OPERATIONS),
        )
        self._db.run(
            "DELETE FROM file_parts WHERE operation IN "
            "(SELECT id FROM operations WHERE session = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
            *(self.session_id, RESUMED_OPERATIONS),
        )

    def _load(self, reach: Roots, revisions: Revisions) -> Resumed:
        """No text is loaded from files that this session may not read."""
        newest = "SELECT * FROM operations WHERE session = ? ORDER BY id DESC LIMIT ?"
        found = self._db.run(newest, self.session_id, RESUMED_OPERATIONS).fetchall()
        operations = rows.operations_from(reversed(found))
        pasts: dict[Path, Past | None] = {}
        revs: dict[int, int] = {}
        # The hub's own documents belong to its event loop, so these stand in for them.
        document_at = cache(lambda path: Document(Path(path), revisions))
        # A deleted file's history goes to the trash with it, and comes back with it.
        trashed: list[Path] = []

        def readable(document: Document) -> bool:
            document.in_trash = any(map(document.path.is_relative_to, trashed))
            return document.in_trash or document.path in reach

        for id, operation in reversed(operations.items()):
            for row in self._parts("file_parts", id):
                part = Part(document_at(row["path"]), revisions.next_past())
                if row["action"] and readable(part.document):
                    part.document.inverses[part.rev] = inverse = rows.inverse_from(row)
                    if isinstance(inverse, Restore) and inverse.trashed:
                        trashed.append(inverse.trashed)
                operation.file_parts.append(part)
            for row in self._parts("parts", id):
                document = document_at(row["path"])
                if document.path not in pasts and readable(document):
                    pasts[document.path] = self._logs.past(document.path, revisions, revs)
                # With a revision that no log holds, the operation is too old to undo.
                rev = revs.get(row["step"]) or revisions.next_past()
                step = past.timeline.step(rev) if (past := pasts.get(document.path)) else None
                edit_count = len(step.change.edits) if step else 1
                operation.parts.append(rows.part_from(row, document, rev, edit_count))
        stored = "SELECT * FROM slots WHERE session = ? ORDER BY rowid"
        self._slots = {
            row["name"]: rows.slot_from(row, operations)
            for row in self._db.run(stored, self.session_id)
            if Path(row["source"]) in reach
        }
        return Resumed(
            self._db.value("SELECT last_op FROM counter") or 0,
            list(operations.values()),
            self._slots,
            {path: past for path, past in pasts.items() if past},
        )

    def _save_operation(self, entry: Entry) -> None:
        """An operation comes a second time if an editor confirms its last part late."""
        operation = entry.operation
        id = self._row_of(operation) or self._db.insert(
            "operations",
            session=self.session_id,
            own=operation.session_id == self.session_id,
            fed_by=self._row_of(operation.fed_by),
            **rows.operation_columns(operation),
        )
        self._db.run("UPDATE operations SET in_doubt = ? WHERE id = ?", operation.in_doubt, id)
        self._db.run("UPDATE counter SET last_op = max(last_op, ?)", operation.id)
        undone = [self._row_of(one) for one in operation.undoes]
        for row in undone:
            self._db.run("UPDATE operations SET undone_by = ? WHERE id = ?", id, row)
        stored = len(self._parts("parts", id))
        for position, (part, new) in enumerate(entry.parts, stored):
            step = self._logs.append(new, self._first_step(undone, new.path))
            columns = rows.part_columns(part) | {"path": str(new.path)}
            self._db.insert("parts", operation=id, position=position, step=step, **columns)
        for position, inverse in enumerate(entry.inverses):
            columns = rows.inverse_columns(inverse)
            self._db.insert("file_parts", operation=id, position=position, **columns)

    def _parts(self, table: str, operation: int) -> list[Row]:
        sql = f"SELECT * FROM {table} WHERE operation = ? ORDER BY position"
        return self._db.run(sql, operation).fetchall()

    def _first_step(self, operations: Sequence[int | None], path: Path) -> int | None:
        """The oldest step in this file, of the operations that one undo reverted."""
        sql = "SELECT step FROM parts WHERE operation = ? AND path = ?"
        steps = (self._db.value(sql, id, str(path)) for id in operations)
        return next(filter(None, steps), None)

    def _save_slots(self, slots: Mapping[str, Slot]) -> None:
        # A slot is filled a moment before its operation is recorded, and may be stored between.
        new = {entry.operation.id for entry in self._unsaved}
        changed = {
            name: slot
            for name, slot in slots.items()
            if self._slots.get(name) != slot or (slot.filled_by and slot.filled_by.id in new)
        }
        for name in (self._slots.keys() - slots.keys()) | changed.keys():
            self._db.run("DELETE FROM slots WHERE session = ? AND name = ?", self.session_id, name)
        for name, slot in changed.items():
            columns = rows.slot_columns(slot) | {"filled_by": self._row_of(slot.filled_by)}
            self._db.insert("slots", session=self.session_id, name=name, **columns)

    def _row_of(self, operation: Operation | None) -> int | None:
        sql = "SELECT id FROM operations WHERE session = ? AND op = ?"
        return self._db.value(sql, self.session_id, operation.id) if operation else None


def _earlier(database: Database, session: Session, is_in_use: InUse) -> str | None:
    """The stored session to resume.

    A relay that has outlived its hub gets its own back, never that of another of the same name.
    """
    options = session.options
    column, value = ("relay", options.relay) if options.restarted else ("name", options.name)
    sql = f"SELECT id, relay FROM sessions WHERE {column} = ? ORDER BY last_active DESC"
    return next(
        (row["id"] for row in database.run(sql, value).fetchall() if not is_in_use(*row)), None
    )
