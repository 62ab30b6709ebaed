"""The human sees what happened: marks, labels, the activity view and the status item."""

import re

from playwright.async_api import expect

from tests.editors.vscode.window import IN_VS_CODE, eventually
from tests.support import at, lines

pytestmark = IN_VS_CODE

SOURCE, DESTINATION = "keep\none\ntwo\nrest\n", "top\nbottom\n"


async def move_two_lines(project, agent):
    return await agent.move("util.txt", lines(2, 3, "one"), to=at(2, "bottom", file="app.txt"))


def write_both(project):
    project.write("util.txt", SOURCE)
    project.write("app.txt", DESTINATION)


async def test_a_move_is_marked_and_its_label_undoes_it(vscode, project, agent):
    write_both(project)
    await vscode.open("util.txt")
    await vscode.open("app.txt", column=2)
    await move_two_lines(project, agent)
    await eventually(vscode.marked, {"pasted": ["one", "two"], "cut": ["rest"]})
    assert await vscode.probe("problems") == 0

    label = re.compile(r"claude-code moved 2 lines from \S*util.txt · Undo")
    await vscode.lenses.filter(has_text=label).click()
    await vscode.shows("util.txt", SOURCE, unsaved=False)
    await vscode.shows("app.txt", DESTINATION, unsaved=False)
    await expect(vscode.lenses.filter(has_text=label)).to_have_count(0)


async def test_marks_follow_typing_survive_a_tab_switch_and_clear(vscode, project, agent):
    write_both(project)
    await vscode.open("app.txt", "util.txt")
    await move_two_lines(project, agent)
    await vscode.shows("app.txt", "top\none\ntwo\nbottom\n", unsaved=False)
    pasted = {"pasted": ["one", "two"], "cut": []}
    await vscode.open("app.txt")
    await eventually(vscode.marked, pasted)

    await vscode.select(0, 0)
    await vscode.type("a\nb\n")
    await eventually(vscode.marked, pasted)
    await vscode.open("util.txt")
    await eventually(vscode.marked, {"pasted": [], "cut": ["rest"]})
    await vscode.open("app.txt")
    await eventually(vscode.marked, pasted)

    await vscode.palette("Tephra: Clear Marks")
    await eventually(vscode.marked, {"pasted": [], "cut": []})
    await expect(vscode.lenses).to_have_count(0)


async def test_a_half_undone_move_is_warned_of_until_it_is_settled(vscode, project, agent):
    warning = vscode.status_item("warning")
    # Earlier tests discard their buffers, with whatever was moved into them.
    while await warning.count():
        await vscode.ask("tephra.dismiss")
        await vscode.sync()
    await vscode.command("notifications.clearAll")
    write_both(project)
    await vscode.open("util.txt")
    await vscode.open("app.txt", column=2)
    await move_two_lines(project, agent)
    offer = vscode.notifications.get_by_role("button", name="Restore")

    await vscode.press("ControlOrMeta+z")
    await expect(offer).to_be_visible()
    await expect(warning).to_contain_text("in neither file")
    await vscode.command("redo")
    await expect(warning).to_have_count(0)
    await expect(offer).to_have_count(0)

    await vscode.open("util.txt")
    await vscode.press("ControlOrMeta+z")
    await expect(warning).to_contain_text("in both files")
    await vscode.command("redo")
    await expect(warning).to_have_count(0)

    await vscode.open("app.txt", column=2)
    await vscode.press("ControlOrMeta+z")
    await expect(offer).to_be_visible()
    await vscode.command("notifications.clearAll")
    await vscode.command("tephra.showActivity")
    await expect(vscode.activity.first).to_contain_text("in neither file")
    await warning.click()
    await vscode.pick("Restore It")
    await expect(warning).to_have_count(0)
    assert (await vscode.buffer("util.txt"))[0] == SOURCE


async def test_discarding_the_pasted_half_offers_to_restore_the_source(vscode, project, agent):
    write_both(project)
    await vscode.open("app.txt")
    await vscode.type("x")
    await move_two_lines(project, agent)
    await vscode.command("workbench.action.revertAndCloseActiveEditor")
    offer = vscode.notifications.filter(has_text="util.txt")
    await offer.get_by_role("button", name="Restore").click()

    async def source():
        return project.text("util.txt")

    await eventually(source, SOURCE)


async def test_activity_lists_jumps_diffs_undoes_and_redoes(vscode, project, agent):
    write_both(project)
    await agent.copy("util.txt", lines(1, 1, "keep"))
    replacement = at(1, "top", end_line=1, whole_lines=True, text="head\n")
    replaced = await agent.paste("app.txt", replacement)
    before = project.snapshot()
    moved = await move_two_lines(project, agent)
    after = project.snapshot()
    await vscode.palette("Tephra: Show Activity")
    await expect(vscode.activity.filter(has_text=f"#{replaced['op']} Replaced")).to_be_visible()
    row = vscode.activity.filter(has_text=f"#{moved['op']} Moved 2 lines to app.txt")
    await expect(row).to_contain_text("claude-code")

    await row.click()
    await eventually(vscode.cursor, ("app.txt", 1, 0, 1, 0))
    await vscode.push(row, "Show Diff")
    for line in ("+two", "-two"):
        await expect(vscode.page.locator(".view-line", has_text=line)).to_be_visible()

    place = await row.bounding_box()
    await vscode.push(row, "Undo", twice=True)
    await expect(row).to_contain_text("undone by you")
    assert (project.snapshot(), await row.bounding_box()) == (before, place)
    await vscode.push(row, "Redo")
    await expect(row).not_to_contain_text("undone")
    assert project.snapshot() == after


async def test_a_click_that_comes_with_no_row_undoes_nothing(vscode, project, agent):
    write_both(project)
    await move_two_lines(project, agent)
    moved = project.snapshot()
    await vscode.pause_between_clicks()
    await vscode.command("tephra.undoOperation")
    await expect(vscode.notifications).to_contain_text("Click again")
    assert project.snapshot() == moved


async def test_the_status_item_counts_agents(vscode, new_agent):
    await expect(vscode.status).to_have_text("Tephra: no agents")
    await (await new_agent("codex")).history()
    await expect(vscode.status).to_have_text("Tephra: codex")
    await (await new_agent("claude-code")).history()
    await expect(vscode.status).to_have_text("Tephra: 2 agents")


async def test_names_stay_text(vscode, project, new_agent):
    link = "[x](command:noop)"
    agent = await new_agent(f"$(bug){link}")
    project.write(link, "one\ntwo\n")
    project.write("app.txt", DESTINATION)
    await vscode.open("app.txt")
    await agent.move(link, lines(1, 1, "one"), to=at(1, "top", file="app.txt"))
    await vscode.command("tephra.showActivity")

    # A space before each bracket is what keeps it text.
    name = re.compile(r"\$\W?\(bug\)\[x\]\W?\(command:noop\)")
    for place in (vscode.status, vscode.lenses.first):
        await expect(place).to_contain_text(name)
    await expect(vscode.activity.filter(has_text=name).first).to_be_visible()
    await vscode.open("app.txt")
    await vscode.press("ControlOrMeta+z")
    await expect(vscode.notifications.filter(has_text=name)).to_be_visible()
    await expect(vscode.notifications.get_by_role("link")).to_have_count(0)
