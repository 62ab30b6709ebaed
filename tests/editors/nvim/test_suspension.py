"""Ctrl-Z in a real terminal, under a shell with job control."""

import asyncio
import os
import pty
import shlex
import signal
import subprocess
from contextlib import suppress

import psutil

from tests.editors.nvim.neovim import Neovim
from tests.support import at, refused, until


class NeovimInTerminal(Neovim):
    def _launch(self, command, folder, env):
        self._terminal, theirs = pty.openpty()
        shell = subprocess.Popen(
            ["env", "--default-signal=TSTP", "bash", "--norc", "+o", "history", "-i"],
            cwd=folder,
            env=env | {"TERM": "xterm"},
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
        )
        os.close(theirs)
        asyncio.get_running_loop().add_reader(self._terminal, self._answer_queries)
        self.send(shlex.join(map(str, command)) + "\n")
        return shell

    def _answer_queries(self):
        """Before it stops, Neovim waits for the terminal to say what it is."""
        with suppress(OSError):
            if b"\x1b[c" in os.read(self._terminal, 1 << 16):
                self.send("\x1b[?62c")

    async def start(self):
        self.api = await until(lambda: self.call(self._attach), bool)
        await self.until("vim.v.vim_did_enter == 1")
        return self

    async def close(self):
        asyncio.get_running_loop().remove_reader(self._terminal)
        for process in psutil.Process(self._process.pid).children(recursive=True):
            if process.name() == "nvim":
                process.send_signal(signal.SIGKILL)
        await super().close()
        os.close(self._terminal)

    def send(self, keys):
        os.write(self._terminal, keys.encode())

    async def is_stopped(self):
        [job] = psutil.Process(self._process.pid).children()
        return job.status() == psutil.STATUS_STOPPED


async def test_clean_buffers_are_edited_on_disk_and_unsaved_ones_refused(project, agent, new_nvim):
    project.fill({"hidden.txt": "one\n", "clean.txt": "one\n", "unsaved.txt": "one\n"})
    nvim = await (await new_nvim(kind=NeovimInTerminal)).connected()
    await nvim.lua("vim.o.autoread = false vim.cmd('edit hidden.txt | edit clean.txt')")
    await nvim.lua("vim.cmd('split unsaved.txt')")
    await nvim.sync()
    # The last keystroke before Ctrl-Z must reach the hub too.
    nvim.send("rO\x1a")
    await until(nvim.is_stopped, bool)
    await nvim.sync()

    for name in ("hidden.txt", "clean.txt", "clean.txt"):
        [report] = (await agent.paste(name, {"at": "end", "text": "new\n"}))["files"]
        assert report["via"] == "disk"
    assert project.text("clean.txt") == "one\nnew\nnew\n"
    error = await refused("editor_busy", agent.paste("unsaved.txt", at(1, "One", text="new\n")))
    assert "resume" in error["message"]
    assert "save" in error["message"]

    nvim.send("fg\n")
    await nvim.until("vim.api.nvim_buf_line_count(vim.fn.bufnr('clean.txt')) == 3")
    await nvim.until("vim.api.nvim_buf_line_count(vim.fn.bufnr('hidden.txt')) == 2")
    await until(nvim.is_stopped, lambda stopped: not stopped)
    await nvim.type("A!<Esc>")
    await agent.paste("unsaved.txt", at(1, "One", text="new\n"))
    assert (await nvim.lines(), project.text("unsaved.txt")) == (["new", "One!"], "one\n")
    assert (await nvim.mode(), await nvim.modified("clean.txt")) == ("n", False)
