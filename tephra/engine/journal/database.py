"""Opens a journal's file and runs SQL on it. A file that cannot be used is left untouched."""

from __future__ import annotations

import os
import sqlite3
import stat
import struct
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from tephra import system
from tephra.engine.journal import schema

_PRIVATE = 0o600
# How long to wait for a reader, or for a hub that is on its way out.
_LOCK_SECONDS = 3
# The magic string, `user_version` and `application_id` of SQLite's file header.
_HEADER = struct.Struct(">16s44xI4xI28x")
_MAGIC = b"SQLite format 3\0"
_SETTINGS = (
    "foreign_keys = ON",
    # Deleted text is overwritten, and no temporary file ever holds any.
    "secure_delete = ON",
    "temp_store = MEMORY",
    # A commit is the removal of the rollback file, so the folder is flushed as well.
    "synchronous = EXTRA",
    # On macOS a plain fsync leaves the data in the drive's cache.
    "fullfsync = ON",
)


class JournalError(Exception):
    """The journal cannot be used. The message tells a person why."""

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"The journal {path} {problem}")


class Damaged(Exception):
    """The rows do not fit together."""


class Database:
    def __init__(self, path: Path, connection: sqlite3.Connection, held: ExitStack) -> None:
        self.path = path
        self._connection = connection
        self._held = held

    @classmethod
    def to_write(cls, path: Path) -> Self:
        """Create the file if need be, and keep other hubs out of it until `close`."""
        with _explained(path), ExitStack() as held:
            _require_journal(path, os.O_RDWR | os.O_CREAT)
            # SQLite gives its side files the journal's permissions. Windows ignores these modes.
            held.enter_context(
                FileLock(f"{path}-lock", _LOCK_SECONDS, _PRIVATE, thread_local=False)
            )
            connection = held.enter_context(closing(_connect(path)))
            path.chmod(_PRIVATE)
            return cls(path, connection, held.pop_all())

    @classmethod
    def to_read(cls, path: Path) -> Self:
        """An older journal is migrated in memory, so that reading changes nothing."""
        with _explained(path), ExitStack() as held:
            _require_journal(path, os.O_RDONLY)
            connection = held.enter_context(closing(_connect(path)))
            if schema.version_of(connection) < schema.VERSION:
                copy = held.enter_context(closing(_configured(sqlite3.connect(":memory:"))))
                connection.backup(copy)
                schema.migrate(connection := copy)
            return cls(path, connection, held.pop_all())

    def close(self) -> None:
        self._held.close()

    @contextmanager
    def reading(self) -> Iterator[None]:
        with _explained(self.path), self._connection:
            self._connection.execute("BEGIN")
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, on the newest schema: all of it is on disk afterwards, or none."""
        with _explained(self.path), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            schema.migrate(self._connection)
            yield

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        """Each `?` in `sql` takes one value."""
        # sqlite3 refuses a lone surrogate, which a buffer or a file's name can hold.
        first, *rest = sql.split("?")
        marks = ("CAST(? AS TEXT)" if isinstance(value, str) else "?" for value in values)
        sql = first + "".join(mark + piece for mark, piece in zip(marks, rest, strict=True))
        bound = [v.encode("utf-8", "surrogatepass") if isinstance(v, str) else v for v in values]
        return self._connection.execute(sql, bound)

    def value(self, sql: str, *values: object) -> int | None:
        """The first column of the first row, if there is one."""
        row = self.run(sql, *values).fetchone()
        return row[0] if row else None

    def insert(self, table: str, /, **columns: object) -> int:
        """The id of the new row."""
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return self.run(sql, *columns.values()).lastrowid or 0


def _require_journal(path: Path, flags: int) -> None:
    """Check that the file is a journal by reading its header directly.

    SQLite would modify another program's database, to tidy up after that program's crash.
    """
    if path.exists() and not stat.S_ISREG(path.stat().st_mode):
        raise JournalError(path, "is not a file.")
    with open(os.open(path, flags | system.OPEN_FLAGS, _PRIVATE), "rb") as stream:
        header = stream.read(_HEADER.size)
    if not header:
        return
    magic, version, application = _HEADER.unpack(header.ljust(_HEADER.size, b"\0"))
    if magic != _MAGIC or application != schema.APPLICATION_ID:
        raise JournalError(path, "is not a Tephra journal. It was left as it is; name a new file.")
    if version > schema.VERSION:
        raise JournalError(
            path,
            f"is from a newer Tephra: its schema is version {version}, and this one knows "
            f"{schema.VERSION}. It was left as it is; upgrade Tephra and run `tephra stop`.",
        )


def _connect(path: Path) -> sqlite3.Connection:
    # Even a reader opens it for writing, to roll back what a killed hub left half done.
    connection = sqlite3.connect(f"{path.as_uri()}?mode=rw", _LOCK_SECONDS, uri=True)
    with ExitStack() as on_failure:
        on_failure.callback(connection.close)
        (verdict,) = _configured(connection).execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise Damaged("its pages do not fit together")
        on_failure.pop_all()
    return connection


def _configured(connection: sqlite3.Connection) -> sqlite3.Connection:
    connection.isolation_level = None
    connection.row_factory = sqlite3.Row
    connection.text_factory = lambda data: data.decode("utf-8", "surrogatepass")
    for setting in _SETTINGS:
        connection.execute(f"PRAGMA {setting}")
    return connection


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    def corrupt(detail: object) -> JournalError:
        return JournalError(path, f"is corrupt ({detail}). It was left as it is; move it aside.")

    try:
        yield
    except Timeout as error:
        raise JournalError(path, "is locked by another hub. Stop that one first.") from error
    except OSError as error:
        raise JournalError(path, f"cannot be opened: {error.strerror}.") from error
    except Damaged as error:
        raise corrupt(error) from error
    except (ValueError, TypeError, LookupError) as error:
        # The error's own message might quote stored text.
        raise corrupt("a value is malformed") from error
    except sqlite3.Error as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                raise JournalError(path, "is locked by another program.") from error
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_ERROR:
                raise corrupt(error) from error
        raise JournalError(path, f"cannot be used: {error}.") from error
