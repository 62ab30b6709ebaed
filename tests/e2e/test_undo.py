"""Undo takes back one operation and keeps everything that happened since."""

import pytest

from tests.support import at, lines, refused
from tests.support.reactions import refuse

TEXT = "one\ntwo\nthree\nfour\nfive\n"


@pytest.fixture(autouse=True)
def files(project):
    project.write("a", TEXT)
    project.write("b", "bee\n")


async def test_later_changes_are_kept(new_colleague, agent):
    other = await new_colleague("a")
    await agent.move("a", lines(2, 2, "two"), to=at(5, "five"))
    await other.type("top\n")
    await other.type("between\n", after="three\n")
    await agent.undo()
    assert other.text == "top\none\ntwo\nthree\nbetween\nfour\nfive\n"


async def test_a_later_change_to_the_same_text_is_a_conflict(new_colleague, agent):
    other = await new_colleague("b")
    await agent.paste("b", at(1, "bee", text="two\n"))
    await other.type("-", after="tw")
    await refused("conflict", agent.undo())
    assert other.text == "tw-o\nbee\n"


@pytest.mark.parametrize("opened", ["", "a", "b", "ab"])
async def test_a_move_is_undone_and_redone_in_both_files(opened, project, agent, editor):
    buffers = {name: await editor.open(name) for name in opened}

    def texts():
        return [buffers[name].text if name in buffers else project.text(name) for name in "ab"]

    await agent.move("a", lines(2, 4, "two"), to=at(2, "bee", file="b"))
    moved = texts()
    undo = await agent.undo()
    assert texts() == [TEXT, "bee\n"]
    assert {report["file"] for report in undo["files"]} == {"a", "b"}
    redo = await agent.undo(undo["op"])
    assert texts() == moved
    await agent.undo(redo["op"])
    assert texts() == [TEXT, "bee\n"]


async def test_undo_walks_back_through_edits_to_the_same_text(project, agent):
    states = []
    for old, new in [("two", "second"), ("second", "2nd"), ("2nd", "II")]:
        states.append(project.text("a"))
        await agent.paste("a", at(2, old, end_line=2, text=new))
        await agent.copy("a", lines(1, 1, "one"))
    for state in reversed(states):
        await agent.undo()
        assert project.text("a") == state
    await refused("nothing_to_undo", agent.undo())


async def test_neighbouring_cuts_come_back_in_their_order(project, agent):
    await agent.cut("a", lines(3, 3, "three"))
    await agent.cut("a", lines(2, 2, "two"))
    await agent.cut("a", lines(2, 2, "four"))
    for _ in range(3):
        await agent.undo()
    assert project.text("a") == TEXT


@pytest.mark.parametrize("second", [at(2, "X"), at(3, "two")], ids=["before", "after"])
async def test_neighbouring_pastes_are_redone_in_their_places(second, project, agent):
    await agent.paste("a", at(2, "two", text="X\n"))
    await agent.paste("a", second | {"text": "Y\n"})
    pasted = project.text("a")
    undos = [await agent.undo(), await agent.undo()]
    for undo in reversed(undos):
        await agent.undo(undo["op"])
    assert project.text("a") == pasted


async def test_a_paste_inside_a_paste_is_redone(project, agent):
    await agent.paste("a", at(2, "two", text="X\nZ\n"))
    await agent.paste("a", at(3, "Z", text="Y\n"))
    undos = [await agent.undo(), await agent.undo()]
    for undo in reversed(undos):
        await agent.undo(undo["op"])
    assert project.text("a") == TEXT.replace("two", "X\nY\nZ\ntwo")


async def test_an_old_operation_is_undone_alone(project, agent):
    old = await agent.cut("a", lines(4, 4, "four"))
    await agent.paste("a", at(1, "one", text="zero\n"))
    await agent.undo(old["op"])
    assert project.text("a") == "zero\n" + TEXT
    await refused("nothing_to_undo", agent.undo(old["op"]))


async def test_an_operation_and_its_undo_cancel_out_for_a_rev(project, agent):
    rev = (await agent.read("a")).rev
    await agent.cut("a", lines(3, 3, "three"))
    await agent.undo()
    await agent.cut("a", lines(2, 4, "two"), rev=rev)
    assert project.text("a") == "one\nfive\n"


async def test_an_agent_undoes_only_its_own(project, agent, new_agent):
    theirs = await (await new_agent()).cut("a", lines(1, 1, "one"))
    await refused("nothing_to_undo", agent.undo())
    await refused("permission_denied", agent.undo(theirs["op"]))
    await refused("nothing_to_undo", agent.undo(10**9))
    assert project.text("a") == "two\nthree\nfour\nfive\n"


async def test_a_copy_has_nothing_to_undo(agent):
    copy = await agent.copy("a", lines(1, 1, "one"))
    await refused("nothing_to_undo", agent.undo(copy["op"]))


