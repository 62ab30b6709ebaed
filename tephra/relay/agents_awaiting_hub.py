"""Tracks agents whose relay is already answering them, but which the hub does not know yet.

Each such relay holds a lock until the hub answers, and `tephra status` and `tephra stop` wait for
those locks. Otherwise `status` would miss a connected agent, and `stop` a starting hub.
"""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tephra.relay.runtime_folder import Lock, Runtime

_PREFIX = "arriving-"
_PATIENCE_SECONDS = 30


def announce(runtime: Runtime) -> Lock | None:
    """Take the lock for this agent. The caller must remove it once the hub has answered."""
    return runtime.hold(_PREFIX + os.urandom(8).hex())


def wait(runtime: Runtime) -> None:
    if not runtime.exists():
        return
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for name in os.listdir(runtime.folder):
        while name.startswith(_PREFIX) and runtime.is_held(name) and time.monotonic() < deadline:
            time.sleep(0.01)
