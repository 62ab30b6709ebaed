"""Makes one change in one file: in its buffer if the snapshot came from one, or else on disk."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tephra.cached_property import cached_property
from tephra.text.change import Change
from tephra.text.text import Text
from tephra.text.timeline import Step
from tephra.workspace import disk
from tephra.workspace.document import Document
from tephra.workspace.editor_interface import Buffer, Landing
from tephra.workspace.encoded_content import Content
from tephra.workspace.refusals import InDoubt
from tephra.workspace.snapshot import Snapshot
from tephra.workspace.threads import blocking
from tephra.workspace.workspace import Workspace

# How long an editor may be silent, and how long an edit is retried: fast typing outruns many tries.
PATIENCE_SECONDS = 5.0


@dataclass(frozen=True)
class Write:
    snapshot: Snapshot
    change: Change
    # The step that this write undoes.
    reverts: int | None = None
    # To undo a creation: remove the file if it ends up empty, and then these folders if they do.
    unmake: Sequence[Path] | None = None

    @cached_property
    def text(self) -> Text:
        return self.snapshot.text.apply(self.change)

    @property
    def has_effect(self) -> bool:
        """An undo that needs no change is logged all the same, since later undos go by it."""
        return self.alters_file or self.reverts is not None

    @property
    def alters_file(self) -> bool:
        """Even with no change, it may create the file or remove it."""
        return bool(self.change) or self.snapshot.exists == (self.unmake is not None)


@dataclass(frozen=True)
class Written:
    write: Write
    step: Step
    # The text just after the step.
    text: Text
    # What others changed between the write's snapshot and the step.
    meanwhile: Change = field(default_factory=Change)
    buffer: Buffer | None = None
    saved: bool = True
    # If the file was created: the folders made for it, outermost first.
    made: Sequence[Path] | None = None
    removed: bool = False

    @property
    def document(self) -> Document:
        return self.write.snapshot.document


class _Staged(NamedTuple):
    write: Write
    content: Content
    replacement: disk.Replacement


class Writer:
    def __init__(self, workspace: Workspace, umask: int, on_wait: Callable[[], None]) -> None:
        self._workspace = workspace
        self._umask = umask
        # It only schedules the call, so the sync or the request to the editor is under way first.
        self._waiting = partial(asyncio.get_running_loop().call_soon_threadsafe, on_wait)
        self._staged: dict[Path, _Staged] = {}

    async def stage(self, writes: Sequence[Write]) -> None:
        """For each write that goes to the disk, put the new bytes beside its file."""
        for write in writes:
            if write.snapshot.buffer is None and write.alters_file:
                await blocking(partial(self._stage, write))

    async def discard_staged(self) -> None:
        while self._staged:
            await blocking(self._staged.popitem()[1].replacement.discard)

    async def write(self, write: Write, late: Callable[[Written], None]) -> Written | None:
        """None if the file has changed since the snapshot, and nothing was written."""
        snapshot = write.snapshot
        if not write.alters_file:
            step = snapshot.document.record(write.change, snapshot.document.text, write.reverts)
            return Written(
                write, step, snapshot.text, buffer=snapshot.buffer, saved=not snapshot.unsaved
            )
        if snapshot.buffer:
            written = await self._to_buffer(write, snapshot.buffer, late)
        else:
            written = await self._to_disk(write)
        if written is None:
            return None
        if written.saved:
            self._workspace.reload_clean_buffers(snapshot.ref.path, but=written.buffer)
        meanwhile = snapshot.document.timeline().since(snapshot.rev, before=written.step.rev)
        return replace(written, meanwhile=meanwhile) if meanwhile else written

    async def _to_buffer(
        self, write: Write, buffer: Buffer, late: Callable[[Written], None]
    ) -> Written | None:
        snapshot = write.snapshot
        still_open = buffer in self._workspace.buffers(snapshot.ref.path)
        if not (still_open and buffer.in_step and buffer.text is snapshot.text):
            return None
        if buffer.editor.suspended:
            buffer.refuse_if_suspended(snapshot.ref.name)
            return None

        def landed_late(landing: Landing) -> None:
            late(Written(write, landing.step, landing.text, buffer=buffer, saved=False))

        deadline = asyncio.get_running_loop().time() + PATIENCE_SECONDS
        self._waiting()
        try:
            landing = await buffer.attempt(write.change, write.reverts, deadline, landed_late)
        except InDoubt as doubt:
            doubt.files = [snapshot.ref.name]
            raise
        if landing is None:
            return None
        saved, policy = False, buffer.editor.settings.save
        # A buffer that never matched its file may have been renamed onto it, as by `:file`.
        own_file = snapshot.file is None or buffer.clean_text is not None
        if policy == "always" and own_file and not snapshot.cautions:
            saved = await buffer.save(None)
        elif policy != "never" and not snapshot.unsaved:
            saved = landing.text == write.text and await buffer.save(landing.text)
        return Written(write, landing.step, landing.text, buffer=buffer, saved=saved)

    async def _to_disk(self, write: Write) -> Written | None:
        path = write.snapshot.ref.path

        def publish() -> _Staged:
            staged = self._stage(write)
            staged.replacement.publish()
            return staged

        if self._workspace.buffers(path):
            # The human may start typing: leave as little as possible for after the last check.
            await self.stage([write])
        with self._workspace.documents.using(path) as document:
            typed_into = any(buffer.unsaved for buffer in self._workspace.buffers(path))
            if typed_into or document.rev != write.snapshot.rev:
                return None
            document.being_written = True
            try:
                _, content, replacement = await blocking(publish)
            except disk.Changed:
                return None
            finally:
                document.being_written = False
            del self._staged[path]
            removed = replacement.data is None
            document.content = None if removed else content
            step = document.record(write.change, content.text, write.reverts)
        if removed:
            await blocking(partial(disk.remove_empty_folders, write.unmake or ()))
        else:
            # The file has a new inode.
            self._workspace.documents.identify(path)
        made = None if write.snapshot.file else replacement.made_folders
        return Written(write, step, content.text, made=made, removed=removed)

    def _stage(self, write: Write) -> _Staged:
        """This blocks. The commit waits for it, so nothing else touches `_staged` meanwhile."""
        snapshot, ref = write.snapshot, write.snapshot.ref
        if staged := self._staged.get(ref.path):
            if staged.write is write:
                return staged
            self._staged.pop(ref.path).replacement.discard()
        content = snapshot.content.edited(ref.name, write.change, write.text)
        data = None if write.unmake is not None and not len(content.text) else content.data
        replacement = disk.Replacement(
            ref.path, ref.name, snapshot.file, data, self._umask, on_sync=self._waiting
        )
        replacement.stage()
        staged = self._staged[ref.path] = _Staged(write, content, replacement)
        return staged
