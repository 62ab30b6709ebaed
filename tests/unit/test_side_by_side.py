"""Two agents on stale revisions, a typing human and another program, in any order.

Every line is unique, so the test needs no coordinates to know what should have happened.
"""

import re
import shutil
import tempfile
from dataclasses import dataclass
from itertools import combinations, count, permutations
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from tephra.errors import TephraError
from tests.unit.scene import Scene

FILES = ("a", "b")
files, agents, picks = st.sampled_from(FILES), st.integers(0, 1), st.integers(0, 1000)


@dataclass
class Reading:
    rev: str
    lines: list
    # How many lines had been disturbed by then.
    time: int


@dataclass
class Done:
    op: int
    agent: int
    before: dict
    removed: set
    added: set
    near: set
    time: int


class SideBySide(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scene = Scene(Path(tempfile.mkdtemp()))
        self.tags = count()
        for name in FILES:
            self.scene.write(name, "".join(self.line("old") for _ in range(24)))
        self.scene.open("a")
        self.agents = [self.scene.agent(), self.scene.agent()]
        self.disturbed = []
        self.done = []
        self.moved = set()
        self.readings = {}
        for agent in (0, 1):
            for name in FILES:
                self.read(agent, name)

    def teardown(self):
        self.scene.close()
        shutil.rmtree(self.scene.root)

    def line(self, author):
        return f"{author}-{next(self.tags)};\n"

    def state(self):
        return {name: self.scene.text(name).splitlines(keepends=True) for name in FILES}

    def note_disturbance(self, before):
        """Each line that came, went, or has a new neighbour."""

        def pairs(state):
            return {p for n, ls in state.items() for p in zip([n, *ls], [*ls, n], strict=True)}

        near = {line for pair in pairs(before) ^ pairs(self.state()) for line in pair}
        self.disturbed += near
        return near

    def quiet(self, lines, since):
        return set(lines).isdisjoint(self.disturbed[since:])

    def attempt(self, agent, tool, must_succeed, **arguments):
        before = self.state()
        try:
            reply = self.agents[agent](tool, **arguments)
        except TephraError as error:
            assert error.code in ("conflict", "overlap"), error
            assert not must_succeed, f"nothing near it had changed: {error}"
            assert self.state() == before
            return None
        return reply

    def edit(self, agent, tool, must_succeed, removed, added, **arguments):
        before = self.state()
        if reply := self.attempt(agent, tool, must_succeed, **arguments):
            near = self.note_disturbance(before) | set(removed)
            self.disturbed += removed
            if self.state() != before:
                time = len(self.disturbed)
                self.done.append(Done(reply["op"], agent, before, {*removed}, {*added}, near, time))
        return reply

    def some_lines(self, agent, name, pick, length):
        reading = self.readings[agent, name]
        start = pick % len(reading.lines)
        lines = reading.lines[start : start + length]
        address = {"start_line": start + 1, "end_line": start + len(lines), "whole_lines": True}
        return reading, lines, address | {"expect": lines[0]}

    @rule(agent=agents, name=files)
    def read(self, agent, name):
        rev = re.search(r"rev=(\w+)", self.agents[agent]("read", file=name))[1]
        if lines := self.state()[name]:
            self.readings[agent, name] = Reading(rev, lines, len(self.disturbed))

    @rule(agent=agents, name=files, pick=picks, length=st.integers(1, 3))
    def cut(self, agent, name, pick, length):
        reading, lines, address = self.some_lines(agent, name, pick, length)
        before, quiet = self.state(), self.quiet(lines, reading.time)
        if self.edit(agent, "cut", quiet, lines, [], file=name, rev=reading.rev, ranges=[address]):
            assert "".join(lines) in "".join(before[name])
            assert self.state() == before | {name: [x for x in before[name] if x not in lines]}

    @rule(agent=agents, name=files, pick=picks, replace=st.booleans())
    def paste(self, agent, name, pick, replace):
        reading, (anchor,), address = self.some_lines(agent, name, pick, 1)
        before, new = self.state(), self.line(f"agent{agent}")
        target = {
            "line": address["start_line"],
            "expect": anchor,
            "whole_lines": replace,
            "text": new,
        }
        quiet, removed = self.quiet([anchor], reading.time), [anchor] * replace
        if self.edit(
            agent, "paste", quiet, removed, [new], file=name, rev=reading.rev, targets=[target]
        ):
            after = self.state()
            if replace:
                assert after == before | {name: [new if x == anchor else x for x in before[name]]}
                assert new in after[name]
            else:
                self.check_landed([new], name, anchor, before)

    @rule(agent=agents, name=files, to=files, pick=picks, spot=picks, length=st.integers(1, 3))
    def move(self, agent, name, to, pick, spot, length):
        reading, lines, address = self.some_lines(agent, name, pick, length)
        there, (anchor,), point = self.some_lines(agent, to, spot, 1)
        if anchor in lines:
            return
        before = self.state()
        quiet = self.quiet(lines, reading.time) and self.quiet([anchor], there.time)
        place = {"file": to, "rev": there.rev, "line": point["start_line"], "expect": anchor}
        arguments = {"file": name, "rev": reading.rev, "ranges": [address], "to": place}
        if self.edit(agent, "move", quiet, lines, lines, **arguments):
            assert "".join(lines) in "".join(before[name])
            self.moved |= set(lines)
            self.check_landed(lines, to, anchor, before)

    def check_landed(self, lines, name, anchor, before):
        def others(state):
            return {n: [x for x in ls if x not in lines] for n, ls in state.items()}

        after = self.state()
        assert others(after) == others(before)
        assert [x for ls in after.values() for x in ls if x in lines] == lines
        stayed = anchor in before[name] and anchor not in self.moved
        assert "".join([*lines, anchor] if stayed else lines) in "".join(after[name])

    @precondition(lambda self: self.done)
    @rule(pick=picks)
    def undo(self, pick):
        done = self.done[-1 - pick % len(self.done)]
        before = self.state()
        quiet = self.quiet(done.near, done.time)
        if not (reply := self.attempt(done.agent, "undo", quiet, op=done.op)):
            return
        self.done.remove(done)
        self.note_disturbance(before)
        self.disturbed += done.removed
        after, own = self.state(), done.removed | done.added
        if any("went back with those edits" in note for note in reply.get("notes", ())):
            assert not quiet
            self.check_carried(done, before, after)
            return
        for name in FILES:
            assert [x for x in after[name] if x not in own] == [
                x for x in before[name] if x not in own
            ]
            restored = [x for x in done.before[name] if x in done.removed]
            assert [x for x in after[name] if x in own] == restored
            steady = [x for x in after[name] if x in done.before[name] and x not in self.moved]
            assert steady == [x for x in done.before[name] if x in steady]

    def check_carried(self, done, before, after):
        """Lines added to moved text go back with it, and those deleted from it stay deleted."""
        old, new = ([x for name in FILES for x in state[name]] for state in (before, after))
        assert sorted(new) == sorted(old)
        for name in FILES:
            own = [x for x in done.before[name] if x in done.removed and x in old]
            assert [x for x in after[name] if x in done.removed] == own
            earlier = [x for x in done.before[name] if x in old and x not in self.moved]
            assert [x for x in after[name] if x in earlier] == earlier
        self.moved |= set(new).difference(*done.before.values())

    @rule(name=files, pick=picks, removes=st.integers(0, 2), adds=st.integers(0, 2))
    def someone_else_edits(self, name, pick, removes, adds):
        """The human if the file is open, keystroke by keystroke; otherwise another program."""
        before = self.state()
        lines, start = before[name], pick % (len(before[name]) + 1)
        head, old = "".join(lines[:start]), "".join(lines[start : start + removes])
        buffer = self.scene.buffers.get(name)
        new = "".join(self.line("human" if buffer else "program") for _ in range(adds))
        if buffer:
            buffer.type(len(head), old, "")
            for typed, key in enumerate(new):
                buffer.type(len(head) + typed, "", key)
        else:
            self.scene.write(name, head + new + "".join(lines[start + removes :]))
        self.note_disturbance(before)

    @rule(name=files, stays_open=st.booleans())
    def open_save_or_close(self, name, stays_open):
        if name not in self.scene.buffers:
            self.scene.open(name)
        elif stays_open:
            self.scene.save(name)
        else:
            self.scene.save_and_close(name)


TestSideBySide = SideBySide.TestCase
TestSideBySide.settings = settings(max_examples=80, stateful_step_count=40)


@pytest.mark.parametrize("cuts", list(permutations("xyz")))
def test_neighbours_cut_in_any_order_come_back_in_order(scene, cuts):
    for undos in permutations(cuts):
        agent, ops = scene.agent(), {}
        scene.write("a", "top\nx\ny\nz\nend\n")
        for name in cuts:
            line = scene.text("a").split().index(name) + 1
            whole = {"start_line": line, "end_line": line, "whole_lines": True, "expect": name}
            ops[name] = agent("cut", file="a", ranges=[whole])["op"]
        for name in undos:
            agent("undo", op=ops[name])
            assert all(a < b for a, b in combinations(scene.text("a").split()[1:-1], 2))
        assert scene.text("a") == "top\nx\ny\nz\nend\n"
