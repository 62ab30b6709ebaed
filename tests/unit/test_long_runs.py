"""A long run in one file costs in step with its length, whatever else has happened there."""

import random
from contextlib import closing

import pytest

from tephra.engine.runs import keep_or_undo
from tephra.engine.runs.net_change import net_change
from tephra.text.change import Change
from tests.unit.scene import Scene


def played(scene, count, meanwhile):
    """The run, and the text that should be left without it."""
    rows = [f"row {n}." for n in range(4 * count)]
    scene.write("a.txt", "typed:\n" + "".join(f"{row}\n" for row in rows))
    scene.open("a.txt")
    buffer, ours, theirs = scene.buffers["a.txt"], scene.agent(), scene.agent()
    keys = 0

    def press(times):
        nonlocal keys
        for _ in range(times):
            buffer.type(len("typed:"), "", "k")
        keys += times

    for n in random.Random(1).sample(range(count), count):
        press(2)
        target = {"find": rows[4 * n], "whole_lines": True, "text": f"ours {n}\n"}
        ours("paste", file="a.txt", targets=[target])
        if meanwhile == "another agent":
            theirs(
                "paste", file="a.txt", targets=[{"find": rows[4 * n + 2], "text": f"theirs {n}"}]
            )
            rows[4 * n + 2] = f"theirs {n}"
    press(20 * count if meanwhile == "much typing" else 0)
    if meanwhile == "discarded":
        scene.engine.workspace.closed(scene.buffers.pop("a.txt"))
        keys = 0
    run = min(scene.engine.runs.newest_first(), key=lambda one: one.number)
    return run, f"typed:{'k' * keys}\n" + "".join(f"{row}\n" for row in rows)


@pytest.mark.parametrize("meanwhile", ["another agent", "much typing", "discarded"])
def test_its_work_grows_with_its_length(tmp_path, monkeypatch, meanwhile):
    calls, work = [], {}
    for name in ("map", "compose"):
        real = getattr(Change, name)
        monkeypatch.setattr(Change, name, lambda *given, real=real: calls.append(1) or real(*given))
    for count in (30, 120):
        (root := tmp_path / str(count)).mkdir()
        with closing(Scene(root)) as scene:
            run, wanted = played(scene, count, meanwhile)
            calls.clear()
            scene.human(net_change, run)
            work[count] = len(calls)
            if meanwhile != "discarded":
                scene.human(keep_or_undo.take_back, run, keep_or_undo.Scope())
            assert scene.text("a.txt") == wanted
    assert work[120] < 8 * work[30]
