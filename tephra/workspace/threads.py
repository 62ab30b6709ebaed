"""Keeps the event loop free, so that one agent's large job never stalls another's small one."""

import asyncio
from collections.abc import AsyncIterator, Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Generic, TypeVar

T = TypeVar("T")

_ITEMS_IN_A_ROW = 32
_WORKERS = ThreadPoolExecutor(max_workers=16, thread_name_prefix="tephra")
# This pool is for work that may wait for a parser, or for a file that a `_WORKERS` thread reads. If
# such work used up `_WORKERS`, a grammar that hangs would keep everyone from the disk.
ANALYSTS = ThreadPoolExecutor(max_workers=16, thread_name_prefix="analyst")


class Job(Generic[T]):
    """Work for a thread. It starts when it is awaited, unless it was started sooner."""

    def __init__(self, work: Callable[[], T], pool: ThreadPoolExecutor = _WORKERS) -> None:
        self._work, self._pool = work, pool
        self._future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._started = False

    def start(self) -> None:
        if not self._started:
            self._started = True
            self._pool.submit(self._run)

    def __await__(self) -> Generator[Any, None, T]:
        self.start()
        return self._future.__await__()

    def _run(self) -> None:
        if self._future.cancelled():
            return
        outcome: tuple[Callable[[Any], None], object]
        try:
            outcome = self._future.set_result, self._work()
        except BaseException as error:
            outcome = self._future.set_exception, error
        # The loop may have closed meanwhile.
        with suppress(RuntimeError):
            self._future.get_loop().call_soon_threadsafe(self._settle, *outcome)
        # An error's traceback holds this frame, which must not hold the error in turn.
        del outcome, self

    def _settle(self, settle: Callable[[Any], None], value: object) -> None:
        if not self._future.cancelled():
            # A future refuses `StopIteration`, and whoever awaits it would wait for ever.
            settle(RuntimeError(repr(value)) if isinstance(value, StopIteration) else value)


async def blocking(work: Callable[[], T]) -> T:
    return await Job(work)


async def analysing(work: Callable[[], T]) -> T:
    return await Job(work, ANALYSTS)


async def cooperatively(items: Iterable[T]) -> AsyncIterator[T]:
    """For a long loop that has to run on the event loop. Other tasks run every few items."""
    for number, item in enumerate(items, 1):
        if number % _ITEMS_IN_A_ROW == 0:
            await asyncio.sleep(0)
        yield item


def in_background(work: Callable[[], object]) -> None:
    """Start work that nobody waits for."""
    _WORKERS.submit(work)
