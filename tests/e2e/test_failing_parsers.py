"""A grammar that crashes or hangs costs one call, and nothing else that the hub holds."""

import asyncio
from contextlib import suppress

import psutil
import pytest
from lsprotocol import types

from tests.support import at, lines, refused, until
from tests.support.hub import PATIENCE

# These stand in for libraries. Most fail in C, where Python can neither catch nor interrupt.
GRAMMARS = {
    "tree_sitter_go.py": "import ctypes\ndef language(): ctypes.string_at(0)\n",
    "tree_sitter_lua.py": "import ctypes\ndef language(): ctypes.PyDLL(None).pause()\n",
    "chardet.py": "import ctypes\nctypes.string_at(0)\n",
    "tree_sitter_ruby.py": "raise ImportError('a library is missing')\n",
}
BREAKS = at(1, "x = 1", whole_lines=True, text="x = = 1\n")


@pytest.fixture
async def agent(private_hub, tmp_path, new_agent):
    (folder := tmp_path / "grammars").mkdir()
    for name, source in GRAMMARS.items():
        (folder / name).write_text(source)
    private_hub.env["PYTHONPATH"] = str(folder)
    private_hub.start()
    return await new_agent()


@pytest.mark.parametrize(("suffix", "code"), [("go", "io_error"), ("lua", "too_large")])
async def test_the_hub_outlives_its_parser(agent, new_agent, private_hub, project, suffix, code):
    for name in ("notes.txt", "a.py", f"edited.{suffix}", f"named.{suffix}"):
        project.write(name, "x = 1\n")
    cut = await agent.cut("notes.txt", lines(1, 1, "x = 1"))
    other = await new_agent()

    edit, error = await asyncio.gather(
        other.paste(f"edited.{suffix}", BREAKS),
        refused(code, agent.cut(f"named.{suffix}", {"symbol": "x"})),
    )

    assert edit["notes"] == [] and project.text(f"edited.{suffix}") == "x = = 1\n"
    assert "Use line numbers" in error["message"] and project.text(f"named.{suffix}") == "x = 1\n"
    assert await agent.slot() == "x = 1\n"
    await agent.undo(cut["op"])
    assert project.text("notes.txt") == "x = 1\n"
    assert "syntax error" in (await agent.paste("a.py", BREAKS))["notes"][0]
    assert private_hub.process.poll() is None


async def test_a_cut_symbol_is_pasted_by_line_as_the_refusal_advises(agent, project):
    project.fill({"a.py": "def f(): ...\n", "b.go": "one\ntwo\n"})
    await agent.cut("a.py", {"symbol": "f"})
    await agent.paste("b.go", at(2, "two"))
    assert project.text("b.go") == "one\ndef f(): ...\ntwo\n"


async def test_an_edit_can_be_undone_though_its_grammar_does_not_load(agent, project):
    project.write("a.rb", "x = 1\n")
    edit = await agent.paste("a.rb", BREAKS)
    assert edit["notes"] == [] and project.text("a.rb") == "x = = 1\n"
    await agent.undo(edit["op"])
    assert project.text("a.rb") == "x = 1\n"


async def test_a_large_file_is_read_by_its_encoding_if_detection_crashes(agent, project):
    project.write("a.txt", b"caf\xe9\n" * 1_000_000)
    assert "could not be detected" in (await refused("encoding", agent.read("a.txt")))["message"]
    assert (await agent.read("a.txt", encoding="cp1252", end_line=1)).lines[1] == "café"


async def test_others_are_served_while_a_saved_file_s_encoding_is_detected(
    agent, tmp_path, project, new_editor
):
    begun, ended = tmp_path / "begun", tmp_path / "ended"
    (tmp_path / "grammars/chardet.py").write_text(
        f"import os, time\nos.mkdir({str(begun)!r})\n"
        f"while not os.path.exists({str(ended)!r}): time.sleep(0.01)\nos.abort()\n"
    )
    project.fill({"large.txt": (text := "café\n" * 1_000_000), "small.txt": "one\n"})
    editor = await new_editor()
    buffer = await editor.open("large.txt")
    project.write("large.txt", text.encode("cp1252"))
    saved = types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(buffer.uri), text)
    editor.client.text_document_did_save(saved)

    await until(lambda: asyncio.to_thread(begun.exists), bool)
    assert (await agent.read("small.txt")).lines[1] == "one"
    ended.touch()
    await editor.sync()


async def test_an_edit_lands_while_a_warm_parser_is_stopped(private_hub, new_agent, project):
    hub = psutil.Process(private_hub.start().process.pid)
    agent = await new_agent()
    project.write("a.py", "x = 0\n")
    await agent.paste("a.py", at(1, "x = 0", whole_lines=True, text="x = 1\n"))
    (worker,) = hub.children()
    worker.suspend()
    edit = asyncio.ensure_future(agent.paste("a.py", BREAKS))

    async def on_disk():
        return project.text("a.py")

    await until(on_disk, "x = = 1\n".__eq__)
    assert (await (await new_agent()).read("a.py")).lines[1] == "x = = 1"
    with suppress(psutil.NoSuchProcess):
        worker.kill()
    assert (await edit)["notes"] == []


async def test_a_stop_waits_for_the_paste_behind_a_cut(private_hub, new_agent, project):
    hub = psutil.Process(private_hub.start().process.pid)
    agent = await new_agent()
    project.fill({"a.py": "x = 0\n", "b": ""})
    await agent.paste("a.py", at(1, "x = 0", text="y = 0\n"))
    (worker,) = hub.children()
    worker.suspend()
    calls = asyncio.gather(agent.cut("a.py", lines(1, 1, "y")), agent.paste("b", at(1)))

    async def on_disk():
        return project.text("a.py")

    await until(on_disk, "x = 0\n".__eq__)
    await asyncio.gather(calls, asyncio.to_thread(private_hub.run, "stop"))
    assert project.text("b") == "y = 0\n"


async def test_a_stopped_hub_waits_for_no_parser(private_hub, new_agent, project):
    hub = psutil.Process(private_hub.start().process.pid)
    agent = await new_agent()
    # A parser is given minutes for these.
    project.fill({"small.py": "x = 0\n"} | dict.fromkeys(["a.py", "b.py"], "x = 0\n" * 600_000))
    await agent.read("small.py", outline=True)
    hub.children()[0].suspend()
    reads = asyncio.gather(*(agent.read(name, outline=True) for name in ("a.py", "b.py")))
    workers = await until(lambda: asyncio.to_thread(hub.children), lambda found: len(found) == 2)
    reads.cancel()
    await asyncio.wait([reads])

    await asyncio.to_thread(private_hub.run, "stop")

    assert await asyncio.to_thread(private_hub.process.wait, PATIENCE) == 0
    assert not any(map(is_running, workers))


async def test_no_grammar_enters_the_hub_and_no_worker_outlives_it(private_hub, new_agent, project):
    hub = psutil.Process(private_hub.start().process.pid)
    agent = await new_agent()
    for name, text in {"a.py": "def f(): ...\n", "a.js": "export function f() {}\n"}.items():
        project.write(name, text)
        to = {"file": name.replace("a", "b"), "at": "end"}
        await agent.move(name, {"symbol": "f"}, to=to, imports=True, create=True)
    await agent.read("b.py", outline=True)

    def grammars(process):
        return [one.path for one in process.memory_maps() if "tree_sitter_" in one.path]

    workers = hub.children()
    assert grammars(workers[0]) and not grammars(hub)
    hub.kill()

    async def running():
        return [one for one in workers if is_running(one)]

    await until(running, lambda left: not left)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
