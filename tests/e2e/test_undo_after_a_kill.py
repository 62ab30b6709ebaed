"""With a journal, an undo after the hub was killed does what it would have done, or refuses."""

import asyncio

import pytest

from tests.support import at, lines, refused
from tests.support.file_tools import convert
from tests.support.journal import Journal
from tests.support.raw import kill_hub


@pytest.fixture
def join(tmp_path, private_hub, new_agent):
    journal = Journal(tmp_path / "journal.db", private_hub)
    return lambda name: new_agent(*journal.flags(name), "--tools", "all")


async def test_text_that_another_agent_moved_on_is_not_doubled(join, private_hub, project):
    for name, text in {"a": "one\ntwo\n", "b": "bee\n", "c": "sea\n"}.items():
        project.write(name, text)
    ada, bob = await join("ada"), await join("bob")
    await ada.move("a", lines(1, 1, "one"), to=at(1, "bee", file="b"))
    await bob.move("b", lines(1, 1, "one"), to=at(1, "sea", file="c"))
    await asyncio.to_thread(kill_hub, private_hub)
    before = project.snapshot()
    await refused("conflict", ada.undo())
    assert project.snapshot() == before


async def test_a_conversion_is_remembered(join, private_hub, project):
    project.write("a", "one\ncafé\n".encode("cp1252"))
    ada, bob = await join("ada"), await join("bob")
    cut = await ada.cut("a", lines(2, 2, "caf"), encoding="cp1252")
    await convert(bob, ["a"], "cp1252", "utf-8")
    await asyncio.to_thread(kill_hub, private_hub)
    await ada.undo(cut["op"])
    assert project.text("a") == "one\ncafé\n"


async def test_a_namesake_does_not_take_the_session_of_a_live_agent(join, private_hub, project):
    project.write("a", "one\ntwo\n")
    first = await join("ada")
    await first.cut("a", lines(1, 1, "one"))
    await asyncio.to_thread(kill_hub, private_hub)
    second = await join("ada")
    assert await second.slots() == {}
    await refused("nothing_to_undo", second.undo())
    assert await first.slot() == "one\n"
    await first.undo()
    assert project.text("a") == "one\ntwo\n"
