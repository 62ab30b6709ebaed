"""An editor that is stopped, as by Ctrl-Z, whether or not it says so."""

import asyncio
import signal
import subprocess

import psutil
import pytest

from tests.support import NEOVIM, at, lines, refused, until
from tests.support.plugin import Plugin
from tests.support.raw import kill_hub


class Process:
    """Stands for the editor's own process, since the simulated editor runs in the test's."""

    def __init__(self, child):
        self.pid = child.pid
        self._child = child

    async def suspend(self, suspended=True):
        async def is_stopped():
            return psutil.Process(self.pid).status() == psutil.STATUS_STOPPED

        self._child.send_signal(signal.SIGSTOP if suspended else signal.SIGCONT)
        await until(is_stopped, lambda stopped: stopped == suspended)


@pytest.fixture
def process():
    with subprocess.Popen(["sleep", "600"]) as child:
        yield Process(child)
        child.kill()


@pytest.fixture(params=["says so", "just stops"])
async def stoppable(request, new_editor, process):
    """An editor with a plugin, and the function that suspends it."""
    plugin = await new_editor(kind=Plugin, pid=process.pid)
    return plugin, plugin.suspend if request.param == "says so" else process.suspend


@pytest.fixture(autouse=True)
def files(project):
    project.write("a", "one\ntwo\n")
    project.write("b", "bee\n")


async def test_clean_buffers_are_edited_on_disk_and_reloaded(project, agent, stoppable):
    plugin, suspend = stoppable
    a, b = await plugin.open("a"), await plugin.open("b")
    await suspend()
    await agent.move("a", lines(1, 1, "one"), to=at(1, "bee", file="b"))
    await agent.paste("a", at(1, "two", text="new\n"))
    assert (project.text("a"), project.text("b")) == ("new\ntwo\n", "one\nbee\n")
    assert (plugin.requests, plugin.prepared) == ([], [])

    await plugin.sync()
    plugin.heard["reload"].clear()
    await suspend(False)
    await plugin.hears("reload", lambda all: {one.uri for one in all} == {a.uri, b.uri})
    await a.reload()
    await agent.undo()
    assert a.text == "two\n"


async def test_unsaved_changes_are_read_but_not_edited(project, agent, new_agent, stoppable):
    plugin, suspend = stoppable
    a = await plugin.open("a")
    await a.type("typed\n")
    await suspend()
    assert (await agent.read("a")).lines[1] == "typed"
    for edit in (
        agent.move("a", lines(2, 2, "one"), to=at(1, "bee", file="b")),
        agent.call("move", file="a", to={"file": "c"}),
    ):
        error = await refused("editor_busy", edit)
        assert "resume it (fg) and save" in error["message"]
    assert (project.text("a"), project.text("b")) == ("one\ntwo\n", "bee\n")
    assert await agent.history() == []

    await suspend(False)
    refusals = (await plugin.command("tephra.history"))["refused"]
    assert [one["reason"] for one in refusals] == ["editor suspended"] * 2
    await agent.cut("a", lines(2, 2, "one"))
    assert a.text == "typed\ntwo\n"


async def test_typing_that_beats_the_reload_stays_and_is_warned_of(project, agent, stoppable):
    plugin, suspend = stoppable
    b = await plugin.open("b")
    await suspend()
    await agent.move("a", lines(1, 1, "one"), to=at(1, "bee", file="b"))
    await b.type("x")
    await suspend(False)
    await plugin.shown("b changed on disk while it had unsaved changes")
    assert (b.text, project.text("b"), plugin.requests) == ("xbee\n", "one\nbee\n", [])

    # Saving now overwrites the moved text, so the human must be able to get it back.
    await b.save()
    await plugin.status(lambda now: now.warnings)
    await plugin.command("tephra.restore")
    assert (project.text("a"), project.text("b")) == ("one\ntwo\n", "xbee\n")


async def test_with_no_plugin_the_human_is_told_what_to_reload(project, agent, new_editor, process):
    editor = await new_editor(NEOVIM, pid=process.pid)
    await editor.open("a")
    await editor.open("b")
    await process.suspend()
    await agent.cut("a", lines(1, 1, "one"))
    await agent.call("move", file="b", to={"file": "c"})
    assert (project.text("a"), project.text("c"), editor.requests) == ("two\n", "bee\n", [])
    await process.suspend(False)
    await editor.shown("changed a on disk")
    await editor.shown("moved or deleted b")


async def test_a_review_does_not_wait_for_a_suspended_editor(project, agent, stoppable):
    plugin, suspend = stoppable
    await plugin.configure(review=True)
    await suspend()
    error = await refused("rejected", agent.cut("a", lines(1, 1, "one")))
    assert "suspended" in error["message"]
    assert project.text("a") == "one\ntwo\n"


async def test_an_editor_that_is_awake_takes_the_edit(agent, new_editor):
    asleep, awake = await new_editor(kind=Plugin), await new_editor(NEOVIM)
    await asleep.open("a")
    buffer = await awake.open("a")
    await asleep.suspend()
    await agent.cut("a", lines(1, 1, "one"))
    assert (buffer.text, asleep.requests) == ("two\n", [])


async def test_a_new_hub_knows_of_the_suspension(private_hub, project, agent, new_editor):
    plugin = await new_editor(kind=Plugin)
    a = await plugin.open("a")
    plugin.client.protocol.notify("tephra/bufferState", {"uri": a.uri, "unsaved": False})
    await plugin.suspend()
    await asyncio.to_thread(kill_hub, private_hub)
    await agent.cut("a", lines(1, 1, "one"))
    assert (project.text("a"), plugin.requests) == ("two\n", [])
