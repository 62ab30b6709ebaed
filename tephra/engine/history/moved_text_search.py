"""Looks for text that has left a file, which another program may have renamed or split."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from tephra.errors import Refusal
from tephra.imports.walk import walk
from tephra.text.undo.already_undone import holds_most
from tephra.workspace import disk
from tephra.workspace.editor_interface import Buffer
from tephra.workspace.encoded_content import Content
from tephra.workspace.snapshot import Snapshot

_CODECS, _MAX_PROBES = ("utf-8", "cp1252", "utf-16-le"), 20
# File systems round times, some to two seconds.
_CLOCK_SLACK_SECONDS = 2


def find_elsewhere(
    lines: Sequence[str],
    left: Snapshot,
    since: float,
    roots: Sequence[Path],
    buffers: Sequence[Buffer],
    besides: Collection[Path],
) -> Path | None:
    """A file that has changed since that time, and has most of these lines. It blocks."""
    unsaved = {buffer.path: buffer for buffer in buffers if buffer.unsaved}
    for path, buffer in unsaved.items():
        if path not in besides and holds_most(lines, str(buffer.text)):
            return path
    # Renaming a folder leaves the times of its files as they were.
    since = since - _CLOCK_SLACK_SECONDS if left.ref.path.parent.exists() else 0
    # Most of the lines cannot be there without one of the longer half.
    longer = sorted(lines, key=len)[(len(lines) - 1) // 2 :][-_MAX_PROBES:]
    probes = {line.encode(codec, "replace") for line in longer for codec in _CODECS}
    for path in (
        Path(one.path, name) for root in roots for one in walk(root) for name in one.files
    ):
        with suppress(OSError, Refusal):
            if path not in besides and path not in unsaved and path.lstat().st_ctime >= since:
                data = disk.read_existing(path, path.name, left.ref.size_limit).data
                if not path.is_symlink() and any(probe in data for probe in probes):
                    text = Content.decoded(path.name, data, None, None).text
                    if holds_most(lines, str(text)):
                        return path
    return None
