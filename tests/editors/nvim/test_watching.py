"""The human sees what agents did, and can take it back."""

import asyncio

import pytest

from tests.support import at, lines, span, until

UTIL = "import os\ndef helper():\n    pass\nrest\n"
MAIN = "top\nbottom\n"
LABEL = "claude-code moved 2 lines from util.py"
HIGHLIGHTED = """
local found = {}
for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
  if mark[4].hl_group == "TephraPasted" then table.insert(found, { mark[2], mark[4].end_row }) end
end
return found
"""


@pytest.fixture
async def op(project, agent, nvim):
    """A move from util.py to main.py, which is open. Gives the operation's number."""
    project.write("util.py", UTIL)
    project.write("main.py", MAIN)
    await nvim.open("main.py")
    moved = await agent.move("util.py", lines(2, 3, "def"), to=at(2, "bottom", file="main.py"))
    await nvim.shows(LABEL)
    return moved["op"]


async def until_restored(project, nvim):
    async def texts():
        return project.text("util.py"), await nvim.lines("main.py")

    await until(texts, lambda now: now == (UTIL, MAIN.split()))


async def test_marks_show_both_halves_follow_typing_and_clear(nvim, op):
    await nvim.shows(f"{LABEL} · :Tephra undo {op}")
    assert await nvim.lua(HIGHLIGHTED) == [[1, 3]]
    await nvim.type("ggOabove<Esc>")
    assert await nvim.lua(HIGHLIGHTED) == [[2, 4]]
    assert await nvim.lua("return vim.diagnostic.get()") == []
    await nvim.run("split util.py")
    await nvim.shows("✂ claude-code moved 2 lines to main.py")
    await nvim.run("Tephra clear")
    await nvim.hides("moved 2 lines")


async def test_cuts_are_marked_within_a_line_and_at_either_end(project, agent, nvim):
    project.write("a.txt", "first\nkeep drop keep\nmiddle\nlast\n")
    await nvim.open("a.txt")
    await agent.cut("a.txt", lines(4, 4, "last"))
    await agent.cut("a.txt", span(2, 2, "drop", start_char=6, end_char=9))
    await agent.cut("a.txt", lines(1, 1, "first"))
    await nvim.shows("keep ✂ keep")
    await until(nvim.screen, lambda screen: screen.count("✂ claude-code cut") == 3)


async def test_undo_takes_back_the_last_edit_in_both_files(project, nvim, op):
    await nvim.run("Tephra undo")
    await until_restored(project, nvim)
    await nvim.hides(LABEL)
    await nvim.run(f"Tephra undo {op}")
    await nvim.shows("already")


async def test_an_undo_s_notes_are_shown(project, agent, nvim):
    project.write("a.txt", "one\ntwo\n")
    await nvim.open("a.txt")
    await agent.cut("a.txt", lines(1, 1, "one"))
    await agent.paste("a.txt", {"at": "end"})
    await nvim.run("Tephra undo")
    await nvim.shows("that was cut from a.txt")


@pytest.mark.parametrize("keys", ["u", ":edit!<CR>"], ids=["undone", "discarded"])
async def test_taking_back_half_a_move_offers_to_restore_the_source(project, agent, nvim, keys):
    project.write("util.py", UTIL)
    project.write("main.py", MAIN)
    await nvim.lua("require('tephra').setup({ save = 'never' })")
    await nvim.open("main.py")
    await agent.move("util.py", lines(2, 3, "def"), to=at(2, "bottom", file="main.py"))
    await nvim.shows(LABEL)
    await nvim.type(keys)
    assert "util.py" in await nvim.shows(":Tephra accept")
    assert (await nvim.mode(), await nvim.eval("bufname()")) == ("n", "main.py")
    await nvim.run("Tephra accept")
    await until_restored(project, nvim)


async def test_the_offer_can_be_declined(project, nvim, op):
    await nvim.type("u")
    await nvim.shows(":Tephra reject")
    await nvim.run("Tephra reject")
    await nvim.hides(":Tephra accept")
    assert project.text("util.py") == "import os\nrest\n"


async def test_an_unanswered_offer_hides_no_review(project, agent, nvim, op):
    project.write("closed.txt", "x\n")
    await nvim.type("u:Tephra review on<CR>")
    await nvim.shows("(Restore)")
    pasting = asyncio.create_task(agent.paste("closed.txt", at(1, "x", text="later\n")))
    await nvim.shows("+later")
    pasting.cancel()
    await nvim.shows("(Restore)")


