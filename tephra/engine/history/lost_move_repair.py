"""Repairs a move whose text is now in neither file or in both.

After the repair, the text is only in the file that it was moved from.
"""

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
    """Repair the move, but only if the warning still describes the problem that the human saw.

    If text that was lost has since become doubled, a request to restore it must not remove a copy.
    """
    moves = call.engine.lost_moves
    try:
        now = await moves.check(warning.operation)
        if now is None or now.kind != warning.kind:
            raise NothingToSettle(warning.op)
        if now.transfer.taker.is_compound:
            # The operation undid or redid a whole run, so reverting all of it would also change
            # files that are no part of the move.
            role = Role.SOURCE if now.kind == "lost" else Role.DESTINATION
            return await undo.undo_half(call, now.transfer.taker, role)
        if now.kind == "lost":
            return await undo.restore(call, now.transfer)
        if not now.transfer.pastes:
            return await undo.undo(call, now.transfer.taker)
        # The cut is undone first, together with the oldest paste, so that all the text is back in
        # its source before the other pastes are removed.
        *later, oldest = now.transfer.pastes
        outcome = await undo.undo(call, oldest, now.transfer.taker)
        for paste in later:
            outcome = await undo.undo(call, paste)
        return outcome
    finally:
        await moves.check(warning.operation)
        moves.announce()
