"""Shows the human what agents do: marks, lenses, status, and the edit itself under `follow`."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from lsprotocol import types

from tephra.engine.engine import Engine
from tephra.engine.history.current_places import FileHistory
from tephra.engine.history.operation import EditId, Operation, Part
from tephra.engine.paused_or_rejected_edits import BlockedEdit
from tephra.errors import Refusal
from tephra.lsp.connection import Json, inert
from tephra.lsp.editor import LspEditor
from tephra.lsp.marks import MAX_MARKED_OPERATIONS, MAX_MARKS_EACH, Marking
from tephra.lsp.mirror import Mirror, Observer
from tephra.lsp.move_warnings import MoveWarnings
from tephra.text.change import Change, Span
from tephra.tools.wording.human_warnings import about_refusal
from tephra.tools.wording.labels import mark_label
from tephra.workspace.away_editors import overlap
from tephra.workspace.threads import blocking
from tephra.workspace.write_buffer_or_disk import Written

# News is gathered for this long, so that a burst of edits or keystrokes costs one update.
_GATHER_SECONDS = 0.1


class Display(Observer):
    def __init__(self, engine: Engine, editor: LspEditor, warnings: MoveWarnings) -> None:
        self._engine = engine
        self._editor = editor
        self.warnings = warnings
        self._markings: dict[Mirror, list[Marking]] = {}
        self._outdated: set[Mirror] = set()
        self._behind: set[Mirror] = set()
        self._history_changed = False
        # Operations up to this one are not marked when their file is opened.
        self._cleared_through = 0
        self._status: Json | None = None
        self._tasks: set[asyncio.Task[Any]] = set()
        self._update: asyncio.TimerHandle | None = None

    def start(self) -> None:
        if self not in self._engine.watchers:
            self._cleared_through = max(
                (one.id for one in self._engine.history.recent(1)), default=0
            )
            self._engine.watchers.append(self)
            self._engine.workspace.on_rename.append(self._renamed)
            self._engine.lost_moves.listeners.append(self.warnings_changed)
            self._engine.blocked_edits.listeners.append(self._refused)
            self._editor.observer = self
            self._editor.tell_plugin("tephra/reset", {})
            self.warnings.check_recent()
        self.sessions_changed()

    def stop(self) -> None:
        if self in self._engine.watchers:
            self._engine.watchers.remove(self)
            self._engine.workspace.on_rename.remove(self._renamed)
            self._engine.lost_moves.listeners.remove(self.warnings_changed)
            self._engine.blocked_edits.listeners.remove(self._refused)
        for pending in (*self._tasks, self._update):
            if pending:
                pending.cancel()

    def markings(self, mirror: Mirror) -> list[Marking]:
        shown = self._markings.get(mirror, []) if mirror.in_step else []
        shown = [one for one in shown if one.visible and one.spans]
        return [one for one in shown if not (one.operation.undone or one.operation.kept)]

    def range(self, mirror: Mirror, span: Span) -> Json:
        return self._editor.dialect.range(mirror.shown.whole, mirror.shown.to_whole(span))

    def clear(self) -> None:
        self._cleared_through = max((one.id for one in self._engine.history.recent(1)), default=0)
        for mirror, markings in self._markings.items():
            for marking in markings:
                marking.visible = False
            self._soon(mirror)

    def sessions_changed(self) -> None:
        folders = self._editor.folders
        agents = [
            inert(session.name)
            for session in self._engine.sessions
            if not folders or overlap(folders, session.roots.folders)
        ]
        paused, warnings = self._editor.paused, self.warnings.as_json()
        status = {"agents": agents, "paused": paused, "warnings": warnings}
        if status != self._status:
            self._status = status
            self._editor.tell_plugin("tephra/status", status)

    def warnings_changed(self) -> None:
        self.sessions_changed()
        self.warnings.publish_diagnostics()
        for warning in self.warnings.claim_unasked():
            self._spawn(self.warnings.offer(warning))

    def _refused(self, edit: BlockedEdit, refusal: Refusal) -> None:
        if self._editor.concerns(edit.paths):
            if message := about_refusal(edit, refusal):
                self._editor.warn(message)
            self._history_changed = True
            self._soon()

    def operation_recorded(self, operation: Operation, written: Sequence[Written]) -> None:
        if not self._editor.concerns(operation.all_paths):
            return
        self._history_changed = True
        for part in operation.parts[len(operation.parts) - len(written) :]:
            for mirror in self._editor.mirrors_of(part.path):
                self._mark(mirror, operation, part)
                self._soon(mirror)
        self._soon()
        if written and self._editor.settings.follow and not self._editor.suspended:
            self._reveal(written[0])

    def run_changed(self, operations: Sequence[Operation]) -> None:
        changed = set(operations)
        for mirror, markings in self._markings.items():
            for marking in [one for one in markings if one.visible and one.operation in changed]:
                self._mark(mirror, marking.operation, marking.part)
                self._soon(mirror)
        self._history_changed = True
        self._soon()

    def buffer_opened(self, mirror: Mirror) -> None:
        self._mark_earlier_operations(mirror)
        self._engine.lost_moves.suspect([mirror.path])

    def buffer_changed(self, mirror: Mirror, change: Change, *, by_tephra: bool) -> None:
        if not by_tephra:
            self._engine.lost_moves.typed(mirror.path, change)
        if markings := self._markings.get(mirror):
            for marking in markings:
                marking.follow(change, mirror.text, by_tephra=by_tephra)
            self._soon(mirror)
        document = mirror in self._behind and self._engine.workspace.documents.get(mirror.path)
        if document and document.text == mirror.text:
            self._behind.discard(mirror)
            self._mark_earlier_operations(mirror)
        elif document:
            # Typing before the reload: this buffer will never show what was written beneath it.
            self._engine.lost_moves.suspect([mirror.path])

    def buffer_closed(self, mirror: Mirror) -> None:
        self._outdated.discard(mirror)
        self._behind.discard(mirror)
        self._markings.pop(mirror, None)
        self._engine.lost_moves.suspect([mirror.path])

    def _renamed(self, old: Path, new: Path) -> None:
        """Mark a renamed file again, as its buffer may have reopened before its history moved."""
        self._editor.suspension.fell_behind(self._editor.mirrors_within(old))
        self._engine.lost_moves.suspect([new])
        for mirror in self._editor.mirrors_within(new):
            self._mark_earlier_operations(mirror)
        self._history_changed |= self._editor.concerns([old, new])
        self._soon()

    def _mark_earlier_operations(self, mirror: Mirror) -> None:
        def unseen(operation: Operation) -> bool:
            return operation.id > self._cleared_through and mirror.path in operation.all_paths

        if self._engine.workspace.documents.get(mirror.path):
            for operation in reversed(self._engine.history.recent(MAX_MARKED_OPERATIONS, unseen)):
                for part in operation.parts:
                    if part.path == mirror.path:
                        self._mark(mirror, operation, part)
            self._soon(mirror)

    def _mark(self, mirror: Mirror, operation: Operation, part: Part) -> None:
        history = FileHistory.of(part)
        step = history and history.timeline.step(part.rev)
        if not history or not step or operation.is_undo:
            return
        if history.text != mirror.text:
            # Written to the disk beneath a clean buffer: mark it once the buffer has reloaded.
            self._behind.add(mirror)
            return
        settled = operation.kept_edits | operation.taken_back
        pending = (
            (bool(edit.new), span)
            for position, (edit, span) in enumerate(step.change.placed())
            if EditId(part.rev, position) not in settled
        )
        spans = list(islice(pending, MAX_MARKS_EACH))
        text = inert(mark_label(operation, part, step.change))
        others = [one for one in self._markings.get(mirror, []) if one.part != part]
        marking = Marking(operation, part, text, step.change.growth, spans)
        marking.follow(history.timeline.since(part.rev) or Change(), history.text, by_tephra=True)
        marking.maybe_taken_back = any(
            not one.by_tephra for one in history.timeline.onwards(part.rev)
        )
        self._markings[mirror] = [*others, marking][-MAX_MARKED_OPERATIONS:]

    def _reveal(self, written: Written) -> None:
        window = self._editor.capabilities.window
        if written.removed or not (
            window and window.show_document and window.show_document.support
        ):
            return
        spans = [span for _, span in written.step.change.placed()]
        first = min(spans, key=lambda span: span.start == span.end, default=Span(0, 0))
        line = types.Position(written.text.lines.at(first.start) - 1, 0)
        uri = self._editor.uri_of(written.write.snapshot.ref.path)
        shown = types.ShowDocumentParams(uri, take_focus=False, selection=types.Range(line, line))
        self._spawn(self._editor.hint(types.WINDOW_SHOW_DOCUMENT, shown))

    def _soon(self, mirror: Mirror | None = None) -> None:
        self._outdated |= {mirror} if mirror else set()
        if self._update is None:
            self._update = asyncio.get_running_loop().call_later(_GATHER_SECONDS, self._send_news)

    def _send_news(self) -> None:
        outdated, self._outdated, self._update = self._outdated, set(), None
        for mirror in outdated:
            params = {"uri": mirror.uri, "version": mirror.version, "marks": self._marks(mirror)}
            self._editor.tell_plugin("tephra/marks", params)
            for marking in self._markings.get(mirror, []):
                if marking.maybe_taken_back:
                    marking.maybe_taken_back = False
                    self._spawn(self._check(mirror, marking))
        workspace = self._editor.capabilities.workspace
        if outdated and workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            self._spawn(self._editor.hint(types.WORKSPACE_CODE_LENS_REFRESH, None))
        if self._history_changed:
            self._history_changed = False
            self._editor.tell_plugin("tephra/activity", {})

    def _marks(self, mirror: Mirror) -> list[Json]:
        marks = []
        for marking in self.markings(mirror):
            for index, (pasted, span) in enumerate(marking.in_display_order()):
                mark: Json = {"op": marking.operation.id, "kind": "pasted" if pasted else "cut"}
                mark |= {"range": self.range(mirror, span)} | (
                    {} if index else {"label": marking.label}
                )
                marks.append(mark)
        return marks

    async def _check(self, mirror: Mirror, marking: Marking) -> None:
        history = FileHistory.of(marking.part)
        if (
            history
            and marking.visible
            and await blocking(partial(history.taken_back, marking.part.rev))
        ):
            marking.visible = False
            self._soon(mirror)

    def _spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
