"""An agent client's side of `tephra hook`."""

import asyncio
import json
from contextlib import asynccontextmanager
from itertools import count

from tests.support.hub import PATIENCE, TEPHRA

# Before a tool, and after it.
EVENTS = {
    "claude-code": ("PreToolUse", "PostToolUse"),
    "codex": ("PreToolUse", "PostToolUse"),
    "cursor": ("preToolUse", "postToolUse"),
    "gemini": ("BeforeTool", "AfterTool"),
    "opencode": ("tool.execute.before", "tool.execute.after"),
}


class Hooks:
    def __init__(self, hub, folder, client="claude-code"):
        self.client = client
        self.folder = folder
        self.env = hub.env | {"TEPHRA_HOOK_TIMEOUT_MS": str(PATIENCE * 1000)}
        self._calls = count()

    async def run(self, given: bytes):
        """The hook's reply, or None if it is silent. It must not fail."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        process = await asyncio.create_subprocess_exec(
            TEPHRA, "hook", self.client, env=self.env, cwd=self.folder, **pipes
        )
        reply, complaint = await asyncio.wait_for(process.communicate(given), PATIENCE)
        assert (process.returncode, complaint) == (0, b"")
        return json.loads(reply) if reply else None

    async def send(self, event, **fields):
        common = {"hook_event_name": event, "session_id": str(self.folder), "cwd": str(self.folder)}
        return await self.run(json.dumps(common | fields).encode())

    async def before(self, tool, **arguments):
        return await self.send(EVENTS[self.client][0], tool_name=tool, tool_input=arguments)

    async def after(self, tool, **arguments):
        return await self.send(EVENTS[self.client][1], tool_name=tool, tool_input=arguments)

    @asynccontextmanager
    async def around(self, tool, **arguments):
        """The body does the tool's work, and neither hook may have anything to say."""
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": next(self._calls) + 1}
        before, after = EVENTS[self.client]
        assert await self.send(before, **call) is None
        yield
        assert await self.send(after, **call) is None
