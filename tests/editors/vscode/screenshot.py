"""Makes docs/images/vscode*.png: `uv run python -m tests.editors.vscode.screenshot`."""

import asyncio
import shutil
from pathlib import Path

from playwright.async_api import expect

from tests.editors.vscode.window import open_window
from tests.support import Agent, Hub, Project, at

IMAGES = Path(__file__).parents[3] / "docs" / "images"

SETTINGS = {
    "breadcrumbs.enabled": False,
    "chat.disableAIFeatures": True,
    "editor.cursorBlinking": "solid",
    "editor.fontFamily": "DejaVu Sans Mono",
    "editor.fontSize": 13,
    "editor.lightbulb.enabled": "off",
    "window.commandCenter": False,
    "window.title": "${rootName}",
    "workbench.colorTheme": "Dark Modern",
    "workbench.hover.delay": 600_000,
}

UTIL = '''\
"""Odds and ends."""


def clamp(value, low, high):
    return max(low, min(value, high))


def parse_duration(text):
    """Seconds in "1h30m" or "45s"."""
    seconds, digits = 0, ""
    for char in text:
        if char.isdigit():
            digits += char
        else:
            seconds += int(digits) * UNITS[char]
            digits = ""
    return seconds


def chunks(items, size):
    for start in range(0, len(items), size):
        yield items[start : start + size]
'''

DURATIONS = '''\
"""Durations, to and from text."""

UNITS = {"h": 3600, "m": 60, "s": 1}


def format_duration(seconds):
    minutes, seconds = divmod(seconds, 60)
    return f"{minutes}m{seconds}s"
'''

MAIN = """\
from util import parse_duration

print(parse_duration("1h30m"))
"""


async def stage(vscode, agent):
    await vscode.open("util.py")
    await vscode.open("durations.py", column=2)
    await vscode.select(2, len(DURATIONS.splitlines()[2]))
    await vscode.type("  # days?")

    await agent.paste("main.py", at(1, "util", char=6, end_char=9, text="durations"))
    destination = at(6, "def format_duration", file="durations.py")
    await agent.move("util.py", {"symbol": "parse_duration"}, to=destination)

    page = vscode.page
    await vscode.command("tephra.showActivity")
    await widen_side_bar(page, by=90)
    await expect(vscode.activity.filter(has_text="Moved")).to_be_visible()
    await vscode.open("durations.py", column=2)
    await expect(vscode.lenses).to_have_count(2)
    # Highlighting arrives last, and gives `def` a colour of its own.
    await expect(page.locator(".view-line span span:text-is('def')")).to_have_count(4)
    await vscode.activity.first.hover()


async def show_the_run(vscode):
    await vscode.page.set_viewport_size({"width": 1440, "height": 900})
    await vscode.command("workbench.action.joinAllGroups")
    await vscode.activity.first.click()
    await expect(vscode.lenses.filter(has_text="Keep File")).to_have_count(3)
    row = vscode.activity.filter(has_text="durations.py").first
    await row.locator(".monaco-tl-twistie").click()
    hunk = vscode.activity.filter(has_text="moved from")
    await expect(hunk).to_be_visible()
    await row.hover()


async def widen_side_bar(page, by):
    box = await page.locator(".part.sidebar").bounding_box()
    edge, height = box["x"] + box["width"], box["y"] + box["height"] / 3
    await page.mouse.move(edge, height)
    await page.mouse.down()
    await page.mouse.move(edge + by, height, steps=4)
    await page.mouse.up()


async def main():
    programs = shutil.which("code-server"), shutil.which("chromium")
    if not all(programs):
        raise SystemExit("code-server and chromium must be on PATH")
    with Hub() as hub:
        hub.start()
        project = Project(hub.folder / "timers")
        for name, text in {"util.py": UTIL, "durations.py": DURATIONS, "main.py": MAIN}.items():
            project.write(name, text)
        view = {"viewport": {"width": 1440, "height": 560}, "device_scale_factor": 1.5}
        window = open_window(*programs, hub, project.root, SETTINGS, **view)
        async with window as vscode:
            agent = await Agent(hub, project.root, "--name", "claude-code").connect()
            try:
                await stage(vscode, agent)
                await vscode.page.screenshot(path=IMAGES / "vscode.png")
                await show_the_run(vscode)
                await vscode.page.screenshot(path=IMAGES / "vscode-run.png")
            finally:
                await agent.close()


if __name__ == "__main__":
    asyncio.run(main())
