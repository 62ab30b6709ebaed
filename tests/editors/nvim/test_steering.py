"""Pause, review, sharing and status."""

import asyncio
import re

import pytest

from tests.support import at, lines, refused, until

TEXT = "one\ntwo 🌋 é\nthree\n"


@pytest.fixture(autouse=True)
async def opened(project, nvim):
    project.write("a.txt", TEXT)
    await nvim.open("a.txt")


async def test_the_status_line_shows_agents_and_the_pause(project, new_agent, nvim):
    await nvim.run("set statusline=[%{v:lua.require'tephra'.status()}]")
    await nvim.shows("[]")
    agent = await new_agent("--name", "codex")
    await nvim.shows("[Tephra: codex]")
    await nvim.run("Tephra pause")
    await nvim.shows("[Tephra: codex (paused)]")
    await refused("rejected", agent.cut("a.txt", lines(1, 1, "one")))
    await nvim.run("Tephra resume")
    await nvim.shows("[Tephra: codex]")
    await agent.cut("a.txt", lines(1, 1, "one"))
    await agent.close()
    await nvim.shows("[]")


async def test_a_reviewed_edit_is_carried_over_typing(agent, nvim):
    await nvim.type(":Tephra review on<CR>i")
    cutting = asyncio.create_task(agent.cut("a.txt", lines(3, 3, "three")))
    assert "claude-code" in await nvim.shows("-three")
    await nvim.type("typed meanwhile<CR><Esc>")
    assert not cutting.done()
    await nvim.run("Tephra accept")
    await cutting
    assert await nvim.lines() == ["typed meanwhile", "one", "two 🌋 é"]
    await nvim.hides("-three")


async def test_a_review_says_what_is_wanted_and_counts_down(agent, nvim):
    async def seconds_left():
        return int(re.search(r"(\d+) s left", await nvim.screen())[1])

    await nvim.run("Tephra review on")
    cutting = asyncio.create_task(agent.cut("a.txt", lines(3, 3, "three")))
    await nvim.shows("claude-code wants to cut 1 line from a.txt")
    await nvim.hides("Review is on")
    first = await seconds_left()
    assert first <= 45
    await until(seconds_left, lambda now: now < first)
    await nvim.run("Tephra reject")
    await refused("rejected", cutting)


async def test_an_accepted_edit_that_cannot_land_is_told_and_listed(agent, nvim):
    await nvim.run("Tephra review on")
    cutting = asyncio.create_task(agent.cut("a.txt", lines(3, 3, "three")))
    await nvim.shows("-three")
    await nvim.type("3Gli!<Esc>:Tephra accept<CR>")
    await refused("conflict", cutting)
    await nvim.shows("did not land")
    await nvim.run("Tephra activity")
    assert await until(nvim.rows, bool) == [
        "Refused (accepted, but did not land): cut 1 line from a.txt · claude-code"
    ]
    await nvim.run("Tephra undo")
    await nvim.shows("changed nothing")


async def test_a_review_and_the_pause_outlast_a_restart(project, agent, nvim, new_nvim):
    await nvim.run("Tephra review on")
    cutting = asyncio.create_task(agent.cut("a.txt", lines(3, 3, "three")))
    await nvim.shows("-three")
    await nvim.lua("vim.cmd('Tephra restart')")
    await nvim.connected()
    await nvim.shows("-three")
    await nvim.run("Tephra reject")
    await refused("rejected", cutting)

    await nvim.run("Tephra pause")
    await nvim.lua("require('tephra.hub').disconnect()")
    await refused("rejected", agent.cut("a.txt", lines(3, 3, "three")))
    later = await (await new_nvim()).connected()
    await later.until("require('tephra').status():find('paused')")
    await refused("rejected", agent.cut("a.txt", lines(3, 3, "three")))
    await later.run("Tephra resume")
    assert project.text("a.txt") == TEXT


async def test_reviews_wait_their_turn_and_can_be_rejected(project, agent, new_agent, nvim):
    project.write("closed.txt", "x\n")
    other = await new_agent()
    await nvim.run("Tephra review")
    first = asyncio.create_task(agent.cut("a.txt", lines(3, 3, "three")))
    await nvim.shows("-three")
    second = asyncio.create_task(other.paste("closed.txt", at(1, "x", text="later\n")))
    await nvim.run("tabnew")
    await nvim.shows("-three")
    await nvim.run("Tephra diff")
    assert "-three" in await nvim.lines()
    await nvim.run("Tephra reject")
    await refused("rejected", first)
    await nvim.shows("+later")
    await nvim.run("Tephra accept")
    await second
    assert (project.text("a.txt"), project.text("closed.txt")) == (TEXT, "later\nx\n")


