"""The human's verdict on a run, one of its files or one hunk: keep it, or take it back."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tephra.engine.call import Call
from tephra.engine.engine import Engine
from tephra.engine.history import undo
from tephra.engine.history.operation import EditId, Operation
from tephra.engine.history.rewind import Turn
from tephra.engine.history.run_grouping import RECENT_RUNS, Run
from tephra.engine.refusals import CannotUndo, NoSuchChange
from tephra.engine.runs.net_change import NetChange, net_change
from tephra.engine.transaction.outcome import Outcome
from tephra.engine.transaction.plan import Plan
from tephra.errors import Refusal
from tephra.text.undo.hunks import Hunk
from tephra.workspace.threads import blocking


class Conflict(NamedTuple):
    path: Path
    line: int
    cause: Refusal


@dataclass
class RunConflict(Refusal):
    run: int
    conflicts: Sequence[Conflict]
    # True if some of the requested edits have no conflict and could be taken back.
    has_rest: bool


class Scope(NamedTuple):
    """What to keep or take back. With neither a path nor a hunk, it is the whole run."""

    path: Path | None = None
    hunk: str | None = None


class Verdict(NamedTuple):
    # The files in which edits outside the scope were included, because they are tied to edits
    # inside it, as the halves of a move are.
    also_in: Sequence[Path]
    # The conflicts that `take_back` skipped because it was called with `rest`.
    left: Sequence[Conflict] = ()


def hunk_id(hunk: Hunk[EditId]) -> str:
    return hashlib.blake2b(repr(sorted(hunk.keys)).encode(), digest_size=8).hexdigest()


async def choose(call: Call, number: int | None, where: Callable[[Run], bool]) -> Run:
    """The run with this number, or else the newest that has anything pending.

    One whose edits have cancelled out, or were reverted without Tephra, comes after all others.
    """
    runs = call.engine.runs
    if number is not None:
        if (run := runs.get(number)) is None:
            raise NoSuchChange(number, "run")
        return run
    pending = [
        *islice((one for one in runs.newest_first() if one.pending and where(one)), RECENT_RUNS)
    ]
    if not pending:
        raise NoSuchChange(None, "any_run")
    for run in pending if len(pending) > 1 else ():
        if (await net_change(call, run, trust_times=True)).files:
            return run
    return pending[0]


async def keep(call: Call, run: Run, scope: Scope) -> Verdict:
    operations, verdict = run.pending, Verdict(())
    if scope == Scope():
        for operation in operations:
            operation.kept = True
        run.forgotten = None
    else:
        net = await net_change(call, run)
        edits, verdict = await blocking(partial(_select, net, scope))
        operations = [one for one, turn in net.turns.items() if turn.edits & edits]
        for operation in (one for one in operations if one not in net.revived):
            (target,) = net.turns[operation].targets
            target.kept_edits |= target.edits & edits
            operation.kept = target.edits <= target.kept_edits
    _settled(call.engine, run, operations)
    return verdict


async def take_back(
    call: Call, run: Run, scope: Scope, *, rest: bool = False
) -> tuple[Outcome[undo.Undone], Verdict]:
    """Take back all of the scope or nothing. With `rest`, take back all that has no conflict."""
    net = await net_change(call, run)
    if not net.turns:
        raise NoSuchChange(run.number, "pending")
    asked, verdict = await blocking(partial(_select, net, scope))
    blocked = {edit: cause for edit, cause in net.blocked.items() if edit in asked}
    out_of_reach = [*_out_of_reach(net)] if scope == Scope() else []
    while True:
        wanted = asked - await blocking(partial(net.with_tied, blocked)) if blocked else asked
        conflicts = [*_conflicts(net, blocked), *out_of_reach]
        has_rest = _shows_any(net, wanted)
        if conflicts and not (rest and has_rest):
            raise RunConflict(run.number, conflicts, has_rest)
        operations = [one for one, turn in net.turns.items() if turn.edits & wanted]
        facts = undo.Undone(operations, False, (), run.number, whole=wanted >= net.edits)
        try:
            turns = partial(_turns, call, net, operations, wanted)
            outcome = await undo.revert(call, facts, turns, partial(_tidying, run.made_folders))
        except undo.Obstructed as found:
            # Some conflicts appear only now, because other edits are staying or because a file has
            # changed again.
            blocked |= {edit: one.refusal for one in found.obstacles for edit in one.edits}
            continue
        if done := call.engine.history.get(outcome.op or 0):
            # What it reverted may have been a redo that belongs to another run.
            done.run = run.number
        _settled(call.engine, run, operations)
        return outcome, verdict._replace(left=conflicts)


def _settled(engine: Engine, run: Run, operations: Sequence[Operation]) -> None:
    engine.runs.end_if_settled(run)
    engine.announce_run(operations)


def _select(net: NetChange, scope: Scope) -> tuple[set[EditId], Verdict]:
    if scope == Scope():
        return net.edits, Verdict(())
    files = [one for one in net.files if scope.path in (None, one.path)]
    named = {edit for file in files for edit in file.edits}
    if scope.hunk is not None:
        hunks = (hunk for file in files for hunk in file.hunks)
        named = next(({*one.keys} for one in hunks if hunk_id(one) == scope.hunk), set())
    if not named:
        raise NoSuchChange(net.run.number, "file" if scope.hunk is None else "hunk")
    edits = net.with_tied(named)
    beyond = edits - named
    also_in = [
        file.path
        for file in net.files
        if file.file_edits & beyond or any(hunk.keys & beyond for hunk in file.hunks)
    ]
    if not _shows_any(net, net.edits - edits):
        # Edits that have cancelled out are invisible, so they are included with the last visible
        # ones.
        edits |= net.edits - net.with_tied(net.blocked)
    return edits, Verdict(also_in)


def _shows_any(net: NetChange, edits: set[EditId]) -> bool:
    return any(
        not file.file_edits.isdisjoint(edits)
        or (not file.hunks and not file.edits.isdisjoint(edits))
        or any(not hunk.keys.isdisjoint(edits) for hunk in file.hunks)
        for file in net.files
    )


def _turns(
    call: Call, net: NetChange, operations: Sequence[Operation], wanted: set[EditId]
) -> list[Turn]:
    turns = []
    for operation in operations:
        (target,) = net.turns[operation].targets
        if operation not in net.revived and (
            undo.target_of(call, operation) is not target or target.taken_back & wanted
        ):
            raise CannotUndo(operation.id, "undone")
        turns.append(Turn.of(operation.id, [target], target.edits - wanted))
    return turns


def _tidying(folders: set[Path], plan: Plan[undo.Undone]) -> Plan[undo.Undone]:
    """Remove each folder that the run made along with the last file in it.

    That holds even if the file that the folder was made for was removed earlier.
    """

    def above(paths: Iterable[Path], made: Iterable[Path]) -> tuple[Path, ...]:
        return tuple(sorted({*made, *(one for path in paths for one in folders & {*path.parents})}))

    if not folders:
        return plan
    if plan.operations:
        *others, last = plan.operations
        made = above((one.path for one in plan.operations), last.made)
        return replace(plan, operations=[*others, replace(last, made=made)])
    changes = [
        one if one.unmake is None else replace(one, unmake=above([one.view.path], one.unmake))
        for one in plan.changes
    ]
    return replace(plan, changes=changes)


def _conflicts(net: NetChange, blocked: Mapping[EditId, Refusal]) -> Iterator[Conflict]:
    for file in sorted(net.all_files, key=lambda one: one.path) if blocked else ():
        if own := frozenset(edit for edit in file.edits if edit in blocked):
            hunks = [(hunk.after.line, hunk.keys & own) for hunk in file.all_hunks]
            for line, edits in [one for one in hunks if one[1]] or [(1, own)]:
                yield Conflict(file.path, line, blocked[max(edits)])


def _out_of_reach(net: NetChange) -> Iterator[Conflict]:
    """Pending operations that have no edit to point to."""
    if lost := net.run.forgotten:
        yield Conflict(lost.paths[0], 1, CannotUndo(lost.id, "too_old"))
    for operation, turn in net.turns.items():
        if not turn.all_parts:
            yield Conflict(operation.paths[0], 1, CannotUndo(operation.id, "unconfirmed"))
