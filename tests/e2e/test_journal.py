"""What a session gets back from `--journal`."""

import asyncio
import shutil

import pytest

from tests.support import at, lines, refused
from tests.support.journal import Journal
from tests.support.raw import kill_hub

TEXT = "".join(f"line {number}\n" for number in range(1, 10))


@pytest.fixture
def journal(tmp_path, hub):
    return Journal(tmp_path / "journal.db", hub)


@pytest.fixture
def restart(private_hub):
    async def stop(*agents, reboot=False):
        await asyncio.gather(*(agent.close() for agent in agents))
        await asyncio.to_thread(private_hub.stop)
        if reboot:
            shutil.rmtree(private_hub.runtime_dir)

    return stop


async def test_slots_history_and_undo_outlive_the_hub(restart, journal, project, new_agent):
    project.write("a", TEXT.replace("\n", "\r\n"))
    project.write("b", "x\n")
    agent = await new_agent(*journal.flags())
    await agent.copy("a", lines(1, 1, "line 1", slot="it's; --"))
    await agent.move("a", lines(9, 9, "line 9"), to=at(1, file="new/c"), create=True)
    await agent.call("cut_lines", file_path="a", start_line=4, end_line=5)
    await agent.call("paste_lines", targets=[{"file_path": "b", "target_line": 1}])

    async def remembered():
        """A journal does not store runs."""
        history = await agent.history()
        runs.append({one.pop("run") for one in history})
        return history, await agent.slots(), await agent.call("show_clipboard")

    runs = []
    before = await remembered()
    await restart(agent)
    assert journal.log() == before[0]
    project.write("a", "above\r\n" + project.text("a"))
    project.write("b", project.text("b") + "below\n")

    agent = await new_agent(*journal.flags())
    assert await remembered() == before
    assert [len(numbers) for numbers in runs] == [1, 1]
    await agent.call("undo_last_paste", restore_cut=True)
    undone = await agent.undo()
    after = {"a": f"above\n{TEXT}".replace("\n", "\r\n").encode(), "b": b"x\nbelow\n"}
    assert project.snapshot() == after
    await restart(agent)

    agent = await new_agent(*journal.flags())
    await refused("nothing_to_undo", agent.undo())
    await agent.undo(undone["op"])
    assert project.text("new/c") == "line 9\r\n"


async def test_undo_after_a_restart_refuses_where_its_text_changed(
    restart, journal, project, new_agent, new_editor
):
    project.write("a", TEXT)
    agent = await new_agent(*journal.flags())
    first = await agent.paste("a", at(2, "line 2", text="first\n"))
    await agent.paste("a", at(8, "line 7", whole_lines=True, text="second\n"))
    await restart(agent)
    buffer = await (await new_editor()).open("a")
    await buffer.replace("second", "second thoughts")

    agent = await new_agent(*journal.flags())
    error = await refused("conflict", agent.undo())
    assert await agent.slot(error["regions"][0]["slot"]) == "line 7\n"
    assert ("line 7\n",) in journal.sql("SELECT text FROM slots")
    await agent.undo(first["op"])
    assert buffer.text == TEXT.replace("line 7", "second thoughts")


async def test_edits_of_edits_unwind_across_restarts_and_sessions(
    restart, journal, project, new_agent
):
    project.write("a", TEXT)
    ada, bob = [await new_agent(*journal.flags(name)) for name in ("ada", "bob")]
    await ada.paste("a", at(2, "line 2", text="one\n"))
    await bob.cut("a", lines(8, 8, "line 7"))
    await ada.paste("a", at(2, "one", end_char=1, text="O"))
    await restart(ada, bob)
    project.write("a", project.text("a") + "outside\n")
    ada = await new_agent(*journal.flags("ada"))
    await ada.paste("a", at(2, "One", end_char=2, text="Tw"))
    await ada.undo()
    await ada.undo()
    await restart(ada)

    bob, ada = [await new_agent(*journal.flags(name)) for name in ("bob", "ada")]
    await ada.undo()
    await bob.undo()
    assert project.text("a") == TEXT + "outside\n"


@pytest.mark.parametrize("later", ["cp1252", "utf-8"])
async def test_undo_after_a_restart_writes_the_files_encoding(
    restart, journal, project, new_agent, later
):
    project.write("a", "one\ntwo\ncafé\n".encode("cp1252"))
    agent = await new_agent(*journal.flags())
    await agent.cut("a", lines(3, 3, "caf"), encoding="cp1252")
    await restart(agent)
    # Either nothing tells the encoding any more, or the file has become UTF-8.
    top = "plain\n" if later == "cp1252" else "déjà vu\n"
    project.write("a", f"{top}one\ntwo\n")
    await (await new_agent(*journal.flags())).undo()
    assert project.bytes("a") == f"{top}one\ntwo\ncafé\n".encode(later)


