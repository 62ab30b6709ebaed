"""The commit: makes one change in each of several files, or in none.

Files are written in the order given, destinations before sources, so that a crash can duplicate
text but not lose it. All disk writes are staged first, which finds a full disk before anything has
changed. If a file has moved on since its snapshot, its change is carried forward and tried again.
If a file fails, those before it are put back, unless its own edit may still land.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from tephra.errors import TephraError
from tephra.text.addressing.whole_lines import map_whole_lines
from tephra.text.change import Change, Collision
from tephra.text.text import Text
from tephra.text.timeline import Step
from tephra.workspace import disk
from tephra.workspace.content import Content
from tephra.workspace.editor import Buffer, Landing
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

    @property
    def acts(self) -> bool:
        exists = self.snapshot.exists
        return bool(self.change) or (not exists if self.unmake is None else exists)

    def carried_to(self, snapshot: Snapshot) -> Write:
        name = snapshot.ref.name
        since = snapshot.timeline.since(self.snapshot.rev)
        try:
            if since is None or snapshot.exists != self.snapshot.exists:
                raise Collision
            change = map_whole_lines(self.change, self.snapshot.text, since, snapshot.text)
            return replace(self, snapshot=snapshot, change=change)
        except Collision:
            raise TephraError(
                "conflict",
                f"The addressed text in {name} was changed while this edit was on its way. "
                "Read it again, then repeat the call.",
                file=name,
            ) from None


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


class Unfinished(TephraError):
    """An `outcome_unknown`, with the writes that stand."""

    def __init__(self, cause: str, written: Sequence[Written], doubtful: Sequence[str]) -> None:
        changed = [one.write.snapshot.ref.name for one in written]
        if changed:
            cause += f" Already changed, and left so: {', '.join(changed)}."
        message = f"{cause} Read these files before repeating the call."
        super().__init__("outcome_unknown", message, files=[*changed, *doubtful], changed=changed)
        self.written = written
        self.in_doubt = bool(doubtful)


@dataclass
class _Staged:
    write: Write
    content: Content
    replacement: disk.Replacement


class Commit:
    """The caller holds the files' locks, and shields `run` from cancellation."""

    def __init__(
        self,
        workspace: Workspace,
        umask: int,
        late: Callable[[Written], None],
        *,
        aged: bool = False,
    ) -> None:
        """`aged` means that the locks were let go since the snapshots, as for a review."""
        self._aged = aged
        self._workspace = workspace
        self._umask = umask
        self._late = late
        self._staged: dict[Path, _Staged] = {}

    async def run(self, writes: Sequence[Write]) -> list[Written]:
        written: list[Written] = []
        try:
            for write in writes[1:]:
                if write.snapshot.buffer is None:
                    await blocking(partial(self._stage, write))
            for write in writes:
                written.append(await self._write(write, self._late))
        except TephraError as error:
            if error.code == "outcome_unknown":
                raise Unfinished(error.message, written, error.details["files"]) from error
            await self._roll_back(written, error)
            raise
        finally:
            for path in reversed(list(self._staged)):
                await blocking(self._staged.pop(path).replacement.discard)
        return written

    async def _roll_back(self, written: list[Written], cause: TephraError) -> None:
        while written:
            last = written[-1]
            before = last.write.snapshot
            after = replace(before, text=last.text, rev=last.step.rev)
            undo = Write(after, last.step.change.invert(), last.step.rev, last.made)
            try:
                now = await self._workspace.snapshot(before.ref, to_edit=True)
                undo = replace(undo, snapshot=replace(after, file=now.file, buffer=now.buffer))
                await self._write(undo.carried_to(now), late=lambda _: None)
            except TephraError as error:
                reason = f"{cause.message} Putting {before.ref.name} back failed: {error.message}"
                raise Unfinished(reason, written, []) from error
            written.pop()

    async def _write(self, write: Write, late: Callable[[Written], None]) -> Written:
        ref, planned_at = write.snapshot.ref, write.snapshot.rev
        loop = asyncio.get_running_loop()
        deadline = loop.time() + PATIENCE_SECONDS
        current = await self._carried(write) if self._aged else write
        while True:
            if buffer := current.snapshot.buffer:
                written = await self._to_buffer(current, buffer, late)
            else:
                written = await self._to_disk(current)
            if written:
                break
            current = await self._carried(current)
            if loop.time() >= deadline:
                raise TephraError(
                    "editor_busy" if buffer else "conflict",
                    f"{ref.name} kept changing for {PATIENCE_SECONDS:g} s, faster than this edit "
                    "could land. Nothing was changed; try again.",
                )
        with self._workspace.documents.using(ref.path) as document:
            meanwhile = document.timeline().since(planned_at, before=written.step.rev)
        if written.saved:
            for other in self._workspace.buffers(ref.path):
                if other is not written.buffer and not other.unsaved:
                    other.disk_written()
        return replace(written, write=write, meanwhile=meanwhile or Change())

    async def _carried(self, write: Write) -> Write:
        return write.carried_to(await self._workspace.snapshot(write.snapshot.ref, to_edit=True))

    async def _to_buffer(
        self, write: Write, buffer: Buffer, late: Callable[[Written], None]
    ) -> Written | None:
        snapshot = write.snapshot
        open_still = buffer in self._workspace.buffers(buffer.path)
        if not (open_still and buffer.in_step and buffer.text is snapshot.text):
            return None

        def landed_late(landing: Landing) -> None:
            late(Written(write, landing.step, landing.text, buffer=buffer, saved=False))

        deadline = asyncio.get_running_loop().time() + PATIENCE_SECONDS
        try:
            landing = await buffer.attempt(write.change, write.reverts, deadline, landed_late)
        except TephraError as error:
            if error.code == "outcome_unknown":
                error.details["files"] = [snapshot.ref.name]
            raise
        if landing is None:
            return None
        saved, policy = False, buffer.editor.settings.save
        # A buffer that never matched its file may have been renamed onto it, as by `:file`.
        own_file = snapshot.file is None or buffer.clean_text is not None
        if policy == "always" and own_file and not snapshot.notes:
            saved = await buffer.save(None)
        elif policy != "never" and not snapshot.unsaved:
            only_ours = landing.text == snapshot.text.apply(write.change)
            saved = only_ours and await buffer.save(landing.text)
        return Written(write, landing.step, landing.text, buffer=buffer, saved=saved)

    async def _to_disk(self, write: Write) -> Written | None:
        path = write.snapshot.ref.path

        def publish() -> _Staged:
            staged = self._stage(write)
            staged.replacement.publish()
            return staged

        if self._workspace.buffers(path):
            # The human may start typing: leave as little as possible for after the last check.
            await blocking(partial(self._stage, write))
        with self._workspace.documents.using(path) as document:
            typed_into = any(buffer.unsaved for buffer in self._workspace.buffers(path))
            if typed_into or document.rev != write.snapshot.rev:
                return None
            document.being_written = True
            try:
                staged = await blocking(publish)
            except disk.Changed:
                return None
            finally:
                document.being_written = False
            del self._staged[path]
            removed = staged.replacement.data is None
            document.content = None if removed else staged.content
            step = document.record(write.change, staged.content.text, write.reverts)
        if removed:
            await blocking(lambda: disk.remove_empty_folders(list(write.unmake or ())))
        made = None if write.snapshot.file else staged.replacement.made_folders
        return Written(write, step, staged.content.text, made=made, removed=removed)

    def _stage(self, write: Write) -> _Staged:
        """Blocks. The commit waits for it, so nothing else touches `_staged` meanwhile."""
        snapshot, ref = write.snapshot, write.snapshot.ref
        if staged := self._staged.get(ref.path):
            if staged.write is write:
                return staged
            self._staged.pop(ref.path).replacement.discard()
        content = snapshot.content.edited(ref.name, write.change)
        data = None if write.unmake is not None and not len(content.text) else content.data
        replacement = disk.Replacement(ref.path, ref.name, snapshot.file, data, self._umask)
        replacement.stage()
        staged = self._staged[ref.path] = _Staged(write, content, replacement)
        return staged
