"""An agent's undo after real keys: lines stay whole, and typing stays with its line."""

import pytest

from tests.support import at, refused

FUNCTION = "def go():\n    one()\n"


@pytest.mark.parametrize("keys", ["2GI# <Esc>", "2G>>"])
async def test_a_pasted_line_that_was_commented_or_indented(project, agent, nvim, keys):
    project.write("a.txt", "setup()\ncommit()\n")
    await nvim.open("a.txt")
    await agent.paste("a.txt", at(2, "commit", text="debug()\n"))
    await nvim.type(keys)
    before = await nvim.lines()
    await refused("conflict", agent.undo())
    assert await nvim.lines() == before


@pytest.mark.parametrize("keys", ["3Gotyped<Esc>", "3GA<CR>typed<Esc>"])
@pytest.mark.parametrize("text", ["a\nb", "a\nb\n"])
async def test_a_line_added_below_a_pasted_one_stays(project, agent, nvim, text, keys):
    project.write("a.txt", text)
    await nvim.open("a.txt")
    await agent.paste("a.txt", at(3, "b", text="c\n"))
    await nvim.type(keys)
    await agent.undo()
    assert await nvim.lines() == ["a", "b", "typed"]


async def test_typing_in_a_moved_function_goes_back_with_it(project, agent, nvim):
    project.write("a.py", FUNCTION)
    project.write("b.py", "x = 1\n")
    await nvim.open("b.py")
    await agent.move("a.py", {"symbol": "go"}, to={"file": "b.py", "at": "start"})
    await nvim.type("2G$i1<Esc>otwo()<Esc>")
    assert "went back with" in str((await agent.undo())["notes"])
    assert (project.text("a.py"), await nvim.lines()) == (
        "def go():\n    one(1)\n    two()\n",
        ["x = 1"],
    )
