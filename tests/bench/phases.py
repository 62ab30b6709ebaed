"""Where the time of a small edit goes, beside the whole edit of the fastest peer."""

import json
import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median

from tests.bench.client import interleaved, milliseconds
from tests.bench.peers import Filesystem
from tests.bench.report import Row
from tests.bench.stage import Counter, replace_line, staged

# In order. The traced hub notes the boundaries between them.
PHASES = [
    "in through the relay and the SDK",
    "arguments and paths",
    "lock and snapshot",
    "plan",
    "to a thread, and encoding",
    "write, sync, read again, swap, sync the folder",
    "back from the thread, and the log",
    "what is left of the syntax check, and the report",
    "out through the SDK and the relay",
]


def profile(scratch):
    peer, output, calls = Filesystem(scratch), scratch / "phases.json", []
    hub = [sys.executable, Path(__file__).with_name("traced_hub.py"), output]
    with staged(scratch, hub) as stage, stage.agent() as agent, peer.start(stage.root) as server:
        ours, theirs = (Counter(stage.root / name, 40_000) for name in ("ours.py", "theirs.py"))

        def by_tephra():
            sent = time.monotonic()
            replace_line(agent, ours)
            calls.append((sent, time.monotonic()))

        def by_peer():
            peer.replace(server, theirs.path, theirs.line, *theirs.advance())

        actions = {"Tephra": by_tephra, peer.name: by_peer}
        whole = interleaved({name: partial(milliseconds, go) for name, go in actions.items()}, 300)
        ours.check()
        theirs.check()

    noted, each = json.loads(output.read_text()), len(PHASES) - 1
    assert len(noted) == each * len(calls), "the boundaries no longer match the phases"
    durations = [
        [end - start for start, end in pairwise([sent, *noted[n * each :][:each], answered])]
        for n, (sent, answered) in enumerate(calls)
    ]
    figures = {"One edit, 40 KB, traced": whole["Tephra"]}
    for phase, samples in zip(PHASES, zip(*durations, strict=True), strict=True):
        figures[f"… {phase}"] = median(samples) * 1000
    for name, taken in figures.items():
        yield Row(name, taken, "ms", whole[peer.name], peer.name, None)
