"""Two agents and typing, in any mix. Taking back a run is undoing its operations, newest first."""

import random
import sys
from contextlib import closing, suppress

import pytest

from tephra.engine.history import undo
from tephra.engine.runs import keep_or_undo
from tephra.engine.runs.keep_or_undo import RunConflict, Scope, hunk_id
from tephra.engine.runs.net_change import net_change
from tephra.errors import Refusal, TephraError
from tephra.text import timeline
from tests.unit.scene import Scene
from tests.unit.test_undoing_everything import Walk, tree

# In the later ones, file operations rely on each other in rarer ways.
SEEDS = [*range(24), 55, 60, 65, 101, 115]
ORIGINALS = {
    "a.txt": "".join(f"a{n} é\n" if n % 5 else "same\n" for n in range(30)),
    "d/b.txt": "".join(f"b{n}\r\n" for n in range(20)),
    "d/e/c.txt": "\n".join(f"c{n}" for n in range(10)),
    "open.txt": "".join(f"o{n}\n" if n % 4 else "\n" for n in range(30)),
}
pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="only there can the trash be a scratch folder"
)


class Mix(Walk):
    """The same seed gives the same history. `run` is the first agent's."""

    def __init__(self, folder, seed):
        for name, text in ORIGINALS.items():
            (path := folder / "project" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        super().__init__(Scene(folder / "project"), seed)
        self.scene.open("open.txt")
        self.scene.buffers["open.txt"].type(0, "", "unsaved\n")
        ours, theirs = self.call, self.scene.agent()
        ours("paste", file="a.txt", targets=[{"at": "end", "text": "first\n"}])
        self.run = next(self.scene.engine.runs.newest_first())
        edits = [self.paste, self.cut, self.move, self.replace, self.replace, self.undo]
        on_files = [self.copy, self.rename, self.delete, self.make_folder, self.convert]
        for self.turn in range(self.random.randrange(4, 24)):  # noqa: B020
            self.call = theirs if self.random.random() < 0.2 else ours
            with suppress(TephraError, IndexError):
                self.random.choice([*edits * 2, *on_files * (seed % 2), *[self.type] * 3])()

    def close(self):
        self.scene.close()

    def replace(self):
        file, targets = self.file(), {}
        for _ in range(self.random.randrange(1, 4)):
            line, old = self.line(file)
            new = self.random.choice(["same\n", f"new {self.turn}\n", f"x\nnew {self.turn}\n"])
            targets[line] = {"line": line, "whole_lines": True, "expect": old, "text": new}
        self.call("paste", file=file, targets=list(targets.values()))

    def undo(self):
        undone = self.call("undo")
        if self.random.random() < 0.5:
            self.call("undo", op=undone["op"])

    def type(self):
        buffer = self.scene.buffers["open.txt"]
        start = self.random.randrange(len(buffer.text))
        old, new = self.random.choice([(0, "t"), (0, "\n"), (0, "typed\n"), (1, ""), (1, "u")])
        buffer.type(start, buffer.text[start : start + old], new)

    def state(self):
        return tree(self.scene.root), self.scene.text("open.txt")

    def take_back(self, run=None, scope=Scope(), **more):  # noqa: B008
        """The undo, or None if it was refused."""
        before = self.state()
        try:
            outcome, _ = self.scene.human(keep_or_undo.take_back, run or self.run, scope, **more)
        except RunConflict as refusal:
            assert refusal.conflicts
            assert self.state() == before
            return None
        return self.scene.engine.history.get(outcome.op)

    def one_by_one(self, run=None):
        """Whether every undo went through."""
        try:
            for operation in reversed((run or self.run).pending):
                self.scene.human(undo.undo, operation)
        except Refusal:
            return False
        return True

    def net(self):
        return self.scene.human(net_change, self.run)


async def live_text(call, document):
    return (await call.view(call.session.file_at(document.path))).text


@pytest.fixture
def twins(tmp_path, seed):
    with closing(Mix(tmp_path / "a", seed)) as one, closing(Mix(tmp_path / "b", seed)) as other:
        assert one.state() == other.state()
        yield one, other


@pytest.mark.parametrize("seed", SEEDS)
def test_a_run_is_its_operations_newest_first_or_is_refused(twins):
    mix, twin = twins
    if not mix.run.pending:
        return
    before, net = mix.state(), mix.net()
    for file in net.files:
        assert file.before.apply(file.change) == file.after
    undone, one_by_one = mix.take_back(), twin.one_by_one()
    assert bool(undone) == one_by_one
    if undone:
        assert mix.state() == twin.state()
        for file in net.files:
            if file.content == "text" and file.kind != "created":
                assert str(mix.scene.human(live_text, file.document)) == str(file.before)
        assert (mix.run.undone, mix.net().files) == (True, [])

        mix.scene.human(undo.undo, undone)
        assert mix.state() == before
        assert mix.take_back()
        assert mix.state() == twin.state()

        # The other agent's work can still be taken back, from around what has gone.
        ours, theirs = ([*one.scene.engine.runs.newest_first()] for one in twins)
        for run, same in zip(ours, theirs, strict=True):
            if run.pending and mix.take_back(run) and twin.one_by_one(same):
                assert mix.state() == twin.state()


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_a_condensed_log_gives_the_same_or_a_refusal(twins, monkeypatch):
    monkeypatch.setattr(timeline, "_MAX_CONDENSED", 2)
    mix, twin = twins
    if mix.run.pending and mix.take_back():
        assert twin.one_by_one()
        assert mix.state() == twin.state()


@pytest.mark.parametrize("seed", SEEDS)
def test_hunk_by_hunk_in_any_order_is_the_whole(twins, seed):
    mix, twin = twins
    if not mix.run.pending or not twin.take_back():
        return
    choose, refusals = random.Random(seed).choice, 0
    while (files := mix.net().files) and refusals < 5:
        file = choose(files)
        hunk = choose([None, *map(hunk_id, file.hunks), *map(hunk_id, file.hunks)])
        # A name may have to be vacated first, or a folder emptied.
        refusals += not mix.take_back(scope=Scope(file.path, hunk))
    assert seed % 2 or not refusals
    assert not mix.run.pending or mix.take_back()
    assert mix.state() == twin.state()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_rest_leaves_only_what_is_tied_to_a_conflict(tmp_path, seed):
    with closing(Mix(tmp_path, seed)) as mix:
        if (net := mix.net()).blocked and mix.take_back(rest=True):
            assert mix.net().edits == net.with_tied(net.blocked)
