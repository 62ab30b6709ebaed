"""A look at a file's old name, still under way when its rename is reported, changes no history."""

import pytest

from tephra.workspace import workspace as module
from tephra.workspace.snapshot import FileRef


@pytest.mark.parametrize("looked_at", ["m", "n"])
@pytest.mark.parametrize("seen_missing", [False, True])
@pytest.mark.parametrize("threads_before", [0, 1])
def test_undo_follows_the_rename(looked_at, seen_missing, threads_before, scene, monkeypatch):
    scene.write("m", "one\n")
    agent, workspace = scene.agent(), scene.engine.workspace
    agent("paste", file="m", targets=[{"line": 1, "expect": "one", "text": "pasted\n"}])
    old, new = scene.root / "m", scene.root / "n"
    old.rename(new)
    if seen_missing:
        scene.loop.run_until_complete(workspace.snapshot(FileRef(old, "m")))
    blocking, waits = module.blocking, []

    async def report_meanwhile(work):
        result = await blocking(work)
        waits.append(work)
        if len(waits) == threads_before + 1:
            workspace.renamed(old, new)
        return result

    async def look():
        await workspace.snapshot(FileRef(scene.root / looked_at, looked_at))
        return len(waits) > threads_before

    with monkeypatch.context() as patch:
        patch.setattr(module, "blocking", report_meanwhile)
        assert scene.loop.run_until_complete(look())
    scene.write("n", "pasted\none\ntyped\n")
    agent("undo")
    assert scene.text("n") == "one\ntyped\n"
