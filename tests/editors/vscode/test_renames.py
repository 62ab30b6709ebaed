"""Renames, in both directions."""

import pytest
from playwright.async_api import expect

from tests.editors.vscode.window import IN_VS_CODE, eventually
from tests.support import at
from tests.support.file_tools import transfer

pytestmark = IN_VS_CODE


async def press_f2(vscode, new_name, *, on_folder):
    await vscode.command("workbench.files.action.showActiveFileInExplorer")
    focused = vscode.page.locator(".explorer-folders-view .monaco-list-row.focused")
    await expect(focused).to_contain_text("m.txt")
    await vscode.press(*["ArrowLeft"] * on_folder, "F2")
    await vscode.page.locator(".explorer-folders-view input").fill(new_name)
    await vscode.press("Enter")


@pytest.mark.parametrize(
    ("name", "file", "typed"), [("n.txt", "d/n.txt", ""), ("e", "e/m.txt", "typed ")]
)
async def test_undo_and_activity_follow_f2(name, file, typed, vscode, project, agent):
    project.write("other.txt", "")
    project.write("d/m.txt", "one\ntwo\n")
    await vscode.open("d/m.txt")
    pasted = await agent.paste("d/m.txt", at(2, "two", text="pasted\n"))
    await vscode.select(0, 0)
    await vscode.type(typed)
    await press_f2(vscode, name, on_folder=name == "e")
    await vscode.shows(file, f"{typed}one\npasted\ntwo\n", unsaved=bool(typed))
    await expect(vscode.lenses).to_contain_text("pasted 1 line")

    await vscode.palette("Tephra: Show Activity")
    await vscode.activity.filter(has_text=f"#{pasted['op']} ").click()
    await eventually(vscode.cursor, (file, 1, 0, 1, 0))

    await agent.undo(pasted["op"])
    await vscode.shows(file, f"{typed}one\ntwo\n", unsaved=bool(typed))


@pytest.mark.parametrize(
    ("old", "new", "file"), [("d/m.txt", "n.txt", "n.txt"), ("d", "e", "e/m.txt")]
)
async def test_unsaved_tabs_follow_an_agents_rename(old, new, file, vscode, project, new_agent):
    agent = await new_agent("claude-code", "--tools", "all")
    project.write("d/m.txt", "one\n")
    project.write("front.txt", "")
    await vscode.open("d/m.txt")
    pasted = await agent.paste("d/m.txt", at(1, "one", text="pasted\n"))
    await vscode.select(1, 3)
    await vscode.type("!")
    if old == "d":
        await vscode.open("front.txt")

    moved = await transfer(agent, "move", old, new)

    reading = await agent.read(file)
    assert (reading.lines[2], reading.unsaved) == ("one!", True)
    assert project.snapshot() == {file: b"pasted\none\n", "front.txt": b""}
    await agent.undo(pasted["op"])
    await vscode.shows(file, "one!\n", unsaved=True)
    await agent.undo(moved["op"])
    await vscode.shows("d/m.txt", "one!\n", unsaved=True)


async def test_a_clean_tab_follows_and_stays_clean(vscode, project, new_agent):
    agent = await new_agent("claude-code", "--tools", "all")
    project.write("m.txt", "one\n")
    await vscode.open("m.txt")
    await transfer(agent, "move", "m.txt", "n.txt")
    await eventually(lambda: vscode.probe("tabs"), ["n.txt"])
    await agent.paste("n.txt", at(1, "one", text="pasted\n"))
    await vscode.shows("n.txt", "pasted\none\n", unsaved=False)
    assert project.snapshot() == {"n.txt": b"pasted\none\n"}
