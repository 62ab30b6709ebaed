"""Warnings about moved text that is in neither file or in both, and the offer to settle them."""

import asyncio

import pytest
from lsprotocol import types

from tests.support import at, lines, refused, until
from tests.support.hub import PATIENCE
from tests.support.plugin import Plugin

MOVED = "def helper():\n    pass\n"
UTIL = f"import os\n{MOVED}rest\n"
MAIN = "top\nbottom\n"


class Human:
    """Answers an editor's questions when the test says so."""

    def __init__(self, editor):
        self._questions = asyncio.Queue()
        editor.reviewer = self._hear

    async def _hear(self, message):
        self._questions.put_nowait((message, answer := asyncio.Future()))
        return await answer

    async def asked(self):
        message, self._answer = await asyncio.wait_for(self._questions.get(), PATIENCE)
        return message

    def answer(self, title):
        self._answer.set_result(title)


@pytest.fixture
def human(editor):
    return Human(editor)


@pytest.fixture
async def main(project, agent, editor, human):
    """The buffer into which text has been moved from util.py, which is not open."""
    project.write("util.py", UTIL)
    project.write("main.py", MAIN)
    buffer = await editor.open("main.py")
    await agent.move("util.py", lines(2, 3, "def"), to=at(2, "bottom", file="main.py"))
    return buffer


async def restore(project, human):
    assert "still cut from util.py" in await human.asked()
    human.answer("Restore")

    async def source():
        return project.text("util.py")

    await until(source, UTIL.__eq__)


@pytest.mark.parametrize("way", ["undo", "reload", "close"])
async def test_each_way_of_taking_back_brings_the_offer(project, human, main, way):
    if way == "undo":
        await main.replace(MOVED, "")
    else:
        await main.type("typed\n")
        await getattr(main, way)()
    await restore(project, human)
    assert project.text("main.py") == MAIN


async def test_an_offer_left_unanswered_comes_again_in_the_next_editor(
    project, editor, new_editor, human, main
):
    await main.close()
    await human.asked()
    await editor.crash()
    await restore(project, Human(await new_editor()))


async def test_text_that_came_back_meanwhile_is_not_restored_twice(project, editor, human, main):
    await main.replace(MOVED, "")
    await human.asked()
    await main.type(MOVED, before="bottom")
    human.answer("Restore")

    async def messages():
        return editor.messages

    [message] = await until(messages, bool)
    assert "nothing to restore" in message
    assert project.text("util.py") == "import os\nrest\n"
    await main.replace(MOVED, "")
    await restore(project, human)


async def test_a_move_that_was_redone_brings_the_offer(project, agent, human, main):
    await agent.undo((await agent.undo())["op"])
    await main.replace(MOVED, "")
    await restore(project, human)


async def test_renaming_a_destination_brings_no_offer(project, agent, human, main):
    project.write("other.py", "moved on\nstays\n")
    project.write("old.py", "here\n")
    await agent.move("other.py", lines(1, 1, "moved"), to=at(1, "here", file="old.py"))
    (project.root / "old.py").rename(project.root / "new.py")
    # Newer moves are asked about first.
    await main.close()
    await restore(project, human)


async def test_discarding_a_file_that_was_never_saved_brings_the_offer(
    project, agent, editor, human
):
    project.write("util.py", UTIL)
    new = await editor.open("new.py")
    await agent.move("util.py", lines(2, 3, "def"), to=at(1, file="new.py"))
    await new.close()
    await restore(project, human)


async def test_taking_back_half_of_an_undo_brings_the_offer(project, agent, editor, human, main):
    util = await editor.open("util.py")
    await agent.undo()
    await util.replace(MOVED, "")
    assert "still cut from main.py" in await human.asked()
    human.answer("Restore")

    async def destination():
        return main.text

    await until(destination, f"top\n{MOVED}bottom\n".__eq__)
    await refused("nothing_to_undo", agent.undo())


