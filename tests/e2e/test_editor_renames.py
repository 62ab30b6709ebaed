"""History follows a rename in the editor, and a buffer follows a rename by an agent."""

import asyncio
from itertools import permutations

import pytest

from tests.support import NEOVIM, at, lines, refused
from tests.support.file_tools import transfer


@pytest.fixture
async def agent(new_agent):
    return await new_agent("--tools", "all")


@pytest.mark.parametrize("order", list(permutations(["close", "open", "report"])), ids=" ".join)
@pytest.mark.parametrize(("old", "new", "file"), [("d/m", "d/n", "d/n"), ("d", "e", "e/m")])
async def test_undo_and_activity_follow_the_humans_rename(
    order, old, new, file, project, agent, editor
):
    project.write("source", "moved\nstays\n")
    project.write("d/m", "one\n")
    buffer = await editor.open("d/m")
    await agent.move("source", lines(1, 1, "moved"), to=at(1, "one", file="d/m"))
    await buffer.save()

    (project / old).rename(project / new)
    for step in order:
        if step == "close":
            await buffer.close()
            await refused("not_found", agent.read("d/m"))
        elif step == "open":
            renamed = await editor.open(file)
        else:
            await editor.report_rename(project / old, project / new)

    [operation] = (await editor.command("tephra.history"))["operations"]
    assert (operation["undoable"], operation["files"][0]["uri"]) == (True, renamed.uri)
    await renamed.type("typed\n", after="one\n")
    await agent.undo()
    assert (renamed.text, project.text("source")) == ("one\ntyped\n", "moved\nstays\n")


@pytest.mark.parametrize("echo", ["before the answer", "after the call", "never"])
async def test_a_clean_buffer_follows_an_agents_rename(echo, project, agent, editor):
    async def rename_and_echo(editor, edit):
        applied = editor.apply(edit)
        await editor.report_rename(project / "m", project / "n")
        return applied

    project.write("m", "one\n")
    pasted = await agent.paste("m", at(1, "one", text="pasted\n"))
    await editor.open("m")
    if echo == "before the answer":
        editor.script(rename_and_echo)
    await transfer(agent, "move", "m", "n")
    await refused("not_found", agent.read("m"))
    if echo == "after the call":
        await editor.report_rename(project / "m", project / "n")

    [buffer] = editor.buffers.values()
    await agent.undo(pasted["op"])
    assert (buffer.path, buffer.text) == (project / "n", "one\n")


async def test_a_rename_with_no_echo_does_not_hide_the_humans_own(project, agent, editor):
    project.write("m", "one\n")
    pasted = await agent.paste("m", at(1, "one", text="pasted\n"))
    await editor.open("m")
    await transfer(agent, "move", "m", "n")
    await agent.undo()
    await next(iter(editor.buffers.values())).close()
    (project / "m").rename(project / "n")
    await editor.report_rename(project / "m", project / "n")
    await agent.undo(pasted["op"])
    assert project.snapshot() == {"n": b"one\n"}


@pytest.mark.parametrize("answer", [True, False])
async def test_a_rename_that_the_editor_skips_is_made_on_disk(answer, project, agent, editor):
    project.write("m", "one\n")
    await editor.open("m")
    editor.script(lambda *_: asyncio.sleep(0, answer))
    await transfer(agent, "move", "m", "n")
    assert project.snapshot() == {"n": b"one\n"}


async def test_a_file_that_is_open_through_a_link_is_renamed_itself(project, agent, editor):
    project.write("m", "one\n")
    (project / "link").symlink_to("m")
    await editor.open("link")
    await transfer(agent, "move", "m", "n")
    assert (project.text("n"), (project / "link").is_symlink()) == ("one\n", True)


async def test_neovim_with_no_plugin_is_not_asked_to_write_a_stale_buffer(
    project, agent, new_editor
):
    project.write("m", "one\n")
    editor = await new_editor(NEOVIM)
    await editor.open("m")
    project.write("m", "checked out\n")
    await transfer(agent, "move", "m", "n")
    assert (editor.requests, project.snapshot()) == ([], {"n": b"checked out\n"})
