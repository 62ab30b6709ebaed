"""A world in which every line has a unique mark, so that it is plain what each step must do.

The oracle here knows only sets and lists of marks. It uses none of the engine's reasoning.
"""

import asyncio
import random
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, pairwise

from tephra.engine.engine import Engine
from tephra.engine.journal.journals import Journals
from tephra.engine.session import Session, SessionOptions
from tephra.errors import TephraError
from tests.unit.scene import TOOLS, HumanBuffer

AGENTS = ("ada", "bob")


def marks(text):
    return re.findall(r"<\d+>", text)


@lru_cache(maxsize=4)
def parsed(texts):
    """By file, each mark with its whole line. No line may be doubled, or joined to another."""
    found = [marks(line) for _, text in texts for line in text.splitlines()]
    assert all(len(one) == 1 for one in found), f"a line is joined or empty: {texts}"
    assert len({one[0] for one in found}) == len(found), f"a line is doubled: {texts}"
    return {file: dict(zip(marks(text), text.splitlines(), strict=True)) for file, text in texts}


@dataclass
class Done:
    """An operation that is in force. Undoing it gives another, whose undo is the redo."""

    op: int
    agent: str
    # By mark: the line that it took out of a file, and the one that it put into a file.
    removed: dict
    added: dict
    # Its marks, and those of the lines beside them, and how many marks had been touched by then.
    near: set
    time: int
    is_move: bool
    redoable: bool = True
    before: dict = field(default_factory=dict)