async def test_a_cut_brings_the_offer_once_all_its_pastes_are_gone(project, agent, editor, human):
    project.write("util.py", UTIL)
    buffers = []
    await agent.cut("util.py", lines(2, 2, "def", slot="a"), lines(3, 3, "pass", slot="b"))
    for name in ("one.py", "two.py"):
        project.write(name, MAIN)
        buffers.append(await editor.open(name))
        await agent.paste(name, at(2, "bottom", slot="a"), at(2, "bottom", slot="b"))
    project.write("other.py", "moved on\nstays\n")
    project.write("last.py", MAIN)
    last = await editor.open("last.py")
    await agent.move("other.py", lines(1, 1, "moved"), to=at(1, "top", file="last.py"))

    await buffers[0].replace(MOVED, "")
    await last.replace("moved on\n", "")
    assert "still cut from other.py" in await human.asked()
    human.answer("Leave it cut")
    await buffers[1].replace(MOVED, "")
    await restore(project, human)


@pytest.fixture
async def plugin(new_editor):
    """It closes each question without an answer, as a notification that hides itself does."""
    return await new_editor(kind=Plugin)


@pytest.fixture
async def both(project, plugin):
    project.write("util.py", UTIL)
    project.write("main.py", MAIN)
    return await plugin.open("util.py"), await plugin.open("main.py")


async def move(agent):
    return (await agent.move("util.py", lines(2, 3, "def"), to=at(2, "bottom", file="main.py")))[
        "op"
    ]


async def warned(plugin, *kinds):
    status = await plugin.status(lambda now: [one.kind for one in now.warnings] == list(kinds))
    return status.warnings


async def test_a_warning_stands_until_settled_and_comes_again(agent, plugin, both):
    (util, main), op = both, await move(agent)
    await main.replace(MOVED, "")
    [warning] = await warned(plugin, "lost")
    assert (warning.op, warning.uri, warning.line) == (op, util.uri, 2)
    assert f"#{op}" in warning.message
    await util.type("typed\n")
    await plugin.status(lambda now: [one.line for one in now.warnings] == [3])

    await main.type(MOVED, before="bottom")
    await warned(plugin)
    await main.replace(MOVED, "")
    await warned(plugin, "lost")
    await plugin.command("tephra.restore", op)
    await warned(plugin)
    assert (util.text, main.text) == (f"typed\n{UTIL}", MAIN)
    assert (await plugin.command("tephra.restore", op))["error"]["code"] == "not_found"


async def test_a_dismissed_warning_comes_again_after_a_redo_and_undo(agent, plugin, both):
    (_, main), op = both, await move(agent)
    await main.replace(MOVED, "")
    await warned(plugin, "lost")
    await plugin.command("tephra.dismiss", op)
    await warned(plugin)
    # Both come at once, so no check sees the text while it is back.
    main.splice(4, 4, MOVED)
    await main.replace(MOVED, "")
    await warned(plugin, "lost")


@pytest.mark.parametrize("tool", ["move", "cut and paste"])
@pytest.mark.parametrize("way", ["undo", "close"])
async def test_text_in_both_files_is_warned_of(project, agent, plugin, both, tool, way):
    util, main = both
    if tool == "move":
        await move(agent)
    else:
        await agent.cut("util.py", lines(2, 3, "def"))
        await agent.paste("main.py", at(2, "bottom"))
    await (util.type(MOVED, before="rest") if way == "undo" else util.close())
    [warning] = await warned(plugin, "doubled")
    assert (warning.uri, warning.line) == (main.uri, 2)
    assert "error" not in await plugin.command("tephra.restore")
    await warned(plugin)
    assert (util.text if way == "undo" else project.text("util.py"), main.text) == (UTIL, MAIN)


@pytest.mark.parametrize("way", ["the other half", "by hand", "agent"])
async def test_a_warning_goes_however_the_text_comes_back(agent, plugin, both, way):
    (util, main), op = both, await move(agent)
    await main.replace(MOVED, "")
    await warned(plugin, "lost")
    if way == "agent":
        await agent.undo(op)
    else:
        await util.type(MOVED, before="rest" if way == "the other half" else "import")
    await warned(plugin)


async def test_a_late_yes_never_removes_the_only_copy(project, editor, agent, human, main):
    await main.replace(MOVED, "")
    await human.asked()
    await main.type(MOVED, before="bottom")
    project.write("util.py", UTIL)
    human.answer("Restore")
    await editor.shown("nothing to restore")
    assert "in both files" in await human.asked()
    project.write("util.py", "import os\nrest\n")
    human.answer("Remove the copy")

    async def refusals():
        return len(editor.messages)

    await until(refusals, lambda count: count == 2)
    assert MOVED in main.text


