"""Large messages to and from an editor: what they cost, and what other agents feel of them."""

import itertools
from functools import partial
from statistics import median

from tests.bench.client import milliseconds
from tests.bench.report import Row
from tests.bench.sharing import beside
from tests.bench.stage import MB, Counter, staged
from tests.bench.typist import Typist, framed, opening


def replacements(scratch):
    """One `paste` with `all`, on every line of an open buffer."""
    with staged(scratch) as stage, stage.agent() as agent, stage.agent() as other:
        small = Counter(stage.root / "small.py", 40_000)

        def cost(count, measure=_median_time):
            path = stage.write(f"{count}.txt", _lines(count))
            words = itertools.pairwise(itertools.cycle(["old", "new"]))

            def replace_all():
                old, new = next(words)
                agent.call(
                    "paste", file=path.name, targets=[{"find": old, "all": True, "text": new}]
                )
                assert editor.text == _lines(count, new)

            with Typist.on(stage, path) as editor:
                return measure(replace_all)

        few, many, most = map(cost, (500, 5_000, 10_000))
        busy = cost(5_000, lambda action: beside("5,000 replacements", action, other, small))
    yield Row("5,000 replacements in an open buffer", many, "ms", few, "500", 12)
    yield Row("10,000 replacements in an open buffer", most, "ms", few, "500", 24)
    yield busy


def stalls(scratch):
    with staged(scratch) as stage, stage.agent() as agent:
        small, path = Counter(stage.root / "small.py", 40_000), stage.write("a.txt", _lines(5_000))
        line = "Un café coûte 2 €, et la crème brûlée un peu plus, à ce que l'on dit ici.\n"
        legacy, text = stage.root / "legacy.txt", line * (17 * MB // len(line))
        legacy.write_bytes(text.encode("cp1252"))
        closing = {"textDocument": {"uri": legacy.as_uri()}}
        jobs = {
            "opens 17 MB of cp1252": [
                opening(legacy, text) + framed(method="textDocument/didClose", params=closing)
            ],
            "changes 5,000 ranges": [_on_each_line(path, 5_000, word) for word in ("new", "old")],
        }
        with Typist.on(stage, path) as editor:
            agent.call("read", file=path.name, end_line=1)

            def send(messages):
                editor.write(next(messages))
                editor.ask("tephra/sync", {})

            for job, messages in jobs.items():
                action = partial(send, itertools.cycle(messages))
                yield beside(f"an editor that {job}", action, agent, small)
            assert " 4999 " in agent.call("read", file=path.name, start_line=5_000)


def _lines(count, word="old"):
    return "".join(f"{word} {n} and the rest of its line\n" for n in range(count))


def _on_each_line(path, count, word):
    changes = [
        {"range": {"start": {"line": n, "character": 0}, "end": {"line": n, "character": 3}}}
        | {"text": word}
        for n in reversed(range(count))
    ]
    params = {"textDocument": {"uri": path.as_uri(), "version": 2}, "contentChanges": changes}
    return framed(method="textDocument/didChange", params=params)


def _median_time(action):
    return median(milliseconds(action) for _ in range(7))
