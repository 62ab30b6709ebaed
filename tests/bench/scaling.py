"""Ten times the job should cost about ten times as much, whether the call succeeds or fails."""

import json
from functools import partial
from statistics import median

from tests.bench.client import Refused, milliseconds
from tests.bench.report import Row
from tests.bench.stage import MB, staged

ITEM = 100


def scaling(scratch):
    jobs = {"ranges": ((MB, 1_000), (MB, 10_000)), "file": ((3 * MB, 100), (30 * MB, 100))}
    for what, sizes in jobs.items():
        for shape, one_line, failing in (
            ("", False, False),
            (", failing anchors", False, True),
            (", one line", True, False),
            (", one line, failing anchors", True, True),
        ):
            (small, small_peak), (large, large_peak) = (
                _cost(scratch, *size, one_line, failing) for size in sizes
            )
            yield Row(f"10 × the {what}{shape}: time", large, "ms", small, "a tenth", 12)
            yield Row(
                f"10 × the {what}{shape}: memory", large_peak, "MB", small_peak, "a tenth", 12
            )


def occurrences(scratch):
    """One target with `all`, over 10,000 and 100,000 occurrences."""
    with staged(scratch) as stage, stage.agent() as agent:

        def time_of(count, ending, attempt):
            text = "".join(f"old {n}{ending}" for n in range(count))
            path = stage.write(f"{count}-{len(ending)}-{attempt}.txt", text)
            targets = [{"find": "old", "all": True, "text": "fresh"}]
            elapsed = milliseconds(partial(agent.call, "paste", file=path.name, targets=targets))
            assert path.read_bytes() == text.replace("old", "fresh").encode()
            return elapsed

        for shape, ending in (("", "\r\n"), (", one line", " ")):
            small, large = (
                median(time_of(count, ending, attempt) for attempt in range(3))
                for count in (10_000, 100_000)
            )
            yield Row(f"10 × the occurrences{shape}: time", large, "ms", small, "a tenth", 12)


def _cost(scratch, size, ranges, one_line, failing):
    """The median time of one cut, on a file that the hub has not seen, and its peak memory."""
    count = size // ITEM
    items = [f"<{n}>".ljust(ITEM - 1, ".") + (" " if one_line else "\n") for n in range(count)]
    chosen = range(0, count, count // ranges)

    def address(n):
        line, char = (1, n * ITEM + 1) if one_line else (n + 1, 1)
        place = {
            "start_line": line,
            "end_line": line,
            "start_char": char,
            "end_char": char + ITEM - 2,
        }
        return place | {"expect": f"<{n}?" if failing else f"<{n}>", "slot": str(n)}

    def cut(agent, name):
        try:
            agent.call("cut", file=name, ranges=addresses)
        except Refused as refusal:
            assert failing and len(json.loads(str(refusal))["error"]["problems"]) == ranges

    addresses, times = list(map(address, chosen)), []
    after = "".join(
        item[-1] if n in chosen and not failing else item for n, item in enumerate(items)
    )
    with staged(scratch) as stage, stage.agent() as agent:
        stage.write("warm", "warm\n")
        agent.call("cut", file="warm", ranges=[{"start_line": 1, "end_line": 1, "expect": "warm"}])
        idle = stage.hub_memory()
        for attempt in range(5):
            path = stage.write(f"{attempt}.txt", "".join(items))
            times.append(milliseconds(partial(cut, agent, path.name)))
            assert path.read_text() == after
            if attempt == 0:
                peak = stage.hub_memory("VmHWM") - idle
    return median(times), peak