async def test_each_relay_gets_its_own_session_back_from_a_killed_hub(
    private_hub, journal, project, new_agent
):
    project.write("a", TEXT)
    agents = [await new_agent(*journal.flags(name)) for name in ("ada", "ada", None)]
    for number, agent in enumerate(agents, 1):
        await agent.copy("a", lines(number, number, "line"))
    await agents[0].cut("a", lines(9, 9, "line 9", slot="cut"))
    await asyncio.to_thread(kill_hub, private_hub)
    assert [await agent.slot() for agent in agents] == ["line 1\n", "line 2\n", "line 3\n"]
    await agents[0].undo()
    assert project.text("a") == TEXT


async def test_old_numbers_are_never_taken_for_new_ones(restart, journal, project, new_agent):
    for name in "ab":
        project.write(name, TEXT)
    agent = await new_agent(*journal.flags())
    old = [(await agent.cut("a", lines(1, 1, "line")))["op"] for _ in range(3)]
    await restart(agent, reboot=True)

    other = await new_agent()
    assert (await other.cut("b", lines(1, 1, "line")))["op"] == old[0]
    agent = await new_agent(*journal.flags())
    await refused("permission_denied", agent.undo(old[0]))
    new = [(await agent.undo())["op"] for _ in old] + [(await other.undo())["op"]]
    assert min(new) > max(old)
    assert project.text("a") == project.text("b") == TEXT
    numbers = [one["op"] for one in await agent.history()]
    assert len(set(numbers)) == 8
    assert {one["op"] for one in journal.log()} == set(numbers) - {old[0], new[-1]}


async def test_only_the_same_name_resumes_and_only_within_its_roots(
    tmp_path, journal, project, new_agent
):
    project.write("a", TEXT)
    agent = await new_agent(*journal.flags())
    await agent.cut("a", lines(1, 1, "line 1"))
    await agent.close()
    (tmp_path / "elsewhere").mkdir()
    for flags in (
        journal.flags("bob"),
        journal.flags(None),
        ("--name", "ada"),
        (*journal.flags(), "--root", tmp_path / "elsewhere"),
    ):
        stranger = await new_agent(*flags)
        assert await stranger.slots() == {}
        await refused({"nothing_to_undo", "outside_roots"}, stranger.undo())
        await stranger.close()
    agent = await new_agent(*journal.flags())
    assert await agent.slot() == "line 1\n"
    assert len(await agent.history()) == 1
    await agent.undo()
    assert project.text("a") == TEXT


async def test_the_humans_undo_is_stored_but_not_what_they_typed_and_removed(
    journal, project, new_agent, editor
):
    project.write("a", TEXT)
    buffer = await editor.open("a")
    agent = await new_agent(*journal.flags())
    await agent.cut("a", lines(1, 1, "line 1"))
    await buffer.type("hunter2", after="line 5")
    await buffer.replace("hunter2", "")
    await editor.command("tephra.undo")
    await agent.slots()
    logged = [(one["tool"], one["undone"]) for one in journal.log()]
    assert logged == [("undo", False), ("cut", True)]
    assert b"hunter2" not in journal.path.read_bytes()


async def test_an_edit_costs_its_own_size_after_the_first(journal, project, new_agent):
    project.write("a", "".join(f"line {number}\n" for number in range(100_000)))
    agent = await new_agent(*journal.flags())
    await agent.cut("a", lines(1, 1, "line"))
    first = journal.path.stat().st_size
    for _ in range(20):
        project.write("a", project.text("a") + "more\n")
        await agent.cut("a", lines(1, 1, "line"))
    assert journal.path.stat().st_size - first < 50_000


async def test_a_failed_write_is_a_note_and_is_made_up_for(restart, journal, project, new_agent):
    project.write("a", TEXT)
    agent = await new_agent(*journal.flags())
    await agent.cut("a", lines(1, 1, "line 1"))
    journal.sql("CREATE TRIGGER full AFTER INSERT ON slots BEGIN SELECT RAISE(FAIL, 'full'); END")
    result = await agent.cut("a", lines(1, 1, "line 2"))
    assert project.text("a").startswith("line 3")
    assert "may be forgotten" in result["notes"][-1]
    assert len(journal.log()) == 1
    journal.sql("DROP TRIGGER full")
    assert (await agent.cut("a", lines(1, 1, "line 3")))["notes"] == []
    await restart(agent)
    agent = await new_agent(*journal.flags())
    for _ in range(3):
        await agent.undo()
    assert project.text("a") == TEXT


@pytest.mark.parametrize("destination", ["a", "b"])
async def test_a_restored_cut_still_cancels_out_after_a_restart(
    restart, journal, project, new_agent, destination
):
    project.write("a", TEXT)
    project.write("b", TEXT)
    agent = await new_agent(*journal.flags())
    await agent.paste("a", at(2, "line 2", text="new\n"))
    await agent.call("cut_lines", file_path="a", start_line=1, end_line=3)
    await agent.call("paste_lines", targets=[{"file_path": destination, "target_line": 4}])
    await agent.call("undo_last_paste", restore_cut=True)
    await restart(agent)
    reverting = journal.sql("SELECT file FROM steps WHERE reverts IS NOT NULL")
    assert len(reverting) == len({"a", destination})
    await (await new_agent(*journal.flags())).undo()
    assert project.text("a") == project.text("b") == TEXT
