"""The journal as a file: who can read it, what leaves it, and what happens when it is unusable."""

import asyncio
import os
import shutil
import signal
import sqlite3
import stat
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.support import Hub, Refusal, at, lines, until
from tests.support.hub import PATIENCE
from tests.support.journal import Journal

VERSION_1 = Path(__file__).parent.parent / "fixtures" / "journal-v1.db"
VERSION_2 = VERSION_1.with_name("journal-v2.db")
TABLES = ("sessions", "operations", "slots", "files", "steps", "edits", "parts")


@pytest.fixture
def journal(tmp_path, hub):
    return Journal(tmp_path / "a journal?#%.db", hub)


def ago(hours):
    return (datetime.now(UTC) - timedelta(hours=hours)).isoformat(timespec="microseconds")


def start_relay(hub, project, path):
    return hub.run("mcp", "--journal", path, "--name", "ada", cwd=project.root, input="")


async def test_idle_sessions_leave_the_file_with_all_their_text(hub, journal, project, new_agent):
    for name in ("ada", "bob"):
        project.write(name, f"{name}'s secret\n" * 2_000)
        agent = await new_agent(*journal.flags(name))
        await agent.cut(name, lines(1, 1_000, name))
        await agent.close()
    # Connecting has waited for the others to leave; a connected session is never idle.
    connected = await new_agent(*journal.flags("cy"))
    journal.sql("UPDATE sessions SET last_active = ?", ago(24.1))
    journal.sql("UPDATE sessions SET last_active = ? WHERE name = 'bob'", ago(23.9))
    assert len(journal.log()) == 2

    assert await (await new_agent(*journal.flags("ada"))).slots() == {}
    await connected.copy("bob", lines(1, 1, "bob"))
    stored = b"".join(path.read_bytes() for path in journal.files())
    assert b"ada's secret" not in stored
    assert b"bob's secret" in stored
    counts = [journal.sql(f"SELECT count(*) FROM {table}")[0][0] for table in TABLES]
    assert counts == [3, 2, 2, 1, 1, 1, 1]


async def test_a_hub_killed_in_mid_write_leaves_it_whole(private_hub, journal, project, new_agent):
    journal.path.touch(0o644)
    text = "".join(f"line {number}\n" for number in range(400_000))
    project.write("a", text)
    agent = await new_agent(*journal.flags())
    pid = private_hub.status()["hub"]["pid"]
    answered = [await agent.copy("a", lines(1, 400_000, "line"))]

    async def paste_for_ever():
        with pytest.raises(Refusal, match="outcome_unknown"):
            while True:
                answered.append(await agent.paste(f"copy{len(answered)}", at(1), create=True))

    def kill_once_half_written():
        rollback, size = Path(f"{journal.path}-journal"), journal.path.stat().st_size
        while not give_up:
            if not rollback.exists():
                size = journal.path.stat().st_size
            elif journal.path.stat().st_size > size:
                os.kill(pid, signal.SIGSTOP)
                if rollback.exists():
                    return os.kill(pid, signal.SIGKILL)
                os.kill(pid, signal.SIGCONT)
        return None

    give_up = False
    try:
        async with asyncio.timeout(PATIENCE):
            await asyncio.gather(paste_for_ever(), asyncio.to_thread(kill_once_half_written))
    finally:
        give_up = True
    assert len(journal.files()) == 3
    assert {stat.S_IMODE(path.stat().st_mode) for path in journal.files()} == {0o600}
    assert [one["op"] for one in journal.log()] == [one["op"] for one in reversed(answered)]
    assert journal.sql("PRAGMA integrity_check") == [("ok",)]
    assert journal.sql("PRAGMA foreign_key_check") == []
    await agent.paste("again", at(1), create=True)
    assert project.text("again") == text


def not_sqlite(journal):
    journal.path.write_text("My notes\n")


def foreign(journal):
    journal.path.unlink()
    journal.sql("PRAGMA journal_mode = WAL")
    journal.sql("CREATE TABLE sessions (id)")


def newer(journal):
    journal.sql("PRAGMA user_version = 1000")


def truncated(journal):
    os.truncate(journal.path, 10_000)


def overwritten(journal):
    with journal.path.open("r+b") as file:
        file.seek(8192)
        file.write(b"\xff" * 8192)


def malformed(journal):
    journal.sql("UPDATE sessions SET last_active = ?", ago(0))
    journal.sql("UPDATE operations SET time = 'noon'")


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (not_sqlite, "not a Tephra journal"),
        (foreign, "not a Tephra journal"),
        (newer, "from a newer Tephra"),
        (truncated, "corrupt"),
        (overwritten, "corrupt"),
        (malformed, "corrupt"),
    ],
)
def test_an_unusable_file_is_refused_and_left_as_it_is(hub, journal, project, spoil, problem):
    shutil.copy(VERSION_1, journal.path)
    spoil(journal)
    before = journal.path.read_bytes()
    for done in (
        start_relay(hub, project, journal.path),
        hub.run("log", "--journal", journal.path),
    ):
        assert (done.returncode, done.stdout) == (1, "")
        assert f"The journal {journal.path} is {problem}" in done.stderr
        assert "Traceback" not in done.stderr
    assert journal.path.read_bytes() == before


