"""The human comes back to an agent's run: sees its net change, and keeps or undoes it."""

import re

import pytest_asyncio
from playwright.async_api import expect

from tests.editors.vscode.window import IN_VS_CODE, eventually
from tests.support import at, lines

pytestmark = IN_VS_CODE


def numbered(letter):
    return "".join(f"{letter}{number}.\n" for number in range(1, 10))


BEFORE = {f"{letter}.txt": numbered(letter) for letter in "abcd"}
# The human types in a.txt and b.txt. The other two are never opened.
TYPED = BEFORE | {
    "a.txt": BEFORE["a.txt"].replace("a5.", "a5. mine"),
    "b.txt": BEFORE["b.txt"].replace("b5.", "b5. mine too"),
}


class Scene:
    def __init__(self, vscode, project, run):
        self.vscode, self.project, self.run = vscode, project, run

    async def texts(self):
        buffers = {name: (await self.vscode.buffer(name))[0] for name in ("a.txt", "b.txt")}
        return buffers | {name: self.project.text(name) for name in ("c.txt", "d.txt")}

    def row(self, text):
        return self.vscode.activity.filter(has_text=text).first


@pytest_asyncio.fixture(loop_scope="session")
async def scene(vscode, project, agent):
    """Ten edits over four files, with typing in between."""
    for name, text in BEFORE.items():
        project.write(name, text)

    async def edit_near_the_end(letter):
        await agent.paste(f"{letter}.txt", at(9, f"{letter}9.", text=f"new in {letter}\n"))

    await vscode.open("b.txt", "a.txt")
    await edit_near_the_end("a")
    await vscode.select(4, 3)
    await vscode.type(" mine")
    for letter in "bcd":
        await edit_near_the_end(letter)
    await vscode.open("b.txt")
    await vscode.select(4, 3)
    await vscode.type(" mine")
    await agent.cut("a.txt", lines(2, 2, "a2."))
    await agent.paste("b.txt", at(2, "b2.", text="draft\n"))
    await vscode.type(" too")
    await agent.paste("b.txt", at(2, "draft", end_line=2, whole_lines=True, text="final\n"))
    await agent.paste("c.txt", at(5, "c5.", text="middle\n"))
    await agent.cut("d.txt", lines(5, 5, "d5."))
    await agent.move("d.txt", lines(1, 1, "d1."), to=at(1, "c1.", file="c.txt"))
    return Scene(vscode, project, (await vscode.ask("tephra.runs"))["runs"][0]["run"])


async def test_one_click_shows_a_run_and_one_more_takes_back_all_but_the_typing(vscode, scene):
    edited = await scene.texts()
    await expect(vscode.status_item("pending")).to_have_text(f"Run {scene.run}: +7 −3")
    await vscode.page.get_by_role("tab", name="Tephra").click()
    row = scene.row(f"Run {scene.run}")
    await expect(row).to_contain_text("+7 −3 · claude-code")
    for file in ("a.txt+1 −1", "b.txt+2 −0", "c.txt+3 −0", "d.txt+1 −2"):
        await expect(scene.row(file)).to_be_visible()

    await vscode.drawn()
    await row.click()
    await expect(vscode.page.locator(".multiDiffEntry").first).to_be_visible()
    await eventually(vscode.compared, {name: [TYPED[name], edited[name]] for name in BEFORE})
    await vscode.page.locator(".editor-actions").get_by_role("button", name="Undo Run").click()
    await eventually(scene.texts, TYPED)
    await eventually(lambda: vscode.probe("tabs"), ["b.txt", "a.txt"])

    await expect(row).to_contain_text("undone")
    await vscode.push(row, "Redo")
    await eventually(scene.texts, edited)
    await expect(vscode.status_item("pending")).to_have_text(f"Run {scene.run}: +7 −3")
    await vscode.status_item("pending").click()
    await eventually(vscode.compared, {name: [TYPED[name], edited[name]] for name in BEFORE})
    await vscode.pause_between_clicks()
    entry = vscode.page.locator(".multiDiffEntry", has_text="a.txt")
    await entry.get_by_text("Keep File").click()
    rest = {name: [TYPED[name], edited[name]] for name in BEFORE if name != "a.txt"}
    await eventually(vscode.compared, rest)
    await vscode.palette("Tephra: Keep Run")
    await expect(row).to_contain_text("kept")
    await eventually(lambda: vscode.probe("tabs"), ["b.txt", "a.txt"])
    await eventually(vscode.marked, {"pasted": [], "cut": []})
    assert await scene.texts() == edited


async def test_a_file_a_hunk_and_what_does_not_conflict(vscode, scene):
    texts = await scene.texts()
    await vscode.command("tephra.showActivity")

    # A file. Its row stays where it is, so a second click undoes no other.
    row = scene.row("b.txt")
    await expect(row).to_contain_text("+2 −0")
    await vscode.push(row, "Undo", twice=True)
    await expect(row).to_contain_text("undone")
    texts["b.txt"] = TYPED["b.txt"]
    assert await scene.texts() == texts

    # A hunk, in the diff.
    await vscode.drawn()
    await scene.row("a.txt").click()
    await eventually(vscode.compared, {"a.txt": [TYPED["a.txt"], texts["a.txt"]]})
    undo = vscode.lenses.filter(has_text=re.compile("^Undo$"))
    await expect(undo).to_have_count(2)
    await vscode.pause_between_clicks()
    await undo.first.click()
    texts["a.txt"] = texts["a.txt"].replace("a3.", "a2.\na3.")
    await eventually(scene.texts, texts)
    await eventually(vscode.compared, {"a.txt": [TYPED["a.txt"], texts["a.txt"]]})

    # A hunk, in the view.
    await vscode.drawn()
    await expect(scene.row("a.txt+1 −0")).to_be_visible()
    await scene.row("c.txt+3").locator(".monaco-tl-twistie").click()
    await expect(scene.row("Line 1+")).to_contain_text("moved from d.txt")
    await vscode.push(scene.row("Line 6+1 −0 · middle"), "Keep")
    await expect(scene.row("Line 6")).to_contain_text("kept")

    # The rest, after typing inside the agent's line.
    await vscode.open("a.txt")
    await vscode.select(8, 3)
    await vscode.type("er")
    texts = await scene.texts()
    await vscode.push(scene.row(f"Run {scene.run}"), "Undo")
    conflict = vscode.notifications.filter(has_text="nothing was undone")
    await expect(conflict).to_contain_text("a.txt:9")
    await vscode.open("b.txt")
    await conflict.get_by_role("button", name="Show Conflict").click()
    await eventually(vscode.cursor, ("a.txt", 8, 0, 8, 0))
    assert await scene.texts() == texts
    await conflict.get_by_role("button", name="Undo the Rest").click()
    left = {"a.txt": texts["a.txt"], "c.txt": BEFORE["c.txt"].replace("c5.", "middle\nc5.")}
    await eventually(scene.texts, TYPED | left)
