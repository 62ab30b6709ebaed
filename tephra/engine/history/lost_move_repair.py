"""Settles a warning about a move: afterwards its text is in the source alone."""

from dataclasses import dataclass

from tephra.engine.call import Call
from tephra.engine.history import undo
from tephra.engine.history.lost_or_doubled_text import MoveWarning
from tephra.engine.history.operation import Role
from tephra.engine.transaction.outcome import Outcome
from tephra.errors import Refusal


@dataclass
class NothingToSettle(Refusal):
    op: int


async def settle(call: Call, warning: MoveWarning) -> Outcome[undo.Undone]:
    """Only as the human saw it: text that was lost and is now doubled must not be removed."""
    moves = call.engine.lost_moves
    try:
        now = await moves.check(warning.operation)
        if now is None or now.kind != warning.kind:
            raise NothingToSettle(warning.op)
        if now.transfer.taker.is_compound:
            # It undid or redid a whole run, whose other files are no part of the move.
            role = Role.SOURCE if now.kind == "lost" else Role.DESTINATION
            return await undo.undo_half(call, now.transfer.taker, role)
        if now.kind == "lost":
            return await undo.restore(call, now.transfer)
        if not now.transfer.pastes:
            return await undo.undo(call, now.transfer.taker)
        # The cut is undone first, with the oldest paste, so all of it is back before the rest go.
        *later, oldest = now.transfer.pastes
        outcome = await undo.undo(call, oldest, now.transfer.taker)
        for paste in later:
            outcome = await undo.undo(call, paste)
        return outcome
    finally:
        await moves.check(warning.operation)
        moves.announce()
