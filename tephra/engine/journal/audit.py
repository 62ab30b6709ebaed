"""Reads a journal's audit trail, with or without a hub."""

from contextlib import closing
from pathlib import Path

from tephra.engine.history.operation import Operation
from tephra.engine.journal import rows
from tephra.engine.journal.database import Database


def operations_in(path: Path) -> list[Operation]:
    """The operations of all the journal's sessions, newest first."""
    with closing(Database.to_read(path)) as database, database.reading():
        found = database.run("SELECT * FROM operations ORDER BY id DESC")
        return list(rows.operations_from(found).values())
