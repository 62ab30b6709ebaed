"""Finds the guide, `create-prd.md`, and checks that it exists and is not empty."""

from __future__ import annotations

import os
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from tephra.errors import TephraError
from tephra.workspace import disk
from tephra.workspace.roots import Roots, real_path
from tephra.workspace.snapshot import MAX_FILE_SIZE, FileRef

FILE_NAME = "create-prd.md"
BUILT_IN = real_path(Path(__file__).with_name(FILE_NAME))


def locate(folder: Path | None, roots: Roots, size_limit: int = MAX_FILE_SIZE) -> FileRef:
    """Find the guide in `folder` if given, else in the first root, else use the built-in one.

    A symlink that leads outside `folder` and the roots is refused.
    """
    in_project = f"instructions/{FILE_NAME}"
    if folder:
        path = Roots([folder, *roots.folders]).resolve(FILE_NAME)
    elif roots.folders and os.path.lexists(roots.folders[0] / in_project):
        path = roots.resolve(in_project)
    else:
        return FileRef(BUILT_IN, FILE_NAME, "utf-8")
    return FileRef(path, roots.name(path), size_limit=size_limit)


@dataclass(frozen=True)
class Guide:
    text: str
    # The size and time of the file on disk, or 0 and None for a buffer that was never saved.
    size: int
    modified: datetime | None

    @classmethod
    def of(cls, ref: FileRef, text: str, file: disk.File | None) -> Guide:
        if file is None and not text:
            raise TephraError("not_found", f"{ref.name} does not exist.")
        if not text.strip():
            raise TephraError("not_text", f"{ref.name} is empty.")
        if file is None:
            return cls(text, 0, None)
        return cls(text, len(file.data), datetime.fromtimestamp(file.status.st_mtime, UTC))
