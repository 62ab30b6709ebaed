"""Undo: reverts an operation in all its files, and keeps everything done since."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import NamedTuple

from tephra.engine.call import Call
from tephra.engine.history.operation import Kind, Operation, Part, Role
from tephra.engine.history.text_undo import TextUndo, UndoConflict
from tephra.engine.history.transfers import Transfer
from tephra.engine.ordering import last_sent
from tephra.engine.refusals import CannotUndo, FileMovedOn
from tephra.engine.transaction.outcome import Outcome
from tephra.engine.transaction.plan import Plan
from tephra.engine.transaction.transaction import Transaction
from tephra.engine.transaction.views import Views
from tephra.errors import Refusal
from tephra.workspace.file_operations import FileOperation, Rename, Restore


class Undone(NamedTuple):
    operations: Sequence[Operation]
    redo: bool
    files: Sequence[str]


@dataclass
class Irreversible(Refusal):
    operation: Operation
    earlier_edit: Operation | None


async def undo(
    call: Call, operation: Operation, earlier: Operation | None = None
) -> Outcome[Undone]:
    """Undoing an undo is redo. After a redo, the operation can be undone again.

    An `earlier` operation is reverted with it, all or nothing.
    """
    named = [operation, earlier] if earlier else [operation]
    targets = list(dict.fromkeys(_in_force(call, one, named) for one in reversed(named)))
    # Sources get their text back before destinations lose it.
    parts = [part for one in targets for part in reversed(one.parts)]
    return await _revert(call, named, targets, parts, undoes=targets)


async def restore(call: Call, transfer: Transfer) -> Outcome[Undone]:
    """Put lost text back in its source, and leave its destination as the human has it."""
    taker = _in_force(call, transfer.taker, [transfer.taker])
    parts = [part for part in taker.parts if part.role is not Role.DESTINATION]
    # Restoring the text of an undo is no redo: the move stays undone.
    undoes = [] if transfer.backwards else [taker]
    return await _revert(call, [taker], [taker], parts, undoes, whole=False)


def choose(call: Call, op: int | None, among: Sequence[Operation] | None = None) -> Operation:
    """The operation with this id, or else the newest edit that is neither undone nor an undo."""
    session, history = call.session, call.engine.history
    if op is None:
        newest_first = history.newest_first() if among is None else among
        candidates = (one for one in newest_first if _is_candidate(call, one))
        if last := next(candidates, None) if session.human else last_sent(candidates):
            return last
        raise CannotUndo(None, "none_left")
    if (operation := history.get(op)) is None:
        raise CannotUndo(op, "unknown")
    if not session.human and operation.session_id != session.id:
        raise CannotUndo(op, "not_yours")
    return operation


def _is_candidate(call: Call, operation: Operation) -> bool:
    """What cannot be reverted counts too, or an undo meant for it would hit an older edit."""
    if operation.is_undo or operation.undone:
        return False
    own = call.session.human or operation.session_id == call.session.id
    return own and bool(operation.all_parts or operation.in_doubt or operation.way_back)


def _in_force(call: Call, operation: Operation, named: Sequence[Operation]) -> Operation:
    """The operation whose steps are to be reverted: this one, or the redo that stands for it."""
    if (target := operation.in_force()) is None:
        raise CannotUndo(operation.id, "undone")
    if operation.undone_by and len(operation.undone_by.undoes) > len(named):
        # That redo brought back other operations too, which are to stay.
        target = operation
    if target.partial:
        raise CannotUndo(operation.id, "partial")
    if target.way_back:
        older = dropwhile(lambda one: one is not target, call.engine.history.newest_first())
        edit = next((one for one in older if one.parts and _is_candidate(call, one)), None)
        raise Irreversible(target, None if call.session.human else edit)
    if target.in_doubt:
        raise CannotUndo(operation.id, "unconfirmed")
    if not target.all_parts:
        raise CannotUndo(operation.id, "no_change")
    for part in target.parts:
        _require_same_file(call, target, part)
        call.session.roots.resolve(str(part.path))
    if not target.revertible:
        raise CannotUndo(operation.id, "too_old")
    return target


def _require_same_file(call: Call, operation: Operation, part: Part) -> None:
    documents = call.engine.workspace.documents
    if part.document.holds(part.rev) and not documents.is_live(part.document):
        raise FileMovedOn(operation.id, part.path.name)


async def _revert(
    call: Call,
    named: Sequence[Operation],
    targets: Sequence[Operation],
    parts: Sequence[Part],
    undoes: Sequence[Operation],
    whole: bool = True,
) -> Outcome[Undone]:
    op, roots = named[0].id, call.session.roots
    refs = {part: call.session.file_at(part.path, part.removed_in) for part in parts}

    buffers = call.engine.workspace.all_buffers()

    def planner(views: Views) -> Plan[Undone]:
        # Another undo or a rename may have come first, while this one waited for its locks.
        for one in named:
            if _in_force(call, one, named) not in targets:
                raise CannotUndo(op, "undone")
        text = TextUndo(call, op, targets, [(part, views[ref]) for part, ref in refs.items()])
        if whole:
            text.require_text_nowhere_else(buffers)
        inverses = [_inverse(call, one, part) for one in targets for part in one.file_parts[::-1]]
        files = [one.view.name for one in text.changes] + [roots.name(one.path) for one in inverses]
        redo = not named[0].has_first_effect
        return Plan(
            Kind.UNDO,
            Undone(named, redo, list(dict.fromkeys(files))),
            text.changes,
            inverses,
            notes=text.notes,
            undoes=undoes,
            partial=text.partial or not whole,
        )

    try:
        return await Transaction(call, planner, list(refs.values())).run()
    except UndoConflict as conflict:
        call.session.slots.require_room(conflict.slots)
        call.session.slots.fill(conflict.slots)
        raise


def _inverse(call: Call, operation: Operation, part: Part) -> FileOperation:
    """The file operation that undoes a part, wherever its file has gone since."""
    inverse = part.document.inverses[part.rev]
    if isinstance(inverse, Restore):
        return inverse
    _require_same_file(call, operation, part)
    if isinstance(inverse, Rename) and inverse.path != part.path:
        raise FileMovedOn(operation.id, inverse.path.name)
    return replace(inverse, path=part.path)
