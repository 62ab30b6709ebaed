"""The hub as a relay starts it: in the background, given its runtime folder.

The relay reads this process's output to its end, which means "listening" if nothing was said.
Its input is the lock that keeps others from starting a hub until then.
"""

import os
import sys

from tephra import system
from tephra.hub import process
from tephra.relay.runtime import Runtime
from tephra.relay.wire import HubError


def _close_stdio() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, sys.stdin.fileno())
    os.dup2(nowhere, sys.stdout.fileno())
    if os.environ.get("TEPHRA_LOG") != "debug":
        os.dup2(nowhere, sys.stderr.fileno())
    os.close(nowhere)


if __name__ == "__main__":
    system.leave_parent()
    try:
        process.run(Runtime(sys.argv[1]), None, _close_stdio)
    except HubError as error:
        print(error)
        sys.exit(1)
