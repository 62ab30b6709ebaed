"""Offers to put back moved text that the engine has found to be in neither file."""

import asyncio
from collections.abc import Awaitable, Callable

from tephra.engine.engine import Engine
from tephra.engine.history.lost_moves import RECENT_MOVES
from tephra.engine.history.operation import Operation
from tephra.engine.history.transfers import Transfer, may_transfer
from tephra.lsp.editor import LspEditor


class RestoreOffers:
    def __init__(
        self, engine: Engine, editor: LspEditor, restore: Callable[[Transfer], Awaitable[object]]
    ) -> None:
        self._engine = engine
        self._editor = editor
        self._restore = restore

    async def check_recent(self) -> None:
        """A buffer was closed, or an editor quit earlier, perhaps without saving."""
        for operation in self._engine.history.recent(RECENT_MOVES, self._may_matter):
            await self.check(operation)

    async def check(self, operation: Operation) -> None:
        lost = self._engine.lost_moves
        if not (self._may_matter(operation) and (move := await lost.claim(operation))):
            return
        question = (
            f"the text that {move.taker.agent} moved to {move.arrivals[0].path.name} is gone from "
            f"there, and is still cut from {move.departures[0].path.name}. Restore it?"
        )
        try:
            if not await self._editor.ask(question, "Restore", "Leave it cut"):
                return
        except asyncio.CancelledError:
            # The editor went away with the question open: the next one asks again.
            lost.release(move)
            raise
        if await lost.is_lost(operation, move):
            await self._restore(move)
        else:
            lost.release(move)
            self._editor.warn("that text is back already, so there is nothing to restore.")

    def _may_matter(self, operation: Operation) -> bool:
        return may_transfer(operation) and self._editor.concerns(operation.all_paths)
