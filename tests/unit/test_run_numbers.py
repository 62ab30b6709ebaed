"""A prompt starts a new run."""

from tephra.engine.engine import Engine
from tephra.hub.hooks import Hooks


async def test_each_prompt_of_each_conversation_starts_a_run(tmp_path):
    hooks = Hooks(engine := Engine())

    async def send(conversation, phase, **more):
        event = {"client": "codex", "home": "/", "cwd": str(tmp_path), "folder": str(tmp_path)}
        event["deadline"] = float("inf")
        await hooks.answer(event | {"conversation": conversation, "phase": phase, **more}, 1)

    for number, conversation in enumerate(["a", "a", "b"]):
        await send(conversation, "prompt")
        await send(conversation, "before", action="edit", files=["file"])
        (tmp_path / "file").write_text(f"{number}\n")
        await send(conversation, "after", action="edit", files=["file"])
    assert [one.run for one in engine.history.newest_first()] == [3, 2, 1]
