"""A click counts once, even if it comes late or twice."""

import asyncio

import pytest_asyncio
from playwright.async_api import expect

from tests.editors.vscode.window import IN_VS_CODE, eventually
from tests.support import at, lines

pytestmark = IN_VS_CODE

# A busy window hears nothing from the extension, which goes on refreshing.
CLICK_AFTER_A_FREEZE = """(element) => {
  for (const end = Date.now() + 2500; Date.now() < end; );
  element.click();
}"""


@pytest_asyncio.fixture(loop_scope="session")
async def run(vscode, project, agent):
    project.write("a.txt", "one\ntwo\n")
    await agent.cut("a.txt", lines(1, 1, "one"))
    run = (await vscode.ask("tephra.runs"))["runs"][0]["run"]
    await vscode.drawn()
    await expect(vscode.status_item("pending")).to_have_text(f"Run {run}: +0 −1")
    return run


async def test_the_pending_run_opens_though_it_grew_during_the_click(vscode, project, agent, run):
    project.write("b.txt", "one\n")
    item = vscode.status_item("pending").locator("a")
    click = asyncio.create_task(item.evaluate(CLICK_AFTER_A_FREEZE))
    await asyncio.sleep(0.3)
    await agent.paste("b.txt", at(1, "one", text="new\n"))
    await click
    # VS Code is left with stray panes if the test ends while the tab is still loading.
    pane = vscode.page.locator(".multiDiffEntry", has_text=project.root.name).first
    await expect(pane).to_be_visible()
    await expect(vscode.page.get_by_role("tab", name=f"Run {run}: claude-code")).to_be_visible()


async def test_a_run_that_is_asked_for_twice_at_once_has_one_tab(vscode, run):
    await asyncio.gather(*(vscode.command("tephra.diffRun") for _ in range(2)))
    await eventually(vscode.compared, {"a.txt": ["one\ntwo\n", "two\n"]})
    assert len(await vscode.probe("tabs")) == 1
    await expect(vscode.page.locator(".multiDiffEntry:visible")).to_have_count(1)


async def test_the_countdown_of_a_review_asks_though_it_ticked_during_the_click(
    vscode, project, agent
):
    project.write("a.txt", "one\ntwo\n")
    await vscode.configure({"tephra.review": True})
    await expect(vscode.status).to_contain_text("review")
    await vscode.sync()
    call = asyncio.create_task(agent.cut("a.txt", lines(1, 1, "one")))
    await expect(vscode.notifications.filter(has_text="wants to cut")).to_be_visible()
    await vscode.status_item("review").locator("a").evaluate(CLICK_AFTER_A_FREEZE)
    await vscode.pick("Accept")
    await call
    assert project.text("a.txt") == "two\n"
