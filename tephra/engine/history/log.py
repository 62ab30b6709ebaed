"""All operations, in order: those that can still be undone, and the latest few of the rest."""

from collections.abc import Callable, Iterable, Iterator
from heapq import merge
from itertools import islice
from operator import attrgetter

from tephra.engine.history.operation import Operation

RECENT_OPERATIONS = 1_000


class History:
    def __init__(self) -> None:
        self._operations: dict[int, Operation] = {}
        self._prune_at = 2 * RECENT_OPERATIONS
        # Called with the operations that are about to be forgotten.
        self.on_forget: list[Callable[[list[Operation]], None]] = []

    def add(self, operation: Operation) -> None:
        self._operations[operation.id] = operation
        if len(self._operations) >= self._prune_at:
            recent = set(islice(reversed(self._operations), RECENT_OPERATIONS))
            old = [
                id for id, one in self._operations.items() if not (id in recent or one.revertible)
            ]
            forgotten = [self._operations.pop(id) for id in old]
            for listener in self.on_forget:
                listener(forgotten)
            self._prune_at = len(self._operations) * 5 // 4 + RECENT_OPERATIONS

    def restore(self, operations: Iterable[Operation]) -> None:
        """Take in operations from an earlier hub, each at its place in time."""
        merged = merge(operations, self._operations.values(), key=attrgetter("time"))
        self._operations = {operation.id: operation for operation in merged}

    def get(self, id: int) -> Operation | None:
        return self._operations.get(id)

    def newest_first(self) -> Iterator[Operation]:
        return reversed(self._operations.values())

    def recent(
        self, limit: int | None = None, where: Callable[[Operation], bool] | None = None
    ) -> list[Operation]:
        return list(islice(filter(where, self.newest_first()), limit))
