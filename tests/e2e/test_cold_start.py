"""An agent learns what Tephra offers without waiting for a hub, and learns what a hub would say."""

import json
from pathlib import Path

import pytest
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from tephra import catalog
from tephra.mcp.write_catalog import compiled
from tests.support import ERAS, lines, refused
from tests.support.raw import INITIALIZE, RawRelay, StandInHub, line, until

ENVELOPE = {
    "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
}


@pytest.fixture
def no_hub(private_hub):
    """A runtime folder that no hub will use, until it is made private."""
    private_hub.runtime_dir.mkdir()
    private_hub.runtime_dir.chmod(0o755)
    return private_hub


def replies(hub, flags, requests):
    script = b"".join(
        line({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        for number, (method, params) in enumerate(requests)
    )
    output = hub.run("mcp", *flags, input=script.decode()).stdout
    return sorted(map(json.loads, output.splitlines()), key=lambda reply: reply["id"])


@pytest.mark.parametrize("name", catalog.TOOL_SETS)
def test_the_catalog_is_up_to_date(name):
    stored = json.loads(Path(catalog.path_of(name)).read_bytes())
    assert stored == compiled(name), "Run `python -m tephra.mcp.write_catalog`."


@pytest.mark.parametrize("version", [*HANDSHAKE_PROTOCOL_VERSIONS, "1999-01-01", None])
@pytest.mark.parametrize(
    "flags", ["", "--tools all", "--tools files,core --read-only", "--tools instructions"]
)
def test_a_relay_alone_answers_as_a_hub_does(shared_hub, no_hub, flags, version):
    lists = ["tools/list", *(["prompts/list"] if flags.endswith(("all", "instructions")) else [])]
    if version:
        opening = ("initialize", INITIALIZE | {"protocolVersion": version})
        requests = [opening, *((method, {}) for method in (*lists, "ping"))]
    else:
        requests = [(method, ENVELOPE) for method in ("server/discover", *lists)]
    with RawRelay(shared_hub, "mcp", *flags.split()) as relay:
        # Only a hub can refuse this, so what follows is the hub's own.
        relay.ask("no/such/method", {} if version else ENVELOPE)
        by_hub = [relay.ask(*request, id=number) for number, request in enumerate(requests)]
    assert all("result" in reply for reply in by_hub)
    assert replies(no_hub, flags.split(), requests) == by_hub


def test_a_hub_that_hangs_delays_only_calls(private_hub):
    with StandInHub(private_hub) as hubs, RawRelay(private_hub, "mcp") as relay:
        relay.handshake().send("tools/call", {"name": "cut"}, id="cancelled")
        relay.send("tools/call", {"name": "peek"}, id="wanted")
        relay.send("notifications/cancelled", {"requestId": "cancelled"})
        assert relay.ask("tools/list")["result"]["tools"]
        with hubs.accept("mcp") as hub:
            opening, initialized, call = (hub.receive() for _ in range(3))
            assert (opening["params"], initialized["method"], call["id"]) == (
                INITIALIZE,
                "notifications/initialized",
                "wanted",
            )
            hub.send(id=opening["id"], result={})
            hub.send(id="wanted", result={})
            assert relay.receive()["id"] == "wanted"


@pytest.mark.parametrize("era", ERAS)
async def test_an_agent_keeps_its_tools_while_no_hub_can_start(no_hub, project, new_agent, era):
    project.write("a.txt", "one\ntwo\n")
    agent = await new_agent(era=era, client_name="patient")
    assert (await agent.client.list_tools()).tools
    error = await refused("io_error", agent.cut("a.txt", lines(1, 1, "one")))
    assert "TEPHRA_RUNTIME_DIR" in error["message"]
    no_hub.runtime_dir.chmod(0o700)
    await agent.cut("a.txt", lines(1, 1, "one"))
    assert project.text("a.txt") == "two\n"
    assert [entry["name"] for entry in no_hub.status()["agents"]] == ["patient"]


def test_stop_ends_a_hub_whose_relay_was_killed_while_it_started(private_hub):
    with RawRelay(private_hub, "mcp") as relay:
        relay.handshake()
        until((private_hub.runtime_dir / "hub.lock").exists)
    assert private_hub.run("stop").stdout.startswith("Stopped")
    assert not list(private_hub.runtime_dir.glob("arriving-*"))
