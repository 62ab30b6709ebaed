"""The journal stores all of what it stores, and its format can grow."""

import sqlite3
from contextlib import closing
from dataclasses import fields, replace
from pathlib import Path

import pytest

from tephra.engine.history import Operation, Part
from tephra.engine.journal import schema, trails
from tephra.engine.journal.audit import operations_in
from tephra.engine.journal.database import Database, JournalError
from tephra.engine.journal.store import Entry, Store
from tephra.engine.journal.trails import Landed
from tephra.engine.session import Session, SessionOptions
from tephra.engine.slots import SharedSlots, Slot
from tephra.text.change import Change, Edit, Side
from tephra.text.clip import Clip
from tephra.text.placement.layout import Layout, Spacing
from tephra.text.text import Text
from tephra.text.timeline import Step
from tephra.workspace.document import Revisions

# Lone surrogates come from editors' buffers and from file names that are not UTF-8.
ODD = "'?\ud83d \udcff 😀"
FILE = Path("/project") / ODD.replace("\ud83d", "")


@pytest.fixture
def database(tmp_path):
    with closing(Database.to_write(tmp_path / "journal")) as database:
        yield database


def resume(database):
    options = SessionOptions(cwd=FILE.parent, home=Path("/home"), umask=0, name="ada")
    return Store.open(database, Session(options, SharedSlots()), (), Revisions())


@pytest.mark.parametrize(
    ("kind", "known"),
    [
        (Part, "path rev made removed_in"),
        (Step, "rev change by_tephra reverts"),
        (Edit, "start old new side"),
        (Clip, "text whole_lines cr_lines layout in_strings"),
        (Layout, "margin starts_with_value ends_with_value spacing"),
        (Spacing, "between_blocks between_values usual"),
        (Slot, "clip source start_line end_line tool automatic time filled_by"),
        (
            Operation,
            "id tool agent session_id summary paths parts is_undo in_doubt way_back undone_by "
            "undoes fed_by time",
        ),
    ],
)
def test_a_new_field_needs_a_migration_and_a_place_in_rows(kind, known):
    names = getattr(kind, "_fields", None) or [field.name for field in fields(kind)]
    assert set(names) == set(known.split())


def test_every_field_comes_back(database):
    store, _ = resume(database)
    step = Step(5, Change((Edit(1, "b", ODD, Side.LEFT),)), by_tephra=True)
    part = Part(FILE, step.rev, [FILE.parent], "utf-16")
    operation = Operation(7, "cut", ODD, store.session_id, ODD, [FILE], [part], True, True, ODD)
    layout = Layout("\t", True, False, Spacing(2, None, 1))
    clip = Clip(ODD, True, True, layout, frozenset({1, 3}))
    slot = Slot(clip, FILE, 2, 3, "cut", automatic=True, filled_by=operation)
    store.save([Entry(operation, [Landed(FILE, step, Text.of(f"a{ODD}"), None)])], {ODD: slot})

    _, resumed = resume(database)
    [back], past = resumed.operations, resumed.pasts[FILE]
    [step_back] = past.timeline.steps
    assert (step_back._replace(rev=5), str(past.text)) == (step, f"a{ODD}")
    operation.parts = [replace(part, rev=step_back.rev)]
    for field in fields(Operation):
        assert getattr(back, field.name) == getattr(operation, field.name)
    assert resumed.slots == {ODD: replace(slot, filled_by=back)}


def test_a_long_trail_loses_its_oldest_steps_and_keeps_its_audit(database, monkeypatch):
    monkeypatch.setattr(trails, "KEPT_STEPS", 4)
    store, _ = resume(database)
    for rev in range(1, 21):
        step = Step(rev, Change((Edit(0, "", "x"),)), by_tephra=True)
        operation = Operation(rev, "paste", "ada", store.session_id, "", [FILE], [Part(FILE, rev)])
        store.save([Entry(operation, [Landed(FILE, step, Text.of("x" * rev), None)])], {})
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
