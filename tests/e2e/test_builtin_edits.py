"""What a client's own tools change becomes an operation of its agent."""

import signal

import pytest

from tests.support import at, lines, refused
from tests.support.hooks import Hooks

BEFORE, AFTER = "one\ntwo\nthree\n", "one\n2\nthree\n"


@pytest.fixture
def hooks(hub, project):
    project.write("a", BEFORE)
    return Hooks(hub, project.root)


async def listed(editor):
    operations = (await editor.command("tephra.history"))["operations"]
    return [(one["agent"], one["summary"]) for one in operations]


async def test_an_edit_is_listed_undone_and_redone(project, hooks, new_agent):
    bystander, agent = await new_agent(), await new_agent(client_name="claude-code")
    await bystander.history(), await agent.history()
    async with hooks.around("Edit", file_path="a"):
        project.write("a", AFTER)
    [edit] = await agent.history()
    assert (edit["agent"], edit["tool"]) == ("claude-code", "Edit")
    assert edit["summary"] == "Edited a:2 with Edit"
    await refused("nothing_to_undo", bystander.undo())
    project.write("a", AFTER + "four\n")
    undone = await agent.undo()
    assert project.text("a") == BEFORE + "four\n"
    await agent.undo(undone["op"])
    assert project.text("a") == AFTER + "four\n"


async def test_undo_takes_the_newest_edit_whichever_tool_made_it(project, hooks, agent):
    await agent.paste("a", at(1, "one", text="zero\n"))
    async with hooks.around("Edit", file_path="a"):
        project.write("a", "zero\n" + AFTER)
    await agent.undo()
    assert project.text("a") == "zero\n" + BEFORE


async def test_undo_brings_back_the_bytes_of_a_file_that_was_rewritten(project, hooks, agent):
    for number, (old, new) in enumerate(
        [
            (b"\xef\xbb\xbfone\r\ntwo", b"\xef\xbb\xbfone\r\n2\r\n"),
            (b"one\r\ntwo\r\n", b"one\ntwo\n"),
            ("# café crème brûlée\nx = 1\n".encode("cp1252"),) * 2,
            (b"", b"text\n"),
        ]
    ):
        path = project.write(f"file{number}", old)
        await agent.history()
        async with hooks.around("Write", file_path=path.name):
            path.write_bytes(new.replace(b"1", b"2"))
        await agent.undo()
        assert path.read_bytes() == old


MENU = "# café crème brûlée, déjà goûté à Noël\nx = 1\nmiddle = 0\ny = 3\n"


@pytest.mark.parametrize("value", ["1", "2"], ids=["same text", "other text"])
async def test_undo_and_redo_bring_back_an_encoding(project, hooks, agent, editor, value):
    for old, new in [("cp1252", "utf-8"), ("utf-8-sig", "utf-8"), ("utf-16", "utf-8-sig")]:
        before, after = MENU.encode(old), MENU.replace("1", value).encode(new)
        path = project.write(old, before)
        await agent.history()
        async with hooks.around("Write", file_path=old):
            path.write_bytes(after)
        undone = await agent.undo()
        assert path.read_bytes() == before
        await agent.undo(undone["op"])
        assert path.read_bytes() == after
        await editor.command("tephra.undoRun")
        assert path.read_bytes() == before


async def test_an_encoding_comes_back_that_cannot_hold_the_new_text(project, hooks, agent, editor):
    path = project.write("menu", MENU.encode("cp1252"))
    await agent.history()
    async with hooks.around("Write", file_path="menu"):
        path.write_bytes(MENU.replace("1", "→").replace("3", "4").encode())
    [file] = (await editor.command("tephra.diffRun"))["files"]
    assert (file["encoding"]["to"], "conflict" in file) == ("utf-8", False)
    await editor.command("tephra.undoRun", None, {"hunk": file["hunks"][1]["id"]})
    assert path.read_bytes() == MENU.replace("1", "→").encode()

    # The old encoding cannot hold this later line either.
    path.write_bytes(later := path.read_bytes() + "z = ←\n".encode())
    await refused("conflict", agent.undo())
    assert path.read_bytes() == later
    path.write_bytes(later.replace("←".encode(), "é".encode()))
    undone = await agent.undo()
    assert path.read_bytes() == (MENU + "z = é\n").encode("cp1252")
    await refused("encoding", agent.undo(undone["op"]))


async def test_a_redo_never_converts_a_file_twice(project, hooks, agent):
    path = project.write("menu", MENU.encode("cp1252"))
    await agent.history()
    async with hooks.around("Write", file_path="menu"):
        path.write_bytes(MENU.replace("1", "2").encode())
    undone = await agent.undo()
    path.write_bytes(MENU.encode())
    await refused("conflict", agent.undo(undone["op"]))
    assert path.read_bytes() == MENU.encode()


