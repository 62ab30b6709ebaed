"""The human steers: undo, pause, share, follow and review."""

import asyncio
import re

from playwright.async_api import expect

from tests.editors.vscode.code_server import is_backed_up
from tests.editors.vscode.window import IN_VS_CODE, eventually
from tests.support import at, lines, refused

pytestmark = IN_VS_CODE


async def test_undo_takes_back_the_last_agent_edit_and_keeps_typing(vscode, project, agent):
    project.write("a.txt", "one\ntwo\n")
    await vscode.open("a.txt")
    await agent.cut("a.txt", lines(1, 1, "one"))
    await vscode.select(0, 3)
    await vscode.type("x")
    await vscode.palette("Tephra: Undo Last Agent Edit")
    await vscode.shows("a.txt", "one\ntwox\n", unsaved=True)


async def test_pause_and_resume_from_the_status_item(vscode, project, agent):
    project.write("a.txt", "one\n")
    await vscode.status.click()
    await vscode.pick("Pause Agent Edits")
    await expect(vscode.status).to_contain_text("paused")
    await refused("rejected", agent.cut("a.txt", lines(1, 1, "one")))

    await vscode.palette("Tephra: Resume Agent Edits")
    await expect(vscode.status).not_to_contain_text("paused")
    await agent.cut("a.txt", lines(1, 1, "one"))
    assert project.text("a.txt") == ""


async def test_the_selection_is_shared_without_the_clipboard(vscode, project, agent):
    project.write("a.txt", "😀 one\ntwo\n")
    await vscode.open("a.txt")
    await vscode.probe("clipboard", "the human's own")
    await vscode.select(0, 3, 1, 2)
    await vscode.palette("Tephra: Share Selection with Agents")
    await expect(vscode.page.locator(".statusbar")).to_contain_text("Shared 2 lines as @selection")
    assert await agent.slot("@selection") == "one\ntw"
    assert await vscode.probe("clipboard") == "the human's own"

    await vscode.probe("selectAll", [[1, 1, 1, 3], [0, 0, 0, 2], [0, 3, 0, 5]])
    await vscode.command("tephra.shareSelection")
    await expect(vscode.page.locator(".statusbar")).to_contain_text("from 3 selections")
    assert (await agent.slot("@selection")).split() == ["😀", "on", "wo"]


async def turn_on(vscode, mode):
    # Naming the setting has it put back after the test.
    await vscode.configure({f"tephra.{mode}": False})
    await vscode.palette(f"Tephra: Toggle {mode.title()} Mode")
    await expect(vscode.status).to_contain_text(mode)
    await vscode.sync()


async def test_follow_reveals_an_edit_and_leaves_the_keyboard(vscode, project, agent):
    project.write("mine.txt", "")
    project.write("far.txt", "filler\n" * 300 + "end\n")
    await vscode.open("mine.txt")
    await turn_on(vscode, "follow")
    await agent.paste("far.txt", at(301, "end", text="revealed\n"))
    await expect(vscode.page.locator(".view-line", has_text="revealed")).to_be_in_viewport()
    await vscode.type("still here")
    await vscode.shows("mine.txt", "still here", unsaved=True)


async def test_review_shows_the_diff_and_carries_the_edit_over_typing(vscode, project, agent):
    project.write("a.txt", "one\ntwo\n")
    await vscode.open("a.txt")
    await turn_on(vscode, "review")
    call = asyncio.create_task(agent.paste("a.txt", at(2, "two", text="proposed\n")))
    diff = vscode.page.locator(".monaco-diff-editor")
    await expect(diff.locator(".view-line", has_text="proposed")).to_be_visible()

    await vscode.type("typed\n")
    assert await vscode.buffer("a.txt") == ("typed\none\ntwo\n", True)
    await vscode.notifications.get_by_role("button", name="Accept").click()
    await call
    assert await vscode.buffer("a.txt") == ("typed\none\nproposed\ntwo\n", True)
    await eventually(lambda: vscode.probe("tabs"), ["a.txt"])
    await expect(vscode.notifications).to_have_count(0)


