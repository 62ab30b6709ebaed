"""Operations on whole files have the same dry run, review, history and undo as edits of text."""

import asyncio
import os

import pytest

from tests.support import at, lines, refused
from tests.support.file_tools import convert, delete, delete_folder, edit, folder, transfer
from tests.support.raw import kill_hub


async def converted(agent, **more):
    return (await convert(agent, ["d/a"], "utf-8", "utf-16", **more))[0]


OPERATIONS = {
    "copy": lambda agent, **more: transfer(agent, "copy", "d/a", "x/y/b", **more),
    "rename": lambda agent, **more: transfer(agent, "move", "d/a", "x/y/b", **more),
    "rename a folder": lambda agent, **more: transfer(agent, "move", "d", "e", **more),
    "delete": lambda agent, **more: delete(agent, "d/a", **more),
    "delete a dead link": lambda agent, **more: delete(agent, "link", **more),
    "delete a folder": lambda agent, **more: delete_folder(agent, "d", **more),
    "make a folder": lambda agent, **more: folder(agent, "create", "x/y", **more),
    "convert": converted,
}
each_operation = pytest.mark.parametrize("operate", OPERATIONS.values(), ids=OPERATIONS)


@pytest.fixture
def state(project, trash):
    project.write("d/a", "café\r\none\n").chmod(0o750)
    (project / "link").symlink_to("nowhere")

    def look():
        return {path: path.lstat().st_mode for path in project.root.rglob("*")}, project.snapshot()

    return look


@each_operation
async def test_a_dry_run_then_undo_and_redo(operate, state, agent):
    before = state()
    assert "op" not in await operate(agent, dry_run=True)
    assert (state(), await agent.history()) == (before, [])
    await operate(agent)
    after = state()
    assert after != before
    undone = await agent.undo()
    assert state() == before
    await agent.undo(undone["op"])
    assert state() == after


@each_operation
async def test_undo_after_the_hub_was_killed(operate, state, private_hub, new_agent, tmp_path):
    agent, before = await new_agent("--journal", tmp_path / "journal"), state()
    await edit(agent, "d/a", "one", "two")
    await operate(agent)
    await asyncio.to_thread(kill_hub, private_hub)
    await agent.undo()
    await agent.undo()
    assert state() == before


async def test_the_human_reviews_an_agents_undo_and_can_undo_too(state, agent, editor):
    before = state()
    await delete(agent, "d/a")
    await editor.configure(review=True)
    editor.reviewer = lambda message: asyncio.sleep(0, "Reject")
    await refused("rejected", agent.undo())
    await editor.command("tephra.undo")
    assert state() == before


async def test_undo_never_overwrites_or_drops_later_work(project, agent, trash):
    project.write("a", "one\n")
    copied = await transfer(agent, "copy", "a", "b")
    renamed = await transfer(agent, "move", "a", "c")
    deleted = await delete(agent, project.write("d", "old"))
    for name in "abd":
        project.write(name, "theirs")
    before = project.snapshot()
    for done in (copied, renamed, deleted):
        await refused("conflict", agent.undo(done["op"]))
    (project / "d").unlink()
    (trash / "d").unlink()
    assert "no longer in the trash" in (await refused("conflict", agent.undo()))["message"]
    assert project.snapshot() | {"d": b"theirs"} == before


SHOP = "def total(cart):\n    return sum(item.price for item in cart), 'euro'\n"
OTHER = "import logging\n\nlog = logging.getLogger(__name__)\n"


def save_atomically(project, name, text):
    project.write("new.tmp", text).replace(project / name)


@pytest.mark.parametrize("is_open", [False, True], ids=["closed", "open"])
async def test_a_rename_is_not_undone_on_an_unrelated_file(project, agent, editor, is_open):
    project.write("a", SHOP)
    await agent.call("move", file="a", to={"file": "b"})
    buffer = await editor.open("b") if is_open else None
    save_atomically(project, "b", OTHER)
    if buffer:
        await buffer.reload()
    assert "a different file" in (await refused("conflict", agent.undo()))["message"]
    assert "a different file" in (await editor.command("tephra.undoRun"))["error"]["cause"]
    assert project.snapshot() == {"b": OTHER.encode()}
    save_atomically(project, "b", SHOP)
    await agent.undo()
    assert project.snapshot() == {"a": SHOP.encode()}


