"""The hub's life: starting, stopping, and who may reach it."""

import asyncio
import json
import os
import random
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest

from tests.support import TEPHRA, at, lines
from tests.support.hub import PATIENCE
from tests.support.raw import INITIALIZE, RawRelay, dial, greet, kill_hub, line, until


def other_version(protocol=1):
    """The `tephra` command as another release would run it."""
    patch = f"tephra.__version__ = '99'; import tephra.relay.wire as w; w.PROTOCOL = {protocol}"
    return (sys.executable, "-c", f"import tephra; {patch}; import tephra.cli as c; c.main()")


def test_relays_racing_a_cold_start_make_one_hub(private_hub):
    with ExitStack() as stack:
        kinds = ["mcp", "lsp"] * 4
        relays = [stack.enter_context(RawRelay(private_hub, kind)) for kind in kinds]
        for relay in relays:
            relay.handshake()
        status = private_hub.status()
    assert (len(status["agents"]), len(status["editors"])) == (4, 4)


def test_the_hub_outlives_the_process_group_of_the_relay_that_started_it(private_hub):
    with RawRelay(private_hub, "mcp", start_new_session=True) as relay:
        relay.handshake()
        before = private_hub.status()["hub"]
        os.killpg(relay.process.pid, 9)
    until(lambda: not private_hub.status()["agents"])
    assert private_hub.status()["hub"] == before


def test_a_started_hub_runs_no_module_from_the_project(private_hub, project):
    project.write("asyncio.py", "raise SystemExit('the project was imported')")
    with RawRelay(private_hub, "mcp", cwd=project.root) as relay:
        assert relay.handshake().ask("tools/list")["result"]["tools"]


def test_a_second_hub_is_refused(private_hub):
    hub = private_hub.start()
    second = hub.run("hub")
    assert second.returncode == 1
    assert f"already running (pid {hub.process.pid})" in second.stderr


def test_an_unused_hub_exits(private_hub):
    assert "Default: 60." in " ".join(private_hub.run("hub", "--help").stdout.split())
    assert private_hub.run("hub", "--idle-timeout", "0.1").returncode == 0
    assert private_hub.status()["hub"] is None


def test_the_hub_exits_only_after_its_last_client(private_hub):
    command = [TEPHRA, "hub", "--idle-timeout", "3"]
    private_hub.process = subprocess.Popen(command, env=private_hub.env)
    until((private_hub.runtime_dir / "hub.sock").exists)
    with RawRelay(private_hub, "lsp") as relay:
        relay.handshake()
        with pytest.raises(subprocess.TimeoutExpired):
            private_hub.process.wait(4)
    assert private_hub.process.wait(PATIENCE) == 0


@pytest.mark.parametrize("end", ["signal", "folder deleted"])
def test_the_hub_ends_cleanly(private_hub, end):
    private_hub.start()
    if end == "signal":
        private_hub.process.terminate()
    else:
        shutil.rmtree(private_hub.runtime_dir)
    assert private_hub.process.wait(PATIENCE) == 0
    assert "Traceback" not in private_hub.log.read_text()


async def test_stop_finishes_the_edit_in_flight_and_delivers_its_reply(
    private_hub, project, agent, editor
):
    project.write("a.txt", "one\ntwo\n")
    buffer = await editor.open("a.txt")
    stopping = []

    async def stop_first(editor, edit):
        listening = (private_hub.runtime_dir / "hub.sock").exists
        stopping.append(asyncio.create_task(asyncio.to_thread(private_hub.run, "stop")))
        await asyncio.to_thread(until, lambda: not listening())
        return editor.apply(edit)

    editor.script(stop_first)
    result = await agent.cut("a.txt", lines(1, 1, "one"))
    assert (result["files"][0]["via"], buffer.text) == ("buffer", "two\n")
    assert (await stopping[0]).stdout.startswith("Stopped the hub")
    assert (await agent.read("a.txt")).lines[1] == "two"


