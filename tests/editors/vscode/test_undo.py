"""An agent's undo after real keys: lines stay whole, and typing stays with its line."""

import pytest

from tests.editors.vscode.window import IN_VS_CODE
from tests.support import at, refused

pytestmark = IN_VS_CODE


@pytest.mark.parametrize("keys", [["#", " "], ["Tab"]], ids=["commented", "indented"])
async def test_a_pasted_line_that_was_changed_at_its_start(vscode, project, agent, keys):
    project.write("a.txt", "setup()\ncommit()\n")
    await vscode.open("a.txt")
    await agent.paste("a.txt", at(2, "commit", text="debug()\n"))
    await vscode.select(1, 0)
    await vscode.press(*keys)
    await refused("conflict", agent.undo())


async def test_a_line_added_with_end_and_enter_stays(vscode, project, agent):
    project.write("a.txt", "a\nb")
    await vscode.open("a.txt")
    await agent.paste("a.txt", at(3, "b", text="c\n"))
    await vscode.select(2, 0)
    await vscode.press("End", "Enter")
    await vscode.type("typed")
    await agent.undo()
    await vscode.shows("a.txt", "a\nb\ntyped\n", unsaved=True)


async def test_typing_in_a_moved_function_goes_back_with_it(vscode, project, agent):
    project.write("a.py", "def go():\n    one()\n")
    project.write("b.py", "x = 1\n")
    await vscode.open("b.py")
    await agent.move("a.py", {"symbol": "go"}, to={"file": "b.py", "at": "start"})
    await vscode.select(1, 8)
    await vscode.type("1")
    assert "went back with" in str((await agent.undo())["notes"])
    await vscode.shows("b.py", "x = 1\n", unsaved=True)
    assert project.text("a.py") == "def go():\n    one(1)\n"
