"""A real Neovim with a screen, driven by real keys."""

import asyncio
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pynvim

from tests.support import TEPHRA, until
from tests.support.hub import PATIENCE

PLUGIN = Path(__file__).parents[3] / "editors" / "nvim"

# Either connection answers `tephra/sync` once it has handled everything sent before.
_SYNC = """
local done = false
local function finish() done = true end
local stock = vim.lsp.get_clients({ name = "tephra" })[1]
if stock then
  stock:request("tephra/sync", nil, finish)
else
  require("tephra.hub").command("tephra.history", {}, finish)
end
assert(vim.wait(..., function() return done end, 2))
"""
_SCREEN = """
vim.cmd.redraw()
local rows = {}
for row = 1, vim.o.lines do
  local cells = {}
  for column = 1, vim.o.columns do cells[column] = vim.fn.screenstring(row, column) end
  rows[row] = table.concat(cells)
end
return table.concat(rows, "\\n")
"""


class Neovim:
    def __init__(self, program, hub, folder, *arguments, plugin=True, tephra_on_path=True):
        self._home = tempfile.TemporaryDirectory(prefix="tephra-nvim-", dir="/tmp")
        self._socket = Path(self._home.name, "socket")
        env = hub.env | {f"XDG_{kind}_HOME": self._home.name for kind in ("STATE", "CACHE")}
        env["PATH"] = self._home.name
        if tephra_on_path:
            env["PATH"] = os.pathsep.join([os.path.dirname(TEPHRA), os.environ["PATH"]])
        command = [program, "--clean", "-n", "--listen", self._socket]
        if plugin:
            command += ["--cmd", f"lua vim.opt.runtimepath:prepend([[{PLUGIN}]])"]
        self._process = self._launch([*command, *arguments], folder, env)
        # pynvim blocks, and runs an event loop of its own.
        self._thread = ThreadPoolExecutor(1)

    def _launch(self, command, folder, env):
        headless = [command[0], "--headless", *command[1:]]
        return subprocess.Popen(headless, cwd=folder, env=env, stdin=subprocess.DEVNULL)

    async def start(self, columns=100, rows=30):
        self.api = await until(lambda: self.call(self._attach), bool)
        # With no screen, Neovim would never stop at a prompt.
        await self.request("nvim_ui_attach", columns, rows, {"ext_linegrid": True})
        return self

    def _attach(self):
        with suppress(FileNotFoundError, ConnectionRefusedError):
            return pynvim.attach("socket", path=str(self._socket))

    async def connected(self):
        await self.until("require('tephra.hub').state() == 'connected'")
        await self.sync()
        return self

    async def close(self):
        self._process.kill()
        self._process.wait()
        await self.call(self.api.close)
        self._thread.shutdown()
        self._home.cleanup()

    async def call(self, function, *arguments):
        running = asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)
        return await asyncio.wait_for(running, PATIENCE)

    async def request(self, method, *arguments):
        return await self.call(self.api.request, method, *arguments)

    async def lua(self, code, *arguments):
        return await self.request("nvim_exec_lua", code, arguments)

    async def eval(self, expression):
        return await self.request("nvim_eval", expression)

    async def until(self, condition):
        """Wait for a Lua expression to be true."""
        await until(lambda: self.lua(f"return {condition}"), bool)

    async def press(self, keys):
        """Send keys, and wait for nothing: Neovim may be left wanting more."""
        await self.request("nvim_input", keys)

    async def type(self, keys):
        """Send keys, and wait until the hub has heard what they did."""
        await self.press(keys)
        await self.sync()

    async def run(self, command):
        await self.type(f":{command}<CR>")

    async def open(self, name):
        await self.lua("vim.cmd.edit(vim.fn.fnameescape(...))", str(name))
        await self.sync()

    async def sync(self):
        await self.lua("vim.wait(1)")
        await self.lua(_SYNC, PATIENCE * 1000)

    async def lines(self, name="%"):
        return await self.lua(
            "return vim.api.nvim_buf_get_lines(vim.fn.bufnr(...), 0, -1, true)", name
        )

    async def modified(self, name="%"):
        return await self.lua("return vim.bo[vim.fn.bufnr(...)].modified", name)

    async def mode(self):
        """Such as "n", or "r" at a hit-enter prompt. Neovim answers this even then."""
        return (await self.request("nvim_get_mode"))["mode"]

    async def screen(self):
        assert await self.mode() != "r", "Neovim is at a hit-enter prompt"
        return await self.lua(_SCREEN)

    async def shows(self, text):
        """Wait for some text to be on the screen, and return the screen."""
        return await self._watch(lambda screen: text in screen)

    async def hides(self, text):
        return await self._watch(lambda screen: text not in screen)

    async def _watch(self, is_ready):
        try:
            return await until(self.screen, is_ready)
        except TimeoutError:
            raise AssertionError(f"the screen stayed at:\n{await self.screen()}") from None

    async def rows(self):
        """The text of each entry in the quickfix list."""
        return await self.eval("map(getqflist(), 'v:val.text')")

    async def notices(self):
        return await self.lua("return require('tephra.notice').log")


async def seen_by(agent, file):
    """The exact text that the hub has for an open buffer."""
    reading = await agent.read(file)
    assert reading.via == "buffer"
    if reading.line_count == 1 and not reading.lines.get(1):
        return ""
    whole = {"start_line": 1, "end_line": reading.line_count}
    await agent.copy(file, whole | {"expect": reading.lines[1][:50] or "\n"})
    return await agent.slot()