async def test_a_new_hub_never_repeats_an_operation_number(private_hub, project, agent):
    project.write("a.txt", "x\n")
    first = await agent.paste("a.txt", at(1, "x", text="x\n"))
    kill_hub(private_hub)
    second = await agent.paste("a.txt", at(1, "x", text="x\n"))
    assert (first["op"], second["op"]) == (1, 2)


def test_an_idle_hub_of_another_version_is_replaced(private_hub):
    private_hub.start()
    with RawRelay(private_hub, "mcp", program=other_version()) as relay:
        relay.handshake()
        assert private_hub.process.wait(PATIENCE) == 0
        assert len(private_hub.status()["agents"]) == 1


def test_a_busy_hub_of_another_version_is_used_or_explained(private_hub):
    hub = private_hub.start()
    with RawRelay(hub, "mcp") as first:
        first.handshake()
        with RawRelay(hub, "mcp", program=other_version()) as compatible:
            assert compatible.handshake().ask("tools/list")["result"]["tools"]
        command = [*other_version(protocol=2), "mcp"]
        refused = subprocess.run(command, env=hub.env, input="", capture_output=True, text=True)
        assert (refused.returncode, refused.stdout) == (1, "")
        assert "tephra stop" in refused.stderr
        options = {"cwd": "/", "home": "/", "umask": 0, "from_the_future": 1}
        answer = greet(hub, {"kind": "mcp", "protocol": 1, "options": options})
        assert "from_the_future" in answer["error"]
        assert answer["pid"] == hub.process.pid


@pytest.mark.parametrize("fault", ["open to other users", "another user", "is no folder"])
def test_an_unsafe_runtime_folder_is_refused(private_hub, fault):
    folder = private_hub.runtime_dir
    if fault == "is no folder":
        folder.touch()
    else:
        folder.mkdir(mode=0o700)
    if fault == "open to other users":
        folder.chmod(0o750)
    elif fault == "another user":
        if os.getuid() != 0:
            pytest.skip("only root can give a folder away")
        os.chown(folder, 12345, -1)
    for command in ("mcp", "lsp", "hub", "status", "stop", "log"):
        result = private_hub.run(command, input="")
        assert (result.returncode, result.stdout) == (1, "")
        assert fault in result.stderr
        assert "TEPHRA_RUNTIME_DIR" in result.stderr
    assert not folder.is_dir() or not list(folder.iterdir())


@pytest.mark.parametrize("place", ["long path", "tcp"])
async def test_the_whole_job_works_wherever_the_hub_listens(
    private_hub, project, new_agent, new_editor, place
):
    if place == "tcp":
        private_hub.env["TEPHRA_TRANSPORT"] = "tcp"
    else:
        private_hub.env["TEPHRA_RUNTIME_DIR"] = str(private_hub.folder / ("é deep " * 20))
    project.write("a.txt", "one\ntwo\n")
    buffer = await (await new_editor()).open("a.txt")
    agent = await new_agent()
    await agent.cut("a.txt", lines(1, 1, "one"))
    assert buffer.text == "two\n"
    assert private_hub.run("stop").stdout.startswith("Stopped")
    assert (await agent.read("a.txt")).via == "buffer"


def test_over_tcp_only_the_token_opens_the_hub(private_hub):
    private_hub.env["TEPHRA_TRANSPORT"] = "tcp"
    private_hub.start()
    address = private_hub.runtime_dir / "hub.tcp"
    assert address.stat().st_mode & 0o777 == 0o600
    for token in (None, "", "0" * 64, "é", 7, []):
        assert greet(private_hub, {"kind": "stop", "token": token}) is None
    token = json.loads(address.read_text())["token"]
    assert greet(private_hub, {"kind": "status", "token": token})["agents"] == []


def test_a_stranger_on_a_dead_hubs_port_is_not_believed(private_hub):
    private_hub.runtime_dir.mkdir(mode=0o700)
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        address = {"port": stranger.getsockname()[1], "token": "old", "proof": "secret"}
        (private_hub.runtime_dir / "hub.tcp").write_bytes(line(address))
        command = [TEPHRA, "status", "--json"]
        status = subprocess.Popen(command, env=private_hub.env, stdout=subprocess.PIPE)
        with status, stranger.accept()[0] as link:
            link.sendall(line({"pid": 1, "version": "1", "agents": [], "editors": []}))
            assert json.load(status.stdout)["hub"] is None
    (private_hub.runtime_dir / "hub.tcp").unlink()