class World:
    def __init__(self, root, seed):
        self.random, self.root, self.numbers = random.Random(seed), root / "project", count()
        self.root.mkdir()
        # Files have lasting ids, since their names change.
        self.names = {file: f"{file}0" for file in "abc"}
        self.ending = self.random.choice(["\n", "\n", "\r\n"])
        for file, name in self.names.items():
            text = "".join(self.line() + self.ending for _ in range(12))
            (self.root / name).write_bytes((text.rstrip() if file == "b" else text).encode())
        self.buffers, self.sessions, self.done, self.touched = {}, {}, [], []
        self.reordered = set()
        self.tally = Counter()

    def line(self):
        return f"<{next(self.numbers)}>;"

    def text(self, file):
        if file in self.buffers:
            return str(self.buffers[file].text)
        return (self.root / self.names[file]).read_bytes().decode()

    def state(self):
        return parsed(tuple((file, self.text(file)) for file in self.names))

    def note_touched(self, before):
        """Each line that came, went, changed or has a new neighbour."""

        def pairs(state):
            rows = {file: [(file, ""), *lines.items(), (file, "")] for file, lines in state.items()}
            return {pair for row in rows.values() for pair in pairwise(row)}

        near = {mark for pair in pairs(before) ^ pairs(self.state()) for mark, _ in pair}
        self.touched += near
        return near

    async def start(self):
        self.engine = Engine()
        journals = Journals(self.engine)
        for name in AGENTS:
            options = SessionOptions(cwd=self.root, home=self.root.parent, umask=0, name=name)
            self.sessions[name] = Session(options, self.engine.shared_slots)
            await journals.attach(self.sessions[name], self.root.parent / "journal")
        for file, buffer in self.buffers.items():
            self.buffers[file] = HumanBuffer(self.engine.workspace, buffer.path, str(buffer.text))

    async def stop(self):
        for session in self.sessions.values():
            await session.journal.close()
        # A killed hub looks at no file again.
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()

    async def run(self, steps):
        await self.start()
        try:
            for _ in range(steps):
                await self.step()
        finally:
            await self.stop()

    async def step(self):
        actions = {self.paste: 3, self.cut: 2, self.move: 3, self.undo: 9, self.type: 5}
        actions |= {self.open_save_or_discard: 2, self.reformat: 0.5, self.rename: 0.5}
        actions |= {self.restart: 0.3}
        await self.random.choices(list(actions), list(actions.values()))[0]()
        self.state()

    async def call(self, agent, tool, **arguments):
        return await TOOLS[tool].run(self.engine, self.sessions[agent], arguments)

    def pick(self):
        """A file, and the numbers and marks of a few of its lines."""
        file = self.random.choice(list(self.names))
        rows = list(enumerate(self.state()[file], 1))
        start = self.random.randrange(len(rows) or 1)
        return file, rows[start : start + self.random.randint(1, 3)]

    def range(self, rows):
        numbers = {"start_line": rows[0][0], "end_line": rows[-1][0], "whole_lines": True}
        return numbers | {"expect": self.whole_line(rows[0][1])}

    def point(self):
        file, rows = self.pick()
        if not rows or self.random.random() < 0.25:
            return file, {"file": self.names[file], "at": "end"}
        place = {"line": rows[0][0], "expect": self.whole_line(rows[0][1])}
        return file, {"file": self.names[file], **place}

    def whole_line(self, mark):
        return next(lines[mark] for lines in self.state().values() if mark in lines)

    async def edit(self, tool, removed, added, **arguments):
        """`removed` and `added` give the file of each mark that is to go or to come."""
        agent, before = self.random.choice(AGENTS), self.state()
        for file in sorted({*removed.values(), *added.values()}):
            await self.call(agent, "read", file=self.names[file])
        reply = await self.call(agent, tool, **arguments)
        after = self.state()
        assert (
            places(after) == {m: f for m, f in places(before).items() if m not in removed} | added
        )
        if rows(after) != rows(before):
            removed = {mark: (file, before[file][mark]) for mark, file in removed.items()}
            added = {mark: (file, after[file][mark]) for mark, file in added.items()}
            self.record(reply["op"], agent, removed, added, before, tool == "move")

    def record(self, op, agent, removed, added, before, is_move, redoable=True):
        self.touched += [*removed, *added]
        self.reordered |= {*removed} if is_move else set()
        near = self.note_touched(before) | {*removed, *added}
        self.done.append(
            Done(op, agent, removed, added, near, len(self.touched), is_move, redoable, before)
        )

    async def paste(self):
        new = [self.line() for _ in range(self.random.randint(1, 3))]
        (file, target), removed = self.point(), {}
        if "line" in target and self.random.random() < 0.3:
            target, removed = target | {"whole_lines": True}, {marks(target["expect"])[0]: file}
        target["text"] = "".join(f"{line}\n" for line in new)
        await self.edit(
            "paste", removed, dict.fromkeys(marks("".join(new)), file), targets=[target]
        )

    async def cut(self):
        file, rows = self.pick()
        if rows:
            removed = {mark: file for _, mark in rows}
            await self.edit("cut", removed, {}, file=self.names[file], ranges=[self.range(rows)])

    async def move(self):
        (file, rows), (to, target) = self.pick(), self.point()
        if rows and not (to == file and target.get("line") in dict(rows)):
            removed, added = ({mark: one for _, mark in rows} for one in (file, to))
            ranges = [self.range(rows)]
            await self.edit("move", removed, added, file=self.names[file], ranges=ranges, to=target)

    async def undo(self):
        if not self.done:
            return
        done, before = self.random.choice(self.done[-6:]), self.state()
        texts = list(map(self.text, self.names))
        self.tally["undos"] += 1
        try:
            reply = await self.call(done.agent, "undo", op=done.op)
        except TephraError as error:
            assert error.code == "conflict" and list(map(self.text, self.names)) == texts, error
            untouched = done.near.isdisjoint(self.touched[done.time :])
            assert not (untouched and done.redoable), f"{error} {done} {before}"
            self.tally["refused"] += 1
            if self.random.random() < 0.7:
                self.done.remove(done)
            return
        self.done.remove(done)
        self.check_undone(done, before, reply)

    def check_undone(self, done, before, reply):
        after, story = self.state(), f"{done} {before} {self.state()} {reply}"
        was, now, notes = places(before), places(after), " ".join(reply["notes"])
        carried = "went back with" in notes
        own = {*done.removed, *done.added}
        moved_along = {mark for mark in was if mark not in own and was[mark] != now.get(mark)}
        assert set(now) - own == set(was) - own and (carried or not moved_along), story
        for mark in own:
            # A moved line that the human deleted stays deleted if the rest goes back edited.
            if not (carried and mark not in was):
                assert now.get(mark) == done.removed.get(mark, [None])[0], story
        for mark, file in now.items():
            kept = mark in was and (carried or mark not in own or mark not in done.added)
            assert after[file][mark] == (
                before[was[mark]][mark] if kept else done.removed[mark][1]
            ), story
        for mark, (file, line) in done.added.items():
            # No typing is thrown away with a line.
            assert carried or before[file].get(mark, line) == line, story
        gone = [mark for mark, (file, _) in done.added.items() if was.get(mark) != file]
        back = [mark for mark, (file, _) in done.removed.items() if was.get(mark) == file]
        assert "taken back" not in notes or gone or back or done.is_move, story
        for file in self.names:
            steady = [mark for mark in after[file] if mark not in own]
            assert carried or steady == [mark for mark in before[file] if mark not in own], story
            known = [m for m in after[file] if m in done.before[file] and m not in self.reordered]
            assert carried or known == [m for m in done.before[file] if m in known], story
        self.reordered |= set(now) if carried else set()
        own |= moved_along
        removed = {m: (was[m], before[was[m]][m]) for m in own if m in was and m not in back}
        added = {m: (now[m], after[now[m]][m]) for m in own if m in now and m not in back}
        if "taken back" not in notes:
            removed |= {m: (was[m], before[was[m]][m]) for m in back if done.is_move}
            added |= {m: (now[m], after[now[m]][m]) for m in back if done.is_move}
        self.touched += own
        if rows(before) == rows(after) or (carried and not moved_along):
            self.note_touched(before)
        else:
            redoable = not (done.is_move and "taken back" in notes)
            self.record(reply["op"], done.agent, removed, added, before, done.is_move, redoable)

    async def type(self):
        """As editors send it: Enter precedes a line's ending, and `dd` may take the one above."""
        if not self.buffers:
            return await self.open_save_or_discard()
        file = self.random.choice(list(self.buffers))
        before, buffer, text = self.state(), self.buffers[file], self.text(file)
        found = list(re.finditer(r"([^\r\n]+)(\r?\n|$)", text))
        if not found:
            return None
        line, ending = self.random.choice(found), self.ending
        start, end = line.span(1)
        match self.random.choice(["End Enter", "O", "dd", "comment", "indent", "append"]):
            case "End Enter":
                buffer.type(end, "", ending)
                self.press(buffer, end + len(ending), self.line())
            case "O":
                buffer.type(start, "", ending)
                self.press(buffer, start, self.line())
            case "dd" if start and (not line[2] or self.random.random() < 0.3):
                buffer.type(start - len(ending), ending + line[1], "")
            case "dd":
                buffer.type(start, line[0], "")
            case "append":
                self.press(buffer, end, " x")
            case prefix:
                self.press(buffer, start, "# " if prefix == "comment" else "\t")
        return self.note_touched(before)

    def press(self, buffer, start, keys):
        for offset, key in enumerate(keys, start):
            buffer.type(offset, "", key)

    async def open_save_or_discard(self):
        file, workspace = self.random.choice(list(self.names)), self.engine.workspace
        path, before = self.root / self.names[file], self.state()
        if file not in self.buffers:
            self.buffers[file] = HumanBuffer(workspace, path, self.text(file))
            return
        elsewhere = {mark for mark, other in places(before).items() if other != file}
        elsewhere |= {
            m for one in self.done for m, (other, _) in one.removed.items() if other != file
        }
        # Discarding a move's source would double its text, through no fault of Tephra's.
        if self.random.random() < 0.8 or elsewhere & set(marks(path.read_text())):
            path.write_bytes(self.text(file).encode())
            workspace.saved(self.buffers[file])
            if self.random.random() < 0.6:
                return
        workspace.closed(self.buffers.pop(file))
        self.outside_change(file, before)

    async def reformat(self):
        """Another program rewrites some lines of a closed file, or sorts them."""
        (file, picked), before = self.pick(), self.state()
        if picked and file not in self.buffers:
            text, lines = self.text(file), list(before[file].values())
            part = slice(picked[0][0] - 1, picked[-1][0])
            sorts = self.random.random() < 0.5
            lines[part] = sorted(lines[part]) if sorts else [f"{line} " for line in lines[part]]
            text = self.ending.join(lines) + self.ending * text.endswith("\n")
            (self.root / self.names[file]).write_bytes(text.encode())
            self.outside_change(file, before)

    def outside_change(self, file, before):
        """A diff cannot tell which of the lines that changed places are the ones that moved."""
        self.note_touched(before)
        now = list(self.state()[file])
        if [mark for mark in now if mark in before[file]] != [m for m in before[file] if m in now]:
            self.touched += now
            self.reordered |= set(now)
        self.reordered |= set(now) - set(before[file])

    async def rename(self):
        file = self.random.choice(list(self.names))
        if file not in self.buffers:
            paths = {
                "source_path": self.names[file],
                "destination_path": f"{file}{next(self.numbers)}",
            }
            await self.call(self.random.choice(AGENTS), "file_ops", action="move", **paths)
            self.names[file] = paths["destination_path"]

    async def restart(self):
        """Like a kill, this loses all but the journal, which is written before each reply."""
        await self.stop()
        await self.start()


def places(state):
    return {mark: file for file, lines in state.items() for mark in lines}


def rows(state):
    return {file: list(lines.items()) for file, lines in state.items()}
