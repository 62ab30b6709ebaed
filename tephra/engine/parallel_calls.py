"""Agents send calls in parallel. Those that share a slot or a file take effect in the order sent.

Each call claims what it reads and what it changes, and waits for the earlier calls whose claims
clash with its own. Calls that have nothing in common run side by side.
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from typing import Self

from tephra.cached_property import cached_property
from tephra.engine.history.operation import Operation
from tephra.workspace.file_name_case import folded
from tephra.workspace.roots import Roots, real_path

# Further calls wait in line, so that a flood is not compared pair by pair.
_MAX_IN_FLIGHT = 64
# An editor or a review can hold up an edit for a long time. After this many seconds, a read stops
# waiting and is shown the text without that edit.
_STALL_SECONDS = 1.5
_NUMBERS = count(1)

# A key stands for all keys that begin with it, as a folder does for its files.
_Key = tuple[object, ...]


@dataclass(frozen=True)
class Claims:
    """The files and slots that a call uses. Files have the names that the agent gave."""

    reads: Collection[str] = ()
    writes: Collection[str] = ()
    takes: Collection[str] = ()
    fills: Collection[str] = ()
    # For a call that cannot name its files in advance, such as an undo. Also for one that moves
    # or deletes a file or folder, as any other name may lead through that by a link.
    reads_all: bool = False
    writes_all: bool = False

    @property
    def only_looks(self) -> bool:
        """Whether it does nothing but read files."""
        return not (self.writes or self.writes_all or self.takes or self.fills)

    def as_dry_run(self) -> Self:
        reads, reads_all = (*self.reads, *self.writes), self.reads_all or self.writes_all
        return replace(
            self, reads=reads, writes=(), fills=(), reads_all=reads_all, writes_all=False
        )


class _Keys:
    def __init__(
        self, roots: Roots, files: Collection[str], slots: Collection[str], everything: bool
    ) -> None:
        self._own: set[_Key] = {()} if everything else {("slot", name) for name in slots}
        for file in () if everything else set(files):
            # The call itself refuses a name that is no path.
            with suppress(ValueError, IndexError, OSError):
                self._own.update(_file_keys(roots.folders[0] / file))
        self._prefixes = {key[:end] for key in self._own for end in range(len(key) + 1)}

    def meet(self, other: Self) -> bool:
        return not (self._own.isdisjoint(other._prefixes) and other._own.isdisjoint(self._prefixes))


def _file_keys(path: Path) -> Iterator[_Key]:
    """All that the name may stand for: a link, its target, and the file behind hard links."""
    for one in (Path(os.path.normpath(path)), real_path(path)):
        yield "file", *map(folded, one.parts)
    with suppress(OSError):
        if (status := path.stat()).st_nlink > 1:
            yield "inode", status.st_dev, status.st_ino


class Turn:
    """One call's place in the order. Its claims are worked out only if another call overlaps it."""

    def __init__(self, roots: Roots, claims: Callable[[], Claims], calls: CallsInFlight) -> None:
        self.number = next_place()
        self.ended = asyncio.Event()
        self.waits_for: Turn | None = None
        self._roots = roots
        self._make_claims = claims
        self._calls = calls
        self._holders = 0
        self._timer: asyncio.TimerHandle | None = None
        self._is_overdue = False

    @contextmanager
    def held(self) -> Iterator[None]:
        """The turn lasts while anyone holds it: a commit outlives a call that is cancelled."""
        self._holders += 1
        try:
            yield
        finally:
            self._holders -= 1
            if not self._holders:
                if self._timer:
                    self._timer.cancel()
                self.ended.set()
                self._calls.leave(self)

    def goes_to_an_editor(self) -> None:
        def stall() -> None:
            self._is_overdue = True
            self._calls.wake_reads()

        self._timer = self._timer or asyncio.get_running_loop().call_later(_STALL_SECONDS, stall)

    def must_follow(self, earlier: Self) -> bool:
        if earlier.ended.is_set() or (self.claims.only_looks and earlier._is_stalled):
            return False
        if earlier.claims.writes_all:
            # Keys cannot decide this: what a name will stand for is not known yet.
            return True
        (used, changed), (their_used, their_changed) = self._keys, earlier._keys
        return changed.meet(their_used) or used.meet(their_changed)

    def forget_keys(self) -> None:
        """For when the call's names may have come to stand for other files."""
        vars(self).pop("_keys", None)

    @property
    def _is_stalled(self) -> bool:
        """Whether an editor or a review holds up this call, or the one that it waits for."""
        if self.ended.is_set():
            return False
        return self._is_overdue or bool(self.waits_for and self.waits_for._is_stalled)

    @cached_property
    def claims(self) -> Claims:
        return self._make_claims()

    @cached_property
    def _keys(self) -> tuple[_Keys, _Keys]:
        """What the call uses, and what of that it changes."""
        its, roots = self.claims, self._roots
        files, slots = (*its.reads, *its.writes), (*its.takes, *its.fills)
        used = _Keys(roots, files, slots, its.reads_all or its.writes_all)
        return used, _Keys(roots, its.writes, its.fills, its.writes_all)


class CallsInFlight:
    def __init__(self) -> None:
        self._turns: list[Turn] = []
        self._room = asyncio.Semaphore(_MAX_IN_FLIGHT)
        self._ended_or_stalled = asyncio.Event()

    @asynccontextmanager
    async def turn(self, roots: Roots, claims: Callable[[], Claims]) -> AsyncIterator[Turn]:
        """Enter this before the call awaits anything, or a later call may get in first."""
        await self._room.acquire()
        earlier = self._turns[::-1]
        self._turns.append(turn := Turn(roots, claims, self))
        with turn.held():
            # All are compared anew after each wait, since names may stand for other files by then.
            while ahead := next(filter(turn.must_follow, earlier), None):
                turn.waits_for = ahead
                await (self._ended_or_stalled if turn.claims.only_looks else ahead.ended).wait()
            turn.waits_for = None
            yield turn

    async def wait_for_all(self) -> None:
        while self._turns:
            await self._turns[-1].ended.wait()

    def wake_reads(self) -> None:
        """Each waiting read then checks again whether it may go on."""
        self._ended_or_stalled.set()
        self._ended_or_stalled.clear()

    def leave(self, turn: Turn) -> None:
        self._turns.remove(turn)
        self._room.release()
        if self._turns and turn.claims.writes_all:
            for one in self._turns:
                one.forget_keys()
        self.wake_reads()


def next_place() -> int:
    """The next position in the order sent.

    A call takes one when it arrives, and an edit that has no call takes one when it is made.
    """
    return next(_NUMBERS)


def last_sent(newest_first: Iterable[Operation]) -> Operation | None:
    """The operation that was sent last, among one agent's operations.

    Only calls in flight with it can have ended later, so only the newest operations are compared.
    """
    return max(islice(newest_first, _MAX_IN_FLIGHT), key=lambda one: one.sent, default=None)
