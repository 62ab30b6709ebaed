"""Runs: which of an agent's operations belong together, and which are still pending."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from tephra.engine.history.log import History
from tephra.engine.history.operation import EditId, Operation

RECENT_RUNS = 20


class CurrentRun:
    """The run that a session's next operation joins."""

    def __init__(self) -> None:
        # None between runs, since a run gets its number with its first operation.
        self.number: int | None = None
        # True if hooks report the human's prompts. Keeping or undoing the run then does not end it.
        self.follows_prompts = False

    def end(self) -> bool:
        """Whether there was a run to end."""
        ended, self.number = self.number, None
        return ended is not None


@dataclass(eq=False)
class Run:
    number: int
    # The run's operations that changed files, as an ordered set, oldest first.
    operations: dict[Operation, None] = field(default_factory=dict)
    # It comes from a journal, which does not say what had been kept. So nothing is pending.
    resumed: bool = False
    # The first operation that was dropped from the history while it was still pending.
    forgotten: Operation | None = None
    # A cache of what `net_change` last found for each group of files, keyed by the group's state.
    surveys: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def agent(self) -> str:
        return next(reversed(self.operations)).agent

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(path for one in self.operations for path in one.all_paths))

    @property
    def made_folders(self) -> set[Path]:
        """The folders that the run made only to put something in them."""
        parts = [part for one in self.operations for part in one.all_parts]
        makers = (part.document.inverses.get(part.rev, part) for part in parts)
        return {folder for one in makers for folder in one.made or ()}

    @property
    def pending(self) -> list[Operation]:
        """What there is to keep or take back, oldest first."""
        return [] if self.resumed else list(filter(is_pending, originals(self.operations)))

    @property
    def undone(self) -> bool:
        return all(one.undone for one in originals(self.operations))

    @property
    def kept(self) -> bool:
        return not (self.undone or self.pending)

    @property
    def last_undo(self) -> Operation | None:
        """The human's newest undo that reverted any of this run and is still in force."""
        undos = (one.last_undo for one in originals(self.operations))
        return max(
            (one for one in undos if one and one.human), key=lambda one: one.id, default=None
        )


def originals(operations: Collection[Operation], *, heed_kept: bool = True) -> list[Operation]:
    """The operations, without those that only undid or redid others in the collection.

    With `heed_kept`, an undo of something that was kept stays in the result.
    """
    among = {one for one in operations if not (heed_kept and (one.kept or one.kept_edits))}
    return [
        one
        for one in operations
        if not (one.reverted and all(_stems_from(other, among) for other in one.reverted))
    ]


def buried(
    undo: Operation, among: Collection[Operation]
) -> Iterator[tuple[Operation, set[EditId]]]:
    """The operations of `among` that `undo` reverted, newest first, each with the edits it left.

    Reverting that undo brings them back, so they must then be reverted too.
    """
    for one in reversed(undo.reverted):
        if _stems_from(one, among):
            in_part = next((edits for by, edits in one.undone_in_part if by is undo), None)
            yield one, set() if in_part is None else one.edits - in_part


def _stems_from(operation: Operation, among: Collection[Operation]) -> bool:
    while len(operation.reverted) == 1 and operation not in among:
        operation = operation.reverted[0]
    reverted = operation.reverted
    return operation in among or (bool(reverted) and all(_stems_from(o, among) for o in reverted))


def is_pending(operation: Operation) -> bool:
    """Whether some edit of it is neither kept nor taken back."""
    if operation.kept or (standing := operation.standing()) is None:
        return False
    if _has_passed_on(operation, standing):
        return False
    settled = standing.kept_edits | standing.taken_back
    return not (settled and standing.edits <= settled)


def _has_passed_on(operation: Operation, standing: Operation) -> bool:
    """Whether another run is now responsible for the operation.

    That is so if the other run redid it, or if the human redid it by taking that run back.
    """
    if operation.reverted and standing.human and standing.run != operation.run:
        return True
    link = operation
    while link is not standing and (undo := link.undone_by) and (redo := undo.undone_by):
        # A run that undoes something and redoes it has changed nothing.
        if not redo.human and redo.run not in (undo.run, operation.run):
            return True
        link = redo
    return False


class Runs:
    def __init__(self, history: History, next_number: Callable[[], int]) -> None:
        self._next_number = next_number
        # The run with the newest edit is last.
        self._runs: dict[int, Run] = {}
        self._current: WeakValueDictionary[int, CurrentRun] = WeakValueDictionary()
        history.on_forget.append(self._forget)

    def number_for(self, current: CurrentRun) -> int:
        if current.number is None:
            current.number = self._next_number()
            self._current[current.number] = current
        return current.number

    def add(self, operation: Operation) -> None:
        """An operation comes a second time if an editor confirms its last part late."""
        if not operation.human and (operation.all_parts or operation.in_doubt):
            run = self._runs.pop(operation.run, None) or Run(operation.run)
            self._runs[run.number] = run
            run.operations[operation] = None
            if len(run.operations) == 1:
                for old in islice(self.newest_first(), RECENT_RUNS, None):
                    old.surveys.clear()

    def restore(self, operations: Sequence[Operation]) -> None:
        """A journal does not say where runs began, so all of its operations form one run."""
        number = self._next_number() if operations else 0
        for operation in operations:
            operation.run = number
        if edits := [one for one in operations if one.all_parts and not one.human]:
            self._runs = {number: Run(number, dict.fromkeys(edits), resumed=True), **self._runs}

    def get(self, number: int) -> Run | None:
        return self._runs.get(number)

    def newest_first(self) -> Iterator[Run]:
        return reversed(self._runs.values())

    def is_active(self, run: Run) -> bool:
        return (
            current := self._current.get(run.number)
        ) is not None and current.number == run.number

    def end_if_settled(self, run: Run) -> None:
        """If no hooks report prompts, a run ends once none of it is pending."""
        current = self._current.get(run.number)
        if current and self.is_active(run) and not (current.follows_prompts or run.pending):
            current.end()

    def newest_pending(self) -> Operation | None:
        """The newest edit that nobody has kept, and that could still be taken back."""
        pending = (one for run in self.newest_first() for one in reversed(run.pending))
        return next((one for one in pending if one.revertible), None)

    def _forget(self, operations: Iterable[Operation]) -> None:
        gone = set(operations)
        for run in filter(None, map(self.get, {one.run for one in gone})):
            run.forgotten = run.forgotten or next((one for one in run.pending if one in gone), None)
            run.operations = {one: None for one in run.operations if one not in gone}
            if not run.operations:
                del self._runs[run.number]