async def test_a_warning_stands_until_the_text_is_in_one_place_and_comes_again(project, nvim, op):
    await nvim.run("set statusline=%{v:lua.require'tephra'.status()}")
    await nvim.type("u")
    await nvim.shows("(Restore)")
    await nvim.shows("claude-code · 1 warning")
    await nvim.type("<C-r>")
    await nvim.hides("(Restore)")
    await nvim.hides("1 warning")
    await nvim.type("u")
    await nvim.shows("(Restore)")


async def test_undoing_a_move_s_source_warns_of_two_copies(project, agent, nvim):
    project.write("util.py", UTIL)
    project.write("main.py", MAIN)
    await nvim.open("util.py")
    await agent.move("util.py", lines(2, 3, "def"), to=at(2, "bottom", file="main.py"))
    await nvim.type("u")
    await nvim.shows("(Remove the copy)")
    await nvim.run("Tephra accept")
    await nvim.shows("Undid")
    assert (await nvim.lines(), project.text("main.py")) == (UTIL.splitlines(), MAIN)


async def test_the_activity_list_jumps_shows_diffs_and_undoes(project, agent, nvim, op):
    project.write("closed.txt", "a\nb\n")
    await nvim.run("Tephra activity")
    await nvim.shows(f"#{op} Moved 2 lines to main.py · claude-code")
    later = (await agent.paste("closed.txt", at(2, "b", text="new\n")))["op"]
    await nvim.shows(f"#{later} Pasted")
    # The cursor has stayed on the move, now second in the list.
    await nvim.run("Tephra diff")
    await nvim.shows("+def helper():")
    assert "-def helper():" in await nvim.lines()
    await nvim.type(":quit<CR><C-w>b:Tephra undo<CR>")
    await until_restored(project, nvim)
    pasted, _ = await until(nvim.rows, lambda rows: rows[-1].endswith("undone (:Tephra redo)"))

    await nvim.run("Tephra undo")
    await nvim.shows("already")
    await nvim.run("Tephra redo")
    rows = await until(nvim.rows, lambda rows: "undone" not in rows[-1])
    assert (rows[:-1], project.text("util.py")) == ([pasted], "import os\nrest\n")
    await nvim.type("k<CR>")
    assert await nvim.eval("[expand('%:t'), getline('.')]") == ["closed.txt", "new"]


async def test_follow_reveals_edits_beside_the_humans_window(project, agent, nvim):
    project.write("far.txt", "filler\n" * 200 + "end\n")
    project.write("mine.txt", "mine\n")
    await nvim.open("mine.txt")
    await nvim.type(":Tephra follow<CR>A")
    for text in ("revealed", "again"):
        await agent.paste("far.txt", at(150, "filler", char=7, text=text))
        await nvim.shows(text)
    await nvim.type("!")
    assert await nvim.lines() == ["mine!"]
    assert len((await nvim.eval("winlayout()"))[1]) == 2
    await nvim.type("<Esc>:Tephra follow off<CR>:only<CR>")
    await agent.cut("far.txt", lines(201, 201, "end"))
    await nvim.sync()
    assert "filler" not in await nvim.screen()


async def test_follow_brings_no_prompt_about_a_swap_file(project, agent, nvim):
    project.write("a.txt", "one\n")
    project.write(".a.txt.swp", "left by a crash")
    await nvim.type(":set directory=. updatecount=200<CR>:Tephra follow<CR>")
    await agent.paste("a.txt", at(1, "one", text="new\n"))
    await nvim.shows("pasted 1 line")


async def test_names_are_only_text(project, new_agent, nvim):
    name = "a b|let g:ran=1|%#`x`.txt"
    project.write(name, "one\n")
    agent = await new_agent("--name", "%{execute('let g:ran=1')}")
    await nvim.run("set statusline=%!v:lua.require'tephra'.status()")
    await nvim.run("Tephra follow on")
    await agent.paste(name, at(1, "one", text="new\n"))
    await nvim.shows("pasted 1 line")
    project.write(name, "changed\n")
    await agent.paste(name, at(1, "changed", text="new\n"))
    await nvim.run("Tephra activity")
    await nvim.shows("Pasted")
    await nvim.type("<CR>")
    assert await nvim.eval("[expand('%:t'), exists('g:ran')]") == [name, 0]
    assert project.snapshot() == {name: b"new\nchanged\n"}
