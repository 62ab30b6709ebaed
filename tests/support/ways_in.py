"""Agents that come in by HTTP or by the command line, with the same methods as `Agent`."""

import asyncio
import json
import re
import subprocess
from contextlib import asynccontextmanager
from uuid import uuid4

import httpx2
from mcp.client.streamable_http import streamable_http_client

from tests.support.agent import Agent, Reading, Refusal
from tests.support.hub import PATIENCE, TEPHRA


class HttpServer:
    """`tephra mcp --http`, on a free port."""

    def __init__(self, hub, cwd, *flags, token=""):
        self.hub = hub
        self.process = subprocess.Popen(
            [TEPHRA, "mcp", "--http", "0", *flags],
            cwd=cwd,
            env=hub.env | {"TEPHRA_TOKEN": token},
            stdout=subprocess.PIPE,
            text=True,
        )
        self.banner = self.process.stdout.readline() + self.process.stdout.readline()
        self.url, port = re.search(r"http://127\.0\.0\.1:(\d+)/mcp", self.banner).group(0, 1)
        self.port = int(port)
        self.token = token or self.banner.split()[-1]
        self.headers = {"Authorization": f"Bearer {self.token}"}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)

    def client(self):
        # The server is on this machine, so no proxy is wanted and no certificate is loaded.
        return httpx2.AsyncClient(
            headers=self.headers, timeout=PATIENCE, trust_env=False, verify=False
        )

    @asynccontextmanager
    async def agent(self, **options):
        agent = await _HttpAgent(self, **options).connect()
        try:
            yield agent
        finally:
            await agent.close()


class _HttpAgent(Agent):
    def __init__(self, server, **options):
        super().__init__(server.hub, None, **options)
        self._http = server

    @asynccontextmanager
    async def _transport(self):
        async with (
            self._http.client() as client,
            streamable_http_client(self._http.url, http_client=client) as streams,
        ):
            yield streams


class ShellAgent(Agent):
    """Runs `tephra call` for each call."""

    def __init__(self, hub, cwd, *flags, name=None):
        self._hub, self._cwd = hub, cwd
        self._flags = ["--name", name or uuid4().hex, *flags]

    async def call(self, tool, /, **arguments):
        command = ["call", tool, json.dumps(arguments, ensure_ascii=False), *self._flags]
        done = await asyncio.to_thread(self._hub.run, *command, cwd=self._cwd)
        assert done.stderr == ""
        self.last_reply = done.stdout.removesuffix("\n")
        if tool == "read" and done.returncode == 0:
            return Reading.parse(self.last_reply)
        result = json.loads(self.last_reply)
        assert done.returncode == ("error" in result)
        if done.returncode:
            raise Refusal(result["error"])
        return result
