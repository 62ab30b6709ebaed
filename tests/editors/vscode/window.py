"""A VS Code window in Chromium. Keys and clicks are real; a probe extension reads the buffers."""

import asyncio
import json
from contextlib import asynccontextmanager
from urllib.parse import quote

import pytest
from playwright.async_api import async_playwright, expect

from tests.editors.vscode.code_server import START_PATIENCE, code_server
from tests.support.hub import PATIENCE

# The tests share one window, and so one process and one event loop.
IN_VS_CODE = [pytest.mark.xdist_group("vscode"), pytest.mark.asyncio(loop_scope="session")]

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]

expect.set_options(timeout=PATIENCE * 1000)


async def eventually(ask, wanted):
    """Wait until `await ask()` is `wanted`."""
    deadline = asyncio.get_running_loop().time() + PATIENCE
    while (answer := await ask()) != wanted and asyncio.get_running_loop().time() < deadline:
        await asyncio.sleep(0.05)
    assert answer == wanted, f"{answer!r} never became {wanted!r}"


@asynccontextmanager
async def open_window(program, chromium, hub, folder, settings=None, **page_options):
    socket = hub.folder / "probe"
    with code_server(program, hub, socket, settings) as address:
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(
                executable_path=chromium, args=CHROMIUM_FLAGS
            )
            page = await browser.new_page(
                permissions=["clipboard-read", "clipboard-write"], **page_options
            )
            page.set_default_timeout(PATIENCE * 1000)
            await page.goto(f"{address}?folder={quote(str(folder))}", timeout=START_PATIENCE * 1000)
            window = Window(page, socket, folder)
            await window.ready()
            yield window
            await browser.close()


class Window:
    """Files are named from `folder`. Lines and columns count from 0, as in VS Code's API."""

    def __init__(self, page, socket, folder):
        self.page = page
        self.folder = folder
        self.keyboard = page.keyboard
        self.status = self.status_item("status")
        self.notifications = page.locator(".notification-toast")
        self.lenses = page.locator(".codelens-decoration a:visible")
        self.activity = page.locator("[id='workbench.view.extension.tephra']").get_by_role(
            "treeitem"
        )
        self._choices = page.locator(".quick-input-list .monaco-list-row")
        self._socket = socket
        self._configured = set()

    def status_item(self, name):
        return self.page.locator(f".statusbar-item[id='tephra.tephra.{name}']")

    async def probe(self, method, *arguments):
        async with asyncio.timeout(PATIENCE):
            reader, writer = await asyncio.open_unix_connection(self._socket)
            writer.write(json.dumps([method, *arguments]).encode() + b"\n")
            answer = json.loads(await reader.read())
            writer.close()
        assert "error" not in answer, answer["error"]
        return answer["result"]

    async def command(self, name, *arguments):
        await self.probe("command", name, *arguments)

    async def ask(self, name, *arguments):
        """A command's result."""
        return await self.probe("ask", name, *arguments)

    async def sync(self):
        """Wait until the hub has heard of all that has happened in the window."""
        await self.command("setContext", "probe.synced", True)
        await self.command("tephra.history")

    async def open(self, *names, column=1):
        """Open each file in a tab. The last is in front, with the keyboard."""
        for name in names:
            await self.probe("open", str(self.folder / name), column)
        await self.sync()

    async def select(self, line, column, *end):
        await self.probe("select", line, column, *(end or (line, column)))

    async def type(self, text):
        await self.keyboard.type(text)
        await self.sync()

    async def press(self, *keys):
        for key in keys:
            await self.keyboard.press(key)
        await self.sync()

    async def palette(self, title):
        await self.command("workbench.action.quickOpen", f">{title}")
        await self._accept(title)

    async def pick(self, text):
        """Choose from a list that is about to open."""
        await expect(self._choices.filter(has_text=text).first).to_be_visible()
        await self.page.locator(".quick-input-box input").fill(text)
        await self._accept(text)

    async def _accept(self, text):
        focused = self._choices.and_(self.page.locator(".focused"))
        await expect(focused.filter(has_text=text)).to_be_visible()
        await self.keyboard.press("Enter")

    async def push(self, row, name, *, twice=False):
        """Click a row's button. With `twice`, click the same spot again 300 ms later."""
        await self.pause_between_clicks()
        await self.drawn()
        await row.hover()
        await row.get_by_role("button", name=name, exact=True).click()
        if twice:
            await asyncio.sleep(0.3)
            await self.page.mouse.down()
            await self.page.mouse.up()

    async def drawn(self):
        """Wait until the activity view is up to date, since a click during a redraw is lost."""
        await self.command("tephra.showActivity")

    async def pause_between_clicks(self):
        """The extension takes two clicks within half a second for one."""
        await self.sync()
        await asyncio.sleep(0.5)

    @asynccontextmanager
    async def reloading(self):
        """Reloads the window, and stays between the old one and the new for the block."""
        address = self.page.url
        await self.page.goto("about:blank")
        self._socket.unlink()
        try:
            yield
        finally:
            await self.page.goto(address, timeout=START_PATIENCE * 1000)
            await self.ready()

    async def ready(self):
        await expect(self.status).to_contain_text("Tephra", timeout=START_PATIENCE * 1000)
        await expect(self.status).not_to_contain_text("not connected")
        await eventually(lambda: asyncio.to_thread(self._socket.exists), True)

    async def configure(self, settings):
        self._configured |= set(settings)
        await self.probe("configure", settings)

    async def buffer(self, name):
        """`(text, unsaved)`, or None if the file is not open."""
        found = await self.probe("buffer", str(self.folder / name))
        return found and (found["text"], found["dirty"])

    async def shows(self, name, text, *, unsaved):
        await eventually(lambda: self.buffer(name), (text, unsaved))

    async def cursor(self):
        """The active file's name, and its selection's anchor and end."""
        path, *positions = await self.probe("cursor")
        return path.removeprefix(f"{self.folder}/"), *positions

    async def compared(self):
        """The two sides of each file in the diff that is in front."""
        return {path.rpartition("/")[2]: sides for path, *sides in await self.probe("compared")}

    async def marked(self):
        """The visible lines that are drawn as pasted, and those that have a cut mark."""
        return await self.page.evaluate(_MARKED_LINES)

    async def reset(self):
        await self.keyboard.press("Escape")
        await self.probe("closeAll")
        await self.probe("configure", dict.fromkeys(self._configured))
        self._configured.clear()
        await self.command("workbench.action.closePanel")
        await self.command("workbench.action.closeSidebar")
        await self.command("tephra.resumeAgents")


# Decorations are empty boxes behind the text, known by their colour and matched by their height.
_MARKED_LINES = """() => {
  const colour = (name) => {
    const sample = document.querySelector(".monaco-workbench").appendChild(new Image());
    sample.style.color = `var(--vscode-tephra-${name})`;
    const { color } = getComputedStyle(sample);
    sample.remove();
    return color;
  };
  const lines = (property, wanted) =>
    [...document.querySelectorAll(".view-overlays .cdr")]
      .filter((box) => getComputedStyle(box)[property] === wanted)
      .map((box) => [...box.closest(".monaco-editor").querySelectorAll(".view-line")]
        .find((line) => line.style.top === box.parentElement.style.top)
        ?.textContent.replaceAll("\\u00a0", " "))
      .sort();
  return {
    pasted: lines("backgroundColor", colour("pastedBackground")),
    cut: lines("borderTopColor", colour("cutMark")),
  };
}"""
