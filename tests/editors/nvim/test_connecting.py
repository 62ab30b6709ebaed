"""Starting, reconnecting, and being a good neighbour."""

import asyncio
import os
import shutil
import signal

from tests.editors.nvim.neovim import PLUGIN, seen_by
from tests.support import TEPHRA, at, lines, refused
from tests.support.raw import kill_hub

# A language server within Neovim, which notes what it is told.
OTHER_SERVER = """
_G.heard, _G.attached = {}, {}
vim.api.nvim_create_autocmd("LspAttach", { callback = function(event)
  table.insert(attached, vim.lsp.get_client_by_id(event.data.client_id).name)
end })
local capabilities = { textDocumentSync = { openClose = true, change = 1, save = true } }
vim.cmd.edit("a.py")
vim.lsp.start({ name = "other", cmd = function()
  return {
    request = function(_, _, reply) reply(nil, { capabilities = capabilities }) return true, 1 end,
    notify = function(method) heard[method] = true return true end,
    is_closing = function() return false end,
    terminate = function() end,
  }
end })
"""


async def test_files_on_the_command_line_attach_and_a_hub_starts(
    private_hub, project, new_nvim, new_agent
):
    project.write("no-filetype", "text\n")
    await (await new_nvim("no-filetype")).connected()
    assert await seen_by(await new_agent(), "no-filetype") == "text\n"


async def test_other_language_servers_are_left_alone_and_kept_informed(project, agent, nvim):
    project.write("a.py", "one\n")
    await nvim.lua(OTHER_SERVER)
    await nvim.until("#attached > 0")
    await nvim.sync()
    await agent.paste("a.py", at(1, "one", text="new\n"))
    await nvim.until("heard['textDocument/didChange'] and heard['textDocument/didSave']")
    assert await nvim.lua("return { attached, #vim.lsp.get_clients() }") == [["other"], 1]


async def test_unsaved_text_and_the_pause_outlive_the_hub_and_the_relay(
    private_hub, project, agent, nvim
):
    project.write("a.txt", "one\ntwo\n")
    await nvim.open("a.txt")
    await nvim.type("A!<Esc>")
    await asyncio.to_thread(kill_hub, private_hub)
    await nvim.type("A?<Esc>")
    assert await seen_by(agent, "a.txt") == "one!?\ntwo\n"

    await nvim.run("Tephra pause")
    children = "vim.api.nvim_get_proc_children(vim.fn.getpid())"
    [relay] = await nvim.lua(f"return {children}")
    os.kill(relay, signal.SIGKILL)
    await nvim.until(f"({children}[1] or {relay}) ~= {relay}")
    await nvim.connected()
    await refused("rejected", agent.cut("a.txt", lines(2, 2, "two")))
    await nvim.run("Tephra resume")
    await agent.cut("a.txt", lines(2, 2, "two"))
    assert (await nvim.lines(), project.text("a.txt")) == (["one!?"], "one\ntwo\n")


async def test_nothing_of_a_dead_hub_stays_on_the_screen(private_hub, project, agent, nvim):
    project.write("a.txt", "one\ntwo\nthree\n")
    await nvim.open("a.txt")
    await agent.cut("a.txt", lines(2, 2, "two"))
    await nvim.run("Tephra review")
    waiting = asyncio.create_task(agent.cut("a.txt", lines(1, 1, "one")))
    await nvim.shows(":Tephra accept")
    await asyncio.to_thread(kill_hub, private_hub)
    await refused("outcome_unknown", waiting)
    await nvim.hides(":Tephra accept")
    await nvim.hides("claude-code cut")


async def test_a_missing_command_is_reported_once_with_the_fix(project, agent, new_nvim):
    project.write("b.txt", "text\n")
    nvim = await new_nvim("a.txt", tephra_on_path=False)
    await nvim.shows("`tephra` was not found")
    await nvim.press(":edit b.txt<CR>")
    await nvim.shows("text")
    [notice] = await nvim.notices()
    assert "setup({ command" in notice
    await nvim.lua("vim.cmd('silent checkhealth tephra')")
    await nvim.shows("Not connected to the hub")
    await nvim.lua("require('tephra').setup({ command = { ... } })", TEPHRA)
    await nvim.connected()
    assert await seen_by(agent, "b.txt") == "text\n"


async def test_a_command_that_keeps_failing_is_given_up_on(new_nvim):
    nvim = await new_nvim("-c", "lua require('tephra').setup({ command = 'false' })")
    await nvim.shows("`false lsp` keeps ending")
    assert len(await nvim.notices()) == 1


async def test_the_editors_folder_follows_cd(project, agent, nvim):
    project.write("a.txt", "one\ntwo\n")
    project.write("inner/b.txt", "")
    await nvim.run("Tephra pause")
    await refused("rejected", agent.cut("a.txt", lines(1, 1, "one")))
    await nvim.run("cd inner")
    await agent.cut("a.txt", lines(1, 1, "one"))


async def test_completion(nvim):
    async def complete(line):
        return await nvim.lua("return vim.fn.getcompletion(..., 'cmdline')", line)

    assert await complete("Tephra re") == ["redo", "reject", "restart", "resume", "review"]
    assert await complete("silent Teph sh") == ["share"]
    assert await complete("Tephra follow ") == ["on", "off"]
    assert await complete("Tephra undo ") == ["hunk", "file", "run"]
    assert await complete("Tephra pause ") == []


async def test_checkhealth(agent, nvim):
    await nvim.until("require('tephra').status() ~= ''")
    await nvim.lua("vim.cmd('silent checkhealth tephra')")
    report = await nvim.shows("Connected to the hub")
    assert "claude-code" in report
    assert "ERROR" not in report


async def test_help_covers_every_command_mapping_and_highlight_group(project, nvim):
    # Tags are written beside the help file, so they go in a copy.
    shutil.copytree(PLUGIN / "doc", project / "doc")
    await nvim.lua("vim.opt.runtimepath:append('.') vim.cmd.helptags('doc')")
    commands = await nvim.eval("getcompletion('Tephra ', 'cmdline')")
    groups = await nvim.eval("getcompletion('Tephra', 'highlight')")
    tags = {line.split("\t")[0] for line in project.text("doc/tags").splitlines()}
    assert {f":Tephra-{name}" for name in commands} | {f"hl-{name}" for name in groups} <= tags
    mapped = await nvim.eval("map(maplist(), 'v:val.lhs')")
    assert {keys for keys in mapped if "tephra" in keys} <= tags
    await nvim.run("help tephra")
    assert await nvim.eval("expand('%:t')") == "tephra.txt"


async def test_colours_are_the_themes_and_no_key_is_mapped(new_nvim, nvim):
    await nvim.run("colorscheme desert")
    pasted = await nvim.lua("return vim.api.nvim_get_hl(0, { name = 'TephraPasted' })")
    assert pasted["link"] == "DiffAdd"
    stock, maps = await new_nvim(plugin=False), "map(maplist(), 'v:val.mode .. v:val.lhs')"
    added = set(await nvim.eval(maps)) - set(await stock.eval(maps))
    assert [keys for keys in added if not keys.startswith("n<Plug>(tephra-")] == []
