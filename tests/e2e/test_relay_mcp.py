"""`tephra mcp` keeps an agent's tools alive, whatever happens to the hub."""

import asyncio
import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import ERAS, at, lines, refused
from tests.support.raw import INITIALIZE, RawRelay, StandInHub, kill_hub, line


@pytest.mark.parametrize("era", ERAS)
async def test_the_next_call_starts_a_new_hub(private_hub, project, new_agent, era):
    project.write("a.txt", "one\n")
    agent = await new_agent(era=era, client_name="survivor")
    for end in (kill_hub, type(private_hub).stop):
        await agent.copy("a.txt", lines(1, 1, "one"))
        end(private_hub)
        assert private_hub.status()["hub"] is None
        error = await refused("empty_slot", agent.paste("a.txt", at(1, "one")))
        assert "restart" in error["message"]
        assert [entry["name"] for entry in private_hub.status()["agents"]] == ["survivor"]


async def test_the_lines_tools_too_say_why_the_clipboard_is_empty(private_hub, project, new_agent):
    project.write("a.txt", "one\n")
    agent = await new_agent("--tools", "lines")
    await agent.call("copy_lines", file_path="a.txt", start_line=1, end_line=1)
    kill_hub(private_hub)
    pasting = agent.call("paste_lines", targets=[{"file_path": "a.txt", "target_line": 1}])
    assert "restart" in (await refused("empty_slot", pasting))["message"]


async def test_an_op_is_not_reused_when_the_runtime_folder_is_lost(private_hub, project, agent):
    project.write("a.txt", "one\ntwo\n")
    old = await agent.cut("a.txt", lines(1, 1, "one"))
    private_hub.stop()
    shutil.rmtree(private_hub.runtime_dir)
    await agent.cut("a.txt", lines(1, 1, "two"))
    await refused("nothing_to_undo", agent.call("undo", op=old["op"]))
    assert project.text("a.txt") == ""


def test_an_oversized_reply_fails_its_call_and_keeps_the_session(private_hub):
    with StandInHub(private_hub) as hubs, RawRelay(private_hub, "mcp") as relay:
        relay.send("tools/call", {"name": "peek"}, id=1)
        with hubs.accept("mcp") as hub:
            hub.send(id=hub.receive()["id"], result={"text": "x" * (201 << 20)})
            assert relay.receive()["result"]["structuredContent"]["error"]["code"] == "too_large"
            relay.send("tools/list", id=2)
            assert hub.receive()["id"] == 2


@pytest.mark.parametrize("era", ERAS)
async def test_a_call_in_flight_is_never_sent_again(private_hub, project, new_agent, editor, era):
    project.write("a.txt", "x\n")
    buffer = await editor.open("a.txt")
    agent = await new_agent(era=era)

    async def kill_first(editor, edit):
        kill_hub(private_hub)
        return editor.apply(edit)

    editor.script(kill_first)
    await refused("outcome_unknown", agent.paste("a.txt", at(1, "x", text="x\n")))
    assert (await agent.read("a.txt")).lines[2] == "x"
    assert (buffer.text, len(editor.requests)) == ("x\nx\n", 1)


async def test_calls_that_race_a_stop_each_happen_exactly_once(private_hub, project, agent):
    project.write("a.txt", "x\n")
    stop = asyncio.create_task(asyncio.to_thread(private_hub.run, "stop"))
    calls = 0
    while not stop.done():
        await agent.paste("a.txt", at(1, "x", text="x\n"))
        calls += 1
    assert stop.result().stdout.startswith("Stopped")
    assert project.text("a.txt") == "x\n" * (calls + 1)


def test_a_harmless_request_is_asked_again_but_only_once(private_hub):
    with StandInHub(private_hub) as hubs, RawRelay(private_hub, "mcp") as relay:
        relay.send("initialize", INITIALIZE, id=1)
        with hubs.accept("mcp") as first:
            first.send(id=first.receive()["id"], result={})
            assert relay.receive()["id"] == 1
            relay.send("tools/call", {"name": "cut"}, id=2)
            relay.send("notifications/cancelled", {"requestId": 2})
            relay.send("tools/list", id=3)
            assert [first.receive().get("id") for _ in range(3)] == [2, None, 3]
            first.link.sendall(b'{"jsonrpc":"2.0","id":3,"resu')
        with hubs.accept("mcp") as second:
            assert second.greeting["options"]["restarted"] is True
            replayed = [second.receive() for _ in range(3)]
            assert replayed[0]["params"] == INITIALIZE
            methods = [message["method"] for message in replayed]
            assert methods == ["initialize", "notifications/initialized", "tools/list"]
            second.send(id=replayed[0]["id"], result={})
        reply = relay.receive()
        assert (reply["id"], reply["error"]["code"]) == (3, -32603)


def test_a_hub_that_cannot_start_fails_the_call_but_not_the_relay(private_hub):
    call = {"name": "peek", "arguments": {}}
    with RawRelay(private_hub, "mcp") as relay:
        relay.handshake()
        private_hub.stop()
        blocker = private_hub.runtime_dir / "hub.sock"
        blocker.mkdir()
        error = relay.ask("tools/call", call)["result"]["structuredContent"]["error"]
        assert error["code"] == "io_error"
        assert "Cannot listen" in error["message"]
        blocker.rmdir()
        assert relay.ask("tools/call", call)["result"]["structuredContent"] == {"slots": []}


def test_piped_requests_are_answered_despite_garbage_between_them(hub):
    script = [
        line({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": INITIALIZE}),
        b'garbage\n\n[]\n{"id": [], "method": 4}\n' + b"[" * 5000 + b"\n",
        line({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}).strip(),
    ]
    result = hub.run("mcp", input=b"".join(script).decode())
    replies = [json.loads(reply) for reply in result.stdout.splitlines()]
    assert [reply["id"] for reply in replies if "result" in reply] == [1, 2]
    assert (result.returncode, result.stderr) == (0, "")


async def test_a_text_of_nearly_the_file_limit_gets_through(project, agent):
    text = ("é" * 63 + "\n") * 250_000
    await agent.paste("big.txt", at(1, text=text), create=True)
    assert project.text("big.txt") == text


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        (b'{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"id":8,"text":"', b'"}}'),
        (b'{"method":"tools/call","params":{"id":8,"text":"', b'"},"jsonrpc":"2.0","id":7}'),
    ],
    ids=["id first", "id last"],
)
def test_an_oversized_call_is_refused_without_being_held(hub, head, tail):
    with RawRelay(hub, "mcp") as relay:
        relay.handshake().link.sendall(head)
        for _ in range(400):
            relay.link.sendall(b"x" * (1 << 20))
        relay.link.sendall(tail + b"\n")
        reply = relay.receive()
        assert reply["id"] == 7
        assert reply["result"]["structuredContent"]["error"]["code"] == "too_large"
        assert relay.ask("tools/list")["result"]["tools"]
        if sys.platform == "linux":
            status = Path(f"/proc/{relay.process.pid}/status").read_text()
            assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) < 100 << 10
