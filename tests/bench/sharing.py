"""One hub for everyone: what a keystroke costs it, and what one client can do to another."""

import os
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from statistics import median, quantiles

from tests.bench.client import Refused, interleaved, milliseconds
from tests.bench.report import Row
from tests.bench.stage import MB, Counter, replace_line, staged
from tests.bench.typist import Typist

PLAIN_PYGLS = """
from pygls.lsp.server import LanguageServer
server = LanguageServer("plain", "1")
server.feature("tephra/sync")(lambda params: None)
server.start_io()
"""
BURST = 50


def keystroke(scratch):
    def burst(typist):
        def keys():
            for _ in range(BURST):
                typist.type(50_000, "k")
            typist.ask("tephra/sync", {})

        return milliseconds(keys) / BURST

    with staged(scratch) as stage, ExitStack() as running:
        path = stage.write(
            "big.txt", "".join(f"value_{n} = compute({n}, 'some text')\n" for n in range(100_000))
        )
        ours = running.enter_context(Typist.on(stage, path))
        theirs = running.enter_context(
            Typist([sys.executable, "-c", PLAIN_PYGLS], os.environ, path)
        )
        agent = running.enter_context(stage.agent())
        # Once an agent has read the file, each keystroke is logged too.
        agent.call("read", file="big.txt", end_line=1)
        times = interleaved({"ours": partial(burst, ours), "pygls": partial(burst, theirs)}, 9)
        assert ours.lines[50_000] in agent.call(
            "read", file="big.txt", start_line=50_001, end_line=50_001
        )
    yield Row(
        "A keystroke, 100,000 lines", times["ours"], "ms", times["pygls"], "pygls's mirror", 0.1
    )


def neighbours(scratch):
    with staged(scratch) as stage, stage.agent() as agent, stage.agent() as other:
        small = Counter(stage.root / "small.py", 40_000)

        large = Counter(stage.root / "large.py", 30 * MB)
        yield beside("edits of 30 MB", partial(replace_line, other, large), agent, small)
        large.check()

        path = stage.write("open.txt", "top\n")
        with Typist.on(stage, path) as editor:
            editor.hung = True

            def stuck():
                with suppress(Refused):
                    other.call(
                        "paste", file=path.name, targets=[{"line": 1, "expect": "top", "text": "x"}]
                    )

            yield beside("a hung editor", stuck, agent, small)


def beside(job, action, agent, counter):
    """Quiet and busy stretches take turns, since the machine's speed drifts."""

    def small_edits(count):
        return [milliseconds(partial(replace_line, agent, counter)) for _ in range(count)]

    quiet, busy = [], []
    for _ in range(10):
        quiet += small_edits(100)
        with meanwhile(action):
            busy += small_edits(200)
    counter.check()
    p99 = quantiles(busy, n=100)[-1]
    return Row(f"A small edit beside {job}, p99", p99, "ms", median(quiet), "usual median", 10)


@contextmanager
def meanwhile(action):
    done = threading.Event()

    def repeat():
        while not done.is_set():
            action()

    (thread := threading.Thread(target=repeat)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()
