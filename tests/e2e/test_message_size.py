"""A message over the limit is refused under its own id, and nobody holds the whole of it."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tephra import __version__
from tephra.relay import framing, wire
from tests.support import TEPHRA
from tests.support.raw import INITIALIZE, Peer, RawRelay, dial, line
from tests.support.ways_in import HttpServer

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

MIB = 1 << 20
HEAD = b'{"method":"tools/call","params":{"name":"peek","arguments":{"id":8,"slot":"'
TAIL = b'"}},"jsonrpc":"2.0","id":7}\n'
MESSAGE = [HEAD, *[b"x" * MIB] * 150, TAIL]


def peak(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


@contextmanager
def holding_no_more_than_the_limit(pid):
    Path(f"/proc/{pid}/clear_refs").write_text("5")  # Forgets the peak so far.
    before = peak(pid)
    yield
    # The limit is 65 MiB, and the allocator may keep up to 32 more.
    assert peak(pid) - before < 110


def code_of(reply):
    assert reply["id"] == 7
    return reply["result"]["structuredContent"]["error"]["code"]


def assert_refuses_and_goes_on(peer, pid):
    with holding_no_more_than_the_limit(pid):
        for piece in MESSAGE:
            peer.link.sendall(piece)
        assert code_of(peer.receive()) == "too_large"
    assert peer.ask("tools/list")["result"]["tools"]


def test_an_agent_s_relay(hub):
    with RawRelay(hub, "mcp") as relay:
        assert_refuses_and_goes_on(relay.handshake(), relay.process.pid)


def test_the_hub(hub, project):
    options = {"cwd": str(project.root), "home": "/", "umask": 0o22}
    greeting = {"kind": "mcp", "protocol": 1, "version": __version__, "options": options}
    with Peer("mcp", dial(hub)) as peer:
        peer.link.sendall(line(greeting))
        pid = peer.receive()["pid"]
        peer.ask("initialize", INITIALIZE)
        assert_refuses_and_goes_on(peer, pid)


def test_an_editor_s_relay(hub):
    with RawRelay(hub, "lsp") as relay:
        relay.handshake()
        message = [HEAD, *[b"x" * MIB] * 201, TAIL]
        with holding_no_more_than_the_limit(relay.process.pid):
            for piece in [b"Content-Length: %d\r\n\r\n" % sum(map(len, message)), *message]:
                relay.link.sendall(piece)
            while "method" in (reply := relay.receive()):
                pass
        assert reply["id"] == 7
        assert "200 MiB" in reply["error"]["message"]
        assert "result" in relay.ask("tephra/sync")


def test_the_hub_skips_what_no_editor_s_relay_would_send(hub):
    greeting = {"kind": "lsp", "protocol": 1, "editor": "editor-1-00000000"}
    with Peer("lsp", dial(hub)) as peer:
        peer.link.sendall(line(greeting))
        pid = json.loads(peer.stream.readline())["pid"]
        peer.ask("initialize", {"processId": None, "capabilities": {}})
        with holding_no_more_than_the_limit(pid):
            for piece in [b"Content-Length: %d\r\n\r\n" % (201 * MIB), *[b"x" * MIB] * 201]:
                peer.link.sendall(piece)
            assert "result" in peer.ask("tephra/sync")


async def test_http(hub, project):
    async def pieces():
        for piece in MESSAGE:
            yield piece

    with HttpServer(hub, project.root) as server:
        async with server.client() as client:
            await client.get(f"{server.url}/nothing")
            with holding_no_more_than_the_limit(server.process.pid):
                reply = await client.post(server.url, content=pieces())
    assert code_of(reply.json()) == "too_large"


@pytest.mark.parametrize(("flags", "limit"), [([], 65), (["--max-file-size", str(40 * MIB)], 81)])
def test_the_command_line_stops_reading_at_the_limit(hub, project, flags, limit):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    command, sent = [TEPHRA, "call", "peek", "-", *flags], 0
    with subprocess.Popen(command, env=hub.env, cwd=project.root, **pipes) as process:
        with suppress(BrokenPipeError):
            for piece in MESSAGE:
                sent += process.stdin.write(piece)
        error = json.loads(process.stdout.read())["error"]
    assert error["code"] == "too_large"
    assert f"{limit} MiB" in error["message"]
    assert sent < (limit + 2) * MIB


def test_a_file_of_the_largest_size_fits_however_it_is_escaped():
    message = framing.Collector(wire.client_limit())
    for _ in range(32):
        message.add(b"\\u00e9" * MIB)
    assert len(message.finish()) == 6 * 32 * MIB
