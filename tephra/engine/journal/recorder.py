"""Follows one session on the event loop, and hands what it does to the journal's thread."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace

from tephra.engine.history.operation import Operation
from tephra.engine.journal.database import JournalError
from tephra.engine.journal.file_logs import NewStep
from tephra.engine.journal.store import Entry, Store
from tephra.engine.session import Session
from tephra.engine.slots import Slot
from tephra.workspace.write_buffer_or_disk import Written

_log = logging.getLogger(__name__)


class Recorder:
    def __init__(
        self,
        session: Session,
        store: Store,
        thread: Executor,
        adopted: Iterable[int],
        detach: Callable[[Session, Recorder], Awaitable[None]],
    ) -> None:
        self._detach = detach
        self._session = session
        self._store = store
        self._thread = thread
        self._slots = dict(session.slots.private)
        # The human's undos of this session's operations, which the human may redo.
        self._adopted = set(adopted)
        self._latest: asyncio.Future[str | None] | None = None

    def operation_recorded(self, operation: Operation, written: Sequence[Written]) -> None:
        if any(map(self._is_ours, operation.reverted)):
            self._adopted.add(operation.id)
        if self._is_ours(operation):
            # The journal's thread gets copies, since renames and undos go on meanwhile.
            new_parts = operation.parts[len(operation.parts) - len(written) :]
            parts = list(zip(new_parts, map(_new_step, written), strict=True))
            inverses = [part.document.inverses[part.rev] for part in operation.file_parts]
            self.save([Entry(_as_stored(operation), parts, inverses)])

    def sessions_changed(self) -> None:
        """The journal does not store who is connected."""

    def run_changed(self, operations: Sequence[Operation]) -> None:
        """The journal does not store runs."""

    async def close(self) -> None:
        await self._detach(self._session, self)

    async def flush(self) -> str | None:
        # A refused undo fills slots too, with no operation.
        if self._slots != self._session.slots.private:
            self.save()
        return await asyncio.shield(self._latest) if self._latest else None

    def save(self, entries: Sequence[Entry] = ()) -> None:
        """The journal has one thread, so writes land in the order in which they are asked for."""
        self._slots = dict(self._session.slots.private)
        loop = asyncio.get_running_loop()
        self._latest = loop.run_in_executor(self._thread, self._write, entries, self._slots)

    def _write(self, entries: Sequence[Entry], slots: dict[str, Slot]) -> str | None:
        """Never raises: the edit has landed, whatever becomes of its record."""
        try:
            self._store.save(entries, slots)
        except JournalError as error:
            return str(error)
        except Exception:
            _log.exception("a journal write failed")
            return "The journal could not be written."
        return None

    def _is_ours(self, operation: Operation) -> bool:
        return operation.session_id == self._session.id or operation.id in self._adopted


def _as_stored(operation: Operation) -> Operation:
    """A copy to store. The format has only whole undos, so an undo of some hunks gets no redo."""
    if not operation.undoes_in_part:
        return replace(operation)
    finished = [one for one in operation.undoes_in_part if one.undone]
    return replace(operation, undoes=finished, partial=True)


def _new_step(written: Written) -> NewStep:
    document, encoding = written.document, written.write.snapshot.content.label
    return NewStep(document.path, written.step, written.text, document.timeline(), encoding)
