"""Two names of one file, and what happens when a save by rename parts them."""

import os

import pytest

from tests.support import Project, at, lines, refused
from tests.support.file_tools import convert
from tests.support.plugin import Plugin

TEXT = "one\ntwo\nthree\n"


@pytest.fixture(autouse=True)
async def linked(project, agent):
    os.link(project.write("first", TEXT), project / "second")
    await agent.read("first")


def save_by_rename(project, name, text):
    project.write("temporary", text).replace(project / name)


@pytest.mark.parametrize(
    ("saved", "renamed"), [("first", False), ("second", False), ("first", True)]
)
async def test_an_undo_never_goes_to_the_other_name(saved, renamed, project, agent):
    await agent.cut("second", lines(2, 2, "two"))
    if renamed:
        (project / "second").rename(project / "third")
    save_by_rename(project, saved, "ONE\nthree\n")
    before = project.snapshot()
    assert "second" in (await refused("conflict", agent.undo()))["message"]
    assert project.snapshot() == before


async def test_an_edit_is_undone_though_the_first_name_is_out_of_reach(
    tmp_path, project, new_agent
):
    other = Project(tmp_path / "other")
    os.link(project / "first", other / "third")
    agent = await new_agent(cwd=other.root)
    await agent.cut("third", lines(2, 2, "two"))
    assert (await agent.undo())["files"][0]["file"] == "third"
    assert other.text("third") == TEXT


async def test_the_guard_outlasts_the_link(project, agent):
    await agent.read("second")
    save_by_rename(project, "second", typed := "one\ntwo\ntyped\nthree\n")
    await refused("conflict", agent.cut("second", lines(2, 3, "two")))
    assert project.text("second") == typed


async def test_a_buffer_of_the_other_name_is_reloaded(agent, new_editor):
    editor = await new_editor(kind=Plugin)
    buffer = await editor.open("first")
    await agent.paste("second", at(1, "one", text="new\n"))
    assert [one.uri for one in await editor.hears("reload")] == [buffer.uri]


async def test_a_buffer_of_the_other_name_is_reloaded_after_a_conversion(new_agent, new_editor):
    agent, editor = await new_agent("--tools", "files"), await new_editor(kind=Plugin)
    buffer = await editor.open("first")
    await convert(agent, ["second"], "utf-8", "utf-16")
    assert [one.uri for one in await editor.hears("reload")] == [buffer.uri]


async def test_an_undo_follows_a_rename_past_a_new_file_of_the_old_name(project, agent):
    cut = await agent.cut("first", lines(2, 2, "two"))
    await agent.call("move", file="first", to={"file": "third"})
    project.write("first", "new\n")
    await agent.undo(cut["op"])
    assert (project.text("first"), project.text("third")) == ("new\n", TEXT)
