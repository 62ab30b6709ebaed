"""The commit: makes all of a plan's writes and file operations, or none.

Text comes first, in the order given: destinations before sources, so that a crash can duplicate
text but not lose it. If a file has changed since its snapshot, the plan is made again. If a write
or file operation fails, all before it is put back, unless the failed one may still take effect.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tephra.errors import Refusal
from tephra.text.addressing.rebase_whole_lines import map_whole_lines
from tephra.text.change import Collision
from tephra.workspace import disk
from tephra.workspace.document import Document
from tephra.workspace.encoded_content import decode
from tephra.workspace.file_operations import Convert, Create, Delete, FileOperation, Rename, Restore
from tephra.workspace.refusals import FileRefusal, InDoubt, UnsavedChanges
from tephra.workspace.roots import Roots
from tephra.workspace.threads import blocking
from tephra.workspace.workspace import Workspace
from tephra.workspace.write_buffer_or_disk import PATIENCE_SECONDS, Write, Writer, Written

# Given a write whose file has changed, it returns all the writes of a new plan.
Replan = Callable[[Write], Awaitable[Sequence[Write]]]


@dataclass
class ChangedInFlight(Refusal):
    """The text that a plan addressed was changed before the plan could be committed."""

    file: str


@dataclass
class KeptChanging(Refusal):
    file: str
    in_editor: bool


@dataclass
class Unfinished(Refusal):
    """The commit failed part way, and the `changed` files stay changed."""

    cause: Refusal
    changed: Sequence[str]
    # The files in which the failed write or file operation may have taken effect, or may yet.
    in_doubt: Sequence[str] = ()
    rollback_failure: Refusal | None = None
    op: int | None = None


class Performed(NamedTuple):
    """A file operation that has been done. Its document keeps the inverse under `rev`."""

    document: Document
    inverse: FileOperation
    rev: int


def refuse_unsaved(workspace: Workspace, operation: FileOperation, roots: Roots) -> None:
    """Refuses a file with unsaved changes, unless its own editor can carry out a rename."""
    unsaved = [one for one in workspace.buffers_within(operation.paths) if one.unsaved]
    for buffer in unsaved:
        buffer.refuse_if_suspended(roots.name(buffer.path))
        renamed = isinstance(operation, Rename) and buffer.path.is_relative_to(operation.path)
        can_follow = buffer.editor is unsaved[0].editor and buffer.editor.can_rename(unsaved=True)
        if not (renamed and can_follow):
            raise UnsavedChanges(roots.name(buffer.path), buffer.editor.name)


class Commit:
    """The caller holds the files' locks, and shields `run` from cancellation."""

    def __init__(
        self,
        workspace: Workspace,
        roots: Roots,
        umask: int,
        late: Callable[[Written], None],
        on_wait: Callable[[], None],
    ) -> None:
        """`late` is called if a write that was left in doubt lands after all, and `on_wait`
        whenever a write begins to wait for the disk or an editor."""
        self.written: list[Written] = []
        self.performed: list[Performed] = []
        self._workspace = workspace
        self._roots = roots
        self._umask = umask
        self._late = late
        self._writer = Writer(workspace, umask, on_wait)

    async def run(
        self,
        writes: Sequence[Write],
        operations: Sequence[FileOperation],
        replan: Replan,
        *,
        in_turn: bool = False,
    ) -> None:
        """With `in_turn`, the file operations have yet to pass their checks."""
        try:
            await self._write_all(writes, self.written, replan, self._late)
            for operation in operations:
                if in_turn:
                    operation = await blocking(partial(operation.checked, self._roots))
                self.performed.append(await self._perform(operation))
        except InDoubt as doubt:
            raise Unfinished(doubt, self._changed(), doubt.files) from doubt
        except Refusal as error:
            try:
                await self._roll_back()
            except Refusal as failure:
                raise Unfinished(error, self._changed(), rollback_failure=failure) from failure
            raise
        finally:
            await self._writer.discard_staged()

    def _changed(self) -> list[str]:
        done: list[Written | Performed] = [*self.written, *self.performed]
        return [self._roots.name(one.document.path) for one in done]

    async def _write_all(
        self,
        writes: Sequence[Write],
        done: list[Written],
        replan: Replan,
        late: Callable[[Written], None],
    ) -> None:
        # Staging the later files first finds a full disk before anything has changed.
        await self._writer.stage(writes[1:])
        clock = asyncio.get_running_loop().time
        deadline = clock() + PATIENCE_SECONDS
        while len(done) < len(writes):
            write = writes[len(done)]
            if written := await self._writer.write(write, late):
                done.append(written)
                deadline = clock() + PATIENCE_SECONDS
                continue
            writes = await replan(write)
            made = [(one.document, one.write.change) for one in done]
            if made != [(one.snapshot.document, one.change) for one in writes[: len(done)]]:
                raise ChangedInFlight(write.snapshot.ref.name)
            if clock() >= deadline:
                raise KeptChanging(write.snapshot.ref.name, write.snapshot.buffer is not None)

    async def _roll_back(self) -> None:
        while self.performed:
            await self._perform(self.performed[-1].inverse)
            self.performed.pop()
        while self.written:
            inverse = partial(self._inverse_of, self.written[-1])
            await self._write_all(await inverse(None), [], inverse, late=lambda _: None)
            self.written.pop()

    async def _inverse_of(self, written: Written, _: Write | None) -> list[Write]:
        ref, step = written.write.snapshot.ref, written.step
        now = await self._workspace.snapshot(ref, to_edit=True)
        since = now.timeline.since(step.rev)
        with suppress(Collision):
            if since is not None and now.exists != written.removed:
                change = map_whole_lines(step.change.invert(), written.text, since, now.text)
                return [Write(now, change, step.rev, written.made)]
        raise ChangedInFlight(ref.name)

    async def _perform(self, operation: FileOperation) -> Performed:
        made: list[Path] = []
        try:
            if path := operation.new_path:
                with disk.reported(self._roots.name(path)):
                    await blocking(partial(disk.make_folders, path.parent, self._umask, made))
            inverse = await self._by_editor(operation)
            inverse = inverse or await blocking(
                partial(operation.perform, self._roots, self._umask)
            )
        except Refusal:
            await blocking(partial(disk.remove_empty_folders, made))
            raise
        inverse = replace(inverse, made=tuple(made))
        document, rev = await self._update_documents(operation, inverse)
        await blocking(partial(disk.remove_empty_folders, operation.made))
        return Performed(document, inverse, rev)

    async def _by_editor(self, operation: FileOperation) -> FileOperation | None:
        """Leave a rename to the editor that has the file open, so that its buffer follows."""
        buffers = self._workspace.buffers_within(operation.paths)
        if isinstance(operation, Rename) and buffers:
            # The plan's own writes may have left a buffer unsaved, but any editor can rename that.
            editor = max(buffers, key=lambda one: (one.unsaved, one.editor.has_plugin)).editor
            if editor.can_rename(unsaved=False) and await editor.rename(*operation.paths):
                return operation.inverse
        if buffer := next((one for one in buffers if one.unsaved), None):
            raise UnsavedChanges(self._roots.name(buffer.path), buffer.editor.name)
        return None

    async def _update_documents(
        self, operation: FileOperation, inverse: FileOperation
    ) -> tuple[Document, int]:
        workspace, path = self._workspace, operation.path
        if isinstance(operation, Restore) and operation.trashed:
            workspace.renamed(operation.trashed, path)
        elif isinstance(operation, Rename | Delete):
            # Only this name is gone, so it stops sharing a document with its hard links.
            workspace.documents.identify(path)
        with workspace.documents.using(path) as document:
            if isinstance(operation, Rename):
                workspace.renamed(path, operation.to)
            elif isinstance(inverse, Restore) and inverse.trashed:
                workspace.renamed(path, inverse.trashed, to_trash=True)
            elif isinstance(operation, Create | Convert):
                # Forget the old encoding: the new bytes may well decode in it, wrongly.
                document.content = None
                with suppress(FileRefusal):
                    if encoding := operation.encoding:
                        decoding = partial(decode, path.name, operation.data, encoding)
                        document.content = content = await blocking(decoding)
                        for listener in workspace.on_convert:
                            listener(path, content.label)
                workspace.reload_clean_buffers(path)
            return document, document.keep_inverse(inverse)
