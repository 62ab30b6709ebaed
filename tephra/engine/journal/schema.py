"""The journal's format. A released migration never changes: add another below it."""

import sqlite3

APPLICATION_ID = int.from_bytes(b"Teph")

# Text is UTF-8, with lone surrogates passed through. Times are ISO 8601 in UTC, paths are
# absolute, and offsets count code points. Every row hangs from a session, and goes with it.
_VERSION_1 = (
    """CREATE TABLE counter (
        last_op INTEGER NOT NULL  -- The highest op ever stored, expired ones included.
    )""",
    "INSERT INTO counter VALUES (0)",
    """CREATE TABLE sessions (
        id TEXT PRIMARY KEY,
        name TEXT,  -- From --name.
        relay TEXT,  -- Names the `tephra mcp` process that used it last.
        last_active TEXT NOT NULL
    )""",
    """CREATE TABLE operations (
        id INTEGER PRIMARY KEY,
        session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
        op INTEGER NOT NULL,  -- The number that agents see.
        own INTEGER NOT NULL,  -- 0 where the human undid one of the session's operations.
        tool TEXT NOT NULL,
        agent TEXT NOT NULL,
        time TEXT NOT NULL,
        summary TEXT NOT NULL,
        paths TEXT NOT NULL,  -- A JSON array of the files that it named.
        is_undo INTEGER NOT NULL,
        in_doubt INTEGER NOT NULL,
        way_back TEXT,  -- If undo cannot revert it: how to do that by hand.
        fed_by INTEGER,  -- An operation's id, as is undone_by.
        undone_by INTEGER,
        UNIQUE (session, op)
    )""",
    """CREATE TABLE slots (
        session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
        name TEXT NOT NULL,
        source TEXT NOT NULL,
        start_line INTEGER NOT NULL,
        end_line INTEGER NOT NULL,
        tool TEXT NOT NULL,
        time TEXT NOT NULL,
        filled_by INTEGER,  -- An operation's id.
        automatic INTEGER NOT NULL,
        whole_lines INTEGER NOT NULL,
        cr_lines INTEGER NOT NULL,
        layout TEXT,  -- If it was taken by symbol: a JSON object of its margin and blank lines.
        in_strings TEXT,  -- If known: a JSON array of its lines, from 0, that begin in a string.
        text TEXT NOT NULL,
        UNIQUE (session, name)
    )""",
    """CREATE TABLE files (
        id INTEGER PRIMARY KEY,
        session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
        path TEXT NOT NULL,
        encoding TEXT NOT NULL,  -- Of the file on disk, at its last step.
        base TEXT NOT NULL,  -- The text before its first step.
        UNIQUE (session, path)
    )""",
    """CREATE TABLE steps (
        id INTEGER PRIMARY KEY,  -- A file's steps apply in this order.
        file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
        by_tephra INTEGER NOT NULL,  -- 0 for all that others did between two operations.
        reverts INTEGER  -- A step's id.
    )""",
    "CREATE INDEX steps_by_file ON steps (file)",
    """CREATE TABLE edits (
        step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
        position INTEGER NOT NULL,
        start INTEGER NOT NULL,  -- In the text before the step.
        side TEXT NOT NULL,  -- left or right: the neighbour that an insertion stays beside.
        old TEXT NOT NULL,
        new TEXT NOT NULL,
        UNIQUE (step, position)
    )""",
    """CREATE TABLE parts (
        operation INTEGER NOT NULL REFERENCES operations ON DELETE CASCADE,
        position INTEGER NOT NULL,
        path TEXT NOT NULL,
        step INTEGER REFERENCES steps ON DELETE SET NULL,  -- NULL once it is too old to undo.
        made TEXT,  -- If it created the file: a JSON array of the folders made for it.
        removed_in TEXT,  -- If it removed the file: the encoding to make it in again.
        UNIQUE (operation, position)
    )""",
    "CREATE INDEX parts_by_step ON parts (step)",
)

_VERSION_2 = (
    # copy, cut, paste, move, replace, file or undo.
    "ALTER TABLE operations ADD COLUMN kind TEXT NOT NULL DEFAULT 'replace'",
    """UPDATE operations SET kind = CASE
        WHEN is_undo THEN 'undo'
        WHEN way_back IS NOT NULL THEN 'file'
        WHEN tool IN ('undo', 'undo_last_paste') THEN 'undo'
        WHEN tool IN ('copy', 'copy_lines') THEN 'copy'
        WHEN tool IN ('cut', 'cut_lines') THEN 'cut'
        WHEN tool IN ('paste', 'paste_lines') THEN 'paste'
        WHEN tool = 'move' THEN 'move'
        ELSE 'replace'
    END""",
    # 1 for an undo that reverted only half of a move, and so cannot be redone.
    "ALTER TABLE operations ADD COLUMN partial INTEGER NOT NULL DEFAULT 0",
    # source, destination, importer or other.
    "ALTER TABLE parts ADD COLUMN role TEXT NOT NULL DEFAULT 'other'",
    """UPDATE parts SET role = (
        SELECT CASE
            WHEN kind = 'cut' OR kind = 'move' AND parts.position = 1 THEN 'source'
            WHEN kind = 'paste' AND fed_by IS NOT NULL THEN 'destination'
            WHEN kind = 'move' AND paths LIKE '%", "%' THEN 'destination'
            ELSE 'other'
        END FROM operations WHERE id = parts.operation
    )""",
    # From here on, the paths in `files`, `parts` and `file_parts` follow renames.
    """CREATE TABLE file_parts (
        operation INTEGER NOT NULL REFERENCES operations ON DELETE CASCADE,
        position INTEGER NOT NULL,
        path TEXT NOT NULL,
        action TEXT,  -- The file operation that undoes it. NULL once it is too old to undo.
        arguments TEXT NOT NULL,  -- That operation's fields, as a JSON object.
        data BLOB,  -- The bytes that it writes, if any.
        UNIQUE (operation, position)
    )""",
)

# Each takes the schema from the version that is its index to the next.
MIGRATIONS = (_VERSION_1, _VERSION_2)
VERSION = len(MIGRATIONS)


def version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    """Call it inside a transaction, so that a file is never left between two versions."""
    if due := MIGRATIONS[version_of(connection) :]:
        for migration in due:
            for statement in migration:
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {VERSION}")
