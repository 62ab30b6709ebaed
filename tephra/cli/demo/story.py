"""What happens in the demo, and the checks that it really did."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from tephra.cli.demo import sample
from tephra.cli.demo.clients import Agent, Editor, connect_agent, open_in_editor, scratch_project
from tephra.cli.demo.screen import Screen

_SOURCE, _DESTINATION = "app.py", "units.py"
_ANCHOR = "def clamp"
_FUNCTIONS = (sample.PARSE_DURATION, sample.FORMAT_DURATION)
_SAVED_DESTINATION = sample.UNITS_TOP + sample.UNITS_BOTTOM


async def play() -> bool:
    """Run the demo. True if every check held."""
    screen = Screen()
    screen.title("Tephra", "a real agent, editor and hub, in a scratch folder")
    with scratch_project() as project:
        source = sample.APP_TOP + "".join(_FUNCTIONS) + sample.APP_BOTTOM
        (project.folder / _SOURCE).write_bytes(source.encode())
        (project.folder / _DESTINATION).write_bytes(_SAVED_DESTINATION.encode())
        async with open_in_editor(project, _DESTINATION) as editor, connect_agent(project) as agent:
            story = _Story(screen, project.folder, agent, editor)
            await story.move_beside_typing()
            recovered = await story.recover_from_stale_line()
            story.count_characters()
            return story.check(recovered)


class _Story:
    def __init__(self, screen: Screen, folder: Path, agent: Agent, editor: Editor) -> None:
        self._screen = screen
        self._folder = folder
        self._agent = agent
        self._editor = editor

    async def move_beside_typing(self) -> None:
        self._screen.step("Move a function, with its imports, into a file with unsaved typing")
        await self._type(sample.FIRST_TYPING)
        source, destination = self._on_disk(_SOURCE), self._editor.text
        await self._move(sample.PARSE_DURATION, _line_of(_ANCHOR, destination))
        self._screen.gap()
        self._screen.diff(_SOURCE, "on disk", source, self._on_disk(_SOURCE))
        self._screen.diff(
            _DESTINATION, "in the editor", destination, self._editor.text, sample.FIRST_TYPING
        )

    async def recover_from_stale_line(self) -> bool:
        """True if the stale call was refused and changed nothing."""
        self._screen.step("A stale line number is refused, with the right one")
        remembered = _line_of(_ANCHOR, self._editor.text)
        await self._type(sample.SECOND_TYPING)
        before = self._on_disk(_SOURCE), self._editor.text
        error = (await self._move(sample.FORMAT_DURATION, remembered)).get("error", {})
        if error.get("code") != "expect_mismatch":
            return False
        unchanged = (self._on_disk(_SOURCE), self._editor.text) == before
        await self._move(sample.FORMAT_DURATION, error["problems"][0]["found_at"][0]["line"])
        return unchanged

    def count_characters(self) -> None:
        self._screen.step("Characters that the model had to write")
        # A search-and-replace tool needs each function twice: once to remove it, once to add it.
        retyped = sum(
            len(json.dumps({"file": file, "old": old, "new": new}, ensure_ascii=False))
            for function in _FUNCTIONS
            for file, old, new in [
                (_SOURCE, function, ""),
                (_DESTINATION, _ANCHOR, function + _ANCHOR),
            ]
        )
        self._screen.bars(
            ("Search and replace", retyped, "red"),
            ("Tephra, retry included", self._agent.characters_sent, "green"),
        )

    def check(self, recovered: bool) -> bool:
        self._screen.step("Checks")
        top = sample.UNITS_TOP.splitlines(keepends=True)
        top.insert(sample.TYPING_LINE - 1, sample.SECOND_TYPING + sample.FIRST_TYPING)
        bottom = sample.UNITS_BOTTOM.replace(_ANCHOR, "".join(_FUNCTIONS) + _ANCHOR)
        expected = "".join([*top, sample.BROUGHT_IMPORT, bottom])
        checks = {
            "The buffer holds your typing and both functions, byte for byte": (
                self._editor.text == expected
            ),
            f"{_SOURCE} lost those functions, and imports them instead": (
                self._on_disk(_SOURCE) == sample.APP_TOP_MENDED + sample.APP_BOTTOM
            ),
            "Nothing was written beneath your unsaved changes": (
                self._on_disk(_DESTINATION) == _SAVED_DESTINATION
            ),
            "The stale call changed nothing": recovered,
            f"Once you save, {_SOURCE} still runs": self._save_and_run() == sample.APP_OUTPUT,
        }
        for claim, holds in checks.items():
            self._screen.verdict(claim, holds)
        self._screen.gap()
        return all(checks.values())

    def _save_and_run(self) -> str:
        (self._folder / _DESTINATION).write_bytes(self._editor.text.encode())
        command = [sys.executable, "-E", "-B", _SOURCE]
        return subprocess.run(command, cwd=self._folder, capture_output=True, text=True).stdout

    async def _type(self, text: str) -> None:
        line = sample.TYPING_LINE
        self._screen.says("you", f"type {text.strip()!r} at {_DESTINATION}:{line}", "yellow")
        await self._editor.type(line, text)

    async def _move(self, function: str, to_line: int) -> dict[str, Any]:
        signature = function.partition("_")[0]
        start = _line_of(signature, self._on_disk(_SOURCE))
        end = start + function.count("\n") - 1
        arguments = {
            "file": _SOURCE,
            "ranges": [
                {"start_line": start, "end_line": end, "whole_lines": True, "expect": signature}
            ],
            "to": {"file": _DESTINATION, "line": to_line, "expect": _ANCHOR},
            "imports": True,
        }
        self._screen.call("move", arguments)
        reply = await self._agent.call("move", arguments)
        if error := reply.get("error"):
            self._screen.says("tephra", f"{error['code']}: {error['message']}", "red")
        else:
            self._screen.says("tephra", reply["summary"], "green")
        return reply

    def _on_disk(self, name: str) -> str:
        return (self._folder / name).read_bytes().decode()


def _line_of(part: str, text: str) -> int:
    return text.partition(part)[0].count("\n") + 1
