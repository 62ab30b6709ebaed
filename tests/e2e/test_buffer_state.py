"""One buffer has one state: in this hub and the next, and wherever its link points."""

import pytest

from tests.support import NEOVIM, VS_CODE, at, lines, refused
from tests.support.raw import RawRelay, kill_hub


async def state(agent, file="a"):
    reading = await agent.read(file)
    return reading.lines[1], reading.via, reading.unsaved


def repoint(link, target):
    link.unlink()
    link.symlink_to(target)


async def test_a_buffer_that_a_save_recovered_stays_so_in_the_next_hub(private_hub, project, agent):
    document = {"uri": project.write("a", "one\n").as_uri(), "version": 1}
    start = {"line": 0, "character": 0}
    typing = {"range": {"start": start, "end": start}, "text": "typed "}
    with RawRelay(private_hub, "lsp") as relay:
        relay.handshake().send(
            "textDocument/didOpen", {"textDocument": document | {"text": "one\n"}}
        )
        relay.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{}]})
        relay.ask("tephra/sync")
        await refused("editor_busy", agent.read("a"))
        project.write("a", "saved\n")
        relay.send("textDocument/didSave", {"textDocument": document, "text": "saved\n"})
        document["version"] = 2
        relay.send("textDocument/didChange", {"textDocument": document, "contentChanges": [typing]})
        relay.ask("tephra/sync")
        assert await state(agent) == ("typed saved", "buffer", True)
        kill_hub(private_hub)
        assert await state(agent) == ("typed saved", "buffer", True)


@pytest.mark.parametrize("profile", [VS_CODE, NEOVIM], ids=str)
@pytest.mark.parametrize("reload", ["whole", "in parts"])
async def test_a_reloaded_buffer_is_clean_at_the_next_checkout(
    profile, reload, project, agent, new_editor
):
    project.write("a", "one 1\n")
    buffer = await (await new_editor(profile)).open("a")
    project.write("a", "two 2\n")
    if reload == "whole":
        await buffer.reload()
    else:
        await buffer.replace("one", "two")
        await buffer.replace("1", "2")
    project.write("a", "six 6\nrest\n")
    assert await state(agent) == ("six 6", "disk", False)
    await agent.cut("a", lines(1, 1, "six"))
    assert (project.text("a"), buffer.text) == ("rest\n", "two 2\n")


async def test_typing_that_was_taken_back_leaves_a_buffer_clean(
    private_hub, project, agent, editor
):
    project.write("a", "one\n")
    buffer = await editor.open("a")
    await buffer.type("typed ")
    await buffer.replace("typed ", "")
    project.write("a", "two\n")
    assert await state(agent) == ("two", "disk", False)
    kill_hub(private_hub)
    assert await state(agent) == ("two", "disk", False)


async def test_undoing_a_reload_leaves_a_buffer_unsaved(project, agent, editor):
    project.write("a", "one\n")
    buffer = await editor.open("a")
    project.write("a", "two\n")
    await buffer.reload()
    await buffer.replace("two", "one")
    assert await state(agent) == ("one", "buffer", True)


@pytest.mark.parametrize(
    ("opened", "first", "second"), [("link", "v1/a", "v2/a"), ("link/a", "v1", "v2")]
)
async def test_a_clean_buffer_follows_its_link(opened, first, second, project, agent, editor):
    project.write("v1/a", "first\nrest\n")
    project.write("v2/a", "second\nrest\n")
    (project / "link").symlink_to(first)
    buffer = await editor.open(opened)
    repoint(project / "link", second)

    await agent.cut("v1/a", lines(1, 1, "first"))
    assert (project.text("v1/a"), editor.requests) == ("rest\n", [])
    assert await state(agent, opened) == ("second", "disk", False)

    await buffer.reload()
    await agent.cut("v2/a", lines(1, 1, "second"))
    assert (buffer.text, project.text("v2/a")) == ("rest\n", "second\nrest\n")


@pytest.mark.parametrize("was_a_link", [True, False])
async def test_unsaved_text_belongs_to_the_file_that_a_save_would_write(
    was_a_link, project, agent, editor
):
    project.write("old", "old\n")
    project.write("new", "new\n")
    (project / "a").symlink_to("old") if was_a_link else project.write("a", "old\n")
    buffer = await editor.open("a")
    await buffer.type("typed\n")
    repoint(project / "a", "new")

    assert await state(agent, "old") == ("old", "disk", False)
    result = await agent.paste("new", at(1, "typed", text="pasted\n"))
    assert any("changed on disk" in note for note in result["notes"])
    assert buffer.text == "pasted\ntyped\nold\n"
    assert (project.text("old"), project.text("new")) == ("old\n", "new\n")


async def test_a_link_that_is_repointed_during_a_review_misleads_no_edit(project, agent, editor):
    async def repoint_then_accept(_):
        repoint(project / "link", "new")
        return "Accept"

    project.write("old", "one\ntwo\n")
    project.write("new", "one\ntwo\n")
    (project / "link").symlink_to("old")
    await editor.open("link")
    await editor.configure(review=True)
    editor.reviewer = repoint_then_accept
    await agent.cut("old", lines(1, 1, "one"))
    assert (project.text("old"), project.text("new"), editor.requests) == (
        "two\n",
        "one\ntwo\n",
        [],
    )
