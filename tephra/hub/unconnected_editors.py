"""Editors that are running, but whose buffers this hub does not have."""

import asyncio
import os
import re
import time
from contextlib import suppress

from tephra.relay.runtime_folder import Runtime
from tephra.workspace.refusals import EditorsAbsent

_WAIT_SECONDS = 10
_NAME = re.compile(r"editor-(\d{1,20})-[0-9a-f]{8}")


def is_editor_name(name: object) -> bool:
    return isinstance(name, str) and _NAME.fullmatch(name) is not None


class UnconnectedEditors:
    """Each editor's relay holds a lock named after it, so a held lock means a live editor."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._present: set[str] = set()
        self._names: set[str] = set()
        self._look()

    def left(self, name: str) -> None:
        self._present.discard(name)
        self._names.add(name)
        self._look()

    def returned(self, name: str) -> None:
        self._present.add(name)
        self._names.discard(name)

    async def wait(self) -> None:
        """Return when no file can have unsaved changes that the hub does not know of."""
        deadline = time.monotonic() + _WAIT_SECONDS
        while self._look():
            if time.monotonic() > deadline:
                raise EditorsAbsent(sorted(name.split("-")[1] for name in self._names))
            await asyncio.sleep(0.01)

    def _look(self) -> set[str]:
        """The names of the live editors that are not connected.

        The folder is listed each time, since a lock can appear late, as after the folder is
        deleted.
        """
        with suppress(OSError):
            listed = filter(is_editor_name, os.listdir(self._runtime.folder))
            self._names |= set(listed) - self._present
        for name in list(self._names):
            try:
                lock = self._runtime.try_lock(name)
            except OSError:
                continue  # If the lock cannot be checked, assume that the editor is running.
            if lock:
                lock.remove()
                self._names.remove(name)
        return self._names
