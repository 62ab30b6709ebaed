"""An engine in this process, with agents that call the real tools and a human with a buffer."""

import asyncio

from tephra.engine.call import Call
from tephra.engine.engine import Engine
from tephra.engine.session import Session, SessionOptions
from tephra.text.change import Change, Edit
from tephra.text.text import Text
from tephra.tools import core, files, lines
from tephra.tools.wording.summaries import summarize
from tephra.workspace.editor_interface import Buffer, Editor, Landing

TOOLS = core.TOOLS.tools | files.TOOLS.tools | lines.TOOLS.tools


class Scene:
    def __init__(self, root):
        self.root = root.resolve()
        self.engine = Engine()
        self.loop = asyncio.new_event_loop()
        self.buffers = {}

    def close(self):
        if tasks := asyncio.all_tasks(self.loop):
            for task in tasks:
                task.cancel()
            self.loop.run_until_complete(asyncio.wait(tasks))
        self.loop.close()

    def agent(self):
        """A function that calls a tool and returns its reply, or raises `TephraError`."""
        options = SessionOptions(cwd=self.root, home=self.root.parent, umask=0o022)
        self.engine.open_session(session := Session(options, self.engine.shared_slots))

        def call(name, **arguments):
            return self.loop.run_until_complete(TOOLS[name].run(self.engine, session, arguments))

        return call

    def human(self, action, *arguments, **more):
        """Await `action(call, ...)` with a call of the human's."""
        session = Session.of_human("editor", [self.root], [], self.engine.shared_slots)
        call = Call(self.engine, session, "undo", summarize)
        return self.loop.run_until_complete(action(call, *arguments, **more))

    def text(self, name):
        buffer = self.buffers.get(name)
        return str(buffer.text) if buffer else (self.root / name).read_bytes().decode()

    def write(self, name, text):
        (self.root / name).write_bytes(text.encode())

    def open(self, name):
        self.buffers[name] = HumanBuffer(self.engine.workspace, self.root / name, self.text(name))

    def save(self, name):
        self.write(name, self.text(name))
        self.engine.workspace.saved(self.buffers[name])

    def save_and_close(self, name):
        self.save(name)
        self.engine.workspace.closed(self.buffers.pop(name))


class Human(Editor):
    def warn_disk_changed(self, file):
        raise AssertionError(file)

    async def review(self, agent, summary, proposals):
        raise AssertionError(summary)


class HumanBuffer(Buffer):
    def __init__(self, workspace, path, text):
        super().__init__(Human(), path, Text.of(text))
        self.workspace = workspace
        workspace.opened(self)

    def type(self, start, old, new):
        before, change = self.text, Change.of([Edit(start, old, new)])
        self.text = before.apply(change)
        self.workspace.typed(self, before, change)

    async def attempt(self, change, reverts, deadline, late):
        self.text = self.text.apply(change)
        with self.workspace.documents.using(self.path) as document:
            return Landing(document.record(change, self.text, reverts), self.text)

    async def prepare(self, *, stale):
        return True

    async def save(self, text):
        return False

    def found_clean(self):
        pass

    def disk_written(self):
        raise AssertionError("the disk was written beneath an up-to-date buffer")