async def test_an_unsaved_buffer_gets_back_only_its_text(project, hooks, agent, editor):
    path = project.write("menu", MENU.encode("utf-8-sig"))
    await agent.history()
    async with hooks.around("Write", file_path="menu"):
        path.write_bytes(MENU.replace("1", "2").encode())
    buffer = await editor.open("menu")
    await editor.command("tephra.undo")
    assert buffer.text == MENU
    await editor.shown("menu stays in utf-8,")


async def test_a_patch_is_one_operation_even_with_no_connection(hub, project, hooks, editor):
    project.write("gone", "text\n")
    before = project.snapshot()
    patch = "*** Update File: a\n*** Add File: sub/new\n*** Delete File: gone\n"
    async with Hooks(hub, project.root, "codex").around("apply_patch", command=patch):
        project.write("a", AFTER), project.write("sub/new", "new\n"), (project / "gone").unlink()
    summary = "Edited a:2 and created sub/new and deleted gone with apply_patch"
    assert await listed(editor) == [("codex", summary)]
    await editor.command("tephra.undo")
    assert project.snapshot() == before
    assert not (project / "sub").exists()


async def test_what_changed_nothing_or_no_text_is_not_listed(project, hooks, editor):
    async with hooks.around("Edit", file_path="a"):
        project.write("a", BEFORE)
    async with hooks.around("Write", file_path="image"):
        project.write("image", bytes(range(256)))
    async with hooks.around("Write", file_path="never"):
        pass
    assert await listed(editor) == []


async def test_a_shell_command_s_change_outlasts_a_reload_and_typing(project, hooks, editor, agent):
    buffer = await editor.open("a")
    await agent.read("a")
    async with hooks.around("Bash", command="make"):
        project.write("a", AFTER), project.write("closed", "not watched\n")
        await buffer.reload()
        await buffer.type("four\n", after="three\n")
    assert await listed(editor) == [("test-agent", "Edited a:2 with Bash")]
    await agent.undo()
    assert buffer.text == BEFORE + "four\n"


async def test_what_others_do_while_a_command_runs_is_not_the_agent_s(
    project, hooks, editor, agent
):
    project.write("b", "bee\n")
    buffer, _ = await editor.open("a"), await editor.open("b")
    async with hooks.around("Bash", command="make"):
        await buffer.type("zero\n")
        await buffer.save()
        await agent.cut("b", lines(1, 1, "bee"))
        project.write("a", "zero\n" + AFTER)
    assert [summary for _, summary in await listed(editor)] == [
        "Edited a:3 with Bash",
        "Cut 1 line from b:1",
    ]
    await buffer.reload()
    await agent.undo()
    assert buffer.text == "zero\n" + BEFORE


async def test_a_change_beneath_typing_is_reported_to_both(project, hooks, editor):
    buffer = await editor.open("a")
    assert await hooks.before("Bash", command="make") is None
    await buffer.type("zero\n")
    project.write("a", AFTER)
    reply = await hooks.after("Bash", command="make")
    assert "the editor lacks your change" in reply["hookSpecificOutput"]["additionalContext"]
    assert await listed(editor) == []
    assert any("a changed on disk" in message for message in editor.messages)
    assert buffer.text == "zero\n" + BEFORE


async def test_an_edit_that_is_announced_twice_is_listed_once(hub, project, hooks, editor):
    async with (
        hooks.around("Edit", file_path="a"),
        Hooks(hub, project.root, "cursor").around("Write", file_path="a"),
    ):
        project.write("a", AFTER)
    assert await listed(editor) == [("cursor", "Edited a:2 with Write")]


async def test_a_journal_keeps_it_among_the_agent_s_other_edits(
    tmp_path, private_hub, project, hooks, new_agent
):
    flags = ("--journal", tmp_path / "journal.db", "--name", "worker")
    agent = await new_agent(*flags)
    await agent.paste("a", at(1, "one", text="zero\n"))
    async with hooks.around("Edit", file_path="a"):
        project.write("a", "zero\n" + AFTER)
    await agent.close()
    private_hub.stop()
    agent = await new_agent(*flags)
    await agent.undo()
    assert project.text("a") == "zero\n" + BEFORE
    await agent.undo()
    assert project.text("a") == BEFORE


async def test_a_save_that_the_editor_has_not_reported_is_not_the_agent_s(project, hooks, editor):
    buffer = await editor.open("a")
    async with hooks.around("Bash", command="make"):
        await buffer.type("zero\n")
        project.write("a", buffer.text)
    assert await listed(editor) == []


async def test_a_late_hub_does_not_take_a_half_written_file_for_the_old_one(
    hub, project, hooks, editor
):
    impatient = Hooks(hub, project.root)
    impatient.env["TEPHRA_HOOK_TIMEOUT_MS"] = "800"
    hub.process.send_signal(signal.SIGSTOP)
    try:
        await impatient.before("Write", file_path="a")
        project.write("a", "")
    finally:
        hub.process.send_signal(signal.SIGCONT)
    await hooks.before("Read", file_path="a")  # By its answer, the hub has caught up.
    project.write("a", AFTER)
    await hooks.after("Write", file_path="a")
    assert await listed(editor) == []
