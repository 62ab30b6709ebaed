"""Undo should cost what it changes, and be right through a long random history."""

import asyncio
import json
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import median

from tests.bench.client import milliseconds
from tests.bench.report import Row
from tests.bench.stage import staged
from tests.unit.marked_lines import World

ROUNDS = 9
MODEL_STEPS, STEPS_EACH = 100_000, 100


def undo(scratch):
    jobs = {"edits undone in a row": (_in_a_row, 60), "replacements undone": (_beneath, 3_000)}
    for what, (job, size) in jobs.items():
        rounds = [_round(scratch, job, size) for _ in range(ROUNDS)]
        small, large = map(median, zip(*rounds, strict=True))
        yield Row(f"10 × the {what}", large, "ms", small, "a tenth", 12)


def _round(scratch, job, size):
    """The sizes take turns, since a machine's speed drifts within seconds.

    The hub is new, so that no large job's history slows a small one.
    """
    with staged(scratch) as stage, stage.agent("--tools", "core,files") as agent:
        job(stage, agent, "warm-up.txt", size)
        return job(stage, agent, "small.txt", size), job(stage, agent, "large.txt", 10 * size)


def _in_a_row(stage, agent, name, count):
    path = stage.write(name, text := "".join(f"line {n}\n" for n in range(1_000)))
    for n in range(count):
        target = {"line": n + 1, "expect": "line", "end_char": 4, "text": "edited"}
        agent.call("paste", file=name, targets=[target])
    # Someone else's change stands beneath every undo.
    path.write_text(path.read_text() + "other\n")
    taken = milliseconds(lambda: [agent.call("undo") for _ in range(count)])
    assert path.read_text() == text + "other\n"
    return taken


def _beneath(stage, agent, name, count):
    """The older of two batches, each of which changes every line."""
    path = stage.write(name, "".join(f"old {n} left\n" for n in range(count)))
    replace = partial(agent.call, "edit_block", file_path=name, expected_replacements=count)
    op = json.loads(replace(old_string="old", new_string="new"))["op"]
    replace(old_string="left", new_string="right")
    taken = milliseconds(partial(agent.call, "undo", op=op))
    assert path.read_text() == "".join(f"old {n} right\n" for n in range(count))
    return taken


def model(scratch):
    async def run(seed):
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            world = World(Path(folder).resolve(), seed)
            await world.run(STEPS_EACH)
        return world.tally

    tally = sum((asyncio.run(run(seed)) for seed in range(MODEL_STEPS // STEPS_EACH)), Counter())
    name = f"Undos refused in {MODEL_STEPS:,} random steps"
    yield Row(name, tally["refused"], "undos", tally["undos"], "all undos", None)