async def test_panels_and_follow_leave_a_selection_alone(project, agent, nvim):
    project.write("other.txt", "x\n")
    await nvim.type(":Tephra review<CR>:Tephra follow<CR>lvj")
    selection = "[mode(), getpos('v'), getpos('.'), win_getid()]"
    before = await nvim.eval(selection)
    pasting = asyncio.create_task(agent.paste("other.txt", at(1, "x", text="new\n")))
    await nvim.shows("+new")
    await nvim.type("<Cmd>Tephra accept<CR>")
    await pasting
    await nvim.shows("pasted 1 line")
    await nvim.hides("Follow is on")
    assert await nvim.eval(selection) == before


async def test_a_review_never_covers_the_cursor(project, agent, nvim):
    project.write("wide.txt", "".join(f"{'.' * 80} end {n}|\n" for n in range(1, 28)))
    await nvim.type(":edit wide.txt<CR>:Tephra review<CR>")
    await nvim.hides("Review is on")
    cutting = asyncio.create_task(agent.cut("wide.txt", lines(1, 27, ".")))
    await nvim.shows(":Tephra accept")
    for line in range(1, 28):
        await nvim.type(f"{line}G")
        assert (await nvim.screen()).split("\n")[line - 1].startswith(f"{'.' * 80} end {line}|")
    await nvim.run("Tephra reject")
    await refused("rejected", cutting)


async def test_a_review_with_no_diff_shows_its_summary(project, new_agent, nvim):
    project.write("old.txt", "x\n")
    agent = await new_agent("--tools", "files")
    await nvim.run("Tephra review")
    paths = {"source_path": "old.txt", "destination_path": "new.txt"}
    moving = asyncio.create_task(agent.call("file_ops", action="move", **paths))
    assert "new.txt" in await nvim.shows(":Tephra accept")
    await nvim.run("Tephra accept")
    await moving
    assert project.text("new.txt") == "x\n"


async def test_a_withdrawn_review_closes(project, agent, nvim):
    await nvim.run("Tephra review")
    cutting = asyncio.create_task(agent.cut("a.txt", lines(3, 3, "three")))
    await nvim.shows("-three")
    cutting.cancel()
    await nvim.hides("-three")
    await nvim.run("Tephra accept")
    await nvim.shows("Nothing is waiting")
    assert project.text("a.txt") == TEXT


async def test_an_answer_never_goes_to_a_review_that_has_just_come_up(
    project, agent, new_agent, nvim
):
    project.write("closed.txt", "x\n")
    other = await new_agent()
    # A stopped clock, so that a slow machine still answers at once.
    await nvim.lua("local now = vim.uv.now(); vim.uv.now = function() return now end")
    await nvim.run("Tephra review")
    first = asyncio.create_task(agent.cut("a.txt", lines(3, 3, "three")))
    await nvim.shows("-three")
    second = asyncio.create_task(other.paste("closed.txt", at(1, "x", text="later\n")))
    first.cancel()
    await nvim.shows("+later")
    await nvim.run("Tephra accept")
    await nvim.shows("has just changed")
    assert project.text("closed.txt") == "x\n"
    await nvim.run("Tephra accept")
    await second
    assert project.text("closed.txt") == "later\nx\n"


async def test_sharing_a_selection_uses_no_register(agent, nvim):
    await nvim.lua("vim.keymap.set('x', 'S', '<Cmd>Tephra share mapped<CR>')")
    for keys, slot, text in [
        ("2G0wv:Tephra share<CR>", "@selection", "🌋"),
        ("gg0lvj:Tephra share<CR>", "@selection", "ne\ntw"),
        ("2G0wv$:Tephra share<CR>", "@selection", "🌋 é\n"),
        ("GVk:Tephra share<CR>", "@selection", "two 🌋 é\nthree\n"),
        (":1Tephra share first<CR>", "@first", "one\n"),
        ("gg0l<C-v>jjl:Tephra share<CR>", "@selection", "ne\nwo\nhr"),
        ("G$vhS<Esc>", "@mapped", "ee"),
    ]:
        await nvim.type(keys)
        assert await agent.slot(slot) == text, keys
    await nvim.shows("Shared 1 line as @mapped")
    assert await nvim.eval("getreg('\"')") == ""


async def test_mistakes_get_a_clear_message(nvim):
    for command, message in [
        ("Tephra nonsense", "There is no :Tephra nonsense"),
        ("Tephra undo it", "Usage: :Tephra undo [op|hunk|file|run]"),
        ("Tephra follow maybe", "Usage: :Tephra follow [on|off]"),
        ("lua require('tephra').setup({ save = true })", "must be clean, always or never"),
        ("lua require('tephra').setup({ folow = true })", "There is no setting folow"),
        ("Tephra", "save clean · follow off · review off"),
    ]:
        await nvim.run(command)
        await nvim.shows(message)
    await nvim.run("Tephra messages")
    assert "Usage: :Tephra undo [op|hunk|file|run]" in await nvim.lines()
