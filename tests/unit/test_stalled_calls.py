"""A read passes the edits that an editor holds up, and only those."""

import asyncio

from tephra.engine import parallel_calls
from tephra.engine.parallel_calls import CallsInFlight, Claims
from tephra.workspace.roots import Roots


async def test_a_read_waits_again_once_the_editor_has_answered(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel_calls, "_STALL_SECONDS", 0)
    calls, roots, done = CallsInFlight(), Roots([tmp_path]), []

    async def edit(name, files, gate, *, in_editor=False):
        async with calls.turn(roots, lambda: Claims(writes=files)) as turn:
            if in_editor:
                turn.goes_to_an_editor()
            await gate.wait()
            done.append(name)

    async def read():
        async with calls.turn(roots, lambda: Claims(reads=["c"])):
            done.append("read")

    answered, written = asyncio.Event(), asyncio.Event()
    held = asyncio.create_task(edit("held", ["a"], answered, in_editor=True))
    second = asyncio.create_task(edit("second", ["a", "b"], written))
    third = asyncio.create_task(edit("third", ["b", "c"], written))
    await asyncio.create_task(read())
    answered.set()
    await held
    reading = asyncio.create_task(read())
    await asyncio.sleep(0)
    written.set()
    await asyncio.gather(reading, second, third)
    assert done == ["read", "held", "second", "third", "read"]
