"""An edit that typing outruns is tried again, at the cost of the new keystrokes alone."""

import re

from tephra.text.change import Change


def test_a_retry_does_not_go_over_the_typing_since_its_rev_again(scene, monkeypatch):
    scene.write("a", "one\ntwo\nend\n")
    scene.open("a")
    buffer, agent = scene.buffers["a"], scene.agent()
    rev = re.search(r"rev=(\w+)", agent("read", file="a"))[1]
    for _ in range(300):
        buffer.type(0, "", "k")
    composed, at_each_try, compose, attempt = [], [], Change.compose, buffer.attempt

    async def outrun(*arguments):
        at_each_try.append(len(composed))
        return buffer.type(0, "", "\n") if len(at_each_try) < 6 else await attempt(*arguments)

    monkeypatch.setattr(Change, "compose", lambda *both: composed.append(1) or compose(*both))
    monkeypatch.setattr(buffer, "attempt", outrun)
    two = {"start_line": 2, "end_line": 2, "whole_lines": True, "expect": "two"}
    agent("cut", file="a", rev=rev, ranges=[two])
    assert scene.text("a") == "\n" * 5 + "k" * 300 + "one\nend\n"
    assert at_each_try[-1] - at_each_try[1] < 300