async def test_with_no_plugin_a_warning_is_a_diagnostic_with_actions(project, editor, human, main):
    async def diagnostics():
        return editor.client.diagnostics.get(main.uri)

    await main.replace(MOVED, "")
    await human.asked()
    human.answer(None)
    [diagnostic] = await until(diagnostics, bool)
    assert "still cut from util.py" in diagnostic.message
    document, context = types.TextDocumentIdentifier(main.uri), types.CodeActionContext([])
    params = types.CodeActionParams(document, main.range_of("top"), context)
    offered = await editor.client.text_document_code_action_async(params)
    [action] = [one for one in offered if one.command == "tephra.restore"]
    await editor.command(action.command, *action.arguments)
    await until(diagnostics, lambda found: not found)
    assert project.text("util.py") == UTIL


@pytest.mark.parametrize("then", ["moved on", "undone", "reformatted"])
async def test_text_that_is_in_one_file_brings_no_warning(project, agent, plugin, both, then):
    _, main = both
    await move(agent)
    if then == "moved on":
        project.write("third.py", MAIN)
        await agent.move("main.py", lines(2, 3, "def"), to=at(1, "top", file="third.py"))
    elif then == "undone":
        await agent.undo()
    else:
        await main.replace(MOVED, "def helper( ): pass\n")
    # A later move that is lost shows when the check has run.
    project.write("other.py", "stray\nstays\n")
    lost = await agent.move("other.py", lines(1, 1, "stray"), to=at(1, "top", file="main.py"))
    await main.replace("stray\n", "")
    status = await plugin.status(lambda now: now.warnings)
    assert [one.op for one in status.warnings] == [lost["op"]]


async def test_redoing_a_run_brings_back_the_warning_that_its_undo_settled(agent, plugin, both):
    util, main = both
    await agent.paste("util.py", at(4, "rest", text="new\n"))
    await move(agent)
    await agent.paste("util.py", {"at": "end", "text": "last\n"})
    await main.replace(MOVED, "")
    await warned(plugin, "lost")
    undone = await plugin.command("tephra.undoRun")
    await warned(plugin)
    await plugin.command("tephra.undo", undone["op"])
    await warned(plugin, "lost")
    await plugin.command("tephra.restore")
    assert (util.text, main.text) == (f"import os\n{MOVED}new\nrest\nlast\n", MAIN)


@pytest.mark.parametrize("kind", ["lost", "doubled"])
async def test_so_does_redoing_a_run_that_is_only_the_move(agent, plugin, both, kind):
    util, main = both
    await move(agent)
    await (main.replace(MOVED, "") if kind == "lost" else util.type(MOVED, before="rest"))
    for _ in range(2):
        await warned(plugin, kind)
        undone = await plugin.command("tephra.undoRun")
        await warned(plugin)
        await plugin.command("tephra.undo", undone["op"])
    await warned(plugin, kind)
    await plugin.command("tephra.restore")
    assert (util.text, main.text) == (UTIL, MAIN)


async def test_a_redo_brings_back_a_warning_that_later_edits_hid(agent, plugin, both):
    util, _ = both
    await move(agent)
    await util.type(MOVED, before="rest")
    await warned(plugin, "doubled")
    await agent.paste("util.py", {"find": "rest", "text": "other"})
    undone = await plugin.command("tephra.undoRun")
    await warned(plugin)
    await plugin.command("tephra.undo", undone["op"])
    await warned(plugin, "doubled")


async def test_taking_back_half_of_a_runs_undo_is_warned_of(project, agent, plugin, both):
    util, main = both
    project.write("third.py", "x\n")
    await move(agent)
    await agent.paste("third.py", at(1, "x", text="new\n"))
    await plugin.command("tephra.undoRun")
    await util.replace(MOVED, "")
    await warned(plugin, "lost")
    await plugin.command("tephra.restore")
    assert (util.text + main.text).count(MOVED) == 1


async def test_an_edit_beside_doubled_text_does_not_end_the_warning(agent, plugin, both):
    util, _ = both
    await move(agent)
    await util.type(MOVED, before="rest")
    await warned(plugin, "doubled")
    await agent.paste("util.py", {"find": "rest", "text": "other"})
    await agent.paste("main.py", {"at": "start", "text": "new\n"})
    await plugin.status(lambda now: [one.line for one in now.warnings] == [3])
