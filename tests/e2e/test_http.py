"""`tephra mcp --http`, through the SDK's client and through bare requests."""

import asyncio
import socket
import sys
from pathlib import Path

import pytest

from tests.support import ERAS, at, lines, refused, until
from tests.support.raw import INITIALIZE, kill_hub
from tests.support.ways_in import HttpServer

pytestmark = pytest.mark.xdist_group("http")

ACCEPT = {"Accept": "application/json, text/event-stream"}
OPENING = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": INITIALIZE}
LISTING = {"jsonrpc": "2.0", "id": 2, "method": "tools/list"}


@pytest.fixture(scope="module")
def server(shared_hub, tmp_path_factory):
    """Its root holds every test's project, so tests name files by their whole paths."""
    with HttpServer(shared_hub, tmp_path_factory.getbasetemp()) as server:
        yield server


async def post(server, message, **headers):
    async with server.client() as client:
        return await client.post(server.url, json=message, headers=ACCEPT | headers)


async def open_session(server):
    return {"Mcp-Session-Id": (await post(server, OPENING)).headers["Mcp-Session-Id"]}


@pytest.mark.parametrize("era", ERAS)
async def test_each_session_has_its_own_slots_and_undo(server, project, era):
    file = project.write("a.txt", "one\ntwo\n")
    async with server.agent(era=era) as first, server.agent(era=era) as second:
        await first.cut(file, lines(1, 1, "one"))
        assert "default" not in await second.slots()
        await refused("nothing_to_undo", second.undo())
        await second.copy(file, lines(1, 1, "two"))
        assert (await first.slot(), await second.slot()) == ("one\n", "two\n")
        await first.undo()
    assert project.text("a.txt") == "one\ntwo\n"


async def test_a_session_is_an_agent_like_any_other(server, hub, project, agent, editor):
    def is_connected(status):
        return "remote" in [entry["name"] for entry in status["agents"]]

    file = project.write("a.txt", "one\ntwo\n")
    buffer = await editor.open("a.txt")
    async with server.agent(client_name="remote") as remote:
        assert remote.client.instructions == agent.client.instructions
        assert (await remote.client.list_tools()).tools == (await agent.client.list_tools()).tools
        await remote.cut(file, lines(1, 1, "one"))
        assert buffer.text == "two\n"
        assert is_connected(hub.status())
    await until(lambda: asyncio.to_thread(hub.status), lambda status: not is_connected(status))


async def test_a_large_text_goes_both_ways(server, project):
    text = ("é" * 63 + "\n") * 50_000
    async with server.agent() as agent:
        await agent.paste(project / "big.txt", at(1, text=text), create=True)
        await agent.copy(project / "big.txt", lines(1, 50_000, "é"))
        assert (await agent.call("peek", slot="default", max_chars=len(text)))["text"] == text


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Authorization", "", 401),
        ("Authorization", "Bearer", 401),
        ("Authorization", "Bearer {token}x", 401),
        ("Authorization", "Basic {token}", 401),
        ("Authorization", "Bearer é", 401),
        ("Authorization", "bearer {token}", 200),
        ("Host", "tephra.example:{port}", 421),
        ("Host", "localhost.example", 421),
        ("Host", "localhost:{port}", 200),
        ("Origin", "https://tephra.example", 403),
        ("Origin", "http://localhost:1", 403),
        ("Origin", "null", 403),
        ("Origin", "http://127.0.0.1:{port}", 200),
    ],
)
async def test_every_request_needs_the_token_and_a_local_name(server, header, value, status):
    changed = {header: value.format(token=server.token, port=server.port).encode()}
    session = await open_session(server)
    assert (await post(server, LISTING, **session, **changed)).status_code == status
    if status != 200:
        refusal = await post(server, OPENING, **changed)
        assert (refusal.status_code, "Mcp-Session-Id" in refusal.headers) == (status, False)
    async with server.client() as client:
        ending = await client.delete(server.url, headers=session | changed)
        assert ending.status_code == status
        await client.delete(server.url, headers=session)
    assert (await post(server, LISTING, **session)).status_code == 404


async def test_a_request_outside_a_session_opens_none(server):
    for message in (LISTING, [], {"jsonrpc": "2.0", "method": "notifications/initialized"}):
        reply = await post(server, message)
        assert reply.status_code == 400
        session = {"Mcp-Session-Id": reply.headers["Mcp-Session-Id"]}
        assert (await post(server, LISTING, **session)).status_code == 404
    reply = await post(server, LISTING, **{"MCP-Protocol-Version": "2026-07-28"})
    assert "2025-11-25" in reply.json()["error"]["data"]["supported"]
    async with server.client() as client:
        assert (await client.post(f"{server.url}x", json=OPENING)).status_code == 404


def test_a_body_over_the_limit_is_refused_before_it_is_sent(server):
    head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\nContent-Length: {}"
    with socket.create_connection(("127.0.0.1", server.port)) as link:
        link.sendall(head.format(server.token, 201 << 20).encode() + b"\r\n\r\n")
        assert link.recv(100).startswith(b"HTTP/1.1 413")


async def test_a_cancelled_call_s_request_ends(server, project, editor):
    file = project.write("a.txt", "one\n")
    await editor.open("a.txt")
    session = await open_session(server)
    arguments = {"file": str(file), "ranges": [lines(1, 1, "one")]}
    # An id of its own, as MCP requires: the hub's answer can still arrive after the cancellation.
    params = {"name": "cut", "arguments": arguments}
    call = {"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": params}

    async def cancel_first(editor, edit):
        cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 3}}
        await post(server, cancel, **session)
        await calling
        return editor.apply(edit)

    editor.script(cancel_first)
    calling = asyncio.create_task(post(server, call, **session))
    assert (await calling).json()["error"]["message"] == "Request cancelled"
    assert (await post(server, LISTING, **session)).json()["result"]["tools"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_it_listens_on_loopback_only(server):
    tables = [path for path in map(Path, ("/proc/net/tcp", "/proc/net/tcp6")) if path.exists()]
    rows = [row.split() for path in tables for row in path.read_text().splitlines()]
    listening = [
        row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{server.port:04X}")
    ]
    assert listening == [f"0100007F:{server.port:04X}"]


def test_what_keeps_it_from_starting_is_explained(server, private_hub):
    busy = private_hub.run("mcp", "--http", server.port)
    assert (busy.returncode, busy.stdout) == (1, "")
    assert f"port {server.port}: Address already in use" in busy.stderr
    private_hub.env["TEPHRA_TOKEN"] = "two words"
    assert "TEPHRA_TOKEN must be" in private_hub.run("mcp", "--http", "0").stderr


async def test_a_given_token_and_flags_hold_and_a_session_outlives_the_hub(private_hub, project):
    project.write("a.txt", "one\n")
    with HttpServer(private_hub, project.root, "--read-only", token="open-sesame") as server:
        assert "sesame" not in server.banner
        async with server.agent() as agent:
            await refused("permission_denied", agent.cut("a.txt", lines(1, 1, "one")))
            kill_hub(private_hub)
            assert (await agent.read("a.txt")).lines[1] == "one"