async def test_an_accepted_edit_that_cannot_land_is_reported_and_listed(vscode, project, agent):
    project.write("a.txt", "one\ntwo\n")
    await vscode.open("a.txt")
    await turn_on(vscode, "review")
    call = asyncio.create_task(refused("conflict", agent.cut("a.txt", lines(1, 1, "one"))))
    question = vscode.notifications.filter(has_text="claude-code wants to cut")
    await expect(question.locator(".monaco-button")).to_have_text(["Accept", "Reject"])
    await expect(vscode.status_item("review")).to_contain_text(re.compile(r"\d+ s left"))

    await vscode.select(0, 1)
    await vscode.type("x")
    await vscode.palette("Tephra: Accept Edit")
    await call
    await expect(question).to_have_count(0)
    await expect(vscode.notifications.filter(has_text="accepted")).to_be_visible()
    await expect(vscode.status_item("review")).to_have_count(0)
    assert await vscode.buffer("a.txt") == ("oxne\ntwo\n", True)
    await vscode.command("tephra.showActivity")
    await expect(vscode.activity.filter(has_text="did not land").first).to_contain_text("a.txt")


async def editor_count(hub):
    return len((await asyncio.to_thread(hub.status))["editors"])


async def test_pause_and_review_hold_through_a_reload(vscode, project, hub, agent):
    project.write("a.txt", "one\n")
    await vscode.command("tephra.pauseAgents")
    async with vscode.reloading():
        await eventually(lambda: editor_count(hub), 0)
        await refused("rejected", agent.cut("a.txt", lines(1, 1, "one")))
    await expect(vscode.status).to_contain_text("paused")

    await vscode.command("tephra.resumeAgents")
    await turn_on(vscode, "review")
    async with vscode.reloading():
        await eventually(lambda: editor_count(hub), 0)
        call = asyncio.create_task(refused("rejected", agent.cut("a.txt", lines(1, 1, "one"))))
    await vscode.notifications.get_by_role("button", name="Reject").click()
    await call
    assert project.text("a.txt") == "one\n"


async def test_an_edit_waits_for_the_unsaved_text_that_a_reload_restores(
    vscode, project, hub, agent
):
    project.write("hidden.txt", "one\n")
    project.write("a.txt", "")
    await vscode.open("hidden.txt")
    await vscode.type("restored ")
    await vscode.open("a.txt")
    # VS Code stores unsaved text a second after the last key.
    await eventually(lambda: asyncio.to_thread(is_backed_up, hub, b"restored one"), True)
    async with vscode.reloading():
        await eventually(lambda: editor_count(hub), 0)
        call = asyncio.create_task(agent.paste("hidden.txt", {"at": "end", "text": "two\n"}))
    await call
    assert await vscode.buffer("hidden.txt") == ("restored one\ntwo\n", True)
    assert project.text("hidden.txt") == "one\n"


async def test_a_rejected_move_changes_nothing(vscode, project, agent):
    project.write("a.txt", "one\ntwo\n")
    project.write("b.txt", "other\n")
    before = project.snapshot()
    await turn_on(vscode, "review")
    move = agent.move("a.txt", lines(1, 1, "one"), to=at(1, "other", file="b.txt"))
    call = asyncio.create_task(refused("rejected", move))
    for line in ("+one", "-one"):
        await expect(vscode.page.locator(".view-line", has_text=line)).to_be_visible()
    await vscode.page.locator(".editor-actions").get_by_role("button", name="Reject Edit").click()
    await call
    assert project.snapshot() == before
    await eventually(lambda: vscode.probe("tabs"), [])


async def test_moving_a_file_is_reviewed_by_its_summary(vscode, project, new_agent):
    agent = await new_agent("codex", "--tools", "files")
    project.write("a.txt", "one\n")
    await turn_on(vscode, "review")
    paths = {"source_path": "a.txt", "destination_path": "b.txt"}
    call = asyncio.create_task(agent.call("file_ops", action="move", **paths))
    await expect(vscode.notifications.filter(has_text="b.txt")).to_be_visible()
    assert await vscode.probe("tabs") == []
    await vscode.palette("Tephra: Accept Edit")
    await call
    assert project.snapshot() == {"b.txt": b"one\n"}


async def test_a_withdrawn_review_closes(vscode, project, agent):
    project.write("a.txt", "one\n")
    await turn_on(vscode, "review")
    call = asyncio.create_task(agent.cut("a.txt", lines(1, 1, "one")))
    question = vscode.notifications.filter(has_text="claude-code")
    await expect(question).to_be_visible()
    call.cancel()
    await expect(question).to_have_count(0)
    await eventually(lambda: vscode.probe("tabs"), [])
    assert project.text("a.txt") == "one\n"
