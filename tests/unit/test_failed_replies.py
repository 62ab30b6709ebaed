import pytest

from tephra.engine.transaction import outcome
from tephra.errors import TephraError


def test_an_edit_whose_reply_fails_can_be_undone(scene, monkeypatch):
    scene.write("a", "one\n")
    agent = scene.agent()
    with monkeypatch.context() as patch, pytest.raises(TephraError) as raised:
        patch.setattr(outcome, "shifts", lambda *_: 1 / 0)
        agent("paste", file="a", targets=[{"line": 1, "expect": "one", "text": "pasted\n"}])
    assert (raised.value.code, scene.text("a")) == ("outcome_unknown", "pasted\none\n")
    assert agent("history")["operations"][0]["summary"] == "paste 1 line into a"
    agent("undo")
    assert scene.text("a") == "one\n"
