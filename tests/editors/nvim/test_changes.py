"""`:Tephra changes`: a run's net change, and keeping or undoing any part of it."""

import asyncio

import pytest

from tests.support import at, lines, until
from tests.support.raw import kill_hub

NAMES = ("a.txt", "b.txt", "c.txt", "d.txt")
DIFF_WINDOWS = """
return vim.iter(vim.api.nvim_tabpage_list_wins(0))
  :filter(function(win) return vim.wo[win].diff end)
  :map(function(win) return vim.api.nvim_buf_get_lines(vim.fn.winbufnr(win), 0, -1, true) end)
  :totable()
"""
UNDONE = "undone (:Tephra redo) · "


def original(name):
    return [f"{name[0]}{number} é" for number in range(1, 31)]


def with_typing(name):
    old = original(name)
    return {"a.txt": ["typed first", *old], "b.txt": [*old[:-1], f"{old[-1]} typed last"]}[name]


def replace(old, new):
    return {"find": f"{old} é", "text": new}


@pytest.fixture
async def before(project, agent, nvim):
    """Ten edits over four files, while the human types in two. Gives the bytes from before."""
    for name in NAMES:
        ending = "\r\n" if name == "c.txt" else "\n"
        project.write(name, ending.join(original(name)) + ending * (name != "d.txt"))
    snapshot = project.snapshot()
    await nvim.open("b.txt")
    await nvim.type("GA typed<Esc>")
    await nvim.open("a.txt")
    await nvim.type("Otyp")
    await agent.paste("a.txt", replace("a5", "first try"))
    await agent.paste("b.txt", at(3, "b3", text="into b\n"))
    await agent.cut("c.txt", lines(2, 3, "c2"))
    await nvim.type("ed f")
    await agent.paste("a.txt", {"find": "first try", "text": "second try"})
    await agent.move("c.txt", lines(18, 20, "c20"), to=at(10, "d10", file="d.txt"))
    await agent.paste("d.txt", replace("d30", "the end"))
    await nvim.type("irst<Esc>:silent buffer b.txt<CR>GA la")
    await agent.cut("a.txt", lines(16, 16, "a15"))
    await agent.paste("b.txt", replace("b20", "twenty"))
    await agent.paste("c.txt", replace("c30", "thirty"))
    await agent.paste("a.txt", replace("a25", "late"))
    await nvim.type("st<Esc>")
    return snapshot


async def show_changes(nvim):
    await nvim.run("Tephra changes")
    await until(lambda: sides(nvim), bool)
    return await nvim.rows()


async def sides(nvim):
    return await nvim.lua(DIFF_WINDOWS)


async def go_to_row(nvim, text):
    [line] = [n for n, row in enumerate(await nvim.rows(), 1) if row.endswith(text)]
    await nvim.type(f":copen<CR>{line}G")
    return line - 1


async def settled(nvim, count, label=UNDONE):
    """Wait until so many rows have the label, and return them without it."""

    def labelled(rows):
        return [row.removeprefix(label) for row in rows if row.startswith(label)]

    return labelled(await until(nvim.rows, lambda rows: len(labelled(rows)) == count))


async def test_one_action_shows_a_run_and_one_more_undoes_all_but_the_typing(project, nvim, before):
    after = project.snapshot(), await nvim.lines("a.txt"), await nvim.lines("b.txt")
    rows = await show_changes(nvim)
    assert rows == [
        "+9 -11 · 4 files · claude-code",
        *("+2 -3 · edited", "+1 -1 · second try", "+0 -1 · a15 é", "+1 -1 · late"),
        *("+2 -1 · edited", "+1 -0 · into b", "+1 -1 · twenty"),
        *("+1 -6 · edited", "+0 -2 · c2 é", "+0 -3 · moved to d.txt:10 · c20 é", "+1 -1 · thirty"),
        *("+4 -1 · edited", "+3 -0 · moved from c.txt:18 · c20 é", "+1 -1 · the end"),
    ]
    assert await sides(nvim) == [with_typing("a.txt"), after[1]]
    assert await nvim.eval("getline('.')") == "second try"

    await nvim.run("Tephra undo run")
    assert await settled(nvim, len(rows)) == rows
    assert project.snapshot() == before
    for name in ("a.txt", "b.txt"):
        assert await nvim.lines(name) == with_typing(name)

    await nvim.run("Tephra redo")
    await until(nvim.rows, lambda now: now == rows)
    assert (project.snapshot(), await nvim.lines("a.txt"), await nvim.lines("b.txt")) == after


async def test_one_hunk_and_one_file_are_undone_and_the_rest_is_kept(project, nvim, before):
    on_disk, b = project.snapshot(), await nvim.lines("b.txt")
    await nvim.lua("vim.keymap.set('n', 'U', '<Plug>(tephra-undo-hunk)')")
    await show_changes(nvim)
    await nvim.type(":cnext<CR>:cnext<CR>Omore typing<Esc>jU")
    assert await settled(nvim, 1) == ["+1 -1 · late"]
    a = with_typing("a.txt")
    a[25:25] = ["more typing"]
    assert await nvim.lines() == [
        line.replace("a5 é", "second try") for line in a if line != "a15 é"
    ]
    await nvim.type("U")
    await nvim.shows("No hunk of run")

    await nvim.run("Tephra undo file")
    await settled(nvim, 4)
    assert (await nvim.lines("a.txt"), await nvim.lines("b.txt")) == (a, b)

    await go_to_row(nvim, "into b")
    await nvim.run("Tephra keep")
    assert await settled(nvim, 1, "kept · ") == ["+1 -0 · into b"]
    await go_to_row(nvim, "+1 -1 · edited")
    await nvim.run("Tephra undo")
    await settled(nvim, 6)
    assert await nvim.lines("b.txt") == [line.replace("twenty", "b20 é") for line in b]

    await nvim.run("Tephra keep run")
    await settled(nvim, 9, "kept · ")
    assert project.snapshot() == on_disk
    await nvim.run("Tephra undo run")
    await nvim.sync()
    assert project.snapshot() == on_disk