async def test_a_refused_undo_changes_nothing_and_can_be_repeated(project, agent, editor):
    buffer = await editor.open("b")
    await agent.move("a", lines(1, 4, "one"), to=at(1, "bee", file="b"))
    editor.script(refuse)
    await refused("rejected", agent.undo())
    assert project.text("a") == "five\n"
    await agent.undo()
    assert (project.text("a"), buffer.text) == (TEXT, "bee\n")


async def test_undoing_a_create_removes_the_file(project, agent):
    before = project.snapshot()
    await agent.move("a", lines(1, 1, "one"), to=at(1, file="new/c"), create=True)
    undo = await agent.undo()
    assert project.snapshot() == before
    await agent.undo(undo["op"])
    assert project.text("new/c") == "one\n"


async def test_unless_something_else_is_in_it(project, agent):
    await agent.paste("c", at(1, text="mine\n"), create=True)
    project.write("c", "mine\ntheirs\n")
    await agent.undo()
    assert project.text("c") == "theirs\n"


async def test_a_file_that_was_only_empty_is_not_removed(project, agent):
    project.write("c", "")
    await agent.paste("c", at(1, text="mine\n"), create=True)
    await agent.undo()
    assert project.text("c") == ""


async def test_what_the_human_took_back_counts_as_undone(project, agent, editor):
    buffer = await editor.open("b")
    await agent.move("a", lines(2, 2, "two"), to=at(1, "bee", file="b"))
    await buffer.replace("two\n", "")
    await agent.undo()
    assert (project.text("a"), buffer.text) == (TEXT, "bee\n")


async def test_a_cut_that_the_human_took_back_is_not_restored_twice(project, agent, editor):
    buffer = await editor.open("a")
    await agent.move("a", lines(2, 2, "two"), to=at(1, "bee", file="b"))
    await buffer.type("two\n", after="one\n")
    await agent.undo()
    assert (buffer.text, project.text("b")) == (TEXT, "bee\n")


async def test_an_edit_made_in_a_buffer_is_undone_on_disk(project, agent, editor):
    buffer = await editor.open("a")
    await agent.cut("a", lines(2, 2, "two"))
    await buffer.type("typed\n", after="five\n")
    await buffer.save()
    await buffer.close()
    await agent.undo()
    assert project.text("a") == TEXT + "typed\n"


async def test_text_moved_to_a_buffer_that_was_discarded_comes_back(project, agent, editor):
    buffer = await editor.open("b")
    await agent.move("a", lines(2, 3, "two"), to=at(1, "bee", file="b"))
    await buffer.close()
    await agent.undo()
    assert (project.text("a"), project.text("b")) == (TEXT, "bee\n")


async def test_text_moved_to_a_file_that_was_deleted_comes_back(project, agent):
    await agent.move("a", lines(2, 3, "two"), to=at(1, file="c"), create=True)
    (project / "c").unlink()
    await agent.undo()
    assert project.snapshot() == {"a": TEXT.encode(), "b": b"bee\n"}


async def test_a_created_file_with_unsaved_typing_is_not_removed(project, agent, editor):
    await agent.paste("c", at(1, text="mine\n"), create=True)
    buffer = await editor.open("c")
    await buffer.type("typed\n")
    await agent.undo()
    assert (buffer.text, project.text("c")) == ("typed\n", "mine\n")


async def test_undo_and_rev_reach_a_thousand_operations_back(project, agent):
    first = await agent.cut("a", lines(1, 1, "one"))
    rev = first["files"][0]["rev"]
    for _ in range(999):
        await agent.paste("a", at(4, "five", char=5, text="!"))
    await agent.undo(first["op"])
    await agent.cut("a", lines(1, 1, "two"), rev=rev)
    assert project.text("a") == "one\nthree\nfour\nfive" + "!" * 999 + "\n"


async def test_after_a_formatter_one_paste_finishes_the_undo(project, agent):
    project.write("a", "import os\n\ndef good():\n    return 1\n\nprint( good() )\n")
    bad = "def bad( ):\n  return  2\n"
    await agent.paste("a", at(3, "def good", end_line=4, whole_lines=True, text=bad))
    formatted = '"""Doc."""\nimport os\n\ndef bad():\n    return 2\n\nprint(good())\n'
    project.write("a", formatted)

    error = await refused("conflict", agent.undo())

    assert project.text("a") == formatted
    [region] = error["regions"]
    assert (region["file"], region["start_line"], region["end_line"]) == ("a", 4, 5)
    assert region["slot"].startswith("undo-")
    await agent.paste(None, *error["targets"])
    assert project.text("a") == (
        '"""Doc."""\nimport os\n\ndef good():\n    return 1\n\nprint(good())\n'
    )


async def test_that_paste_covers_every_file_of_the_operation(project, agent):
    await agent.move("a", lines(2, 3, "two"), to=at(1, "bee", file="b"))
    project.write("b", "TWO\nTHREE\nbee\n")
    error = await refused("conflict", agent.undo())
    await agent.paste(None, *error["targets"])
    assert (project.text("a"), project.text("b")) == (TEXT, "bee\n")