def test_any_first_line_gets_an_answer_and_the_hub_stays_up(private_hub):
    private_hub.env["TEPHRA_LOG"] = "debug"
    private_hub.start()
    rng = random.Random(2)
    junk = [None, True, -1, 1e99, "", "\0", "\ud800", "../x", [], [[]], {}, {"a": 1}, "x" * 999]
    options = {"cwd": "/", "home": "/", "umask": 18, "roots": [], "tools": ["core"], "name": "n"}

    def damaged(fields):
        return fields | {key: rng.choice(junk) for key in rng.sample(sorted(fields), 1)}

    first_lines = [b"\n", b"[" * 100_000 + b"\n", b"9" * 9999 + b"\n", b"GET / HTTP/1.1\r\n\r\n"]
    for _ in range(100):
        kind = rng.choice(["mcp", "lsp", "status", "log", "ready"])
        sound = {"kind": kind, "protocol": 1, "editor": "editor-1-00000000", "options": options}
        first_lines += [
            rng.randbytes(rng.randrange(200)) + b"\n",
            line(sound)[: rng.randrange(len(line(sound)))] + b"\n",
            line(damaged(sound)),
            line(sound | {"kind": "mcp", "options": damaged(options)}),
        ]
    for first_line in first_lines:
        assert greet(private_hub, first_line)["pid"] == private_hub.process.pid, first_line
    with RawRelay(private_hub, "mcp") as relay:
        assert relay.handshake().ask("tools/list")["result"]["tools"]
    log = private_hub.log.read_text()
    assert "a connection failed" not in log, log[log.find("a connection failed") :][:3000]


def test_an_endless_first_line_is_cut_off(private_hub):
    hub = private_hub.start()
    with dial(hub) as link, pytest.raises(ConnectionError):
        for _ in range(64):
            link.sendall(b"x" * (1 << 20))
    assert hub.status()["hub"]["pid"] == hub.process.pid


def test_stalled_clients_hold_up_neither_others_nor_a_stop(private_hub):
    private_hub.start()
    options = {"cwd": "/", "home": "/", "umask": 18}
    with dial(private_hub) as mute, dial(private_hub) as deaf:
        mute.sendall(b'{"kind"')
        deaf.sendall(line({"kind": "mcp", "protocol": 1, "options": options}))
        deaf.recv(1000)
        requests = [{"id": 0, "method": "initialize", "params": INITIALIZE}]
        requests += [{"id": number, "method": "tools/list"} for number in range(1, 300)]
        with suppress(TimeoutError):
            deaf.sendall(b"".join(line({"jsonrpc": "2.0", **request}) for request in requests))
        with RawRelay(private_hub, "mcp") as relay:
            assert relay.handshake().ask("tools/list")["result"]["tools"]
        private_hub.stop()
    assert private_hub.process.returncode == 0


async def test_no_text_reaches_the_debug_log_or_the_runtime_folder(
    private_hub, project, new_agent, new_editor
):
    private_hub.env["TEPHRA_LOG"] = "debug"
    private_hub.start()
    project.write("a.txt", "hush-hush\ntwo\n")
    await (await new_editor()).open("a.txt")
    await (await new_agent()).cut("a.txt", lines(1, 1, "hush-hush"))
    for kind, method in (("mcp", "tools/call"), ("lsp", "textDocument/didOpen")):
        with RawRelay(private_hub, kind) as relay:
            relay.handshake().send(method, {"textDocument": "hush-hush"})
            relay.send(method, {"name": ["hush-hush"]}, id=5)
            assert "error" in relay.receive()
    assert "an agent connected" in private_hub.log.read_text()
    written = [path for path in private_hub.folder.rglob("*") if path.is_file()]
    assert not [path for path in written if b"hush" in path.read_bytes()]