async def test_a_rename_is_undone_after_any_edit_of_the_same_file(project, agent):
    formatted = SHOP.replace("    ", "\t").replace("'", '"').replace("(cart)", "( cart )")
    for number, text in enumerate([formatted, SHOP + OTHER * 3, SHOP[:16], ""]):
        project.write(name := f"a{number}", SHOP)
        await transfer(agent, "move", name, "b")
        save_atomically(project, "b", text)
        await agent.undo()
        assert project.text(name) == text

    project.write("a", SHOP)
    renamed = await transfer(agent, "move", "a", "b")
    await edit(agent, "b", SHOP, OTHER)
    save_atomically(project, "b", OTHER + "log.info(1)\n")
    await agent.undo(renamed["op"])
    assert project.text("a") == OTHER + "log.info(1)\n"


@pytest.mark.parametrize(("old", "new"), [("d/m.py", "e/m.py"), ("d", "e")])
async def test_history_and_revisions_follow_a_rename(old, new, project, agent):
    project.write("d/m.py", "one\ntwo\n")
    rev = (await agent.read("d/m.py")).rev
    pasted = await agent.paste("d/m.py", at(1, "one", text="zero\n"))
    await transfer(agent, "move", old, new)
    project.write("d/m.py", "zero\nanother file\n")

    assert pasted["op"] in [one["op"] for one in await agent.history(file="e/m.py")]
    await agent.cut("e/m.py", lines(2, 2, "two"), rev=rev)
    assert (await agent.undo(pasted["op"]))["notes"] == []
    assert project.snapshot() == {"e/m.py": b"one\n", "d/m.py": b"zero\nanother file\n"}


async def test_an_edit_to_a_deleted_file_waits_for_the_file(project, agent, trash):
    project.write("a", "one\n")
    edited = await edit(agent, "a", "one", "two")
    await delete(agent, "a")
    await refused("conflict", agent.undo(edited["op"]))
    await agent.undo()
    await agent.undo()
    assert project.snapshot() == {"a": b"one\n"}


async def test_two_hard_links_are_one_file(project, agent):
    os.link(project.write("a", "one\ntwo\nthree\nfour\n"), project / "b")
    result = await agent.move("a", lines(1, 1, "one"), to=at(4, "four", file="b"))
    assert project.text("a") == project.text("b") == "two\nthree\none\nfour\n"
    [report] = result["files"]
    assert (report["inserted"], report["line_count"]) == ([{"start_line": 3, "end_line": 3}], 5)
    assert report["rev"] == (await agent.read("b")).rev
    await agent.undo()
    assert project.text("b") == "one\ntwo\nthree\nfour\n"


@pytest.mark.parametrize("name", ["a", "b"])
@pytest.mark.parametrize("deleted", [False, True])
async def test_either_hard_link_comes_back(name, deleted, project, agent, trash):
    os.link(project.write("a", "one\ntwo\n"), project / "b")
    await agent.read("a")
    await agent.cut("b", lines(2, 2, "two"))
    await (delete(agent, name) if deleted else transfer(agent, "move", name, "c"))
    undo = await agent.undo()
    redo = await agent.undo(undo["op"])
    assert name not in project.snapshot()
    await agent.undo(redo["op"])
    await agent.undo()
    assert project.snapshot() == {"a": b"one\ntwo\n", "b": b"one\ntwo\n"}
    assert (project / "a").samefile(project / "b")


@pytest.mark.parametrize("order", ["ab", "ba"])
async def test_two_deleted_hard_links_both_come_back(order, project, agent, trash):
    os.link(project.write("a", "one\n"), project / "b")
    for name in order:
        await delete(agent, name)
    await agent.undo()
    await agent.undo()
    assert (project.snapshot(), trash.snapshot()) == ({"a": b"one\n", "b": b"one\n"}, {})


async def test_a_new_file_does_not_inherit_a_deleted_ones_history(
    project, trash, private_hub, new_agent, tmp_path
):
    project.write("a", "one\ntwo\n")
    agent = await new_agent("--journal", tmp_path / "journal")
    cut = await agent.cut("a", lines(2, 2, "two"))
    await delete(agent, "a")
    await agent.paste("a", at(1, text="other\n"), create=True)
    await asyncio.to_thread(kill_hub, private_hub)
    await refused("conflict", agent.undo(cut["op"]))
    for _ in range(3):
        await agent.undo()
    assert project.snapshot() == {"a": b"one\ntwo\n"}
