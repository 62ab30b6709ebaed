"""The hub as a relay starts it: in the background, given its runtime folder.

The relay reads this process's output until the hub says that it is listening, or exits with an
error. Outside Windows, the hub's standard input is the start lock, which keeps other relays from
starting a hub until then.
"""

import os
import sys
from contextlib import suppress

from tephra import system
from tephra.relay.runtime_folder import Runtime
from tephra.relay.wire import LISTENING, HubError


def _leave_relay() -> None:
    with suppress(OSError):  # The relay may have gone.
        os.write(sys.stdout.fileno(), b"\n" + LISTENING)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, sys.stdin.fileno())
    os.dup2(nowhere, sys.stdout.fileno())
    if os.environ.get("TEPHRA_LOG") != "debug":
        os.dup2(nowhere, sys.stderr.fileno())
    os.close(nowhere)


if __name__ == "__main__":
    system.leave_parent()
    # Import this after `leave_parent`, which on macOS starts the program afresh.
    from tephra.hub import process

    try:
        process.run(Runtime(sys.argv[1]), None, _leave_relay)
    except HubError as error:
        print(error)
        sys.exit(1)
