"""Makes docs/images/neovim*.png: `python -m tests.editors.nvim.screenshot`.

A real agent edits a project while a human types in real Neovim. This script is Neovim's screen,
and Chromium paints the cells that it is sent. Needs `nvim` 0.12 and `chromium` on PATH.
"""

import asyncio
import html
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

from playwright.async_api import async_playwright

from tests.editors.nvim.neovim import Neovim
from tests.support import Agent, Hub, Project, at

IMAGES = Path(__file__).parents[3] / "docs" / "images"
COLUMNS = 132

UTIL = '''\
"""Helpers that fit nowhere else."""

import re


def slug(title: str) -> str:
    return re.sub(r"\\W+", "-", title.lower()).strip("-")


def format_size(size: float) -> str:
    """A byte count as people write it."""
    for unit in ("B", "KiB", "MiB"):
        if size < 1024:
            return f"{size:.0f} {unit}"
        size /= 1024
    return f"{size:.1f} GiB"


def clamp(value: int, low: int, high: int) -> int:
    return max(low, min(value, high))
'''
REPORT = '''\
"""Prints what a backup holds."""

from backup import Archive


def print_report(archive: Archive) -> None:
    for entry in archive.entries:
        print(entry.name, format_size(entry.size))
'''
BACKUP = """\
class Archive:
    def __init__(self, entries):
        self.entries = entries
"""
MAIN = """\
from backup import Archive
from report import print_report

print_report(Archive([]))
"""
LOOKS = """
vim.cmd.colorscheme("catppuccin")
vim.o.termguicolors, vim.o.number, vim.o.laststatus, vim.o.splitright = true, true, 2, true
vim.o.showtabline = 0
vim.o.statusline = " %t %m%=%{v:lua.require'tephra'.status()}   %l:%c "
"""
PAGE = """<meta charset="utf-8"><style>
main {{ display: inline-block; padding: 12px; background: #{background:06x};
  font: 15px/22px "DejaVu Sans Mono", monospace; white-space: pre }}
div {{ display: flex }}
span {{ width: 9px; flex: none }}
</style><main>{rows}</main>"""


class Screen:
    """One grid, built from Neovim's `redraw` events."""

    def __init__(self):
        self.cells = defaultdict(lambda: (" ", 0))
        self.styles = {0: {}}

    def take(self, events):
        for name, *calls in events:
            if handler := getattr(self, f"on_{name}", None):
                for arguments in calls:
                    handler(*arguments)

    def on_default_colors_set(self, foreground, background, *_):
        self.colours = {"foreground": foreground, "background": background}

    def on_hl_attr_define(self, style, attributes, *_):
        self.styles[style] = attributes

    def on_grid_clear(self, _):
        self.cells.clear()

    def on_grid_line(self, _, row, column, cells, *__):
        style = 0
        for text, *more in cells:
            style = more[0] if more else style
            for _ in range(more[1] if len(more) > 1 else 1):
                self.cells[row, column] = text, style
                column += 1

    def html(self):
        rows = ("".join(self._cell(row, col) for col in range(COLUMNS)) for row in range(self.rows))
        return PAGE.format(rows="".join(f"<div>{row}</div>" for row in rows), **self.colours)

    def _cell(self, row, column):
        text, style = self.cells[row, column]
        look = self.colours | self.styles[style]
        ink, paper = look["foreground"], look["background"]
        if look.get("reverse"):
            ink, paper = paper, ink
        css = f"color:#{ink:06x};background:#{paper:06x};"
        css += "font-weight:bold;" * look.get("bold", False)
        css += "font-style:italic;" * look.get("italic", False)
        css += f"box-shadow:inset 2px 0 #{ink:06x}" * ((row, column) == self.cursor)
        return f'<span style="{css}">{html.escape(text)}</span>'


async def capture(nvim, screen):
    await nvim.lua("vim.cmd.mode() vim.cmd.redraw() vim.rpcnotify(..., 'end')", nvim.api.channel_id)
    cursor = await nvim.eval("screenpos(0, line('.'), col('.'))")
    screen.rows, screen.cursor = await nvim.eval("&lines"), (cursor["row"] - 1, cursor["col"] - 1)
    while (message := await nvim.call(nvim.api.next_message)).name != "end":
        screen.take(message.args)
    return screen.html()


async def play(nvim, agent):
    """Yields the name of each picture when the screen is ready for it."""
    await nvim.lua(LOOKS)
    await nvim.type(":silent edit util.py | silent vsplit report.py<CR>")
    await nvim.type("Go<C-d>total = sum(entry.size for entry in arch")
    destination = at(6, "def print_report", file="report.py")
    await agent.move("util.py", {"symbol": "format_size"}, to=destination)
    await nvim.shows("lines from util.py")
    await nvim.shows("lines to report.py")
    await nvim.type("ive.")
    yield "neovim.png"

    for file in ("report.py", "main.py"):
        await agent.paste(file, {"find": "print_report", "all": True, "text": "list_entries"})
    await agent.paste("backup.py", {"find": "= entries", "text": "= sorted(entries)"})
    await nvim.request("nvim_ui_try_resize", COLUMNS, 33)
    await nvim.type("entries)<Esc>:Tephra changes<CR>")
    await nvim.shows("4 files")
    await nvim.type(":silent cc 1<CR>:copen<CR>/sorted<CR>:nohlsearch<CR>:Tephra keep<CR>")
    await nvim.shows("kept")
    await nvim.type("/moved from<CR>:nohlsearch<CR><CR>:<Esc>")
    await nvim.hides("Kept")
    yield "neovim-changes.png"

    await nvim.type(":cfirst<CR>:cnext<CR>f_i_all<Esc>:Tephra undo run<CR>")
    await nvim.shows("Undo the rest")
    yield "neovim-conflict.png"


async def paint(pages):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page(device_scale_factor=2)
        for name, content in pages.items():
            await page.set_content(content)
            await page.locator("main").screenshot(path=IMAGES / name)


async def main():
    with tempfile.TemporaryDirectory() as folder, Hub() as hub:
        project = Project(Path(folder))
        project.fill({"util.py": UTIL, "report.py": REPORT, "backup.py": BACKUP, "main.py": MAIN})
        agent = await Agent(hub.start(), project.root, "--name", "claude-code").connect()
        nvim = await Neovim(shutil.which("nvim"), hub, project.root).start(COLUMNS, 23)
        try:
            await nvim.connected()
            screen = Screen()
            await paint({name: await capture(nvim, screen) async for name in play(nvim, agent)})
        finally:
            await nvim.close()
            await agent.close()


if __name__ == "__main__":
    asyncio.run(main())
