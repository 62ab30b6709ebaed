"""Edits are exact, and leave the human's place alone."""

import asyncio
import random
import re
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import expect

from tests.editors.vscode.window import IN_VS_CODE, eventually
from tests.support import Refusal, at, lines, refused, span

pytestmark = IN_VS_CODE

EDGES = {
    "empty": ("", at(1, text="a\n"), "a\n"),
    "append": ("a\nb\n", at(3, "b\n", text="c\n"), "a\nb\nc\n"),
    "no final newline": ("a\nb", at(3, "b", text="c"), "a\nb\nc"),
    "CRLF": ("a\r\nb\r\n", at(2, "b", text="x\ny\n"), "a\r\nx\r\ny\r\nb\r\n"),
    "emoji": ("😀é😀 b\n", at(1, " b", char=4, text="🎉"), "😀é😀🎉 b\n"),
    "BOM": ("\ufeffa\n", at(1, "a", text="b\n"), "\ufeffb\na\n"),
    "everything": ("a\nb\n", at(1, "a", end_line=2, whole_lines=True, text=""), ""),
}


@pytest.mark.parametrize("hidden", [False, True], ids=["in front", "hidden"])
async def test_edge_cases_land_exactly(vscode, project, agent, hidden):
    # With `never`, a hidden tab too is edited in its buffer.
    await vscode.configure({"tephra.save": "never" if hidden else "clean"})
    project.write("front.txt", "")
    for name, (before, target, after) in EDGES.items():
        project.write(name, before)
        await vscode.open(name, *["front.txt"] * hidden)
        result = await agent.paste(name, target)
        assert result["files"][0]["via"] == "buffer", name
        await vscode.shows(name, after.removeprefix("\ufeff"), unsaved=hidden)
        assert project.text(name) == (before if hidden else after), name


async def test_an_edit_is_an_undo_step_of_its_own(vscode, project, agent):
    project.write("a.txt", "one\ntwo\nthree\nend\n")
    await vscode.open("a.txt")
    await vscode.select(3, 3)
    await vscode.type("x")
    await agent.move("a.txt", lines(1, 1, "one"), to=at(4, "end"))
    await vscode.type("y")
    assert await vscode.buffer("a.txt") == ("two\nthree\none\nendxy\n", True)
    for text in ("two\nthree\none\nendx\n", "one\ntwo\nthree\nendx\n"):
        await vscode.press("ControlOrMeta+z")
        await vscode.shows("a.txt", text, unsaved=True)


async def test_selection_focus_and_clipboard_stay(vscode, project, agent):
    project.write("a.txt", "one\ntwo\nthree\n")
    project.write("b.txt", "other\n")
    await vscode.open("b.txt", "a.txt")
    await vscode.probe("clipboard", "the human's own")
    await vscode.select(2, 4, 2, 1)
    await agent.move("a.txt", lines(1, 1, "one"), to=at(1, "other", file="b.txt"))
    assert await vscode.cursor() == ("a.txt", 1, 4, 1, 1)
    assert await vscode.probe("clipboard") == "the human's own"
    await vscode.type("X")
    await vscode.shows("a.txt", "two\ntXe\n", unsaved=True)


async def test_the_keyboard_stays_in_the_find_box_through_an_edit_and_its_save(
    vscode, project, agent
):
    project.write("a.txt", "one\ntwo\n")
    await vscode.open("a.txt")
    await vscode.command("actions.find")
    box = vscode.page.locator(".find-widget").get_by_role("textbox", name="Find", exact=True)
    await box.fill("t")
    await agent.cut("a.txt", lines(1, 1, "one"))
    await vscode.type("w")
    await expect(box).to_have_value("tw")
    assert await vscode.buffer("a.txt") == ("two\n", False)


async def test_text_pasted_at_the_cursor_does_not_take_it_along(vscode, project, agent):
    project.write("a.txt", "one\ntwo😀")
    await vscode.open("a.txt")
    await vscode.select(1, 5)
    await agent.paste("a.txt", at(3, "two😀", text="three"))
    await eventually(vscode.cursor, ("a.txt", 1, 5, 1, 5))

    await vscode.select(0, 0, 1, 0)
    await agent.paste("a.txt", at(1, "one", text="above\n"), at(2, "two", text="below\n"))
    assert await vscode.cursor() == ("a.txt", 1, 0, 2, 0)
    await vscode.shows("a.txt", "above\none\nbelow\ntwo😀\nthree", unsaved=False)


