"""Typing, a review and a `rev` all put an address in the past. It is checked alike after each."""

import pytest

from tests.support import at, lines, refused
from tests.support.file_tools import edit
from tests.support.reactions import after

SOURCE = "def stay():\n    one()\n\n\ndef go():\n    two()\n"


@pytest.fixture
async def buffer(project, editor):
    project.write("a.py", SOURCE)
    project.write("b.py", "x = 1\n")
    return await editor.open("a.py")


@pytest.fixture(params=["typing", "review", "rev"])
def meanwhile(request, agent, editor):
    """Has the human act after the agent made its addresses. Gives the extra arguments."""

    async def arrange(action):
        async def act_and_accept(message):
            await action()
            return "Accept"

        if request.param == "typing":
            editor.script(after(action))
        elif request.param == "review":
            editor.reviewer = act_and_accept
            await editor.configure(review=True)
        else:
            rev = (await agent.read("a.py")).rev
            await action()
            return {"rev": rev}
        return {}

    return arrange


@pytest.mark.parametrize("go", [{"symbol": "go"}, lines(5, 6, "def go")], ids=["symbol", "lines"])
async def test_a_line_typed_below_is_not_left_behind(go, meanwhile, buffer, project, agent):
    more = await meanwhile(lambda: buffer.type("    typed()\n", after="two()\n"))
    to = {"file": "b.py", "at": "end"}
    await refused("conflict", agent.move("a.py", go, to=to, **more))
    assert (buffer.text, project.text("b.py")) == (SOURCE + "    typed()\n", "x = 1\n")


async def test_text_goes_after_a_function_that_has_grown(meanwhile, buffer, agent):
    more = await meanwhile(lambda: buffer.type("    typed()\n", after="two()\n"))
    await agent.paste("a.py", {"after_symbol": "go", "text": "def new():\n    pass\n"}, **more)
    assert buffer.text == SOURCE + "    typed()\n\n\ndef new():\n    pass\n"


async def test_a_search_must_still_match(buffer, editor, new_agent):
    editor.script(after(lambda: buffer.replace("def go", "def went")))
    agent = await new_agent("--tools", "files")
    await refused("conflict", edit(agent, "a.py", "def go():\n    two", "def go():\n    three"))
    assert buffer.text == SOURCE.replace("def go", "def went")


@pytest.mark.parametrize(
    ("target", "line"),
    [
        (at(2, "name", text="pub "), "pub     name: u8,"),
        (at(2, "name", end_char=8, text="id"), "id: u8,"),
        (at(2, "name", text="    id: u8,\n"), None),
        (at(2, "name", char=5, text="pub "), None),
        (at(2, "    name", text="//"), None),
    ],
)
async def test_text_that_lands_ahead_of_the_indentation_is_shown(target, line, project, agent):
    project.write("a.txt", "struct A {\n    name: u8,\n}\n")
    notes = (await agent.paste("a.txt", target))["notes"]
    assert [line in note and "char 5" in note for note in notes] == [True] * bool(line)
