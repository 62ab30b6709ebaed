"""Agents send calls in parallel. Those that share a slot or a file take effect in the order sent.

Each call claims what it reads and what it changes, and waits for the earlier calls whose claims
clash with its own. Calls that have nothing in common run side by side.
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator, Sequence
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
    # For a call that cannot name its files in advance, such as an undo, or that changes what names
    # stand for, such as a rename.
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

    def __init__(
        self, roots: Roots, claims: Callable[[], Claims], on_end: Callable[[Turn], None]
    ) -> None:
        self.number = next_place()
        self._roots = roots
        self._make_claims = claims
        self._on_end = on_end
        self._holders = 0
        self._ended = asyncio.Event()
        self._ended_or_stalled = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None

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
                self._ended.set()
                self._ended_or_stalled.set()
                self._on_end(self)

    async def ended(self) -> None:
        await self._ended.wait()

    def goes_to_an_editor(self) -> None:
        self._timer = self._timer or asyncio.get_running_loop().call_later(
            _STALL_SECONDS, self._ended_or_stalled.set
        )

    async def follow(self, newest_first: Sequence[Self]) -> None:
        # Names are compared only after the calls that may change what they stand for.
        for one in newest_first:
            if one._claims.writes_all:
                await self._wait_for(one)
        for one in newest_first:
            if not one._ended.is_set() and self._clashes_with(one):
                await self._wait_for(one)

    async def _wait_for(self, earlier: Self) -> None:
        await earlier._ended_or_stalled.wait()
        if not (earlier._ended.is_set() or self._claims.only_looks):
            # A call that waits for a stalled one is stalled too.
            self._ended_or_stalled.set()
            await earlier._ended.wait()
            self._ended_or_stalled.clear()

    def _clashes_with(self, other: Self) -> bool:
        (used, changed), (their_used, their_changed) = self._keys, other._keys
        return changed.meet(their_used) or used.meet(their_changed)

    @cached_property
    def _claims(self) -> Claims:
        return self._make_claims()

    @cached_property
    def _keys(self) -> tuple[_Keys, _Keys]:
        """What the call uses, and what of that it changes."""
        its, roots = self._claims, self._roots
        files, slots = (*its.reads, *its.writes), (*its.takes, *its.fills)
        used = _Keys(roots, files, slots, its.reads_all or its.writes_all)
        return used, _Keys(roots, its.writes, its.fills, its.writes_all)


class CallsInFlight:
    def __init__(self) -> None:
        self._turns: list[Turn] = []
        self._room = asyncio.Semaphore(_MAX_IN_FLIGHT)

    @asynccontextmanager
    async def turn(self, roots: Roots, claims: Callable[[], Claims]) -> AsyncIterator[Turn]:
        """Enter this before the call awaits anything, or a later call may get in first."""
        await self._room.acquire()
        earlier = self._turns[::-1]
        self._turns.append(turn := Turn(roots, claims, self._leave))
        with turn.held():
            await turn.follow(earlier)
            yield turn

    async def ended(self) -> None:
        while self._turns:
            await self._turns[-1].ended()

    def _leave(self, turn: Turn) -> None:
        self._turns.remove(turn)
        self._room.release()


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
