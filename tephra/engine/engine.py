"""The hub's shared state: the workspace, the history, and who is connected."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar
from weakref import WeakValueDictionary

from tephra.engine.history.log import History
from tephra.engine.history.lost_or_doubled_text import LostMoves
from tephra.engine.history.operation import Kind, Operation
from tephra.engine.history.run_grouping import Runs
from tephra.engine.parallel_calls import next_place
from tephra.engine.paused_or_rejected_edits import BlockedEditLog
from tephra.engine.session import Session
from tephra.engine.slots import SharedSlots
from tephra.workspace.workspace import Workspace
from tephra.workspace.write_buffer_or_disk import Written

T = TypeVar("T")


class Watcher(Protocol):
    def operation_recorded(self, operation: Operation, written: Sequence[Written]) -> None: ...

    def sessions_changed(self) -> None: ...

    def run_changed(self, operations: Sequence[Operation]) -> None:
        """Edits of these operations were kept or taken back. An empty list means a run ended."""


class OpNumbers(Protocol):
    def __next__(self) -> int: ...

    def skip_past(self, number: int) -> None: ...


class _FromOne:
    def __init__(self) -> None:
        self._last = 0

    def __next__(self) -> int:
        self._last += 1
        return self._last

    def skip_past(self, number: int) -> None:
        self._last = max(self._last, number)


class Engine:
    def __init__(
        self,
        op_numbers: OpNumbers | None = None,
        editors_ready: Callable[[], Awaitable[None]] | None = None,
        run_numbers: OpNumbers | None = None,
    ) -> None:
        self.workspace = Workspace(editors_ready)
        self.revisions = self.workspace.documents.revisions
        self.history = History()
        self.runs = Runs(self.history, partial(next, run_numbers or _FromOne()))
        self.lost_moves = LostMoves(self.workspace, self.history)
        self.blocked_edits = BlockedEditLog()
        self.shared_slots = SharedSlots()
        self.sessions: list[Session] = []
        self.watchers: list[Watcher] = []
        # A hub that is told to stop first turns away new editors, and later refuses edits too.
        self.admits_editors = True
        self.stopping = False
        self.op_numbers = op_numbers or _FromOne()
        self._begun: WeakValueDictionary[int, Operation] = WeakValueDictionary()
        self._commits: set[asyncio.Task[Any]] = set()

    def open_session(self, session: Session) -> None:
        self.sessions.append(session)
        self.announce_sessions()

    def close_session(self, session: Session) -> None:
        self.sessions.remove(session)
        if not session.options.lasting:
            self.end_run(session)
        self.announce_sessions()

    def end_run(self, session: Session) -> None:
        if session.run.end():
            self.announce_run()

    def announce_run(self, operations: Sequence[Operation] = ()) -> None:
        for watcher in self.watchers:
            watcher.run_changed(operations)

    def announce_sessions(self) -> None:
        for watcher in self.watchers:
            watcher.sessions_changed()

    def new_operation(
        self, session: Session, tool: str, kind: Kind, paths: Sequence[Path]
    ) -> Operation:
        operation = Operation(next(self.op_numbers), kind, tool, session.name, session.id, paths)
        operation.human, operation.sent = session.human, next_place()
        if not session.human:
            operation.run = self.runs.number_for(session.run)
        self._begun[operation.id] = operation
        return operation

    def numbered(self, number: int) -> Operation | None:
        """The operation that has this number, even if it has begun but is not recorded yet."""
        return self.history.get(number) or self._begun.get(number)

    def record(self, operation: Operation, written: Sequence[Written] = ()) -> None:
        self.runs.add(operation)
        self.history.add(operation)
        self._begun.pop(operation.id, None)
        self.workspace.wrote(part.path for part in operation.all_parts)
        self.lost_moves.note(operation, written)
        for watcher in self.watchers:
            watcher.operation_recorded(operation, written)

    async def run_shielded(self, commit: Coroutine[Any, Any, T]) -> T:
        """Run a commit that neither a cancelled call nor a stopping hub cuts short."""
        self._commits.add(task := asyncio.create_task(commit))
        task.add_done_callback(self._commits.discard)
        return await asyncio.shield(task)

    async def drain(self) -> None:
        """Refuse new edits, and wait for those in flight."""
        self.stopping = True
        await self.commits_ended()

    async def commits_ended(self) -> None:
        if self._commits:
            await asyncio.wait(self._commits)
