"""An agent: the MCP SDK's client talking to `tephra mcp`."""

import asyncio
import json
import re
import sys
from dataclasses import dataclass

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import Implementation

from tests.support.hub import PATIENCE, TEPHRA

# The SDK's mode for each era: with `initialize`, and the later one without it.
ERAS = {"handshake": "legacy", "discovery": "auto"}


def lines(start, end, expect, **more):
    """A range of whole lines."""
    return span(start, end, expect, whole_lines=True, **more)


def span(start, end, expect, **more):
    """A range that stops short of its last line ending."""
    return {"start_line": start, "end_line": end, "expect": expect, **more}


def at(line, expect=None, **more):
    """A target of `paste`, or the `to` of `move`."""
    return {"line": line, **({} if expect is None else {"expect": expect}), **more}


def shifted(report, old_lines):
    """Where one file's entry in a result says that untouched lines are now."""

    def delta(line):
        passed = [shift["delta"] for shift in report["shifts"] if shift["from_line"] <= line]
        return passed[-1] if passed else 0

    return [line + delta(line) for line in old_lines]


class Refusal(Exception):
    """A tool's error result."""

    def __init__(self, error):
        super().__init__(json.dumps(error, ensure_ascii=False)[:2000])
        self.error = error


async def refused(code, call):
    """Await a call that must fail with `code`, or with one of a set of codes. Return its error."""
    try:
        result = await call
    except Refusal as refusal:
        error = refusal.error
    else:
        raise AssertionError(f"expected {code}, but the call succeeded: {result}")
    assert error["code"] in ({code} if isinstance(code, str) else code), error
    assert error["message"]
    return error


@dataclass
class Reading:
    """The reply to `read`, taken apart."""

    raw: str
    rev: str
    line_count: int
    via: str
    unsaved: bool
    lines: dict

    @classmethod
    def parse(cls, raw):
        header, *rows = raw.split("\n")
        fields = dict(re.findall(r" (\w+)=(\S+)", header))
        numbered = (re.fullmatch(r"(\d+)\t(.*)", row) for row in rows)
        return cls(
            raw=raw,
            rev=fields["rev"],
            line_count=int(fields["line_count"]),
            via=fields["via"],
            unsaved="unsaved" in header.split()[1:],
            lines={int(row[1]): row[2] for row in numbered if row},
        )


class Agent:
    """Each tool returns its JSON result or raises `Refusal`."""

    def __init__(self, hub, cwd, *flags, era="discovery", client_name="test-agent", env=None):
        self._server = StdioServerParameters(
            command=TEPHRA, args=["mcp", *map(str, flags)], cwd=cwd, env=hub.env | (env or {})
        )
        self._mode = ERAS[era]
        self._info = Implementation(name=client_name, version="1")
        self._leave = asyncio.Event()
        self.client = None
        self.last_reply = None
        """The text of the latest reply, as a model would see it."""

    async def connect(self):
        connected = asyncio.get_running_loop().create_future()
        # The SDK must be entered and left in one task, and pytest's fixtures use several.
        self._session = asyncio.create_task(self._stay(connected))
        await asyncio.wait([connected, self._session], return_when=asyncio.FIRST_COMPLETED)
        if not connected.done():
            self._session.result()
        return self

    def _transport(self):
        return stdio_client(self._server, errlog=sys.stderr)

    async def _stay(self, connected):
        async with Client(
            self._transport(),
            mode=self._mode,
            client_info=self._info,
            read_timeout_seconds=PATIENCE,
        ) as self.client:
            connected.set_result(None)
            await self._leave.wait()

    async def close(self):
        self._leave.set()
        await self._session

    async def call(self, tool, /, **arguments):
        reply = await self.client.call_tool(tool, arguments)
        [content] = reply.content
        self.last_reply = content.text
        if tool == "read" and not reply.is_error:
            return Reading.parse(content.text)
        # Some clients show the model only the text, others only the structured form.
        result = json.loads(content.text)
        assert result == reply.structured_content
        assert reply.is_error == ("error" in result)
        if reply.is_error:
            raise Refusal(result["error"])
        return result

    async def read(self, file, **more):
        return await self.call("read", file=str(file), **more)

    async def copy(self, file, *ranges, **more):
        return await self.call("copy", file=str(file), ranges=list(ranges), **more)

    async def cut(self, file, *ranges, **more):
        return await self.call("cut", file=str(file), ranges=list(ranges), **more)

    async def paste(self, file, *targets, **more):
        """`file` may be None when each target names its own."""
        default = {} if file is None else {"file": str(file)}
        return await self.call("paste", targets=list(targets), **default, **more)

    async def move(self, file, *ranges, to, **more):
        return await self.call("move", file=str(file), ranges=list(ranges), to=to, **more)

    async def undo(self, op=None):
        return await self.call("undo", **({} if op is None else {"op": op}))

    async def history(self, **more):
        return (await self.call("history", **more))["operations"]

    async def slot(self, name="default"):
        """The text in one slot."""
        return (await self.call("peek", slot=name))["text"]

    async def slots(self):
        """The slots that `peek` lists, by name."""
        return {entry["slot"]: entry for entry in (await self.call("peek"))["slots"]}
