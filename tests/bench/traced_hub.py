"""A real hub that notes when each edit passes from one phase to the next.

Run as `python traced_hub.py OUTPUT`. When the hub stops, it writes the times there as JSON.
"""

import inspect
import json
import sys
import time
from pathlib import Path

from tephra.cli import main
from tephra.engine.transaction.transaction import Transaction
from tephra.mcp.endpoint import _Agent
from tephra.workspace.disk import Replacement

# Each function, and whether a phase ends on entering it and on leaving it.
BOUNDARIES = [
    (_Agent, "_call_tool", True, True),
    (Transaction, "run", True, False),
    (Transaction, "_make_plan", True, True),
    (Replacement, "stage", True, False),
    (Replacement, "publish", False, True),
    (Transaction, "_outcome", True, False),
]


def traced(real, times, entering, leaving):
    def note(wanted, result=None):
        if wanted:
            times.append(time.monotonic())
        return result

    def plain(*arguments, **options):
        note(entering)
        return note(leaving, real(*arguments, **options))

    async def awaited(*arguments, **options):
        note(entering)
        return note(leaving, await real(*arguments, **options))

    return awaited if inspect.iscoroutinefunction(real) else plain


if __name__ == "__main__":
    output, times = Path(sys.argv.pop()), []
    for owner, name, *edges in BOUNDARIES:
        setattr(owner, name, traced(getattr(owner, name), times, *edges))
    sys.argv[1:] = ["hub", "--idle-timeout", "inf"]
    try:
        main()
    finally:
        output.write_text(json.dumps(times))
