"""One file at one moment, as its buffer or else the disk has it."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from tephra.text.text import Text
from tephra.text.timeline import Timeline
from tephra.workspace import disk
from tephra.workspace.document import Document
from tephra.workspace.editor_interface import Buffer
from tephra.workspace.encoded_content import UTF8, Content

MAX_FILE_SIZE = 32 * 2**20


@dataclass(frozen=True)
class FileRef:
    """A file as one call names it."""

    path: Path
    name: str
    encoding: str | None = None
    size_limit: int = MAX_FILE_SIZE


class Caution(Enum):
    """What an agent should know of an unsaved buffer."""

    DISK_CHANGED = auto()
    SAVE_ALTERS_BYTES = auto()


class HardLink(NamedTuple):
    path: Path
    status: os.stat_result

    def is_parted_from(self, other: Path) -> bool:
        """A save by rename ends a hard link, and leaves each name with its own copy of the text."""
        with suppress(OSError):
            now = self.path.stat() if self.path.exists() else self.status
            return not os.path.samestat(now, other.stat())
        return False


@dataclass(frozen=True)
class Snapshot:
    document: Document
    ref: FileRef
    text: Text
    rev: int
    timeline: Timeline
    # The file on disk, and its content; an empty content if there is no file.
    file: disk.File | None
    content: Content
    # Where edits go. None means to the disk.
    buffer: Buffer | None = None
    unsaved: bool = False
    cautions: tuple[Caution, ...] = ()
    # The content as known before, for when the call's `encoding` proves to be a mistake.
    earlier_content: Content | None = None
    # The call's path, if that is a hard link and the document goes by another.
    link: HardLink | None = None

    @classmethod
    def of(
        cls,
        document: Document,
        ref: FileRef,
        file: disk.File | None,
        content: Content,
        buffer: Buffer | None = None,
    ) -> Snapshot:
        text, timeline = document.text, document.timeline()
        link = HardLink(ref.path, file.status) if file and ref.path != document.path else None
        return cls(document, ref, text, document.rev, timeline, file, content, buffer, link=link)

    @property
    def status(self) -> os.stat_result | None:
        return self.file.status if self.file else None

    @property
    def exists(self) -> bool:
        return self.file is not None or self.buffer is not None

    @property
    def unusual_encoding(self) -> str | None:
        return None if self.content.encoding == UTF8 else self.content.encoding
