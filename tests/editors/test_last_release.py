"""The relays and the Neovim plugin of the last release work with today's hub."""

import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tephra
from tests.editors.nvim.neovim import Neovim
from tests.support import at, lines
from tests.support.raw import RawRelay, kill_hub

RELEASE = "01e8128"


@pytest.fixture
def release(tmp_path):
    """A folder with the released `tephra` and `editors`."""
    command = ["git", "archive", RELEASE, "tephra", "editors/nvim"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"commit {RELEASE} is not in this clone")
    (tmp_path / "release.tar").write_bytes(archive.stdout)
    shutil.unpack_archive(tmp_path / "release.tar", tmp_path / "release", filter="data")
    return tmp_path / "release"


def program(release):
    code = f"""
import sys
sys.path.insert(0, {str(release)!r})
from tephra.cli import main, __file__
assert __file__.startswith(sys.path[0])
main()
"""
    return sys.executable, "-P", "-c", code


def upgrade(release):
    """Replace the files of a program that is running, as an installer does."""
    shutil.rmtree(release / "tephra")
    (release / "tephra").symlink_to(Path(tephra.__file__).parent)


def call(relay, tool, **arguments):
    reply = relay.ask("tools/call", {"name": tool, "arguments": arguments})
    return reply["result"]["structuredContent"]


def test_an_agents_relay_works_before_and_after_an_upgrade(private_hub, project, release):
    project.write("a", "one\ntwo\n")
    private_hub.start()
    with RawRelay(private_hub, "mcp", program=program(release), cwd=project.root) as relay:
        assert "op" in call(relay.handshake(), "cut", file="a", ranges=[lines(1, 1, "one")])
        upgrade(release)
        private_hub.stop()
        assert "op" in call(relay, "paste", file="a", targets=[at(1, "two", text="new\n")])
        # The relay words this refusal itself, with a module that it imports only now.
        head = b'{"id":9,"method":"tools/call","params":"'
        relay.link.sendall(head)
        for _ in range(201):
            relay.link.sendall(b"x" * 2**20)
        relay.link.sendall(b'"}\n')
        assert relay.receive()["result"]["structuredContent"]["error"]["code"] == "too_large"
    assert project.text("a") == "new\ntwo\n"


async def test_an_editors_relay_replays_typing_after_an_upgrade(
    private_hub, project, agent, release
):
    document = {"uri": project.write("a", "one\n").as_uri(), "version": 1}
    start = {"line": 0, "character": 0}
    typing = {"range": {"start": start, "end": start}, "text": "typed "}
    with RawRelay(private_hub, "lsp", program=program(release)) as relay:
        item = document | {"text": "one\n"}
        relay.handshake().send("textDocument/didOpen", {"textDocument": item})
        relay.ask("tephra/sync")
        upgrade(release)
        document["version"] = 2
        relay.send("textDocument/didChange", {"textDocument": document, "contentChanges": [typing]})
        relay.ask("tephra/sync")
        await asyncio.to_thread(kill_hub, private_hub)
        reading = await agent.read("a")
    assert (reading.lines[1], reading.unsaved) == ("typed one", True)


async def test_the_neovim_plugin_takes_edits_and_saves(
    editor_program, hub, project, agent, release
):
    project.write("a", "one\ntwo\n")
    plugin = f"lua vim.opt.runtimepath:prepend([[{release / 'editors/nvim'}]])"
    nvim = Neovim(editor_program("nvim"), hub, project.root, "--cmd", plugin, "a", plugin=False)
    await nvim.start()
    try:
        await nvim.connected()
        result = await agent.cut("a", lines(1, 1, "one"))
        assert (result["files"][0]["via"], project.text("a")) == ("buffer", "two\n")
        await nvim.type("A!<Esc>")
        await agent.undo()
        assert await nvim.lines() == ["one", "two!"]
        assert await nvim.eval("v:errmsg") == ""
    finally:
        await nvim.close()
