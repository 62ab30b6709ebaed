"""Joins bytes a block at a time, so that other threads run meanwhile.

`b"".join` keeps the interpreter's lock while it copies views, which for 30 MB is tens of
milliseconds in which no other client is served. A buffered reader makes the same single copy.
"""

import io
from collections.abc import Iterable, Sequence
from typing import Any

_BLOCK = 1 << 16


def join_in_blocks(parts: Sequence[bytes | memoryview]) -> bytes:
    return io.BufferedReader(_Concatenation(parts)).read(sum(map(len, parts)))


class _Concatenation(io.RawIOBase):
    def __init__(self, parts: Iterable[bytes | memoryview]) -> None:
        self._parts = (memoryview(part) for part in parts if part)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        part = self._rest or next(self._parts, self._rest)
        size = min(len(part), len(buffer), _BLOCK)
        buffer[:size], self._rest = part[:size], part[size:]
        return size
