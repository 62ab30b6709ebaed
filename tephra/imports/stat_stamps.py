"""Tells, as git does, that a file or folder is unchanged without reading it."""

import os
import time

Stamp = tuple[int, int, int, int]

# An entry can change twice within one tick of its file system's clock, and look unchanged.
_TICK_NS, _COARSE_TICK_NS = 50_000_000, 2_000_000_000


def stamp_of(path: str) -> Stamp:
    """Includes the ctime, which no program can set, so a restored mtime does not hide a change."""
    status = os.stat(path)
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_settled(stamp: Stamp) -> bool:
    """Whether any further change is sure to give another stamp."""
    changed = max(stamp[2:])
    return time.time_ns() - changed > (_TICK_NS if changed % 10_000_000 else _COARSE_TICK_NS)
