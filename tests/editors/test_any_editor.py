"""What an editor with no plugin gets through standard LSP: lenses, code actions and follow."""

import asyncio

import pytest
from lsprotocol import types

from tests.support import NEOVIM, VS_CODE, at, lines, refused, until
from tests.support.journal import Journal
from tests.support.profiles import PLAIN
from tests.support.reactions import after

TEXT = "one\ntwo 🌋\nthree\n"


async def lenses(buffer):
    """The Undo command of each label, by its line."""
    params = types.CodeLensParams(types.TextDocumentIdentifier(buffer.uri))
    found = await buffer.editor.client.text_document_code_lens_async(params)
    return {lens.range.start.line: lens.command for lens in found}


async def until_labelled(buffer, *wanted):
    return await until(lambda: lenses(buffer), lambda found: sorted(found) == list(wanted))


async def actions(buffer, text, trigger=types.CodeActionTriggerKind.Invoked):
    context = types.CodeActionContext([], trigger_kind=trigger)
    document = types.TextDocumentIdentifier(buffer.uri)
    params = types.CodeActionParams(document, buffer.range_of(text), context)
    found = await buffer.editor.client.text_document_code_action_async(params)
    return {action.command: action for action in found}


async def run(editor, command):
    return await editor.command(command.command, *command.arguments or ())


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("profile", [VS_CODE, NEOVIM], ids=str)
async def test_a_lens_follows_typing_and_undoes(project, agent, new_editor, profile, ending):
    project.write("a.txt", text := TEXT.replace("\n", ending))
    buffer = await (await new_editor(profile)).open("a.txt")
    await agent.paste("a.txt", at(3, "three", text="new\n"))
    await buffer.type(f"typed{ending}")
    lens = (await until_labelled(buffer, 3))[3]
    assert lens.title == "test-agent pasted 1 line · Undo"
    await run(buffer.editor, lens)
    assert buffer.text == f"typed{ending}{text}"
    assert await lenses(buffer) == {}


async def test_a_label_holds_no_markup(project, new_agent, editor):
    project.write("a.txt", TEXT)
    buffer = await editor.open("a.txt")
    agent = await new_agent("--name", "$(x)[a](b){0}")
    await agent.cut("a.txt", lines(1, 1, "one"))
    assert (await lenses(buffer))[0].title == "$ (x)[a] (b){0} cut 1 line · Undo"


@pytest.mark.parametrize("pasting", [True, False], ids=["paste", "cut"])
async def test_an_edit_that_was_taken_back_is_not_labelled_again(project, agent, editor, pasting):
    project.write("a.txt", TEXT)
    buffer = await editor.open("a.txt")
    if pasting:
        await agent.paste("a.txt", at(1, "one", text="new\n"))
        await buffer.replace("new\n", "")
    else:
        await agent.cut("a.txt", lines(1, 1, "one"))
        await buffer.type("one\n")
    await until_labelled(buffer)
    await buffer.close()
    await until_labelled(await editor.open("a.txt"))


async def test_every_edit_beneath_a_buffer_is_labelled_once_it_reloads(project, agent, editor):
    project.write("a.txt", "old\n")
    buffer = await editor.open("a.txt")
    project.write("a.txt", TEXT)
    await agent.paste("a.txt", at(3, "three", text="first\n"))
    await agent.paste("a.txt", at(1, "one", text="second\n"))
    assert await lenses(buffer) == {}
    await buffer.reload()
    await until_labelled(buffer, 0, 3)


async def test_code_actions_undo_share_pause_and_clear(project, agent, editor):
    project.write("a.txt", TEXT)
    buffer = await editor.open("a.txt")
    await agent.paste("a.txt", at(1, "one", text="first\n"))
    await agent.paste("a.txt", at(4, "three", text="second\n"))
    assert await actions(buffer, "one", types.CodeActionTriggerKind.Automatic) == {}
    await run(editor, (await actions(buffer, "first"))["tephra.undo"])
    assert buffer.text == "one\ntwo 🌋\nsecond\nthree\n"

    offered = await actions(buffer, "o 🌋")
    assert list(offered) == ["tephra.share", "tephra.clear", "tephra.pause"]
    for command in offered.values():
        await run(editor, command)
    assert (await agent.slot("@selection"), await lenses(buffer)) == ("o 🌋", {})
    await refused("rejected", agent.cut("a.txt", lines(1, 1, "one")))
    await run(editor, (await actions(buffer, "one"))["tephra.resume"])
    await agent.cut("a.txt", lines(1, 1, "one"))


async def test_follow_reveals_pasted_text_without_focus(project, agent, editor):
    project.write("a b.txt", TEXT)
    await agent.paste("a b.txt", at(1, "one", text="unseen\n"))
    await editor.configure(follow=True)
    await agent.move("a b.txt", lines(1, 1, "unseen"), to=at(4, "three"))

    async def revealed():
        return editor.client.shown_documents

    [shown] = await until(revealed, bool)
    assert shown.uri == (project.root / "a b.txt").as_uri()
    assert (shown.take_focus, shown.selection.start.line) == (False, 2)


