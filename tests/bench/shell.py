"""The command line as an agent's way in."""

import itertools
import json
import subprocess
from functools import partial

from tests.bench.client import interleaved, milliseconds
from tests.bench.report import Row
from tests.bench.stage import Counter, replace_line, staged
from tests.support.hub import TEPHRA

LIMIT_MS = 80


class Shell:
    def __init__(self, stage):
        self._stage = stage

    def run(self, *words):
        subprocess.check_output([TEPHRA, *words], env=self._stage.hub.env, cwd=self._stage.root)

    def call(self, tool, /, **arguments):
        self.run("call", tool, json.dumps(arguments))


def shell(scratch):
    def move():
        source, destination = next(directions)
        tephra.run("move", f"{source}::step_1", destination)

    with staged(scratch) as stage:
        tephra, counter = Shell(stage), Counter(stage.root / "counter.py", 40_000)
        stage.write("a.py", counter.text())
        directions = itertools.cycle([("a.py", "b.py"), ("b.py", "a.py")])
        actions = {"call": partial(replace_line, tephra, counter), "move": move}
        times = interleaved({name: partial(milliseconds, go) for name, go in actions.items()}, 40)
        counter.check()
    for name, elapsed in times.items():
        yield Row(f"`tephra {name}`, hub running", elapsed, "ms", None, "", LIMIT_MS)
