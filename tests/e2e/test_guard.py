"""The guard knows which lines an agent was shown, and takes nothing on trust once it forgets."""

import asyncio

import pytest

from tests.support import at, lines, refused
from tests.support.file_tools import write
from tests.support.hub import until
from tests.support.raw import kill_hub
from tests.support.reactions import Hold

CODE = "import os\n\ndef load():\n    first()\n    second()\n\ndef save():\n    third()\n"
LOAD = lines(3, 5, "def load")


@pytest.fixture
async def agent(project, new_agent):
    project.write("a", CODE)
    return await new_agent("--tools", "all")


async def test_reading_one_line_shows_no_other(agent, editor):
    buffer = await editor.open("a")
    await agent.read("a")
    modified = (await agent.call("get_file_info", file_path="a"))["modified"]
    await buffer.type("    typed()\n", after="first()\n")
    await agent.read("a", end_line=1)
    await agent.call("read_file", file_path="a", length=1)

    await refused("conflict", write(agent, "a", "new\n", expected_mtime=modified))
    await refused("conflict", agent.cut("a", LOAD))
    assert "typed" in buffer.text and "second" in buffer.text

    await agent.read("a", end_line=4)
    await agent.read("a", start_line=5)
    await write(agent, "a", "new\n", expected_mtime=modified)


async def test_lines_that_were_read_again_are_guarded_as_they_were_then(agent, editor):
    buffer = await editor.open("a")
    await agent.read("a")
    await buffer.type("import re\n")
    await agent.read("a", start_line=4, end_line=6)
    await buffer.type("    typed()\n", after="first()\n")
    await agent.read("a", end_line=1)
    await refused("conflict", agent.cut("a", lines(4, 6, "def load")))
    await agent.read("a", start_line=4, end_line=7)
    await agent.cut("a", lines(4, 7, "def load"))


async def test_a_cancelled_call_that_lands_is_not_seen_and_is_told_of(agent, editor):
    buffer = await editor.open("a")
    await agent.read("a")
    editor.script(hold := Hold())
    pasting = asyncio.create_task(agent.paste("a", at(5, "second", text="    mine()\n")))
    await hold.arrived.wait()
    pasting.cancel()
    await asyncio.wait([pasting])
    await agent.slots()
    await hold.release()

    error = await refused("conflict", agent.cut("a", LOAD))
    assert "cancelled landed anyway" in error["notes"][0]
    assert "mine" in buffer.text and "second" in buffer.text
    assert "notes" not in await agent.call("peek")


async def test_after_a_restart_a_long_range_needs_both_anchors(
    private_hub, project, agent, new_agent
):
    newcomer = await new_agent()
    await agent.read("a")
    await asyncio.to_thread(kill_hub, private_hub)
    project.write("a", CODE.replace("    second", "    typed()\n    second"))
    await until(lambda: agent.client.list_tools(), bool)

    await refused("conflict", agent.cut("a", LOAD))
    await agent.copy("a", lines(8, 8, "def save"))
    await agent.copy("a", lines(8, 9, "def save", expect_end="third()"))
    await agent.copy("a", LOAD)
    await newcomer.cut("a", lines(3, 6, "def load"))


async def test_and_after_more_edits_than_the_guard_follows(project, agent, new_agent):
    project.write("a", CODE + "".join(f"x{n} = 0\n" for n in range(1_100)))
    await agent.read("a", max_chars=50_000)
    other = await new_agent()
    targets = [at(9 + n, f"x{n} ", text="# ") for n in range(1_100)]
    await other.paste("a", at(5, "second", text="    theirs()\n"), *targets)
    await agent.paste("a", at(1, "import", end_char=6, text="IMPORT"))
    await refused("conflict", agent.cut("a", LOAD))


@pytest.mark.parametrize("after", ["first()\n", "second()\n"], ids=["inside", "below"])
async def test_a_corrected_start_does_not_vouch_for_the_old_length(after, agent, editor):
    buffer = await editor.open("a")
    await agent.read("a")
    await buffer.type("import re\n")
    await buffer.type("    typed()\n", after=after)
    await refused("expect_mismatch", agent.cut("a", LOAD))
    await refused("conflict", agent.cut("a", lines(4, 6, "def load")))


async def test_an_edit_does_not_show_the_unsaved_typing_beside_it(agent, editor):
    await (await editor.open("a")).type("import re\n")
    modified = (await agent.call("get_file_info", file_path="a"))["modified"]
    await agent.call("edit_block", file_path="a", old_string="third", new_string="3rd")
    await refused("conflict", write(agent, "a", "new\n", expected_mtime=modified))
