"""Tracks whether an editor is stopped, as by Ctrl-Z, and which buffers to reload when it resumes.

Meanwhile the files of its clean buffers are edited on disk. Nothing here ever replaces a buffer's
text: only the editor knows whether the human has typed since, so only the editor reloads.
"""

import asyncio
import os
from collections.abc import Callable, Sequence
from contextlib import suppress

import psutil

from tephra.errors import Refusal
from tephra.lsp.delivery import LONG_GRACE
from tephra.text.preview import shortened
from tephra.workspace.editor_interface import Buffer
from tephra.workspace.snapshot import FileRef
from tephra.workspace.workspace import Workspace

_POLL_SECONDS = 0.2
_MAX_NAMES_LENGTH = 200


class Suspension:
    def __init__(self, workspace: Workspace, warn: Callable[[str], None]) -> None:
        # Whether a plugin last reported the editor as suspended. Other editors give no notice.
        self.announced = False
        self._workspace = workspace
        self._warn = warn
        self._process: psutil.Process | None = None
        self._behind: dict[Buffer, None] = {}
        self._waiting: asyncio.Task[None] | None = None

    def watch(self, pid: object) -> None:
        """Watch the editor's process, not its relay's: typing goes on if only the relay stops."""
        with suppress(psutil.Error, ValueError, OverflowError):
            self._process = psutil.Process(pid) if isinstance(pid, int) else None

    @property
    def holds(self) -> bool:
        if self.announced or self._process is None:
            return self.announced
        try:
            return self._process.status() == psutil.STATUS_STOPPED
        except psutil.Error:
            return False

    def fell_behind(self, buffers: Sequence[Buffer]) -> None:
        """Tephra has changed these buffers' files."""
        if buffers and self.holds:
            self._behind |= dict.fromkeys(buffers)
            if self._waiting is None or self._waiting.done():
                self._waiting = asyncio.create_task(self._catch_up_on_resume())

    def stop(self) -> None:
        if self._waiting:
            self._waiting.cancel()

    async def _catch_up_on_resume(self) -> None:
        while self._behind:
            while self.holds:
                await asyncio.sleep(_POLL_SECONDS)
            behind, self._behind = self._behind, {}
            for buffer in behind:
                if not buffer.unsaved:
                    buffer.disk_written()
            # Time to reload, and to report any typing that the stop had held back.
            await asyncio.sleep(LONG_GRACE)
            faults = {buffer: await self._fault(buffer) for buffer in behind}
            for fault in dict.fromkeys(filter(None, faults.values())):
                names = ", ".join(one.path.name for one in faults if faults[one] == fault)
                names = shortened(names, _MAX_NAMES_LENGTH)
                self._warn(f"while this editor was suspended, an agent {fault.format(names)}")

    async def _fault(self, buffer: Buffer) -> str | None:
        """What the human has to see to, if anything."""
        if buffer not in self._workspace.buffers(buffer.path):
            return None
        if not os.path.lexists(buffer.path):
            return "moved or deleted {}. Saving here would bring the old file back."
        with suppress(Refusal):
            # This also warns of typing in a buffer that had not yet reloaded.
            now = await self._workspace.snapshot(FileRef(buffer.path, buffer.path.name))
            if not (buffer.editor.has_plugin or buffer.unsaved or buffer.text.same_lines(now.text)):
                return "changed {} on disk. Reload before you type there."
        return None
