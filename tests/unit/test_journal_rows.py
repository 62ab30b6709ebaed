"""The journal stores all of what it stores, and its format can grow."""

import sqlite3
from contextlib import closing
from dataclasses import fields, replace
from operator import attrgetter
from pathlib import Path

import pytest

from tephra.engine.history.operation import Kind, Operation, Part, Role
from tephra.engine.journal import file_logs, schema
from tephra.engine.journal.audit import operations_in
from tephra.engine.journal.database import Database, JournalError
from tephra.engine.journal.file_logs import NewStep
from tephra.engine.journal.store import Entry, Store
from tephra.engine.session import Session, SessionOptions
from tephra.engine.slots import SharedSlots, Slot
from tephra.text.change import Change, Edit, Side
from tephra.text.clip import Clip
from tephra.text.placement.definition_layout import Layout, Spacing
from tephra.text.text import Text
from tephra.text.timeline import Author, Step
from tephra.workspace import file_operations as on_files
from tephra.workspace.document import Document, Revisions
from tephra.workspace.trash import Trash

# Lone surrogates come from editors' buffers and from file names that are not UTF-8.
ODD = "'?\ud83d \udcff 😀"
FILE = Path("/project") / ODD.replace("\ud83d", "")
DOCUMENT = Document(FILE, Revisions())
TRASH = Trash(FILE, FILE.parent)
# The journal stores these classes' names and fields, so they are part of its format.
INVERSES = {
    "Rename path made to": on_files.Rename(FILE, FILE.parent, made=(FILE,)),
    "Delete path made trash": on_files.Delete(FILE, TRASH),
    "Restore path made trash trashed inode": on_files.Restore(FILE, TRASH, FILE.parent, 2**63),
    "MakeLink path made trash target": on_files.MakeLink(FILE, TRASH, FILE.name),
    "MakeFolder path made": on_files.MakeFolder(FILE),
    "RemoveFolder path made": on_files.RemoveFolder(FILE),
    "Create path made data encoding mode": on_files.Create(FILE, b"\xff\0", None, 0o750),
    "Remove path made expected encoding": on_files.Remove(FILE, "ab", "utf-16"),
    "Convert path made expected source data encoding trash": on_files.Convert(
        FILE, "ab", "cp1252", b"", "utf-8"
    ),
}


@pytest.fixture
def database(tmp_path):
    with closing(Database.to_write(tmp_path / "journal")) as database:
        yield database


def resume(database):
    options = SessionOptions(cwd=FILE.parent, home=Path("/home"), umask=0, name="ada")
    return Store.open(database, Session(options, SharedSlots()), lambda *_: False, Revisions())


@pytest.mark.parametrize(
    ("kind", "known"),
    [
        (Part, "document rev role made removed_in edit_count link"),
        (Step, "rev change author reverts between pieces"),
        (Edit, "start old new side"),
        (Clip, "text whole_lines cr_lines layout in_strings"),
        (Layout, "margin starts_with_value ends_with_value spacing inline"),
        (Spacing, "between_blocks between_values usual"),
        (Slot, "clip source start_line end_line tool automatic time filled_by origin symbol"),
        (
            Operation,
            "id kind tool agent session_id summary paths parts file_parts in_doubt partial "
            "way_back undone_by undoes fed_by time sweeping run sent human "
            "undoes_in_part undone_in_part kept kept_edits label",
        ),
    ],
)
def test_a_new_field_needs_a_migration_and_a_place_in_rows(kind, known):
    """Unstored: `between`, `link`, `origin`, `sweeping`, `sent` and those of runs and labels."""
    names = getattr(kind, "_fields", None) or [field.name for field in fields(kind)]
    assert set(names) == set(known.split())


def test_every_field_comes_back(database):
    store, _ = resume(database)
    step = Step(5, Change((Edit(1, "b", ODD, Side.LEFT),)), Author.TEPHRA)
    part = Part(DOCUMENT, step.rev, Role.SOURCE, [FILE.parent], "utf-16")
    operation = Operation(
        7, Kind.CUT, "cut", ODD, store.session_id, [FILE], ODD, [part], [], True, True, ODD
    )
    layout = Layout("\t", True, False, Spacing(2, None, 1), inline=True)
    clip = Clip(ODD, True, True, layout, frozenset({1, 3}))
    slot = Slot(clip, FILE, 2, 3, "cut", automatic=True, filled_by=operation)
    store.save(
        [Entry(operation, [(part, NewStep(FILE, step, Text.of(f"a{ODD}"), None))])], {ODD: slot}
    )

    _, resumed = resume(database)
    [back], past = resumed.operations, resumed.pasts[FILE]
    [step_back] = past.timeline.steps
    assert (step_back._replace(rev=5), str(past.text)) == (step, f"a{ODD}")
    [part_back] = operation.parts = back.parts
    stored = attrgetter("path", "role", "made", "removed_in")
    assert (stored(part_back), part_back.rev) == (stored(part), step_back.rev)
    for field in fields(Operation):
        assert getattr(back, field.name) == getattr(operation, field.name)
    assert resumed.slots == {ODD: replace(slot, filled_by=back)}


def test_every_file_operation_comes_back(database):
    store, _ = resume(database)
    operation = Operation(7, Kind.FILE, "file_ops", "ada", store.session_id, [FILE])
    store.save([Entry(operation, inverses=list(INVERSES.values()))], {})
    [back] = resume(database)[1].operations
    found = [part.document.inverses[part.rev] for part in back.file_parts]
    assert found == list(INVERSES.values())
    assert [{type(one).__name__, *vars(one)} for one in found] == [set(n.split()) for n in INVERSES]
    assert set(map(type, found)) == set(on_files.FileOperation.__subclasses__())


def test_a_long_log_loses_its_oldest_steps_and_keeps_its_audit(database, monkeypatch):
    monkeypatch.setattr(file_logs, "KEPT_STEPS", 4)
    store, _ = resume(database)
    for rev in range(1, 21):
        step = Step(rev, Change((Edit(0, "", "x"),)), Author.TEPHRA)
        operation = Operation(rev, Kind.PASTE, "paste", "ada", store.session_id, [FILE])
        new = NewStep(FILE, step, Text.of("x" * rev), None)
        store.save([Entry(operation, [(Part(DOCUMENT, rev), new)])], {})
    _, resumed = resume(database)
    past = resumed.pasts[FILE]
    held = [past.holds_step(operation.parts[0].rev) for operation in resumed.operations]
    assert held == [False] * 15 + [True] * 5
    assert str(past.text) == "x" * 20


def test_a_migration_is_applied_whole_or_not_at_all(database, monkeypatch):
    resume(database)
    before = database.path.read_bytes()
    released, addition = schema.MIGRATIONS, "ALTER TABLE operations ADD COLUMN extra TEXT"
    monkeypatch.setattr(schema, "VERSION", len(released) + 1)

    monkeypatch.setattr(schema, "MIGRATIONS", (*released, (addition, "not SQL")))
    with pytest.raises(JournalError):
        resume(database)
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, (addition,)))
    assert operations_in(database.path) == []
    assert database.path.read_bytes() == before

    resume(database)
    with closing(sqlite3.connect(database.path)) as connection:
        assert schema.version_of(connection) == len(released) + 1
        assert connection.execute("SELECT extra FROM operations").fetchall() == []
