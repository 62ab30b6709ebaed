"""Long runs: memory stays bounded, and no text goes missing."""

import itertools
import json
import random
import threading
import time
from collections import Counter as Tally
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from tests.bench.client import Refused
from tests.bench.report import Row
from tests.bench.stage import MB, Counter, memory, replace_line, staged
from tests.bench.typist import Typist

AGENTS, OPERATIONS, FILES = 32, 100_000, 24
BUDGET_MB = 256 * 2**20 / MB
TIME_LIMIT_SECONDS = 3_600


def history(scratch):
    with staged(scratch) as stage, stage.agent() as agent:
        counter = Counter(stage.root / "large.py", 4 * MB)
        for _ in range(10_000):
            replace_line(agent, counter)
        counter.check()
        peak, parsers = stage.hub_memory("VmHWM"), stage.parsers_memory("VmHWM")
    yield Row("Hub's peak over 10,000 edits of 4 MB", peak, "MB", None, "", 120 + BUDGET_MB)
    yield Row("… and its parser's", parsers, "MB", peak, "the hub", None)


def soak(scratch):
    """Agents shuffle tagged lines among files, on stale revisions, while two humans type."""
    names = [f"{n}.txt" for n in range(FILES)]
    tags = {name: [f"<{name}:{n}>" for n in range(40)] for name in names}
    with staged(scratch) as stage, ExitStack() as running:
        for name in names:
            stage.write(name, "".join(f"{tag}\n" for tag in tags[name]) + "end\n")
        typists = [running.enter_context(Typist.on(stage, stage.root / name)) for name in names[:2]]
        agents = [running.enter_context(stage.agent())]
        agents[0].call("read", file=names[0])
        with_one = stage.hub_memory()
        agents += [running.enter_context(stage.agent()) for _ in range(AGENTS - 1)]
        with_all = stage.hub_memory()
        each = (with_all - with_one) / (AGENTS - 1)

        run = _Run(stage, names)
        with ThreadPoolExecutor(AGENTS + len(typists)) as pool:
            typing = [pool.submit(run.type, typist) for typist in typists]
            try:
                list(pool.map(run.shuffle, agents, itertools.count()))
            finally:
                run.over.set()
        typed = [keys.result() for keys in typing]
        each += max(memory(agent.process.pid) for agent in agents)
        texts = [typist.text for typist in typists] + [
            (stage.root / n).read_text() for n in names[2:]
        ]

    found = Tally(line for text in texts for line in text.split("\n") if line.startswith("<"))
    wanted = Tally(tag for name in names for tag in tags[name])
    astray = (found - wanted).total() + (wanted - found).total()
    astray += sum(
        not text.endswith(f"end\n{keys}") for text, keys in zip(texts, typed, strict=False)
    )
    counts = {**run.outcomes, "keystrokes": sum(map(len, typed))}
    note = ", ".join(f"{count:,} {what}" for what, count in counts.items())
    assert run.outcomes["done"] >= OPERATIONS, note
    yield Row("Soak: lines lost or doubled", astray, "", None, note, 0)
    yield Row("Hub with 32 agents and 2 editors, before any history", with_all, "MB", None, "", 120)
    halfway = run.samples[len(run.samples) // 2]
    yield Row(
        "Soak: hub at the end, history included", run.samples[-1], "MB", halfway, "halfway", 1.05
    )
    yield Row("Memory for each further agent, relay included", each, "MB", None, "", 15)


class _Run:
    def __init__(self, stage, names):
        self.over = threading.Event()
        self.outcomes = Tally()
        self.samples = []
        self._stage = stage
        self._names = names
        self._lock = threading.Lock()
        self._deadline = time.monotonic() + TIME_LIMIT_SECONDS

    def type(self, typist):
        typed, keys = [], itertools.cycle("typing on\n")
        while not self.over.wait(0.05):
            typed.append(next(keys))
            typist.type(-1, typed[-1])
        return "".join(typed)

    def shuffle(self, agent, seed):
        choose = random.Random(seed)
        while self.outcomes["done"] < OPERATIONS and time.monotonic() < self._deadline:
            source, rev, lines = reading = self._read(agent, choose.choice(self._names))
            if choose.random() < 0.5:
                reading = self._read(agent, choose.choice(self._names))
            destination, to_rev, places = reading
            for number, tag in choose.sample(lines[:-1], min(len(lines) - 1, 4)):
                line, anchor = choose.choice(places)
                taken = {
                    "start_line": number,
                    "end_line": number,
                    "whole_lines": True,
                    "expect": tag,
                }
                to = {"file": destination, "rev": to_rev, "line": line, "expect": anchor}
                if (
                    self._try(agent, "move", file=source, rev=rev, ranges=[taken], to=to)
                    and choose.random() < 0.1
                ):
                    self._try(agent, "undo")

    def _read(self, agent, name):
        """The file's rev, and its numbered lines down to "end", below which the human types."""
        header, *rows = agent.call("read", file=name, max_chars=MB).split("\n")
        lines = [(int(row[0]), row[2]) for row in (row.partition("\t") for row in rows) if row[1]]
        end = next(number for number, text in lines if text == "end")
        return name, header.split()[1].removeprefix("rev="), lines[:end]

    def _try(self, agent, tool, **arguments):
        """Whether a file was changed."""
        try:
            reply = json.loads(agent.call(tool, **arguments))
            outcome = "no change" if reply["summary"].startswith("Nothing") else "done"
        except Refused as refusal:
            code = json.loads(str(refusal))["error"]["code"]
            # On a busy machine, steady typing can outrun an edit.
            assert code in ("conflict", "stale_rev", "editor_busy"), refusal
            outcome = "refused"
        with self._lock:
            self.outcomes[outcome] += 1
            if outcome == "done" and self.outcomes["done"] % (OPERATIONS // 20) == 0:
                self.samples.append(self._stage.hub_memory())
        return outcome == "done"
