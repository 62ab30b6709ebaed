"""`tephra call` and `tephra move`."""

import asyncio
import json
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.support import TEPHRA, at, lines, refused, shop
from tests.support.hub import on_a_terminal
from tests.support.raw import kill_hub
from tests.support.ways_in import ShellAgent

F, G = "def f():\n    return 1\n", "def g():\n    return 2\n"


@pytest.fixture
def tephra(hub, project):
    return partial(hub.run, cwd=project.root)


async def test_a_name_keeps_its_slots_and_its_undo_in_any_folder(hub, project):
    project.write("sub/a.txt", "one\ntwo\n")
    ada = ShellAgent(hub, project / "sub", name=str(project.root)[-90:])
    ada_above = ShellAgent(hub, project.root, "--tools", "core", name=str(project.root)[-90:])
    bob = ShellAgent(hub, project.root)
    await ada.cut("a.txt", lines(1, 1, "one"))
    assert await bob.slots() == {}
    await refused("nothing_to_undo", bob.undo())
    await ada_above.paste("b.txt", at(1), create=True)
    assert project.snapshot() == {"sub/a.txt": b"two\n", "b.txt": b"one\n"}
    await refused("outside_roots", ada.read("../b.txt"))
    await refused("outside_roots", ada.undo())
    await ada_above.undo()
    await ada.undo()
    assert project.snapshot() == {"sub/a.txt": b"one\ntwo\n"}


async def test_each_call_has_its_own_flags(hub, project):
    project.write("a.txt", "one\ntwo\n")
    name = str(project.root)[-90:]
    await ShellAgent(hub, project.root, name=name).copy("a.txt", lines(1, 1, "one"))
    reader = ShellAgent(hub, project.root, "--read-only", name=name)
    await refused("permission_denied", reader.paste("a.txt", at(1, "one")))
    await ShellAgent(hub, project.root, name=name).paste("a.txt", at(1, "one"))
    assert project.text("a.txt") == "one\none\ntwo\n"


def test_with_no_name_each_project_has_a_session(tephra, project):
    project.write("sub/a.txt", "one\n")
    tephra("call", "copy", json.dumps({"file": "sub/a.txt", "ranges": [lines(1, 1, "one")]}))
    assert len(json.loads(tephra("call", "peek").stdout)["slots"]) == 1
    assert tephra("call", "peek", cwd=project / "sub").stdout == '{"slots":[]}\n'


async def test_a_hub_stays_for_a_slot_but_not_for_a_read(private_hub, project):
    project.write("a.txt", "one\n")
    agent = ShellAgent(private_hub, project.root)
    private_hub.start([TEPHRA, "hub", "--idle-timeout", "3"])
    await agent.read("a.txt")
    assert private_hub.process.wait(60) == 0
    private_hub.start([TEPHRA, "hub", "--idle-timeout", "3"])
    await agent.cut("a.txt", lines(1, 1, "one"))
    with pytest.raises(subprocess.TimeoutExpired):
        private_hub.process.wait(4)
    assert await agent.slot() == "one\n"


async def test_a_call_starts_a_hub_and_a_journal_outlasts_it(private_hub, project, tmp_path):
    project.write("a.txt", "one\ntwo\n")
    agent = ShellAgent(private_hub, project.root, "--journal", tmp_path / "journal.db")
    await agent.cut("a.txt", lines(1, 1, "one"))
    assert await agent.slot() == "one\n"
    private_hub.stop()
    await agent.undo()
    assert project.text("a.txt") == "one\ntwo\n"


