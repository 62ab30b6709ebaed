"""Renames, in both directions."""

import pytest

from tests.support import at, refused
from tests.support.file_tools import transfer

RENAMES = [("d/m.txt", "d/n.txt", "d/n.txt"), ("d", "new/e", "new/e/m.txt")]


@pytest.fixture
async def agent(new_agent):
    return await new_agent("--tools", "all")


@pytest.mark.parametrize("unsaved", [False, True])
@pytest.mark.parametrize(("old", "new", "file"), RENAMES)
async def test_a_buffer_follows_an_agents_rename(old, new, file, unsaved, nvim, project, agent):
    project.write("d/m.txt", "one")
    await nvim.open("d/m.txt")
    await nvim.lua("vim.bo.fixendofline = false")
    await nvim.type("A!<Esc>")
    if not unsaved:
        await nvim.run("silent write")
    on_disk = project.bytes("d/m.txt")

    await transfer(agent, "move", old, new)

    assert project.snapshot() == {file: on_disk}
    names = "return vim.tbl_map(vim.api.nvim_buf_get_name, vim.api.nvim_list_bufs())"
    assert await nvim.lua(names) == [str(project / file)]
    reading = await agent.read(file)
    assert (reading.lines[1], reading.via, reading.unsaved) == ("one!", "buffer", unsaved)

    await agent.undo()
    assert await nvim.lua(names) == [str(project / "d/m.txt")]
    await nvim.type("uA?<Esc>")
    await nvim.run("silent write")
    assert project.snapshot() == {"d/m.txt": b"one?"}


async def test_no_buffer_is_overwritten(nvim, project, agent):
    project.write("m.txt", "one\n")
    await nvim.open("n.txt")
    await nvim.type("inever saved<Esc>")
    await nvim.open("m.txt")
    await refused("conflict", transfer(agent, "move", "m.txt", "n.txt"))
    assert (project.snapshot(), await nvim.lines("n.txt")) == ({"m.txt": b"one\n"}, ["never saved"])


@pytest.mark.parametrize(("old", "new", "file"), RENAMES)
async def test_history_follows_neovims_own_rename(old, new, file, nvim, project, agent):
    project.write("d/m.txt", "one\n")
    await nvim.open("d/m.txt")
    await agent.paste("d/m.txt", at(1, "one", text="pasted\n"))
    await nvim.lua("vim.lsp.util.rename(...)", str(project / old), str(project / new))
    await nvim.type("<Esc>")
    await agent.undo()
    assert (await nvim.lines(), project.snapshot()) == (["one"], {file: b"one\n"})


async def test_files_that_are_not_open_follow_their_folder(nvim, project, agent):
    for name in ("open.txt", "too.txt", "closed.txt"):
        project.write(f"d/{name}", "one\n")
    await nvim.open("d/open.txt")
    await nvim.open("d/too.txt")
    await agent.paste("d/closed.txt", at(1, "one", text="pasted\n"))
    await nvim.lua("vim.lsp.util.rename(...)", str(project / "d"), str(project / "e"))
    await nvim.type("<Esc>")
    await agent.undo()
    assert project.text("e/closed.txt") == "one\n"


async def test_saving_under_another_name_is_no_rename(nvim, project, agent):
    project.write("m.txt", "one\n")
    await nvim.open("m.txt")
    await agent.paste("m.txt", at(1, "one", text="pasted\n"))
    await nvim.run("silent saveas n.txt")
    await agent.undo()
    assert project.snapshot() == {"m.txt": b"one\n", "n.txt": b"pasted\none\n"}
