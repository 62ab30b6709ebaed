"""Random edits, undos and restarts: an undo takes back its own lines and no others, or refuses."""

import random

import pytest

from tephra.engine.engine import Engine
from tephra.engine.journal.journals import Journals
from tephra.engine.session import Session, SessionOptions
from tephra.errors import TephraError
from tephra.tools.core import TOOLS

NAMES = ("ada", "bob")


class World:
    """Every line is unique, so it is plain what each operation added and removed."""

    def __init__(self, root, seed):
        self.random = random.Random(seed)
        self.root, self.file = root, root / "a"
        self.file.write_text("".join(f"first {number}\n" for number in range(12)))
        self.sessions = {}
        self.standing = []
        self.undone = 0

    def lines(self):
        return self.file.read_text().splitlines(keepends=True)

    async def close(self):
        for session in self.sessions.values():
            await session.journal.close()

    async def restart(self, _=None):
        await self.close()
        if not self.sessions or self.random.random() < 0.7:
            self.engine = Engine()
            self.journals = Journals(self.engine)
        for name in self.random.sample(NAMES, 2):
            options = SessionOptions(cwd=self.root, home=self.root.parent, umask=0, name=name)
            self.sessions[name] = Session(options, self.engine.shared_slots)
            await self.journals.attach(self.sessions[name], self.root / "journal")

    async def call(self, name, tool, **arguments):
        return await TOOLS.tools[tool].run(self.engine, self.sessions[name], arguments)

    async def edit(self, turn):
        name, before = self.random.choice(NAMES), self.lines()
        line = self.random.randrange(len(before))
        target = {"line": line + 1, "expect": before[line], "text": f"new {turn}\n"}
        target |= self.random.choice([{}, {"whole_lines": True}, {"whole_lines": True, "text": ""}])
        await self.call(name, "read", file="a")
        result = await self.call(name, "paste", file="a", targets=[target])
        after = set(self.lines())
        self.standing.append((name, result["op"], after - set(before), set(before) - after))

    async def edit_outside(self, turn):
        lines = self.lines()
        lines.insert(self.random.randrange(len(lines) + 1), f"outside {turn}\n")
        self.file.write_text("".join(lines))

    async def undo(self, _):
        if not self.standing:
            return
        name, op, added, removed = chosen = self.random.choice(self.standing[-4:])
        before = self.lines()
        try:
            await self.call(name, "undo", op=op)
        except TephraError as error:
            assert (error.code, self.lines()) == ("conflict", before)
            return
        self.standing.remove(chosen)
        self.undone += 1
        after = self.lines()
        assert sorted(after) == sorted(set(before) - added | removed)
        assert [line for line in after if line not in removed] == [
            line for line in before if line not in added | removed
        ]


@pytest.mark.parametrize("seed", range(8))
async def test_undo_is_exact_or_refuses(tmp_path, seed):
    world = World(tmp_path.resolve(), seed)
    await world.restart()
    actions = [world.edit, world.undo, world.edit_outside, world.restart]
    try:
        for turn in range(80):
            await world.random.choices(actions, [4, 3, 1, 2])[0](turn)
    finally:
        await world.close()
    assert world.undone >= 5


async def test_a_file_that_no_resumed_operation_edited_leaves_the_journal(tmp_path, monkeypatch):
    monkeypatch.setattr("tephra.engine.journal.store.RESUMED_OPERATIONS", 2)
    world = World(tmp_path.resolve(), 0)
    await world.restart()
    for name in ("old", "kept", "newest"):
        target = {"line": 1, "text": f"{name} secret\n"}
        await world.call("ada", "paste", file=name, targets=[target], create=True)
    await world.restart()
    await world.close()
    stored = (tmp_path / "journal").read_bytes()
    assert b"old secret" not in stored
    assert b"kept secret" in stored
