"""Starting, editing and moving, side by side with the other servers."""

import os
import time
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from tests.bench import peers
from tests.bench.client import Mcp, interleaved, milliseconds
from tests.bench.report import Row, against_best
from tests.bench.stage import MB, SHAPES, Counter, python_source, replace_line, staged
from tests.support.hub import TEPHRA, Hub

BARE = "a bare rewrite"


def start(scratch):
    def first_answer(connect):
        began = time.perf_counter()
        with connect():
            return (time.perf_counter() - began) * 1000

    def listing(connect):
        began = time.perf_counter()
        with connect() as server:
            assert server.ask("tools/list")["tools"]
            return (time.perf_counter() - began) * 1000

    def cold_start():
        with Hub() as hub:
            began = time.perf_counter()
            with Mcp([TEPHRA, "mcp", "--root", scratch], hub.env) as agent:
                assert agent.ask("tools/list")["tools"]
                listed = (time.perf_counter() - began) * 1000
                agent.call("peek")  # So that no hub is still starting in the next turn.
                return listed

    with staged(scratch) as stage:
        starters = {peer.name: partial(peer.start, stage.root) for peer in peers.install(scratch)}
        listings = {name: partial(listing, go) for name, go in starters.items()}
        starters["Tephra"] = stage.agent
        warm = interleaved({name: partial(first_answer, go) for name, go in starters.items()}, 15)
        cold = interleaved(listings | {"Tephra": cold_start}, 11)
    yield against_best("Start to first answer, hub running", "ms", warm, 0.25)
    yield against_best("Start to `tools/list`, no hub yet", "ms", cold, 1.0)


def edit(scratch):
    for shape in SHAPES:
        small = _edit_times(scratch, 40_000, rounds=300, shape=shape)
        del small[BARE]
        usual = shape == "functions"
        row = against_best(
            "One edit, 40 KB of Python" if usual else f"… {shape}", "ms", small, 1.25
        )
        yield row if usual else replace(row, contenders={})
    large = _edit_times(scratch, 9 * MB, rounds=21)
    bare = large.pop(BARE)
    yield against_best("One edit, 9 MB", "ms", large, 0.4)
    yield Row("One edit, 9 MB", large["Tephra"], "ms", bare, BARE, 1.5)


def _edit_times(scratch, size, rounds, shape="functions"):
    def timed(counter, action):
        elapsed = milliseconds(partial(action, counter))
        counter.check()
        return elapsed

    def by_peer(peer, server, counter):
        peer.replace(server, counter.path, counter.line, *counter.advance())

    with staged(scratch) as stage, ExitStack() as servers:
        agent = servers.enter_context(stage.agent())
        actions = {"Tephra": partial(replace_line, agent)}
        for peer in peers.install(scratch):
            actions[peer.name] = partial(
                by_peer, peer, servers.enter_context(peer.start(stage.root))
            )
        actions[BARE] = _bare_rewrite
        contenders = {
            name: partial(timed, Counter(stage.root / f"{n}.py", size, shape), action)
            for n, (name, action) in enumerate(actions.items())
        }
        return interleaved(contenders, rounds)


def _bare_rewrite(counter):
    old, new = counter.advance()
    temporary = counter.path.with_suffix(".tmp")
    with temporary.open("wb") as stream:
        stream.write(counter.path.read_bytes().replace(old.encode(), new.encode(), 1))
        stream.flush()
        os.fsync(stream.fileno())
    temporary.replace(counter.path)


def move(scratch):
    body = "".join(f"    total += weight({n}) * items[{n}].size\n" for n in range(198))
    text = f"def tally(items, total=0):\n{body}    return total\n"
    head, above = python_source(2_000), "def main():\n"
    lines = (head.count("\n") + 1, head.count("\n") + 200)

    def by_tephra(agent, source, lines, text, destination, above):
        taken = {"start_line": lines[0], "end_line": lines[1], "whole_lines": True}
        to = {"file": destination.name, "line": 1, "expect": "def main"}
        agent.call("move", file=source.name, ranges=[taken | {"expect": "def tally"}], to=to)

    written = {}
    with staged(scratch) as stage:
        movers = {
            peer.name: (partial(peer.start, stage.root), peer.move)
            for peer in peers.install(scratch)
        }
        for name, (connect, action) in (movers | {"Tephra": (stage.agent, by_tephra)}).items():
            source = stage.write("util.py", head + text)
            destination = stage.write("main.py", f"{above}    pass\n")
            with connect() as server:
                action(server, source, lines, text, destination, above)
                written[name] = server.written
            assert (source.read_text(), destination.read_text()) == (
                head,
                f"{text}{above}    pass\n",
            )
    yield against_best("Characters written to move 200 lines", "", written, 1 / 40)
