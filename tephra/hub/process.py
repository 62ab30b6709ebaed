"""Becoming the one hub of a runtime folder, and running until it stops."""

import asyncio
import gc
import os
import signal
import sys
import time
from collections.abc import Callable

from tephra.hub import logging_setup
from tephra.hub.server import Hub
from tephra.relay import client
from tephra.relay.runtime_folder import Lock, Runtime
from tephra.relay.wire import HubError
from tephra.syntax import workers

_HANDOVER_SECONDS = 90  # The last hub may be waiting for the human to review an edit.


def run(runtime: Runtime, idle_seconds: float | None, on_listening: Callable[[], None]) -> None:
    logging_setup.configure()
    runtime.create()
    # The hub must not keep its parent's working folder busy, or inherit a lax umask.
    os.chdir(os.path.abspath(os.sep))
    os.umask(0o077)
    # A large job in a thread should hand the interpreter back soon: small calls wait for it often.
    sys.setswitchinterval(0.0001)
    # A call makes thousands of objects that its end frees, so looking for cycles sooner is wasted.
    gc.set_threshold(10_000)
    asyncio.run(_serve(runtime, idle_seconds, on_listening))


async def _serve(
    runtime: Runtime, idle_seconds: float | None, on_listening: Callable[[], None]
) -> None:
    try:
        hub = Hub(runtime, _take_over(runtime), idle_seconds)
    except OSError as error:
        raise HubError(f"Cannot listen in {runtime.folder}: {error.strerror or error}.") from error
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(hub.stop))
    on_listening()
    await hub.run()
    workers.end_all()


def _take_over(runtime: Runtime) -> Lock:
    """A hub holds the lock until its last edit is done, so two never write at once."""
    deadline = time.monotonic() + _HANDOVER_SECONDS
    while not (lock := runtime.try_lock("hub.lock")):
        if status := client.ask(runtime, "status"):
            raise HubError(f"A hub is already running (pid {status['pid']}).")
        if time.monotonic() > deadline:
            raise HubError(f"The last hub in {runtime.folder} does not stop. End its process.")
        time.sleep(0.01)
    return lock
