"""A client's own edits, as the human sees them in Neovim."""

from tests.support import until
from tests.support.hooks import Hooks


async def test_an_edit_is_reloaded_marked_and_undone(hub, project, nvim):
    project.write("a.txt", "one\ntwo\n")
    await nvim.open("a.txt")
    async with Hooks(hub, project.root).around("Edit", file_path="a.txt"):
        project.write("a.txt", "one\n2\n")
    await nvim.shows("claude-code replaced 1 line with 1")
    await nvim.type("ggOzero<Esc>")
    await nvim.run("Tephra undo")
    await until(nvim.lines, lambda lines: lines == ["zero", "one", "two"])


async def test_typing_after_a_reload_is_no_clash(hub, project, nvim):
    project.write("a.txt", "one\ntwo\n")
    await nvim.open("a.txt")
    async with Hooks(hub, project.root).around("Bash", command="make"):
        project.write("a.txt", "one\n2\n")
        await nvim.run("checktime")
        await nvim.type("ggOzero<Esc>")
    await nvim.run("Tephra undo")
    await until(nvim.lines, lambda lines: lines == ["zero", "one", "two"])
