"""Undo: reverts operations in all their files, in one step, and keeps everything done since."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import NamedTuple

from tephra.engine.call import Call
from tephra.engine.history.find_text_transfers import Transfer
from tephra.engine.history.half_undone_cut_paste import other_halves
from tephra.engine.history.operation import Kind, Operation, Role
from tephra.engine.history.rewind import Obstacle, Rewind, Turn
from tephra.engine.history.run_grouping import buried, originals
from tephra.engine.history.text_undo import UndoConflict
from tephra.engine.parallel_calls import last_sent
from tephra.engine.refusals import CannotUndo
from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.file_views import Views
from tephra.engine.transaction.outcome import Outcome
from tephra.engine.transaction.plan import Plan
from tephra.engine.transaction.transaction import Transaction
from tephra.errors import Refusal
from tephra.workspace.document import Document
from tephra.workspace.snapshot import FileRef


class Undone(NamedTuple):
    # Newest first.
    operations: Sequence[Operation]
    redo: bool
    files: Sequence[str]
    # If a run was taken back: its number, and whether nothing of it is left pending.
    run: int | None = None
    whole: bool = True


@dataclass
class Irreversible(Refusal):
    operation: Operation
    earlier_edit: Operation | None


@dataclass
class Obstructed(Refusal):
    """For a caller that can go on without the edits that are in the way."""

    obstacles: Sequence[Obstacle]


async def undo(
    call: Call, operation: Operation, earlier: Operation | None = None
) -> Outcome[Undone]:
    """Undoing an undo is redo. After a redo, the operation can be undone again.

    An `earlier` operation is reverted with it, all or nothing.
    """
    named = [operation, earlier] if earlier else [operation]

    def turns() -> list[Turn]:
        targets = list(dict.fromkeys(target_of(call, one, len(named)) for one in reversed(named)))
        return [Turn.of(operation.id, targets, {e for one in targets for e in one.taken_back})]

    return await _revert_or_refuse(call, Undone(named, not operation.has_first_effect, ()), turns)


async def undo_since(call: Call, first: Operation) -> Outcome[Undone]:
    """Undo the session's operations from `first` onwards, newest first, all or nothing."""
    later = takewhile(lambda one: one is not first, call.engine.history.newest_first())
    own = [one for one in (*later, first) if one.session_id == call.session.id and _is_edit(one)]
    if not (named := [one for one in originals(own, heed_kept=False) if not one.undone]):
        raise CannotUndo(None, "none_left")

    among = set(own)

    def turns() -> list[Turn]:
        found: dict[Operation, Turn] = {}
        for one in named:
            target = target_of(call, one)
            for each, spared in [(target, target.taken_back), *buried(one, among)]:
                found.setdefault(each, Turn.of(one.id, [each], spared))
        return list(found.values())

    return await _revert_or_refuse(call, Undone(named, False, ()), turns)


async def restore(call: Call, transfer: Transfer) -> Outcome[Undone]:
    """Put lost text back in its source, and leave its destination as the human has it."""

    def turns() -> list[Turn]:
        taker = target_of(call, transfer.taker)
        parts = [part for part in taker.parts if part.role is not Role.DESTINATION]
        return [Turn(transfer.taker.id, [taker], parts, taker.file_parts[::-1])]

    def as_restore(plan: Plan[Undone]) -> Plan[Undone]:
        # If it was the undo of a move that lost the text, restoring it is not a redo. The move
        # stays undone.
        return replace(plan, undoes=[] if transfer.backwards else plan.undoes, partial=True)

    facts = Undone([transfer.taker], not transfer.taker.has_first_effect, ())
    return await _revert_or_refuse(call, facts, turns, revise=as_restore, searches=False)


async def undo_half(call: Call, operation: Operation, role: Role) -> Outcome[Undone]:
    """Revert only the files that gave moved text, or only those that received it."""

    def turns() -> list[Turn]:
        target = target_of(call, operation)
        others = target.edits - {edit for part in target.parts_as(role) for edit in part.edits}
        return [Turn.of(operation.id, [target], others | target.taken_back)]

    facts = Undone([operation], not operation.has_first_effect, ())
    return await _revert_or_refuse(call, facts, turns, searches=False)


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
    if operation.is_undo or operation.undone:
        return False
    return (call.session.human or operation.session_id == call.session.id) and _is_edit(operation)


