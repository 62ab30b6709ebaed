"""An editor with a plugin, as docs/protocol.md describes one. It never saves for the hub."""

import asyncio
from collections import defaultdict

from tests.support.editor import Editor
from tests.support.hub import PATIENCE, until

_NOTIFICATIONS = ("status", "reviewEnded", "activity", "marks", "reset", "reload")


class Plugin(Editor):
    """`await new_editor(kind=Plugin)` connects one."""

    def __init__(self, *arguments, settings=None, **options):
        super().__init__(*arguments, settings={"plugin": 1, **(settings or {})}, **options)
        self.heard = defaultdict(list)
        """The params of each `tephra/` notification, by the rest of its name."""
        self.prepared = []
        self.asked_to_save = []
        self._reviews = asyncio.Queue()

        for name in _NOTIFICATIONS:
            self.client.feature(f"tephra/{name}")(self._listener(name))

        @self.client.feature("tephra/review")
        async def review(params):
            self._reviews.put_nowait((params, answer := asyncio.Future()))
            return {"accepted": await answer}

        @self.client.feature("tephra/prepare")
        def prepare(params):
            self.prepared.append(params.uri)
            return {"route": "buffer"}

        @self.client.feature("tephra/save")
        def save(params):
            self.asked_to_save.append(params.uri)
            return {"saved": False}

    def _listener(self, name):
        return lambda params: self.heard[name].append(params)

    async def review(self):
        """The next review, and a function that answers it."""
        params, answer = await asyncio.wait_for(self._reviews.get(), PATIENCE)
        return params, answer.set_result

    async def status(self, is_ready=lambda status: True):
        return (await self.hears("status", lambda all: all and is_ready(all[-1])))[-1]

    async def hears(self, name, is_ready=bool):
        async def heard():
            return self.heard[name]

        return await until(heard, is_ready)

    async def suspend(self, suspended=True):
        self.client.protocol.notify("tephra/suspended", {"suspended": suspended})
        await self.sync()
