"""Passes one event from a client's hook to the hub, and the hub's verdict back."""

import os
import sys
import threading
import time

from tephra.relay import client, wire
from tephra.relay.hook_dialects import DIALECTS
from tephra.relay.runtime_folder import Runtime

_SECONDS = 0.8


def run(client_name: str) -> int:
    """Always exit with 0, and quickly: a client may block the tool if its hook fails or hangs."""
    # One limit for all that can stall: the client's pipe, the socket and the hub.
    limit = _time_limit()
    asking = threading.Thread(target=_answer, args=(client_name, time.time() + limit), daemon=True)
    asking.start()
    asking.join(limit)
    if asking.is_alive():
        os._exit(0)
    return 0


def _time_limit() -> float:
    milliseconds = os.environ.get("TEPHRA_HOOK_TIMEOUT_MS", "")
    return min(float(milliseconds) / 1000, 3600) if milliseconds.isdecimal() else _SECONDS


def _answer(client_name: str, deadline: float) -> None:
    try:
        given, dialect = wire.decode(sys.stdin.buffer.read()), DIALECTS[client_name]
        event = dialect.event(given)
        event |= {"client": client_name, "home": os.path.expanduser("~"), "deadline": deadline}
        answer = client.ask(Runtime(), "hook", event=event) or {}
        if reason := answer.get("deny"):
            os.write(1, wire.encode(dialect.denial(reason)))
        elif note := answer.get("note"):
            os.write(1, wire.encode(dialect.note(given["hook_event_name"], note)))
    except Exception as error:
        if os.environ.get("TEPHRA_LOG") == "debug":
            print(f"tephra hook: did nothing: {error!r}", file=sys.stderr)
