"""An editor that restores its unsaved text is waited for, so nothing is written beneath that."""

import asyncio
import sys

import pytest

from tests.support import NEOVIM, at, lines, refused, until
from tests.support.hub import HUB_COMMAND
from tests.support.plugin import Plugin


@pytest.fixture(autouse=True)
def files(project):
    project.write("src/a", "one\n")
    project.write("b", "bee\n")


@pytest.fixture
def window(new_editor):
    """`await window()` connects an editor in which `src/a` is unsaved and `b` is clean."""

    async def connect(restores=True):
        editor = await new_editor(kind=Plugin, settings={"restoresUnsaved": restores})
        buffer = await editor.open("src/a", text="typed\none\n")
        await editor.open("b")
        return editor, buffer

    return connect


@pytest.fixture
def gone(hub, project, window):
    """`await gone()` leaves the hub as it is between the two windows of a reload."""

    def is_absent(status):
        return all(str(project.root) not in one["folders"] for one in status["editors"])

    async def leave(how="close", restores=True):
        editor, _ = await window(restores)
        await getattr(editor, how)()
        await until(lambda: asyncio.to_thread(hub.status), is_absent)

    return leave


async def waiting(call, agent):
    """Starts a call, and checks that an edit of a clean file gets past it."""
    task = asyncio.create_task(call)
    await asyncio.sleep(0.3)
    await agent.paste("b", at(1, "bee", text="new\n"))
    assert not task.done()
    return task


@pytest.mark.parametrize("leaving", ["close", "crash"])
async def test_an_edit_lands_in_the_restored_buffer(
    project, agent, new_agent, window, gone, leaving
):
    await gone(leaving)
    cutting = await waiting(agent.cut("src/a", lines(2, 2, "one")), await new_agent())
    _, buffer = await window()
    await cutting
    assert (buffer.text, project.text("src/a")) == ("typed\n", "one\n")


async def test_a_clean_copy_in_another_editor_does_not_end_the_wait(
    agent, new_agent, new_editor, window, gone
):
    await gone()
    await (await new_editor(NEOVIM)).open("src/a")
    reading = await waiting(agent.read("src/a"), await new_agent())
    await window()
    assert (await reading).lines[1] == "typed"


async def test_a_copy_has_the_restored_text(project, new_agent, window, gone):
    agent = await new_agent("--tools", "files")
    await gone()
    copy = agent.call("file_ops", action="copy", source_path="src/a", destination_path="c")
    copying = await waiting(copy, await new_agent())
    await window()
    await copying
    assert project.text("c") == "typed\none\n"


async def test_its_folder_is_not_deleted_meanwhile(project, new_agent, window, gone):
    agent = await new_agent("--tools", "files")
    await gone()
    sure = {"confirm_token": "delete:src", "allow_nonempty": True}
    deletion = agent.call("dir_ops", action="delete", dir_path="src", **sure)
    deleting = await waiting(refused("conflict", deletion), await new_agent())
    await window()
    await deleting
    assert project.text("src/a") == "one\n"


@pytest.mark.parametrize(("restores", "seconds"), [(True, 0.5), (False, 3_600)])
async def test_the_disk_is_used_when_the_text_does_not_come_back(
    private_hub, project, new_agent, gone, restores, seconds
):
    patience = f"from tephra.workspace import away_editors as m; m.RESTORE_SECONDS = {seconds}"
    program = f"{patience}; from tephra.cli import main; main()"
    private_hub.start([sys.executable, "-P", "-c", program, *HUB_COMMAND[1:]])
    await gone(restores=restores)
    await (await new_agent()).cut("src/a", lines(1, 1, "one"))
    assert project.text("src/a") == ""