async def test_an_edit_lands_although_vs_code_trims_its_own_indent(vscode, project, agent):
    project.write("a.txt", "top\n    body\n")
    project.write("b.txt", "")
    await vscode.open("a.txt")
    await vscode.select(1, 8)
    await vscode.press("Enter")
    await vscode.open("b.txt")
    await agent.paste("a.txt", at(1, "top", text="new\n"))
    text, _ = await vscode.buffer("a.txt")
    assert re.fullmatch("new\ntop\n    body\n *\n", text)


async def test_a_read_only_editor_refuses(vscode, project, agent):
    project.write("a.txt", "one\n")
    await vscode.open("a.txt")
    await vscode.command("workbench.action.files.setActiveEditorReadonlyInSession")
    error = await refused("rejected", agent.cut("a.txt", lines(1, 1, "one")))
    assert "read-only" in error["message"]
    assert await vscode.buffer("a.txt") == ("one\n", False)


@asynccontextmanager
async def frozen(page):
    debugger = await page.context.new_cdp_session(page)
    paused = asyncio.Event()
    debugger.on("Debugger.paused", lambda _: paused.set())
    await debugger.send("Debugger.enable")
    await page.evaluate("setTimeout(() => { debugger; })")
    await paused.wait()
    try:
        yield
    finally:
        await debugger.detach()


async def test_an_edit_never_lands_after_its_deadline(vscode, project, agent):
    project.write("a.txt", "one\n")
    await vscode.open("a.txt")
    await vscode.type("x")
    async with frozen(vscode.page):
        # The extension takes a window that answered in the last half second to be awake.
        await asyncio.sleep(0.5)
        await refused("editor_busy", agent.paste("a.txt", at(1, "xone", text="late\n")))
    await agent.paste("a.txt", at(1, "xone", text="in time\n"))
    assert await vscode.buffer("a.txt") == ("in time\nxone\n", True)


async def test_500_edits_during_typing(vscode, project, agent):
    """The agent adds and removes lines around the typing, so a stale position would show."""
    chance = random.Random(4)
    above, below = [f"a{n}." for n in range(8)], [f"b{n}." for n in range(8)]
    project.write("a.txt", "\n".join([*above, "typed:", *below, ""]))
    await vscode.open("a.txt")
    await vscode.select(len(above), len("typed:"))
    typed, finished = [], asyncio.Event()

    async def keep_typing(keys):
        while not finished.is_set():
            # Enter moves every later line under the agent's feet.
            typed.append("\n" if len(typed) % 10 == 9 else keys.choice("cdefghijk"))
            await vscode.keyboard.type(typed[-1])
            await asyncio.sleep(keys.uniform(0.02, 0.12))

    async def edit(number):
        side = chance.choice([above, below])
        index = chance.randrange(len(side))
        reading = await agent.read("a.txt")
        [line] = [n for n, text in reading.lines.items() if text == side[index]]
        if len(side) > 8 and chance.random() < 0.6:
            await agent.cut("a.txt", lines(line, line, side[index]), rev=reading.rev)
            del side[index]
        else:
            target = at(line, side[index], text=f"n{number}.\n")
            await agent.paste("a.txt", target, rev=reading.rev)
            side.insert(index, f"n{number}.")

    typist = asyncio.create_task(keep_typing(random.Random(5)))
    refusals = []
    try:
        for number in range(500):
            try:
                await edit(number)
            except Refusal as refusal:
                refusals.append(refusal.error["code"])
    finally:
        finished.set()
        await typist

    print(f"{500 - len(refusals)} of 500 edits applied during {len(typed)} keystrokes")
    text = "\n".join([*above, "typed:" + "".join(typed), *below, ""])
    await vscode.shows("a.txt", text, unsaved=True)
    assert set(refusals) <= {"editor_busy", "conflict"}
    assert len(refusals) <= 25
    # Otherwise the hub would work this run out again whenever a later test lists the runs.
    assert (await vscode.ask("tephra.keepRun"))["kept"]


async def test_typing_inside_the_addressed_text_is_a_conflict(vscode, project, agent):
    project.write("a.txt", "one two\n")
    await vscode.open("a.txt")
    reading = await agent.read("a.txt")
    await vscode.select(0, 5)
    await vscode.type("x")
    await refused("conflict", agent.cut("a.txt", span(1, 1, "one"), rev=reading.rev))
    assert await vscode.buffer("a.txt") == ("one txwo\n", True)