async def test_an_operation_from_a_journal_has_its_diff_and_label(
    private_hub, tmp_path, project, new_agent, new_editor
):
    project.write("a.txt", TEXT)
    flags = Journal(tmp_path / "journal.db", private_hub).flags()
    agent = await new_agent(*flags)
    pasted = await agent.paste("a.txt", at(3, "three", text="new\n"))
    await agent.close()
    await asyncio.to_thread(private_hub.stop)
    project.write("a.txt", "above\n" + project.text("a.txt"))

    editor = await new_editor()
    await (await new_agent(*flags)).history()
    [file] = (await editor.command("tephra.diff", pasted["op"]))["files"]
    assert (file["before"], file["after"]) == (TEXT, "one\ntwo 🌋\nnew\nthree\n")
    await until_labelled(await editor.open("a.txt"), 3)


async def test_rows_lead_with_the_symbol_and_the_destination(project, agent, editor):
    project.write(
        "src/a.py", "".join(f"def {name}():\n    pass\n\n\n" for name in "fghi") + "x = 1\n"
    )
    project.write("src/b.py", "y = 2\n")
    a, b, end = "src/a.py", "src/b.py", {"file": "src/b.py", "at": "end"}
    await agent.move(a, {"symbol": "f"}, to=end)
    replaced = await agent.paste(a, {"symbol": "g", "text": "def g():\n    return 1\n"})
    await agent.cut(a, {"symbol": "h"})
    await agent.paste(b, {"at": "end"})
    await agent.paste(a, {"symbol": "i", "text": ""})
    await agent.move(b, lines(1, 1, "y"), to={"at": "end"})
    last = await agent.paste(b, {"at": "end", "text": "z = 3\n"})
    await editor.command("tephra.undo")
    await agent.call("move", file=b, to={"file": "src/c.py"})
    rows = (await editor.command("tephra.history"))["operations"]
    assert [row["label"] for row in reversed(rows)] == [
        "Moved f to b.py",
        "Replaced g in a.py",
        "Cut h from a.py",
        "Pasted h into b.py",
        "Removed i from a.py",
        "Moved 1 line within b.py",
        "Pasted 1 line into b.py",
        f"Undid #{last['op']}",
        "Renamed b.py to c.py",
    ]
    assert replaced["summary"].startswith("Replaced")


async def test_the_row_and_the_lenses_of_a_move_count_the_same_lines(project, agent, editor):
    project.write(
        "a.py", "import os\n\n\ndef f():\n    return os.sep\n\n\ndef g():\n    return f()\n"
    )
    project.write("b.py", "y = 2\n")
    project.write("c.py", "from a import f\n")
    buffers = [await editor.open(name) for name in ("a.py", "b.py", "c.py")]
    moved = await agent.move(
        "a.py", {"symbol": "f"}, to={"file": "b.py", "at": "end"}, imports=True
    )
    assert moved["summary"].startswith("Moved 2 lines")
    assert [lens.title for one in buffers for lens in (await lenses(one)).values()] == [
        "test-agent moved 2 lines to b.py · Undo",
        "test-agent moved 2 lines from a.py · Undo",
        "test-agent mended imports · Undo",
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["LF", "CRLF"])
async def test_all_selections_are_shared_in_the_files_order(project, agent, editor, ending):
    project.write("a.txt", TEXT.replace("\n", ending))
    buffer = await editor.open("a.txt")
    cursor = types.Range(types.Position(1, 0), types.Position(1, 0))
    picked = [buffer.range_of(text) for text in ("thr", "🌋", f"one{ending}", "hree")]
    shared = await editor.command("tephra.share", buffer.uri, [*picked, cursor])
    assert await agent.slot("@selection") == f"one{ending}🌋{ending}three"
    assert shared["selections"] == 3
    for bad, code in ([], "invalid_argument"), ([picked[0], 7], "out_of_range"):
        assert (await editor.command("tephra.share", buffer.uri, bad))["error"]["code"] == code


async def test_an_editor_that_declares_no_document_changes_gets_changes(project, agent, new_editor):
    project.write("a.txt", TEXT)
    editor = await new_editor(PLAIN)
    buffer = await editor.open("a.txt")
    await buffer.type("typed\n")
    await agent.cut("a.txt", lines(2, 2, "one"))
    assert buffer.text == "typed\ntwo 🌋\nthree\n"
    assert [edit.document_changes for edit in editor.requests] == [None]

    # With no version, a keystroke on the way misplaces the edit, which must not be sent again.
    editor.script(after(lambda: buffer.type("more\n")))
    await refused("outcome_unknown", agent.paste("a.txt", at(3, "three", text="new\n")))
    assert buffer.text.count("new") == 1
