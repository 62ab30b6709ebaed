"""Notices moved text that is now in neither file.

A move between files is two edits. An editor's own undo knows only one of them, and so does closing
a buffer without saving it.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from tephra.engine.history.file_history import FileHistory
from tephra.engine.history.log import History
from tephra.engine.history.operation import Operation, Part
from tephra.engine.history.transfers import Transfer, may_transfer, transfer_of
from tephra.errors import Refusal
from tephra.workspace.snapshot import FileRef
from tephra.workspace.threads import blocking
from tephra.workspace.workspace import Workspace
from tephra.workspace.writer import Written

RECENT_MOVES = 20


class LostMoves:
    def __init__(self, workspace: Workspace, history: History) -> None:
        self._workspace = workspace
        self._history = history
        self._claimed: set[int] = set()
        # By the `rev` of a recent arrival in an unsaved buffer: a hash of what the disk held.
        self._disk_marks: dict[int, int] = {}

    def note(self, operation: Operation, written: Sequence[Written]) -> None:
        for one in written if may_transfer(operation) else ():
            if not one.saved:
                self._disk_marks[one.step.rev] = hash(one.write.snapshot.content.data)
            if len(self._disk_marks) > 2 * RECENT_MOVES:
                del self._disk_marks[next(iter(self._disk_marks))]

    async def claim(self, operation: Operation) -> Transfer | None:
        """The operation's transfer, if its text is lost. Only one editor gets it, to ask about."""
        transfer = transfer_of(self._history, operation)
        if transfer is None or transfer.taker.id in self._claimed:
            return None
        if not await self.is_lost(operation, transfer) or transfer.taker.id in self._claimed:
            return None
        self._claimed.add(transfer.taker.id)
        return transfer

    def release(self, transfer: Transfer) -> None:
        self._claimed.discard(transfer.taker.id)

    async def is_lost(self, operation: Operation, transfer: Transfer) -> bool:
        for arrival in transfer.arrivals:
            if not await self._taken_back(arrival, self._disk_marks.get(arrival.rev)):
                return False
        still_cut = [not await self._taken_back(part) for part in transfer.departures]
        return any(still_cut) and transfer_of(self._history, operation) == transfer

    async def _taken_back(self, part: Part, disk_mark: int | None = None) -> bool:
        """By undo; or by discarding, if the file is again what the disk has held all along."""
        with suppress(Refusal):
            now = await self._workspace.snapshot(FileRef(part.path, part.path.name))
            if hash(now.content.data) == disk_mark and now.text.same_lines(now.content.text):
                return True
            if not now.exists:
                # Another program may have renamed it, with the text in it.
                return False
        history = FileHistory.of(part)
        return history is not None and await blocking(partial(history.taken_back, part.rev))
