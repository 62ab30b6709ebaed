"""Makes the stored history of a file follow it to a new name or encoding."""

import os
from pathlib import Path

from tephra.engine.journal.database import Database

_WITHIN = "(path = ? OR substr(path, 1, length(?)) = ?)"
# A deleted file goes back to where it was, whatever has had that name since.
_FOLLOWS = "action IS NOT 'Restore'"


def follow_rename(database: Database, old: Path, new: Path) -> None:
    """Update the stored paths in all of the journal's sessions.

    The history of any earlier file that had the new name is dropped.
    """
    source, target = ((str(path), *[os.path.join(path, "")] * 2) for path in (old, new))
    with database.writing():
        database.run(f"DELETE FROM files WHERE {_WITHIN}", *target)
        database.run(f"UPDATE file_parts SET action = NULL WHERE {_FOLLOWS} AND {_WITHIN}", *target)
        for table, condition in (("files", "1"), ("parts", "1"), ("file_parts", _FOLLOWS)):
            sql = f"UPDATE {table} SET path = ? || substr(path, length(?) + 1)"
            database.run(f"{sql} WHERE {condition} AND {_WITHIN}", str(new), str(old), *source)


def follow_conversion(database: Database, path: Path, encoding: str) -> None:
    """Store the new encoding, which cannot be detected while the file holds only ASCII."""
    with database.writing():
        database.run("UPDATE files SET encoding = ? WHERE path = ?", encoding, str(path))