async def test_a_row_stays_in_place_so_that_undoing_twice_undoes_once(project, nvim, before):
    rows = await show_changes(nvim)
    index = await go_to_row(nvim, "c2 é")
    await nvim.type(":Tephra undo<CR>:Tephra undo<CR>")
    await nvim.shows("That is undone already")
    now = await nvim.rows()
    assert (len(now), now[index]) == (len(rows), UNDONE + rows[index])
    assert await nvim.eval("line('.')") == index + 1
    assert project.bytes("c.txt").startswith("c1 é\r\nc2 é\r\nc3 é\r\n".encode())
    assert "c20" not in project.text("c.txt")
    await nvim.run("Tephra redo")
    await until(nvim.rows, lambda now: now == rows)


async def test_a_conflict_changes_nothing_shows_where_and_offers_the_rest(project, nvim, before):
    await nvim.type("/twenty<CR>ea-one<Esc>hhhhhi!<Esc>gg")
    on_disk, b = project.snapshot(), await nvim.lines("b.txt")
    await nvim.run("Tephra undo run")
    assert "b.txt:21" in await nvim.shows("(Undo the rest)")
    assert (project.snapshot(), await nvim.lines("b.txt")) == (on_disk, b)
    assert await nvim.eval("[expand('%:t'), line('.'), &diff]") == ["b.txt", 21, 1]
    assert len([row for row in await nvim.rows() if "CONFLICT" in row]) == 2

    await nvim.run("Tephra accept")
    await settled(nvim, 12)
    assert (project.snapshot(), await nvim.lines("a.txt")) == (before, with_typing("a.txt"))
    assert await nvim.lines("b.txt") == [line for line in b if line != "into b"]


async def test_the_diff_follows_the_list_and_typing_and_leaves_nothing_behind(nvim, before):
    async def left_becomes(text):
        await until(lambda: sides(nvim), lambda now: len(now) == 2 and now[0] == text)

    looks = "[&diff, &scrollbind, &foldmethod, &wrap, tabpagenr('$'), winnr('$')]"
    await nvim.hides("╭")
    at_first = await nvim.eval(looks)
    await show_changes(nvim)
    assert ":Tephra undo" not in await nvim.screen()
    await go_to_row(nvim, "thirty")
    await nvim.type("<CR>")
    await left_becomes(original("c.txt"))
    await nvim.type("<C-w>h:cnext<CR>")
    await left_becomes(original("d.txt"))
    assert await nvim.eval("[expand('%:t'), line('.'), winnr(), winnr('$')]") == ["d.txt", 10, 2, 3]
    await nvim.shows("c20 é ◂ moved from c.txt:18")
    await nvim.type("ggOtyped")
    await left_becomes(["typed", *original("d.txt")])
    await nvim.type(" on<Esc>")
    await left_becomes(["typed on", *original("d.txt")])

    await nvim.type(":cfirst<CR>:quit<CR>")
    await until(lambda: nvim.eval(looks), lambda now: now == at_first)
    await nvim.run("silent buffer a.txt")
    await nvim.type("gg")
    await nvim.shows("claude-code replaced 1 line")
    assert await nvim.eval(looks) == at_first


async def test_files_that_were_created_deleted_and_renamed(project, new_agent, nvim):
    project.fill({"gone.txt": "was here\n", "old.txt": "same\n"})
    before = project.snapshot()
    agent = await new_agent("--tools", "files")
    await agent.call("file_ops", action="write", file_path="a b|c%.txt", content="new\n")
    await agent.call("file_ops", action="delete", file_path="gone.txt")
    await agent.call("file_ops", action="move", source_path="old.txt", destination_path="new.txt")
    rows = await show_changes(nvim)
    assert {"+1 -0 · created", "+0 -1 · deleted", "+0 -0 · renamed from old.txt"} <= set(rows)
    assert await sides(nvim) == [[""], ["new"]]
    await nvim.run("cnext")
    await until(lambda: sides(nvim), lambda now: now == [["was here"], [""]])
    await nvim.run("cnext")
    await until(lambda: sides(nvim), lambda now: now == [["same"], ["same"]])
    await nvim.run("cfirst")
    await nvim.run("Tephra undo run")
    await settled(nvim, len(rows))
    assert project.snapshot() == before
    loaded = await nvim.eval("map(getbufinfo({'buflisted': 1}), 'fnamemodify(v:val.name, \":t\")')")
    assert "old.txt" in loaded
    assert not {"new.txt", "a b|c%.txt"} & set(loaded)


async def test_a_late_answer_never_takes_the_cursor_from_someone_typing(nvim, before):
    await nvim.type(":Tephra changes<CR>ggOstill ")
    await nvim.shows("is ready for :Tephra changes")
    await nvim.type("here<Esc>")
    assert (await nvim.lines("b.txt"))[0] == "still here"


async def test_nothing_of_a_dead_hub_s_run_stays(private_hub, nvim, before):
    await show_changes(nvim)
    await asyncio.to_thread(kill_hub, private_hub)
    await until(nvim.rows, lambda rows: not rows)
    assert await sides(nvim) == []
