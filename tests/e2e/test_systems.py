"""What differs between operating systems. These tests run on each of them."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path
from unicodedata import normalize
from urllib.parse import quote

import psutil
import pytest
from lsprotocol import types

from tests.support import Hub, at, lines, refused, until
from tests.support.hub import WINDOWS

FOLDING_HUB = Path(__file__).parents[1] / "support" / "folding_hub.py"


async def test_a_hub_is_started_lost_replaced_and_stopped(
    private_hub, project, new_agent, new_editor
):
    project.write("a.txt", "one\r\ntwo\r\n")
    agent, editor = await asyncio.gather(new_agent(), new_editor())
    buffer = await editor.open("a.txt")
    await buffer.type("typed ")
    assert (await agent.read("a.txt")).lines[1] == "typed one"
    status = private_hub.status()
    assert (len(status["agents"]), len(status["editors"])) == (1, 1)

    psutil.Process(status["hub"]["pid"]).kill()
    await until(
        lambda: asyncio.to_thread(private_hub.status),
        lambda now: now["hub"] not in (None, status["hub"]),
    )
    await agent.cut("a.txt", lines(2, 2, "two"))
    assert buffer.text == "typed one\r\n"

    await asyncio.gather(agent.close(), editor.close())
    assert private_hub.run("stop").stdout.startswith("Stopped the hub")
    left = [path.name for path in private_hub.runtime_dir.iterdir()]
    assert not [name for name in left if name.startswith(("editor-", "arriving-", "hub.tcp"))]


async def test_a_file_that_another_program_has_open_is_edited(project, agent):
    with project.write("a", "one\ntwo\n").open("rb"):
        await agent.cut("a", lines(1, 1, "one"))
    assert project.snapshot() == {"a": b"two\n"}


async def test_a_reader_that_comes_and_goes_stops_no_edit(project, agent):
    path = project.write("a", "0\n")
    program = f"""
import contextlib, time
print(flush=True)
while True:
    with contextlib.suppress(OSError), open({str(path)!r}):
        time.sleep(0.01)
    time.sleep(0.01)
"""
    python = getattr(sys, "_base_executable", sys.executable)
    with subprocess.Popen([python, "-c", program], stdout=subprocess.PIPE) as reader:
        try:
            reader.stdout.readline()
            for number in range(10):
                await agent.paste("a", {"find": str(number), "text": str(number + 1)})
            await agent.call("move", file="a", to={"file": "b"})
        finally:
            reader.kill()
    assert project.snapshot() == {"b": b"10\n"}


@pytest.fixture(scope="module")
def folding_hub(request):
    if sys.platform != "linux":
        yield request.getfixturevalue("shared_hub")
    else:
        with Hub() as hub:
            yield hub.start([sys.executable, FOLDING_HUB])


@pytest.mark.xdist_group("spellings")
class TestOneFileSpelledTwoWays:
    STORED = "Src/Café.txt"
    # Windows tells the normal forms apart.
    OTHERS = ("src/CAFÉ.TXT", "SRC\\café.txt" if WINDOWS else normalize("NFD", STORED))

    @pytest.fixture
    def hub(self, folding_hub, project):
        project.write(self.STORED, "one\ntwo\n")
        return folding_hub

    @pytest.mark.parametrize("other", OTHERS, ids=ascii)
    async def test_it_has_one_buffer_and_one_history(self, other, project, agent, editor):
        buffer = await editor.open(self.STORED)
        await buffer.type("typed\n")
        rev = (await agent.read(self.STORED)).rev
        result = await agent.move(other, lines(3, 3, "two"), to=at(1, "typed", file=self.STORED))
        assert [one["file"] for one in result["files"]] == [self.STORED]
        await agent.cut(other, lines(2, 2, "one"), rev=rev)
        assert (buffer.text, project.text(self.STORED)) == ("two\ntyped\n", "one\ntwo\n")

    async def test_the_editor_may_spell_it_its_own_way(self, project, agent, editor):
        """VS Code writes a drive as `c%3A`."""
        path = (project / self.STORED).as_posix().swapcase()
        item = types.TextDocumentItem(f"file:///{quote(path.lstrip('/'))}", "", 1, "one\ntwo\n")
        editor.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await editor.sync()
        assert (await agent.read(self.STORED)).via == "buffer"

    @pytest.mark.parametrize("name", ["Src/New.txt", "Src/New/Notes.txt"])
    async def test_it_has_one_buffer_before_its_first_save(self, name, project, agent, editor):
        buffer = await editor.open(name)
        await buffer.type("typed\n")
        assert (await agent.read(name.upper())).lines[1] == "typed"
        await agent.paste(name.lower(), {"at": "end", "text": "pasted\n"}, create=True)
        assert buffer.text == "typed\npasted\n"
        await agent.undo()
        await refused("conflict", agent.call("move", file=self.STORED, to={"file": name.lower()}))
        assert (buffer.text, list(project.snapshot())) == ("typed\n", [self.STORED])

    async def test_its_history_follows_a_folder_named_in_another_case(self, project, agent):
        cut = await agent.cut(self.STORED, lines(1, 1, "one"))
        await agent.call("move", file="SRC", to={"file": "lib"})
        await agent.undo(cut["op"])
        assert project.snapshot() == {"lib/Café.txt": b"one\ntwo\n"}

    async def test_the_root_holds_it_under_any_spelling(self, project, agent):
        assert (await agent.read(str(project / self.STORED).upper())).lines[1] == "one"

    async def test_a_rename_to_another_spelling_advises_no_deletion(self, project, agent):
        move = agent.call("move", file=self.STORED, to={"file": self.OTHERS[0]})
        error = await refused("conflict", move)
        assert "the same file" in error["message"]
        assert "delete" not in error["message"]
        assert project.snapshot() == {self.STORED: b"one\ntwo\n"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
async def test_a_buffer_is_found_in_a_folder_whose_name_is_not_utf8(project, new_agent, editor):
    name = os.fsdecode(b"caf\xe9/a")
    path = project.write(name, "one\n")
    buffer = await editor.open(name)
    await buffer.type("typed\n")
    await (await new_agent(cwd=path.parent)).cut("a", lines(2, 2, "one"))
    assert (buffer.text, path.read_text()) == ("typed\n", "one\n")


async def test_names_that_differ_in_case_are_two_files_where_the_disk_says_so(
    project, agent, editor
):
    if len(project.fill({"a": "small\n", "A": "capital\n"})) == 1:
        pytest.skip("this file system ignores case")
    await agent.move("a", lines(1, 1, "small"), to=at(1, "capital", file="A"))
    buffer = await editor.open("NEW")
    await buffer.type("typed\n")
    await agent.paste("new", {"at": "end", "text": "pasted\n"}, create=True)
    assert project.snapshot() == {"a": b"", "A": b"small\ncapital\n", "new": b"pasted\n"}
    assert buffer.text == "typed\n"
