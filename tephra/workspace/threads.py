"""Keeps the event loop free, so that one agent's large job never stalls another's small one."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_WORKERS = ThreadPoolExecutor(max_workers=16, thread_name_prefix="tephra")
# A planner may wait for a file that a worker reads, so planners must not use up the workers.
_PLANNERS = ThreadPoolExecutor(max_workers=16, thread_name_prefix="planner")


async def blocking(job: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_WORKERS, job)


async def planning(job: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_PLANNERS, job)


def in_background(job: Callable[[], object]) -> None:
    """Start a job that nobody waits for."""
    _WORKERS.submit(job)