def _is_edit(operation: Operation) -> bool:
    """Irreversible operations count too, or an undo meant for one would revert an older edit."""
    return bool(operation.all_parts or operation.in_doubt or operation.way_back)


def target_of(call: Call, operation: Operation, among: int = 1) -> Operation:
    """The operation whose steps are to be reverted: this one, or the redo that stands for it."""
    if operation.undone or (target := operation.standing(among)) is None:
        raise CannotUndo(operation.id, "undone")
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
    if not target.revertible:
        raise CannotUndo(operation.id, "too_old")
    return target


def ref_of(
    call: Call, document: Document, encoding: str | None, path: Path | None = None
) -> FileRef:
    ref = call.session.file_at(path or document.path, encoding)
    return replace(ref, name=document.path.name) if document.in_trash else ref


async def _revert_or_refuse(
    call: Call,
    facts: Undone,
    turns: Callable[[], Sequence[Turn]],
    revise: Callable[[Plan[Undone]], Plan[Undone]] = lambda plan: plan,
    *,
    searches: bool = True,
) -> Outcome[Undone]:
    """As `revert`, but an obstacle is raised as its own refusal, and a conflict fills its slots."""
    try:
        return await revert(call, facts, turns, revise, searches=searches)
    except Obstructed as obstructed:
        # If both a file operation and the text are obstructed, the last obstacle is the text's.
        refusal = obstructed.obstacles[-1].refusal
    if isinstance(refusal, UndoConflict):
        call.session.slots.require_room(refusal.slots)
        call.session.slots.fill(refusal.slots)
    raise refusal


async def revert(
    call: Call,
    facts: Undone,
    turns: Callable[[], Sequence[Turn]],
    revise: Callable[[Plan[Undone]], Plan[Undone]] = lambda plan: plan,
    *,
    searches: bool = True,
) -> Outcome[Undone]:
    """Revert in one transaction what `turns` returns, or raise `Obstructed`.

    `turns` is called again for each plan, as another undo may have come first.
    """
    workspace, roots = call.engine.workspace, call.session.roots
    buffers = workspace.all_buffers() if searches else None
    refs: dict[Document, FileRef] = {}
    for part in (part for turn in turns() for part in turn.parts):
        if part.document not in refs and workspace.documents.is_live(part.document):
            path = part.path
            if part.link and workspace.documents.identify(part.link.path) is part.document:
                path = part.link.path
            roots.resolve(str(path))
            refs[part.document] = ref_of(call, part.document, part.removed_in, path)

    def planner(views: Views) -> Plan[Undone]:
        def view_of(document: Document, encoding: str | None) -> View:
            return views[ref_of(call, document, encoding)]

        due = turns()
        single, of_run = len(due) == 1, facts.run is not None
        rewind = Rewind(call, view_of, buffers, due, single=single, removes_open_files=of_run)
        for turn in due:
            text = rewind.revert(turn)
            if rewind.obstacles:
                raise Obstructed(rewind.obstacles)
        changes, operations = rewind.finish()
        files = [one.view.name for one in changes] + [roots.name(one.path) for one in operations]
        plan = Plan(
            Kind.UNDO,
            facts._replace(files=list(dict.fromkeys(files))),
            changes,
            operations,
            in_turn=True,
            notes=list(dict.fromkeys(rewind.notes)),
            partial=bool(single and not of_run and text and text.partial),
            sweeping=len(due) > 1,
        )
        return revise(_marking(plan, due))

    outcome = await Transaction(call, planner, list(refs.values())).run()
    if not call.session.human:
        # An agent undoes a paste in order to paste the slot elsewhere, so it needs no note that the
        # cut is still in force.
        return outcome
    halves = await other_halves(call, [*outcome.plan.undoes, *outcome.plan.undoes_in_part])
    return replace(outcome, notes=[*halves, *outcome.notes])


def _marking(plan: Plan[Undone], turns: Sequence[Turn]) -> Plan[Undone]:
    """The plan, with what it undoes."""
    if not any(turn.spared for turn in turns):
        return replace(plan, undoes=[one for turn in reversed(turns) for one in turn.targets])
    in_part = {one: frozenset(one.edits & turn.edits) for turn in turns for one in turn.targets}
    return replace(plan, undoes_in_part=in_part)
