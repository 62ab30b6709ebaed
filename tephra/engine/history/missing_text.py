"""Looks for text that has left a file, which another program may have renamed or split."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tephra.errors import Refusal
from tephra.workspace import disk
from tephra.workspace.editor import Buffer
from tephra.workspace.snapshot import Snapshot

_SKIPPED = {".git", ".venv", "node_modules", "__pycache__"}
# File systems round times, some to two seconds.
_CLOCK_SLACK_SECONDS = 2


def find_elsewhere(
    line: str,
    left: Snapshot,
    since: float,
    roots: Sequence[Path],
    buffers: Sequence[Buffer],
    besides: Collection[Path],
) -> Path | None:
    """A file that has `line`, among those that have changed since that time. It blocks."""
    unsaved = {buffer.path: buffer for buffer in buffers if buffer.unsaved}
    for path, buffer in unsaved.items():
        if path not in besides and line in str(buffer.text):
            return path
    # Renaming a folder leaves the times of its files as they were.
    since = since - _CLOCK_SLACK_SECONDS if left.ref.path.parent.exists() else 0
    spellings = {line.encode(codec, "replace") for codec in ("utf-8", "cp1252", "utf-16-le")}
    for path in _files(roots):
        with suppress(OSError, Refusal):
            if path not in besides and path not in unsaved and path.lstat().st_ctime >= since:
                data = disk.read_existing(path, path.name, left.ref.size_limit).data
                if not path.is_symlink() and any(spelling in data for spelling in spellings):
                    return path
    return None


def _files(roots: Sequence[Path]) -> Iterator[Path]:
    for root in roots:
        for folder, folders, files in os.walk(root):
            folders[:] = set(folders) - _SKIPPED
            yield from (Path(folder, name) for name in files)
