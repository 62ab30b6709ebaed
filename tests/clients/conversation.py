"""One conversation that shows all that a client does with Tephra. test_clients.py runs it."""

import asyncio
import fcntl
import os
import shutil
import socket
import struct

import pytest

from tests.clients.model import PATIENCE, ScriptedModel
from tests.clients.programs import CLIENTS
from tests.support import until
from tests.support.machine import Machine

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
HELPER = "def helper():\n    return 1\n"


@pytest.fixture(autouse=True)
def only_loopback():
    """A new namespace has no route, and its loopback is down."""
    with open("/proc/net/route") as routes:
        assert os.getpid() == 1 and len(routes.readlines()) <= 1, "run this through test_clients.py"
    with socket.socket() as link:
        fcntl.ioctl(link, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


@pytest.fixture
def machine(tmp_path, private_hub, project):
    machine = Machine(tmp_path, private_hub, project)
    machine.install("node", shutil.which("node"))
    machine.env["PATH"] += ":/usr/bin:/bin"
    machine.env["TEPHRA_HOOK_TIMEOUT_MS"] = "9000"
    return machine


@pytest.mark.parametrize("name", CLIENTS)
async def test_after_setup_alone(name, hub, machine, project, editor, agent):
    client, model = CLIENTS[name], ScriptedModel()
    assert await agent.history() == []  # A bystander, who must not get the credit for any edit.
    project.write("util.py", HELPER)
    main, other = project.write("main.py", "limit = 1\n"), project.write("other.py", "size = 1\n")
    unsaved, clean = await editor.open("main.py"), await editor.open("other.py")
    await unsaved.type("# typing\n")

    machine.setup(name, "--allow")
    process = await asyncio.create_subprocess_exec(
        *client.prepare(machine, model.url),
        cwd=project.root,
        env=machine.env,
        stdin=asyncio.subprocess.DEVNULL,
    )
    exited = asyncio.create_task(process.wait())
    exited.add_done_callback(lambda _: model.client_exited())

    offered = await model.listen()
    assert client.name_of("move") in offered
    # Before any call, make sure that the client has joined this test's hub and no other.
    await until(lambda: asyncio.to_thread(hub.status), lambda status: len(status["agents"]) == 2)
    assert "Never retype code to move" in offered

    move = {
        "file": "util.py",
        "ranges": [{"symbol": "helper"}],
        "to": {"file": "main.py", "at": "end"},
    }
    assert "Moved 2 lines" in await model.call(*client.tephra("move", move))
    assert unsaved.text == f"# typing\nlimit = 1\n\n\n{HELPER}"

    assert "The disk is behind: main.py has unsaved" in await model.call(*client.read(main))
    denied = await model.call(*client.edit(main, "limit = 1", "limit = 2"))
    assert "main.py has unsaved changes" in denied
    assert 'paste {"file":"main.py"' in denied
    assert project.text("main.py") == "limit = 1\n"

    assert "unsaved" not in await model.call(*client.read(other))
    await model.call(*client.edit(other, "size = 1", "size = 2"))
    assert project.text("other.py") == "size = 2\n"
    edited, moved = (await editor.command("tephra.history"))["operations"]
    assert edited["summary"].startswith("Edited other.py:1 with ")
    assert edited["agent"] == moved["agent"] != "test-agent"
    assert f"Undid op {edited['op']}" in await model.call(*client.tephra("undo", {}))
    assert project.text("other.py") == "size = 1\n"

    await model.call(*client.shell("sed -i s/size/width/ other.py && false"))
    await clean.reload()
    assert clean.text == "width = 1\n"
    await editor.command("tephra.undo")
    assert clean.text == "size = 1\n"

    model.finish()
    assert await asyncio.wait_for(exited, PATIENCE) == 0
