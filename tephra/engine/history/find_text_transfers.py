"""Finds transfers: text that went from one file to another.

A transfer is made by a move, by its undo or redo, or by a cut and its pastes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from tephra.engine.history.log import History
from tephra.engine.history.operation import Kind, Operation, Part, Role


@dataclass(frozen=True)
class Transfer:
    # The operation that took the text out.
    taker: Operation
    # The steps that put it in, newest first.
    arrivals: Sequence[Part]
    # True if the transfer was made by undoing a move.
    backwards: bool = False
    # After a cut: the operations that put the text in, newest first.
    pastes: Sequence[Operation] = ()

    @property
    def departures(self) -> list[Part]:
        return self.taker.parts_as(Role.SOURCE)


def may_transfer(operation: Operation) -> bool:
    """A quick test, true of every operation that has a transfer."""
    first = operation.first
    if first.kind is Kind.MOVE:
        return operation.spans_files
    return first.fed_by is not None and first.fed_by.kind is Kind.CUT


def transfer_of(history: History, operation: Operation) -> Transfer | None:
    """The transfer that an operation belongs to, as it stands after any undo and redo."""
    if not may_transfer(operation):
        return None
    first = operation.first
    if first.fed_by:
        return _cut_and_pasted(history, first.fed_by)
    # The redo of a whole run has no separate step for this move, so the original move is used.
    last = _original_of_redo(first.standing() or first.last_undo or first)
    arrivals = last.parts_as(Role.DESTINATION)
    return Transfer(last, arrivals, first.undone) if last.spans_files and not last.undone else None


def _original_of_redo(operation: Operation) -> Operation:
    """Trace a redo that does not span files back to the operation that it brought back.

    The undo of a run may find only half of a move left to revert. Redoing that undo puts things
    back as they were, so the earlier operation describes the transfer again.
    """
    while not operation.spans_files and len(operation.undoes) == 1:
        (undo,) = operation.undoes
        if undo.spans_files or len(undo.undoes) != 1:
            break
        (operation,) = undo.undoes
    return operation


def _cut_and_pasted(history: History, cut: Operation) -> Transfer | None:
    taker = None if cut.undone else cut.standing()
    if taker is None or not taker.parts_as(Role.SOURCE):
        return None
    later = takewhile(lambda one: one is not cut, history.newest_first())
    pasted = (one for one in later if one.fed_by is cut and not one.undone)
    pastes = [paste for one in pasted if (paste := one.standing())]
    arrivals = [part for paste in pastes for part in paste.parts_as(Role.DESTINATION)]
    # Within one file, the editor's own undo reaches both halves.
    elsewhere = {part.document for part in arrivals} - {part.document for part in taker.parts}
    return Transfer(taker, arrivals, pastes=pastes) if elsewhere else None
