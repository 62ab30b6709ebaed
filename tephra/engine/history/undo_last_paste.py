"""Undoes a session's last paste, and perhaps the cut that fed it."""

from typing import NamedTuple

from tephra.engine.call import Call
from tephra.engine.history.operation import Kind, Operation
from tephra.engine.history.undo import Undone, undo
from tephra.engine.parallel_calls import last_sent
from tephra.engine.refusals import NoPasteToUndo
from tephra.engine.transaction.outcome import Outcome


class PasteUndone(NamedTuple):
    outcome: Outcome[Undone]
    # The session's own cut that fed the paste, if it was in force.
    cut: Operation | None
    cut_still_in_a_slot: bool


async def undo_last_paste(call: Call, *, restore_cut: bool) -> PasteUndone:
    session = call.session

    def stands(one: Operation) -> bool:
        own = one.kind is Kind.PASTE and one.session_id == session.id
        return own and bool(one.parts or one.in_doubt) and not one.undone

    if (paste := last_sent(filter(stands, call.engine.history.newest_first()))) is None:
        raise NoPasteToUndo
    cut = paste.fed_by
    if cut and (cut.kind is not Kind.CUT or cut.session_id != session.id or cut.undone):
        cut = None
    outcome = await undo(call, paste, cut if restore_cut else None)
    held = any(slot.filled_by is cut for slot in session.slots.all().values())
    return PasteUndone(outcome, cut, held)
