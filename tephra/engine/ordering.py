"""Agents send calls in parallel, so a call may have to wait for one that was sent before it."""

import asyncio
from collections.abc import Collection, Iterator
from contextlib import contextmanager


class CallsInFlight:
    def __init__(self) -> None:
        self._fills: dict[asyncio.Event, Collection[str]] = {}
        self._edits: set[asyncio.Event] = set()

    @contextmanager
    def running(self, fills: Collection[str], *, edits: bool) -> Iterator[None]:
        self._fills[done := asyncio.Event()] = fills
        if edits:
            self._edits.add(done)
        try:
            yield
        finally:
            del self._fills[done]
            self._edits.discard(done)
            done.set()

    async def slots_filled(self, names: Collection[str]) -> None:
        """A paste must not overtake the cut that feeds it."""
        for done, fills in list(self._fills.items()):
            if not set(names).isdisjoint(fills):
                await done.wait()

    async def edits_ended(self) -> None:
        """An undo of the last edit must not overtake that edit."""
        while self._edits:
            await next(iter(self._edits)).wait()
