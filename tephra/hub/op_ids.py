"""Ids that keep increasing across restarts, so an old `op` or `run` never means a new one."""

import os
from contextlib import suppress

from tephra.relay.runtime_folder import Runtime


class OpIds:
    """A counter that is stored in a file in the runtime folder.

    The number is overwritten in place, which needs no free space and cannot tear. The file is never
    synced, because a power cut also ends every agent that remembers a number. A journal does
    survive a power cut, so attaching one moves the counter past the journal's numbers.
    """

    def __init__(self, runtime: Runtime, file: str = "last-op") -> None:
        self._descriptor = os.open(runtime.path(file), os.O_RDWR | os.O_CREAT, 0o600)
        stored = os.read(self._descriptor, 20)
        self._last = int(stored) if stored.isdigit() else 0
        self.skip_past(self._last)

    def __next__(self) -> int:
        self.skip_past(self._last + 1)
        return self._last

    def close(self) -> None:
        os.close(self._descriptor)
        self._descriptor = -1

    def skip_past(self, number: int) -> None:
        self._last = max(self._last, number)
        with suppress(OSError):  # The edit being numbered may already have been made.
            os.lseek(self._descriptor, 0, os.SEEK_SET)
            os.write(self._descriptor, b"%020d" % self._last)
