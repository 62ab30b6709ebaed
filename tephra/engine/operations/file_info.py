"""Describes files, and lists folders."""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence
from functools import partial
from itertools import islice

from tephra.engine.call import Call
from tephra.engine.transaction import checks
from tephra.workspace import disk, path_io
from tephra.workspace.refusals import AccessDenied, NotText
from tephra.workspace.snapshot import FileRef, Snapshot
from tephra.workspace.threads import blocking


async def raw_bytes(ref: FileRef) -> bytes:
    return (await blocking(partial(disk.read_existing, ref.path, ref.name, ref.size_limit))).data


async def describe(call: Call, ref: FileRef) -> tuple[os.stat_result | None, Snapshot | None]:
    """What the disk says of a path, and its text if it has any. A new buffer has only text."""
    status = await blocking(partial(path_io.status, ref.path, ref.name))
    if status and not stat.S_ISREG(status.st_mode):
        return status, None
    try:
        return status, (await call.view(ref)).require_file().snapshot
    except (NotText, AccessDenied):
        if status:
            return status, None
        raise


async def require_mtime(ref: FileRef, expected: float | None) -> None:
    if expected is not None:
        status = await blocking(partial(path_io.status, ref.path, ref.name))
        checks.require_mtime(ref.name, status, expected)


async def listing(
    folder: FileRef, depth: int, ignored: Sequence[str], most: int
) -> tuple[list[path_io.Entry], bool]:
    """Up to `most` entries, each folder before what it holds, and whether there are more."""

    def look() -> list[path_io.Entry]:
        path_io.require_folder(folder.path, folder.name)
        return list(islice(path_io.listing(folder.path, folder.name, depth, ignored), most + 1))

    found = await blocking(look)
    return sorted(found[:most], key=lambda entry: entry.path.parts), len(found) > most