async def test_a_call_that_loses_its_hub_says_so(private_hub, project, editor):
    project.write("a.txt", "one\n")
    await editor.open("a.txt")

    async def kill_first(editor, edit):
        kill_hub(private_hub)
        return editor.apply(edit)

    editor.script(kill_first)
    agent = ShellAgent(private_hub, project.root)
    await refused("outcome_unknown", agent.cut("a.txt", lines(1, 1, "one")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_arguments_come_from_standard_input_as_any_shell_writes_them(hub, project, encoding):
    arguments = {"file": "é.txt", "targets": [at(1, text="é😀\r\n")], "create": True}
    data = f"{json.dumps(arguments, ensure_ascii=False)}\r\n".encode(encoding)
    command, env = [TEPHRA, "call", "paste", "-"], hub.env | {"PYTHONIOENCODING": "ascii"}
    reply = subprocess.check_output(command, input=data, env=env, cwd=project.root)
    assert json.loads(reply)["files"][0]["file"] == "é.txt"
    assert project.text("é.txt") == "é😀\r\n"


@pytest.mark.parametrize(
    ("tool", "arguments", "complaint"),
    [
        ("peek", "{slot: 1}", "not JSON"),
        ("peek", "-", "not JSON"),
        ("peek", "[" * 5000, "not JSON"),
        ("peek", "[]", "JSON object"),
        ("peek", r'{"slot": "\ud800"}', "Unreadable"),
        ("peek", '{"slots": "a"}', "did you mean 'slot'"),
        ("poke", "{}", "There is no tool"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_call_gets_an_error_reply(tephra, tool, arguments, complaint):
    done = tephra("call", tool, arguments, input="")
    error = json.loads(done.stdout)["error"]
    assert (done.returncode, error["code"]) == (1, "invalid_argument")
    assert complaint in error["message"]


@pytest.mark.parametrize("words", [["call", "peek", "{}"], ["move", "a.py::f", "b.py"]])
def test_a_call_to_a_running_hub_imports_nothing_heavy(hub, project, words):
    project.write("a.py", F)
    command = [sys.executable, "-X", "importtime", TEPHRA, *words]
    done = subprocess.run(command, env=hub.env, cwd=project.root, capture_output=True, text=True)
    imported = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert (done.returncode, "tephra.relay.one_call" in imported) == (0, True)
    assert not imported & {"click", "asyncio", "typing", "dataclasses", "subprocess", "logging"}


@pytest.mark.parametrize("before", [[], ["--"]], ids=["quick parser", "click"])
def test_a_move_of_symbols_is_told_and_undone(tephra, project, before):
    source = f"{F}\n\nclass A:\n    x = 1\n\n    def g():\n        return 2\n"
    project.write("sub/a.py", source)
    done = tephra("move", "--root", "..", *before, "a.py::f", "b.py", cwd=project / "sub")
    assert done.stdout.startswith("Moved 2 lines from sub/a.py:1-2 to sub/b.py:1-2 (op ")
    assert tephra("move", *before, "sub/a.py::A.g", "sub/b.py").returncode == 0
    assert project.text("sub/b.py") == f"{F}\n\n{G}"
    assert [tephra("call", *before, "undo").returncode for _ in range(3)] == [0, 0, 1]
    assert project.snapshot() == {"sub/a.py": source.encode()}


async def test_a_move_lands_in_an_unsaved_buffer(tephra, project, editor):
    project.write("a.py", f"{F}\n\n{G}")
    project.write("b.py", "import os\n")
    buffer = await editor.open("b.py")
    await buffer.type("x = 1\n", after="import os\n")
    done = await asyncio.to_thread(tephra, "move", "a.py::g,f", "b.py")
    assert buffer.text == f"import os\nx = 1\n\n\n{G}\n\n{F}"
    assert (project.text("a.py"), project.text("b.py")) == ("", "import os\n")
    assert "Note: " in done.stdout


def test_a_refused_move_is_explained_on_stderr(tephra, project):
    project.write("a.py", F)
    done = tephra("move", "a.py::missing", "b.py")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Error: ")
    assert "missing" in done.stderr
    assert project.snapshot() == {"a.py": F.encode()}


def test_a_dry_run_prints_a_diff_that_only_a_terminal_gets_in_colour(hub, tephra, project):
    section = "# Title\n\n-- a \u202e b\n"
    project.write("a.md", section)
    project.write("b.md", "")
    words = ["move", "a.md::Title", "b.md", "--dry-run"]
    piped = tephra(*words).stdout
    assert piped.startswith("Dry run, nothing changed: ")
    assert project.snapshot() == {"a.md": section.encode(), "b.md": b""}
    coloured = on_a_terminal(hub, *words, cwd=project.root)
    assert "\x1b[31m--- a \\u202e b\x1b[0m" in coloured
    assert "\x1b[32m+# Title\x1b[0m" in coloured
    assert "\x1b[1m+++ b/b.md\x1b[0m" in coloured
    assert "\x1b" not in on_a_terminal(hub, *words, cwd=project.root, NO_COLOR="1")
    subprocess.run(["git", "apply"], input=piped.encode(), cwd=project.root, check=True)
    assert project.snapshot() == {"a.md": b"", "b.md": section.encode()}


def test_the_manual_s_move_mends_imports(tephra, project):
    for name, text in shop.FILES.items():
        project.write(name, text)
    page = (Path(__file__).parents[2] / "docs/commands.md").read_text(encoding="utf-8")
    words, shown = re.search(r"^\$ tephra (move .*)\n([^$]*)", page, re.MULTILINE).groups()
    done = tephra(*words.split())
    assert (re.sub(r"op \d+", "op 1", done.stdout), done.stderr) == (shown, "")
    assert subprocess.check_output([sys.executable, project / "main.py"]) == b"6\n"


@pytest.mark.parametrize(
    ("words", "arrival"),
    [
        ("shop/cart.py shop/basket.py", "shop/basket.py"),
        ("shop/cart.py shop/till", "shop/till/cart.py"),
        ("shop/cart.py shop/new/", "shop/new/cart.py"),
        ("shop/ store/", "store/cart.py"),
    ],
)
def test_a_file_or_folder_moves_as_with_mv(tephra, project, words, arrival):
    for name, text in shop.FILES.items():
        project.write(name, text)
    assert tephra("move", *words.split(), "--imports").returncode == 0
    assert shop.TOTAL in project.text(arrival)
    assert subprocess.check_output([sys.executable, project / "main.py"]) == b"6\n"


def test_a_move_from_a_subfolder_warns_of_importers_above(tephra, project):
    project.write(".git/HEAD", "")
    project.write("sub/a.py", F)
    done = tephra("move", "a.py::f", "b.py", "--imports", cwd=project / "sub")
    assert (done.returncode, done.stderr.split()[-2:]) == (0, ["--root", str(project.root)])
