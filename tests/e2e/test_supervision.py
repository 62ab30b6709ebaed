"""The human can pause agents, and ask to approve each edit."""

import asyncio
import sys

import pytest

from tests.support import Project, at, lines, refused
from tests.support.hub import HUB_COMMAND


@pytest.fixture(autouse=True)
def files(project):
    project.write("a", "one\ntwo\n")
    project.write("b", "bee\n")


def pressing(button):
    async def press(message):
        return button

    return press


async def test_a_pause_stops_edits_but_not_reading(project, agent, editor):
    await editor.command("tephra.pause")
    await agent.copy("a", lines(1, 1, "one"))
    await refused("rejected", agent.paste("b", at(1, "bee")))
    assert project.text("b") == "bee\n"
    await editor.command("tephra.resume")
    await agent.paste("b", at(1, "bee"))
    assert project.text("b") == "one\nbee\n"


async def test_a_pause_covers_only_that_editors_folders(tmp_path, project, agent, new_editor):
    elsewhere = await new_editor(folder=Project(tmp_path / "project-2").root)
    await elsewhere.command("tephra.pause")
    await agent.cut("a", lines(1, 1, "one"))
    assert project.text("a") == "two\n"


async def test_the_humans_undo_passes_pause_and_review(project, agent, editor):
    await agent.cut("a", lines(1, 1, "one"))
    await editor.command("tephra.pause")
    await editor.configure(review=True)
    await refused("rejected", agent.undo())
    await editor.command("tephra.undo")
    assert project.text("a") == "one\ntwo\n"


@pytest.mark.parametrize("button", ["Reject", None], ids=["rejected", "dismissed"])
async def test_review_holds_back_edits_to_files_that_are_not_open(
    button, project, agent, new_editor
):
    editor = await new_editor(settings={"review": True})
    editor.reviewer = pressing(button)
    await refused("rejected", agent.cut("a", lines(1, 1, "one")))
    assert (project.text("a"), await agent.slots()) == ("one\ntwo\n", {})

    await editor.configure(review=False)
    await agent.cut("a", lines(1, 1, "one"))
    assert project.text("a") == "two\n"


IMPATIENT_HUB = """
from tephra.cli import main
from tephra.engine.transaction import pause_and_review

pause_and_review.REVIEW_SECONDS /= 100
main()
"""


async def test_a_review_that_nobody_answers_is_a_no(private_hub, project, new_agent, new_editor):
    async def never(message):
        await asyncio.Event().wait()

    private_hub.start([sys.executable, "-P", "-c", IMPATIENT_HUB, *HUB_COMMAND[1:]])
    editor, agent = await new_editor(settings={"review": True}), await new_agent()
    editor.reviewer = never
    error = await refused("rejected", agent.cut("a", lines(1, 1, "one")))
    assert "within 0.45 s" in error["message"]
    assert (project.text("a"), await agent.slots()) == ("one\ntwo\n", {})


async def test_an_accepted_move_is_asked_once_and_carried_over_typing(project, agent, editor):
    questions = []

    async def type_then_accept(message):
        questions.append(message)
        await buffer.type("typed\n")
        return "Accept"

    buffer = await editor.open("a")
    await editor.configure(review=True)
    editor.reviewer = type_then_accept
    await agent.move("a", lines(2, 2, "two"), to=at(1, "bee", file="b"))
    assert (buffer.text, project.text("b"), len(questions)) == ("typed\none\n", "two\nbee\n", 1)


async def test_a_buffer_with_no_plugin_is_never_saved(project, agent, new_editor):
    await (await new_editor(settings={"save": "always"})).open("a")
    result = await agent.cut("a", lines(1, 1, "one"))
    assert (result["files"][0]["saved"], project.text("a")) == (False, "one\ntwo\n")


async def test_a_file_that_changed_on_disk_during_a_review_keeps_that_change(
    project, agent, editor
):
    async def accept_after_a_checkout(message):
        project.write("a", "zero\none\ntwo\n")
        return "Accept"

    project.write("a", "one\ntwo\n")
    await editor.open("a")
    await editor.configure(review=True)
    editor.reviewer = accept_after_a_checkout
    await agent.cut("a", lines(2, 2, "two"))
    assert (project.text("a"), editor.requests) == ("zero\none\n", [])


async def test_a_pause_outlasts_the_hub(private_hub, project, agent, editor):
    project.write("a", "one\n")
    await editor.command("tephra.pause")
    await asyncio.to_thread(private_hub.run, "stop")
    await refused("rejected", agent.cut("a", lines(1, 1, "one")))
