"""Records what a built-in tool did to the disk as an operation of its agent.

A file's bytes are kept from before the tool runs, as its baseline, and compared afterwards. If the
human saves the file meanwhile, or Tephra edits it, the baseline is taken again: that was not the
tool's doing.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tephra.engine.engine import Engine
from tephra.engine.history.operation import Kind, Part, Role
from tephra.engine.session import Session
from tephra.errors import Refusal
from tephra.text.change import Change
from tephra.text.diff import diff
from tephra.text.timeline import Author
from tephra.workspace import buffer_choice, disk
from tephra.workspace.editor_interface import Buffer
from tephra.workspace.encoded_content import Content
from tephra.workspace.file_operations import Convert, digest
from tephra.workspace.snapshot import FileRef, Snapshot
from tephra.workspace.threads import blocking
from tephra.workspace.write_buffer_or_disk import Write, Written

# No hook reports the end of a tool that the human refused, so the oldest calls are forgotten.
MAX_RUNNING_CALLS = 32


@dataclass(frozen=True)
class _Baseline:
    ref: FileRef
    file: disk.File | None
    # Steps with a higher number were logged while the tool ran.
    rev: int
    missing_folders: Sequence[Path]


class _Difference(NamedTuple):
    old: Content
    new: Content
    change: Change
    removed: bool
    # If the encoding or the BOM changed, this conversion restores the old bytes after an undo has
    # restored the old text.
    way_back: Convert | None


@dataclass
class Found:
    """What a tool turns out to have done."""

    written: list[Written] = field(default_factory=list)
    conversions: list[Part] = field(default_factory=list)
    # The tool changed the files of these buffers, but they have unsaved typing and did not reload.
    clashes: list[Buffer] = field(default_factory=list)


class BuiltinEdits:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._workspace = engine.workspace
        self._running: dict[Hashable, dict[Path, _Baseline]] = {}
        self._workspace.on_write.append(self._written_by_others)

    def begin(self, call: Hashable, refs: Iterable[FileRef]) -> None:
        """The tool call named `call` may be about to change these files."""
        self.forget(call)
        self._running[call] = {ref.path: one for ref in refs if (one := self._baseline(ref))}
        if len(self._running) > MAX_RUNNING_CALLS:
            del self._running[next(iter(self._running))]

    def forget(self, call: Hashable) -> None:
        self._running.pop(call, None)

    async def end(
        self,
        call: Hashable,
        session: Session,
        tool: str,
        summarize: Callable[[Sequence[Written]], str],
    ) -> Found:
        """Record all that the call changed, as one operation."""
        found, baselines = Found(), self._running.get(call, {})
        changed = [path for path, baseline in baselines.items() if self._differs(baseline)]
        async with self._workspace.documents.locked(changed):
            for path in changed:
                with suppress(Refusal):  # It is not text, or too large.
                    await self._log(path, baselines, found)
            self.forget(call)
            if found.written:
                paths = [one.write.snapshot.ref.path for one in found.written]
                operation = self._engine.new_operation(session, tool, Kind.REPLACE, paths)
                operation.parts += [Part.of(one, Role.OTHER) for one in found.written]
                operation.file_parts += found.conversions
                operation.summary = summarize(found.written)
                self._engine.record(operation, found.written)
        for path in changed:
            self._workspace.reload_clean_buffers(path)
            if any(buffer.unsaved for buffer in self._workspace.buffers(path)):
                # This logs any typing since, or warns the human of a clash.
                with suppress(Refusal):
                    await self._workspace.snapshot(session.file_at(path))
        return found

    async def _log(self, path: Path, baselines: dict[Path, _Baseline], found: Found) -> None:
        if (baseline := baselines.get(path)) is None:
            return
        document = self._workspace.documents.at(path)
        difference = await blocking(partial(_compare, baseline, document.content))
        old, new, change, removed, way_back = difference
        came_or_went = removed == (baseline.file is not None)
        if baselines.get(path) is not baseline or not (change or came_or_went or way_back):
            return
        buffers = self._workspace.buffers(path)
        had_typing = [one for one in buffers if one.unsaved]
        on_disk = [one for one in buffers if buffer_choice.compare(one, new)]
        if any(one in on_disk for one in had_typing):
            return  # The human saved, and the editor has not said so yet.
        if clashes := [one for one in buffers if one.unsaved and one.disk_mark != hash(new.data)]:
            found.clashes += clashes
            return
        # A reload or another agent's read may have logged the change already, without crediting it
        # to this agent.
        document.rewind(baseline.rev, old.text, Author.PROGRAM)
        write = Write(Snapshot.of(document, baseline.ref, baseline.file, old), change)
        document.content = None if removed else new
        step = document.record(change, new.text, None)
        made = None if baseline.file else baseline.missing_folders
        found.written.append(Written(write, step, new.text, made=made, removed=removed))
        if way_back:
            found.conversions.append(Part(document, document.keep_inverse(way_back)))

    def _baseline(self, ref: FileRef) -> _Baseline | None:
        """Read on the event loop, so that no edit of Tephra's comes between the bytes and `rev`."""
        document = self._workspace.documents.get(ref.path)
        known = document.content.data if document and document.content else b""
        try:
            file = disk.read(ref.path, ref.name, ref.size_limit, known)
        except Refusal:
            return None
        missing = [] if file else [one for one in ref.path.parents[::-1] if not one.exists()]
        return _Baseline(ref, file, self._engine.revisions.next(), missing)

    def _differs(self, baseline: _Baseline) -> bool:
        ref, old = baseline.ref, baseline.file
        try:
            new = disk.read(ref.path, ref.name, ref.size_limit, old.data if old else b"")
        except Refusal:
            return False
        return (new and new.data) != (old and old.data)

    def _written_by_others(self, written: Path) -> None:
        for baselines in self._running.values():
            for path in [one for one in baselines if one.is_relative_to(written)]:
                if fresh := self._baseline(baselines.pop(path).ref):
                    baselines[path] = fresh


def _compare(baseline: _Baseline, known: Content | None) -> _Difference:
    def decoded(file: disk.File | None, last: Content | None) -> Content:
        return Content.decoded(ref.name, file.data, None, last) if file else Content.empty(None)

    ref = baseline.ref
    file = disk.read(ref.path, ref.name, ref.size_limit)
    old = decoded(baseline.file, known)
    new = decoded(file, old if baseline.file else known)
    way_back = _conversion(ref, new, old) if file and baseline.file else None
    return _Difference(old, new, diff(old.text, new.text), file is None, way_back)


def _conversion(ref: FileRef, source: Content, target: Content) -> Convert | None:
    """The conversion of the target's text from the source's encoding to the target's, if needed."""
    if (source.encoding, source.bom) != (target.encoding, target.bom):
        # If that encoding cannot hold the text, undo refuses before it gets this far.
        with suppress(Refusal):
            if (data := source.with_text(ref.name, target.text)) != target.data:
                return Convert(ref.path, digest(data), source.label, target.data, target.label)
    return None
