"""The human can pause agents, and ask to approve each edit."""

import asyncio
import time
from contextlib import suppress

import pytest

from tephra.engine.transaction.pause_and_review import REVIEW_SECONDS
from tests.support import NEOVIM, Project, Refusal, at, lines, refused, until
from tests.support.plugin import Plugin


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


async def reasons(editor):
    return [one["reason"] for one in (await editor.command("tephra.history"))["refused"]]


async def test_a_review_that_nobody_answers_is_a_no(private_hub, project, new_agent, new_editor):
    async def never(message):
        await asyncio.Event().wait()

    private_hub.start_with(
        "tephra.engine.transaction.pause_and_review.REVIEW_SECONDS", REVIEW_SECONDS / 100
    )
    editor, agent = await new_editor(settings={"review": True}), await new_agent()
    editor.reviewer = never
    error = await refused("rejected", agent.cut("a", lines(1, 1, "one")))
    assert "within 0.45 s" in error["message"]
    assert (project.text("a"), await agent.slots()) == ("one\ntwo\n", {})
    assert "cut 1 line from a" in await editor.shown("timed out")

    plugin = await new_editor(kind=Plugin, settings={"review": True})
    await refused("rejected", agent.cut("a", lines(1, 1, "one")))
    assert (await plugin.hears("reviewEnded"))[0].reason == "timeout"
    await editor.close()
    await plugin.close()
    error = await refused("rejected", agent.cut("a", lines(1, 1, "one")))
    assert "has closed" in error["message"]
    assert await reasons(await new_editor()) == ["editor closed", "timed out", "timed out"]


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


@pytest.mark.parametrize("leaving", ["close", "crash"])
async def test_a_pause_holds_over_a_reload(project, agent, editor, new_editor, leaving):
    await editor.command("tephra.pause")
    await getattr(editor, leaving)()
    await refused("rejected", agent.cut("a", lines(1, 1, "one")))
    reloaded = await new_editor(kind=Plugin)
    assert (await reloaded.status()).paused
    await refused("rejected", agent.cut("a", lines(1, 1, "one")))
    assert await reasons(reloaded) == ["paused", "paused"]
    await reloaded.command("tephra.resume")
    await agent.cut("a", lines(1, 1, "one"))


async def test_a_window_that_is_back_before_it_has_left_shares_the_pause(agent, editor, new_editor):
    await editor.command("tephra.pause")
    reloaded = await new_editor(kind=Plugin)
    assert (await reloaded.status()).paused
    await reloaded.command("tephra.resume")
    await agent.cut("a", lines(1, 1, "one"))


async def test_another_editor_can_lift_the_pause_of_one_that_has_left(agent, editor, new_editor):
    await editor.command("tephra.pause")
    await editor.close()
    other = await new_editor(NEOVIM)
    await refused("rejected", agent.cut("a", lines(1, 1, "one")))
    await other.command("tephra.resume")
    await agent.cut("a", lines(1, 1, "one"))


async def test_a_pause_that_held_over_a_reload_outlasts_the_hub(private_hub, agent, new_editor):
    editor = await new_editor()
    await editor.command("tephra.pause")
    await editor.close()
    await (await new_editor()).sync()
    await asyncio.to_thread(private_hub.run, "stop")
    await refused("rejected", agent.cut("a", lines(1, 1, "one")))


async def test_pause_and_review_end_once_an_editor_stays_away(
    private_hub, project, new_agent, new_editor
):
    private_hub.start_with("tephra.workspace.away_editors.AWAY_SECONDS", 0.5)
    agent, paused = await new_agent(), await new_editor(NEOVIM)
    reviewing = await new_editor(settings={"review": True})
    await paused.command("tephra.pause")
    await paused.close()
    await reviewing.close()

    async def cut():
        with suppress(Refusal):
            return await agent.cut("a", lines(1, 1, "one"))

    await until(cut, bool)
    assert project.text("a") == "two\n"


@pytest.mark.parametrize("sent", ["before", "during"])
async def test_a_review_is_asked_in_the_reloaded_window(project, agent, new_editor, sent):
    plugin = await new_editor(kind=Plugin, settings={"review": True})
    if sent == "during":
        await plugin.close()
    cutting = asyncio.create_task(agent.cut("a", lines(1, 1, "one")))
    if sent == "before":
        await plugin.review()
        await plugin.crash()
    _, answer = await (await new_editor(kind=Plugin, settings={"review": True})).review()
    assert project.text("a") == "one\ntwo\n"
    answer(True)
    await cutting
    assert project.text("a") == "two\n"


async def test_an_unanswered_edit_does_not_land_when_review_is_gone(project, agent, new_editor):
    plugin = await new_editor(kind=Plugin, settings={"review": True})
    cutting = asyncio.create_task(agent.cut("a", lines(1, 1, "one")))
    await plugin.review()
    await plugin.crash()
    await new_editor()
    await refused("rejected", cutting)
    assert project.text("a") == "one\ntwo\n"


async def test_a_review_says_what_would_happen_and_until_when(project, agent, new_editor):
    project.write("src/a.py", "def parse():\n    pass\n")
    project.write("src/util.py", "x = 1\n")
    plugin = await new_editor(kind=Plugin, settings={"review": True})
    to, began = {"file": "src/util.py", "at": "end"}, time.time()
    moving = asyncio.create_task(agent.move("src/a.py", {"symbol": "parse"}, to=to))
    review, answer = await plugin.review()
    assert review.label == "move parse to util.py"
    assert began + 44 < review.deadline / 1000 < time.time() + 46
    answer(False)
    await refused("rejected", moving)
    assert not hasattr((await plugin.hears("reviewEnded"))[0], "reason")
    await plugin.hears("activity")
    [entry] = (await plugin.command("tephra.history"))["refused"]
    assert (entry["agent"], entry["label"]) == ("test-agent", review.label)
    assert (entry["reason"], plugin.messages) == ("rejected", [])


@pytest.mark.parametrize("why", ["its text changed", "paused"])
async def test_the_human_hears_of_an_accepted_edit_that_did_not_land(agent, editor, why):
    async def interfere_then_accept(message):
        assert "test-agent wants to cut 1 line from a. Answer within" in message
        if why == "paused":
            await editor.command("tephra.pause")
        else:
            await buffer.type("!", after="tw")
        return "Accept"

    buffer = await editor.open("a")
    await editor.configure(review=True)
    editor.reviewer = interfere_then_accept
    await refused({"conflict", "rejected"}, agent.cut("a", lines(2, 2, "tw")))
    assert why in await editor.shown("(cut 1 line from a), but it did not land")
    assert await reasons(editor) == ["accepted, but did not land"]


async def test_an_agents_own_mistake_is_not_listed_as_refused(agent, editor):
    await refused("expect_mismatch", agent.cut("a", lines(1, 1, "nine")))
    assert await reasons(editor) == []


async def test_a_save_during_the_review_counts_when_the_edit_lands(agent, project, new_editor):
    project.write("a", "one\n")
    plugin = await new_editor(kind=Plugin, settings={"review": True})
    buffer = await plugin.open("a")
    await buffer.type("typed\n", after="one\n")
    edit = asyncio.ensure_future(agent.paste("a", at(1, "one", text="pasted\n")))
    _, answer = await plugin.review()
    await buffer.save()
    answer(True)
    await edit
    assert (buffer.text, plugin.asked_to_save) == ("pasted\none\ntyped\n", [buffer.uri])