def test_a_path_that_can_be_no_journal_is_refused(hub, tmp_path, project):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        assert "is not a file" in start_relay(hub, project, path).stderr
    assert start_relay(hub, project, tmp_path / "no" / "folder.db").returncode == 2
    assert "No such file" in hub.run("log", "--journal", tmp_path / "none").stderr
    assert not (tmp_path / "none").exists()


def test_a_locked_file_is_refused_until_it_is_free(hub, journal, project):
    shutil.copy(VERSION_1, journal.path)
    with closing(sqlite3.connect(journal.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        done = start_relay(hub, project, journal.path)
    assert done.returncode == 1
    assert "is locked by another program" in done.stderr
    assert journal.path.read_bytes() == VERSION_1.read_bytes()
    assert start_relay(hub, project, journal.path).returncode == 0


async def test_two_hubs_take_turns(journal, project, new_agent):
    agent = await new_agent(*journal.flags())
    with Hub() as second:

        def ask():
            return asyncio.to_thread(start_relay, second, project, journal.path)

        assert "is locked by another hub" in (await ask()).stderr
        await agent.close()
        await until(ask, lambda done: done.returncode == 0)


def test_log_needs_no_hub_and_changes_nothing(private_hub, journal):
    journal.path.touch()
    assert journal.log() == []
    assert journal.path.read_bytes() == b""
    shutil.copy(VERSION_1, journal.path)
    assert "cut_lines" in private_hub.run("log", "--journal", journal.path).stdout
    assert journal.path.read_bytes() == VERSION_1.read_bytes()
    assert private_hub.status()["hub"] is None


async def test_a_journal_of_version_1_resumes(private_hub, journal, project, new_agent):
    """It was made in /project, from a.py and b.py as they are at the end of this test.

    The shared hub may remember the same session from another copy of the fixture.
    """
    shutil.copy(VERSION_1, journal.path)
    journal.sql("UPDATE sessions SET last_active = ?", ago(0))
    for column in ("operations.paths", "slots.source", "files.path", "parts.path", "parts.made"):
        table, name = column.split(".")
        moved = f"replace({name}, '/project', ?)"
        journal.sql(f"UPDATE {table} SET {name} = {moved}", str(project.root))
    project.write("a.py", "# by hand\r\nimport os\r\n")
    project.write("b.py", "x = 1\ndef é():\n    pass\n")
    project.write("new/c.py", "y = 2\n")

    agent = await new_agent(*journal.flags())
    history = [(one["tool"], one["undone"]) for one in await agent.history()]
    assert history == [
        *(("paste_lines", False), ("cut_lines", False), ("undo", False)),
        *(("cut", True), ("move", False), ("copy", False)),
    ]
    assert await agent.slot("function") == await agent.slot() == "def é():\r\n    pass\r\n"
    await agent.call("undo_last_paste", restore_cut=True)
    await agent.undo()
    assert project.snapshot() == {
        "a.py": "# by hand\r\nimport os\r\ndef é():\r\n    pass\r\n".encode(),
        "b.py": b"x = 1\ny = 2\n",
    }


async def test_a_journal_of_version_2_resumes(private_hub, journal, project, new_agent):
    """It was made in /project: a move, a rename, a conversion, a new folder, and an undone copy."""
    shutil.copy(VERSION_2, journal.path)
    journal.sql("UPDATE sessions SET last_active = ?", ago(0))
    paths = ("operations.paths", "slots.source", "files.path", "parts.path")
    for column in (*paths, "file_parts.path", "file_parts.arguments"):
        table, name = column.split(".")
        moved = f"replace({name}, '/project', ?)"
        journal.sql(f"UPDATE {table} SET {name} = {moved}", str(project.root))
    project.write("a.py", b'x = "\xe9"\n')
    project.write("new/c.py", "y = 1\r\n\r\n\r\ndef f():\r\n    pass\r\n")
    (project / "empty").mkdir()

    agent = await new_agent(*journal.flags())
    assert await agent.slot("function") == "def f():\n    pass\n"
    await agent.undo((await agent.history())[0]["op"])
    assert project.bytes("d.py") == project.bytes("a.py")
    for _ in range(5):
        await agent.undo()
    assert sorted(path.name for path in project.root.iterdir()) == ["a.py", "b.py"]
    assert project.text("a.py") == 'x = "é"\n\n\ndef f():\n    pass\n'
    assert project.text("b.py") == "y = 1\r\n"
