"""An editor that restores its unsaved text is waited for, so nothing is written beneath that."""

import asyncio

import pytest

from tests.support import NEOVIM, Project, at, lines, refused, until
from tests.support.plugin import Plugin

RESTORE_SECONDS = "tephra.workspace.away_editors.RESTORE_SECONDS"


@pytest.fixture(autouse=True)
def files(project):
    project.write("src/a", "one\n")


@pytest.fixture
def window(new_editor):
    """`await window()` connects an editor in which a file is unsaved."""

    async def connect(name="src/a", text="typed\none\n", restores=True):
        editor = await new_editor(kind=Plugin, settings={"restoresUnsaved": restores})
        return editor, await editor.open(name, text=text)

    return connect


@pytest.fixture
def gone(hub, window):
    """`await gone()` leaves the hub as it is between the two windows of a reload."""

    async def leave(*file, how="close", **options):
        editor, _ = await window(*file, **options)

        async def windows():
            editors = (await asyncio.to_thread(hub.status))["editors"]
            return sum(str(editor.folder) in one["folders"] for one in editors)

        before = await windows()
        await getattr(editor, how)()
        await until(windows, lambda count: count < before)

    return leave


@pytest.fixture
def waiting(tmp_path, new_agent):
    """Starts a call, and checks that an edit in another project gets past it."""

    async def start(call):
        task, other = asyncio.create_task(call), Project(tmp_path / "other")
        other.write("b", "bee\n")
        await (await new_agent(cwd=other.root)).paste("b", at(1, "bee", text="new\n"))
        assert not task.done()
        return task

    return start


@pytest.mark.parametrize("how", ["close", "crash"])
async def test_an_edit_lands_in_the_restored_buffer(project, agent, window, gone, waiting, how):
    await gone(how=how)
    cutting = await waiting(agent.cut("src/a", lines(2, 2, "one")))
    _, buffer = await window()
    await cutting
    assert (buffer.text, project.text("src/a")) == ("typed\n", "one\n")


async def test_an_import_that_is_only_in_unsaved_text_is_mended(
    project, agent, window, gone, waiting
):
    project.write("a.py", "def f():\n    pass\n")
    project.write("b.py", "")
    project.write("user.py", "")
    await gone("user.py", "from a import f\n")
    to = {"file": "b.py", "at": "end"}
    moving = await waiting(agent.move("a.py", {"symbol": "f"}, to=to, imports=True))
    _, buffer = await window("user.py", "from a import f\n")
    await moving
    assert buffer.text == "from b import f\n"


async def test_clean_copies_in_other_editors_do_not_end_the_wait(
    agent, new_editor, window, gone, waiting
):
    await window(text=None)
    await gone()
    await (await new_editor(NEOVIM)).open("src/a")
    reading = await waiting(agent.read("src/a"))
    await window()
    assert (await reading).lines[1] == "typed"


async def test_a_copy_has_the_restored_text(project, new_agent, window, gone, waiting):
    agent = await new_agent("--tools", "files")
    await gone()
    copy = agent.call("file_ops", action="copy", source_path="src/a", destination_path="c")
    copying = await waiting(copy)
    await window()
    await copying
    assert project.text("c") == "typed\none\n"


async def test_its_folder_is_not_deleted_meanwhile(project, new_agent, window, gone, waiting):
    agent = await new_agent("--tools", "files")
    await gone()
    sure = {"confirm_token": "delete:src", "allow_nonempty": True}
    deletion = agent.call("dir_ops", action="delete", dir_path="src", **sure)
    deleting = await waiting(refused("conflict", deletion))
    await window()
    await deleting
    assert project.text("src/a") == "one\n"


@pytest.mark.parametrize(("restores", "seconds"), [(True, 0.5), (False, 3_600)])
async def test_the_disk_is_used_when_the_text_does_not_come_back(
    private_hub, project, new_agent, gone, restores, seconds
):
    private_hub.start_with(RESTORE_SECONDS, seconds)
    await gone(restores=restores)
    await (await new_agent()).cut("src/a", lines(1, 1, "one"))
    assert project.text("src/a") == ""


@pytest.mark.parametrize("early", [False, True], ids=["after it left", "before it left"])
async def test_nothing_waits_once_the_text_is_back(private_hub, new_agent, window, gone, early):
    private_hub.start_with(RESTORE_SECONDS, 3_600)
    back = await window() if early else None
    await gone()
    editor, buffer = back or await window()
    await buffer.close()
    await editor.sync()
    assert (await (await new_agent()).read("src/a")).lines[1] == "one"


async def test_a_stop_ends_the_wait(private_hub, project, new_agent, gone, waiting):
    private_hub.start_with(RESTORE_SECONDS, 3_600)
    agent = await new_agent()
    await gone()
    cutting = await waiting(refused("io_error", agent.cut("src/a", lines(1, 1, "one"))))
    await asyncio.to_thread(private_hub.run, "stop")
    await cutting
    assert project.text("src/a") == "one\n"
