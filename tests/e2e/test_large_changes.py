"""Edits of very many ranges, and large files, in an editor."""

import pytest

from tests.support import at


def numbered(count, word):
    return "".join(f"{word} {n}\n" for n in range(count))


def one_by_one(buffer):
    """Makes the editor report each range in a notification of its own."""
    announce = buffer._announce
    buffer._announce = lambda changes: [announce([change]) for change in changes]


@pytest.mark.parametrize("in_parts", [False, True])
async def test_many_replacements_land_as_one_step(project, agent, editor, in_parts):
    project.write("a.txt", numbered(120, "old"))
    buffer = await editor.open("a.txt")
    if in_parts:
        one_by_one(buffer)
    await agent.paste("a.txt", {"find": "old", "all": True, "text": "né🌋"})
    assert buffer.text == numbered(120, "né🌋")
    await buffer.type("top\n")
    await agent.undo()
    assert buffer.text == "top\n" + numbered(120, "old")


async def test_an_address_is_carried_over_a_change_of_many_ranges(project, agent, editor):
    project.write("a.txt", numbered(120, "old") + "end\n")
    buffer = await editor.open("a.txt")
    rev = (await agent.read("a.txt")).rev
    buffer.hold_changes()
    for n in reversed(range(120)):
        start = buffer.text.index(f"old {n}\n")
        buffer.splice(start, start + 3, "two\nlines")
    buffer.send_changes()
    await editor.sync()
    await agent.paste("a.txt", at(121, "end", text="last\n", rev=rev))
    assert buffer.text == numbered(120, "two\nlines") + "last\nend\n"


@pytest.mark.parametrize("garbled", [False, True])
async def test_a_large_legacy_file_opens_clean(project, agent, editor, garbled):
    data = ("Un café coûte 2 €, et la crème brûlée un peu plus.\n" * 50_000).encode("cp1252")
    project.write("a.txt", data)
    await editor.open("a.txt", text=data.decode("utf-8" if garbled else "cp1252", "replace"))
    reading = await agent.read("a.txt", end_line=1)
    assert not reading.unsaved and reading.lines[1].startswith("Un café coûte 2 €")


async def test_a_long_text_arrives_whole_in_an_opening_and_in_a_change(project, agent, editor):
    project.write("a.txt", "")
    project.write("b.txt", "")
    opened, pasted = (numbered(60_000, word) for word in ('a "café" \\', "né 🌋\t"))
    buffer = await editor.open("a.txt", text=opened)
    await buffer.type(pasted)
    whole = {"start_line": 1, "end_line": 120_000, "whole_lines": True, "expect": "né"}
    await agent.copy("a.txt", whole)
    await agent.paste("b.txt", {"at": "end"})
    assert project.text("b.txt") == pasted + opened


async def test_a_large_buffer_is_compared_again_once_it_or_its_file_changes(project, agent, editor):
    project.write("a.txt", numbered(10_000, "old"))
    buffer = await editor.open("a.txt")
    assert not (await agent.read("a.txt", end_line=1)).unsaved
    await buffer.type("top\n")
    assert (await agent.read("a.txt", end_line=1)).unsaved
    project.write("a.txt", buffer.text)
    assert not (await agent.read("a.txt", end_line=1)).unsaved
