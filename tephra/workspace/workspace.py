"""Knows every editor and open buffer, and takes snapshots of files."""

import os
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from tephra.text.change import Change
from tephra.text.text import Text
from tephra.text.timeline import Author
from tephra.workspace import buffer_choice, disk
from tephra.workspace.away_editors import AwayEditors
from tephra.workspace.document import Document
from tephra.workspace.documents import Documents
from tephra.workspace.editor_interface import Buffer, Editor
from tephra.workspace.encoded_content import Content
from tephra.workspace.file_name_case import would_be_one_file
from tephra.workspace.refusals import (
    FileRefusal,
    NameTooLong,
    TooLarge,
    UnknownEncoding,
    UnsavedLink,
)
from tephra.workspace.roots import holds
from tephra.workspace.snapshot import FileRef, Snapshot
from tephra.workspace.threads import blocking

_SMALL_FILE = 200_000


class Workspace:
    def __init__(self, editors_ready: Callable[[], Awaitable[None]] | None = None) -> None:
        self.documents = Documents()
        self.editors: list[Editor] = []
        self.away = AwayEditors()
        # Each is called with the old and the new path of a rename.
        self.on_rename: list[Callable[[Path, Path], None]] = []
        # Each is called with a file that has been converted, and its new encoding.
        self.on_convert: list[Callable[[Path, str], None]] = []
        # Each is called with a file or folder that Tephra or an editor has just changed.
        self.on_write: list[Callable[[Path], None]] = []
        self._buffers: dict[Path, list[Buffer]] = {}
        self._editors_ready = editors_ready
        # How often each open file has been loaded or saved by an editor.
        self._saves: Counter[Path] = Counter()

    def buffers(self, path: Path) -> list[Buffer]:
        return self._buffers.get(path, [])

    def all_buffers(self) -> list[Buffer]:
        return [buffer for buffers in self._buffers.values() for buffer in buffers]

    def buffers_within(self, paths: Sequence[Path]) -> list[Buffer]:
        """The buffers of these files, and of all files in these folders."""
        paths = list(map(self._as_opened, paths))
        return [one for one in self.all_buffers() if any(map(one.path.is_relative_to, paths))]

    def editors_over(self, paths: Iterable[Path]) -> list[Editor]:
        """The editors that have any of these files open, or within their folders."""
        paths = list(paths)
        showing = [buffer.editor for path in paths for buffer in self.buffers(path)]
        return [
            editor
            for editor in self.editors
            if editor in showing
            or any(holds(folder, path) for folder in editor.folders for path in paths)
        ]

    async def read_ahead(self, path: Path) -> Content | None:
        """Reads a file for `opened` or `saved` in a thread. None if it is unreadable."""
        document = self.documents.get(path)
        with suppress(FileRefusal):
            known = document.content if document else None
            return (await blocking(partial(_load, FileRef(path, ""), known)))[1]
        return None

    def opened(self, buffer: Buffer, on_disk: Content | None = None) -> None:
        self._buffers[buffer.path] = [*self.buffers(buffer.path), buffer]
        self.away.reopened(buffer)
        self.saved(buffer, reloaded=True, on_disk=on_disk)
        if on_disk:
            buffer.last_read = None, on_disk
            # An agent may have written to the file since it was read.
            document = self.documents.get(buffer.path)
            if document and document.content and document.content.data != on_disk.data:
                self.reload_clean_buffers(buffer.path)

    def saved(
        self, buffer: Buffer, *, reloaded: bool = False, on_disk: Content | None = None
    ) -> None:
        """Compare a buffer with the disk at once: later, a change there would look like typing."""
        document = self.documents.get(buffer.path)
        self._saves[buffer.path] += 1
        buffer.disk_mark = None
        with suppress(FileRefusal):
            known = document.content if document else buffer.last_read[1]
            content = on_disk or _load(FileRef(buffer.path, ""), known)[1]
            if buffer_choice.compare(buffer, content) and not reloaded:
                self.wrote([buffer.path])

    def wrote(self, paths: Iterable[Path]) -> None:
        for path in paths:
            for listener in self.on_write:
                listener(path)

    def reload_clean_buffers(self, path: Path, but: Buffer | None = None) -> None:
        for name in (path, *self._open_links(path)):
            for buffer in self.buffers(name):
                if buffer is not but and not buffer.unsaved:
                    buffer.disk_written()

    def closed(self, buffer: Buffer) -> None:
        self._buffers[buffer.path] = [b for b in self.buffers(buffer.path) if b is not buffer]
        if not self._buffers[buffer.path]:
            del self._buffers[buffer.path], self._saves[buffer.path]

    def typed(self, buffer: Buffer, before: Text, change: Change) -> None:
        """Log a buffer's change. If the document follows another copy, a diff catches up later."""
        document = self.documents.get(buffer.path)
        if document and not document.being_written and document.text == before:
            with self.documents.using(buffer.path):
                document.advance(change, buffer.text)

    def renamed(self, old: Path, new: Path, *, to_trash: bool = False) -> None:
        """Let history follow a file or folder that Tephra or an editor has just renamed."""
        self.documents.rename(old, new, to_trash=to_trash)
        for listener in self.on_rename:
            listener(old, new)
        self.wrote([old, new])

    async def editors_ready(self) -> None:
        """A hub that has just started waits here until it has every running editor's buffers."""
        if self._editors_ready:
            await self._editors_ready()
        for editor in self.editors:
            editor.follow_links()

    async def snapshot(self, ref: FileRef, *, to_edit: bool = False) -> Snapshot:
        """The file as it is now. It never waits for a lock, nor for an editor unless `to_edit`."""
        await self.editors_ready()
        if (path := self._as_opened(ref.path)) is not ref.path:
            ref = replace(ref, path=path)
        snapshot = await self._look(ref)
        if to_edit:
            self.refuse_unsaved_link(ref)
        if not to_edit or snapshot.unsaved:
            return snapshot
        awake = (one for one in self.buffers(ref.path) if not one.editor.suspended)
        clean = snapshot.buffer or max(awake, key=lambda b: b.editor.has_plugin, default=None)
        if clean is None:
            return snapshot
        willing = await clean.prepare(stale=not buffer_choice.compare(clean, snapshot.content))
        return await self._look(ref, avoid=None if willing else clean)

    def known_encoding(self, path: Path, data: bytes) -> str | None:
        """The encoding in which the hub has read just these bytes from a file, if it has."""
        content = document.content if (document := self.documents.get(path)) else None
        return content.label if content and content.data == data else None

    def forget_encoding(self, snapshot: Snapshot) -> None:
        """The call failed, so the encoding that it named must not stick to the file."""
        if snapshot.ref.encoding and snapshot.document.content is snapshot.content:
            snapshot.document.content = snapshot.earlier_content

    def _as_opened(self, path: Path) -> Path:
        """A file that is not on disk yet is spelled as by the editor that has it open."""
        if not self._buffers or path in self._buffers or os.path.lexists(path):
            return path
        return next((one for one in list(self._buffers) if would_be_one_file(one, path)), path)

    async def _look(self, ref: FileRef, avoid: Buffer | None = None) -> Snapshot:
        while True:
            self.documents.identify(ref.path)
            with self.documents.using(ref.path) as document:
                if snapshot := await self._catch_up(ref, document, avoid):
                    return snapshot

    async def _catch_up(
        self, ref: FileRef, document: Document, avoid: Buffer | None
    ) -> Snapshot | None:
        """Log what is new in a file. None if what was read is outdated by the time it arrives."""
        known, rev, saves = document.content, document.rev, self._saves[ref.path]

        def is_outdated() -> bool:
            renamed = self.documents.get(ref.path) is not document
            return renamed or saves != self._saves[ref.path]

        file, content = await self._load_beneath_buffers(ref, known)
        if is_outdated():
            return None
        if document.being_written:
            return Snapshot.of(document, ref, file, content)
        buffer = buffer_choice.choose(ref.name, self.buffers(ref.path), content)
        if buffer and (buffer.unsaved or buffer is not avoid):
            if (size := buffer.text.width()) > ref.size_limit:
                raise TooLarge(ref.name, size, ref.size_limit)
            text, change = buffer.text, document.change_to(buffer.text)
        else:
            buffer, text = None, content.text
            same = text is document.text
            change = Change() if same else await blocking(partial(document.change_to, text))
            if document.rev != rev or document.being_written or is_outdated():
                return None
        if document.content is not known:
            return None
        document.content = content if file else None
        unsaved = bool(buffer and buffer.unsaved)
        on_disk = Author.DISCARD if content is known else Author.PROGRAM
        document.advance(change, text, Author.TYPING if unsaved else on_disk)
        cautions = buffer_choice.cautions(ref.name, buffer, content) if buffer and unsaved else ()
        snapshot = Snapshot.of(document, ref, file, content, buffer)
        return replace(snapshot, unsaved=unsaved, cautions=cautions, earlier_content=known)

    async def _load_beneath_buffers(
        self, ref: FileRef, known: Content | None
    ) -> tuple[disk.File | None, Content]:
        if known and not ref.encoding and len(known.data) < _SMALL_FILE:
            # Most often the file is as we left it, and seeing that is quicker than using a thread.
            with suppress(FileRefusal):
                limit = min(len(known.data), ref.size_limit)
                file = disk.read(ref.path, ref.name, limit, known.data)
                if file and file.data is known.data:
                    return file, known
        try:
            return await blocking(partial(_load, ref, known))
        except FileRefusal as error:
            # Unsaved text is the file, whatever has become of the disk.
            unsaved = any(buffer.unsaved for buffer in self.buffers(ref.path))
            if not unsaved or isinstance(error, NameTooLong | UnknownEncoding):
                raise
            return None, Content.empty(None)

    def refuse_unsaved_link(self, ref: FileRef) -> None:
        for path in self._open_links(ref.path):
            if any(buffer.unsaved for buffer in self.buffers(path)):
                raise UnsavedLink(ref.name, path)

    def _open_links(self, path: Path) -> Iterator[Path]:
        """The other hard links to a file that editors have open."""
        with suppress(OSError):
            if self._buffers and (status := path.stat()).st_nlink > 1:
                for other in self._buffers.keys() - {path}:
                    with suppress(OSError):
                        if os.path.samestat(other.stat(), status):
                            yield other


def _load(ref: FileRef, known: Content | None) -> tuple[disk.File | None, Content]:
    file = disk.read(ref.path, ref.name, ref.size_limit, known.data if known else b"")
    if file is None:
        return None, Content.empty(ref.encoding)
    return file, Content.decoded(ref.name, file.data, ref.encoding, known)
