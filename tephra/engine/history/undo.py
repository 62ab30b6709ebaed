"""Undo: reverts an operation in all its files, and keeps everything done since."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import NamedTuple

from tephra.engine.call import Call
from tephra.engine.history.operation import Kind, Operation, Part, Role
from tephra.engine.history.together import together
from tephra.engine.history.transfers import Transfer
from tephra.engine.notes import AlreadyTakenBack
from tephra.engine.refusals import CannotUndo, FileMovedOn
from tephra.engine.slots import Slot
from tephra.engine.transaction.outcome import Outcome
from tephra.engine.transaction.plan import Plan, TextChange
from tephra.engine.transaction.transaction import Transaction
from tephra.engine.transaction.view import View
from tephra.engine.transaction.views import Views
from tephra.errors import Refusal
from tephra.text.addressing.address import Point, Range, address_of
from tephra.text.clip import Clip
from tephra.text.revert import Region, Reversal, reversal
from tephra.text.text import Breaks
from tephra.workspace.file_operations import FileOperation, Rename, Restore


class Undone(NamedTuple):
    # Newest first.
    operations: Sequence[Operation]
    redo: bool
    files: Sequence[str]


class Overwrite(NamedTuple):
    """How an agent can revert one region in spite of a conflict."""

    view: View
    region: Region
    address: Point | Range
    # The slot that holds the text to put there, if there is any.
    slot: str | None


@dataclass
class UndoConflict(Refusal):
    op: int
    changed_files: Sequence[str]
    # Empty for the human, who has no slots to paste from.
    overwrites: Sequence[Overwrite]
    slots: Mapping[str, Slot]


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
    targets = list(dict.fromkeys(_in_force(call, one) for one in reversed(named)))
    # Sources get their text back before destinations lose it.
    parts = [part for one in targets for part in reversed(one.parts)]
    return await _revert(call, named, targets, parts, undoes=targets)


async def restore(call: Call, transfer: Transfer) -> Outcome[Undone]:
    """Put lost text back in its source, and leave its destination as the human has it."""
    taker = _in_force(call, transfer.taker)
    parts = [part for part in taker.parts if part.role is not Role.DESTINATION]
    # As a redo, this half would stand for the whole move, and undoing that would lose the text.
    undoes = [] if transfer.backwards else [taker]
    return await _revert(call, [taker], [taker], parts, undoes)


def choose(call: Call, op: int | None, among: Sequence[Operation] | None = None) -> Operation:
    """The operation with this id, or else the newest edit that is neither undone nor an undo."""
    session, history = call.session, call.engine.history
    if op is None:
        for one in history.newest_first() if among is None else among:
            if _is_candidate(call, one):
                return one
        raise CannotUndo(None, "none_left")
    if (operation := history.get(op)) is None:
        raise CannotUndo(op, "unknown")
    if not session.human and operation.session_id != session.id:
        raise CannotUndo(op, "not_yours")
    return operation


def _is_candidate(call: Call, operation: Operation) -> bool:
    """What cannot be reverted counts too, or an undo meant for it would hit an older edit."""
    own = call.session.human or operation.session_id == call.session.id
    changed = bool(operation.all_parts or operation.in_doubt or operation.way_back)
    return own and changed and not (operation.is_undo or operation.undone)


def _in_force(call: Call, operation: Operation) -> Operation:
    if (target := operation.in_force()) is None:
        raise CannotUndo(operation.id, "undone")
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
) -> Outcome[Undone]:
    op, roots = named[0].id, call.session.roots
    refs = {part: call.session.file_at(part.path, part.removed_in) for part in parts}

    def planner(views: Views) -> Plan[Undone]:
        # Another undo or a rename may have come first, while this one waited for its locks.
        for target in targets:
            if _in_force(call, target) is not target:
                raise CannotUndo(op, "undone")
        found = _by_file(op, [(part, views[ref]) for part, ref in refs.items()])
        if any(undoing.blocked or _gone(part, view, undoing) for part, view, undoing in found):
            raise _conflict(call, op, [(view, undoing) for _, view, undoing in found])
        inverses = [_inverse(call, one, part) for one in targets for part in one.file_parts[::-1]]
        files = [view.name for _, view, _ in found] + [roots.name(one.path) for one in inverses]
        redo = named[0].is_undo and named[0] in targets
        notes = [
            AlreadyTakenBack(view.name, wholly=not undoing.regions)
            for _, view, undoing in found
            if undoing.taken_back
        ]
        changes = [_change(part, view, undoing) for part, view, undoing in found]
        undone = Undone(named, redo, list(dict.fromkeys(files)))
        return Plan(Kind.UNDO, undone, changes, inverses, notes=notes, undoes=undoes)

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


def _by_file(op: int, parts: Sequence[tuple[Part, View]]) -> list[tuple[Part, View, Reversal]]:
    """One reversal for each file, even where two operations changed it."""
    found: dict[View, tuple[Part, View, Reversal]] = {}
    for part, view in parts:
        if not (steps := view.snapshot.timeline.from_step(part.rev)):
            raise CannotUndo(op, "too_old")
        undoing = reversal(steps, view.text)
        if view in found:
            earlier, _, of_earlier = found[view]
            undoing = together(view, (earlier, of_earlier), (part, undoing))
        found[view] = (part, view, undoing)
    return list(found.values())


def _gone(part: Part, view: View, undoing: Reversal) -> bool:
    """The file was deleted since, and undo does not bring back other people's deletions."""
    return bool(undoing.regions) and not view.snapshot.exists and part.removed_in is None


def _change(part: Part, view: View, undoing: Reversal) -> TextChange:
    change = undoing.change(view.text)
    # A file that is open stays, empty; so does one that others have written to.
    emptied = not view.snapshot.buffer and len(view.text) == -change.growth
    leave_missing = not view.snapshot.exists and part.removed_in is None
    unmake = (part.made or ()) if (part.made is not None and emptied) or leave_missing else None
    return TextChange(view, change, part.role.opposite, part.rev, unmake)


def _conflict(call: Call, op: int, files: Sequence[tuple[View, Reversal]]) -> UndoConflict:
    changed = [view.name for view, undoing in files if undoing.blocked or not view.snapshot.exists]
    overwrites, slots = [], {}
    for view, undoing in () if call.session.human else files:
        lines = view.text.lines
        for region in undoing.regions:
            if view.snapshot.exists or region.restore:
                address, text = address_of(view.text, region.span, region.restore)
                if name := call.session.slots.unused_name("undo") if text else None:
                    clip = Clip(text, cr_lines=lines.breaks is Breaks.CR)
                    slots[name] = Slot(
                        clip, view.path, *lines.covering(*region.span), call.tool, automatic=True
                    )
                overwrites.append(Overwrite(view, region, address, name))
    return UndoConflict(op, changed, overwrites, slots)
