"""A run as the human reviews it, from an editor and from a terminal."""

import asyncio
import subprocess
import sys

import pytest
from lsprotocol import types

from tests.support import TEPHRA, at, refused, until
from tests.support.hooks import Hooks
from tests.support.hub import PATIENCE
from tests.support.raw import RawRelay

PARSE = "def parse(text):\n    return text.split()\n"
FILES = {
    "a.py": f"one = 1\n\n\n{PARSE}\n\ntwo = 2\n\n\nthree = 3\n",
    "b.py": "top = 0\r\n\r\n\r\nbottom = 9\r\n",
    "c.txt": "café\nend",
}


@pytest.fixture(autouse=True)
def original(project):
    return project.fill(FILES)


async def replace(agent, file, *pairs):
    return await agent.paste(file, *({"find": old, "text": new} for old, new in pairs))


async def shown(editor, *arguments):
    return {
        one["name"]: one for one in (await editor.command("tephra.diffRun", *arguments))["files"]
    }


async def runs(editor):
    return (await editor.command("tephra.runs"))["runs"]


async def marked(buffer):
    params = types.CodeLensParams(types.TextDocumentIdentifier(buffer.uri))
    return len(await buffer.editor.client.text_document_code_lens_async(params))


@pytest.fixture
def tephra(hub, project):
    return lambda *words: asyncio.to_thread(hub.run, *words, cwd=project.root)


async def test_a_run_is_shown_taken_back_and_redone(project, original, agent, editor):
    buffer = await editor.open("a.py")
    first = await replace(agent, "a.py", ("two = 2", "two = 20"))
    await replace(agent, "a.py", ("two = 20", "two = 200"))
    await agent.move("a.py", {"symbol": "parse"}, to={"file": "new/p.py", "at": "end"}, create=True)
    await replace(agent, "c.txt", ("end", "fin"))
    await agent.call("move", file="c.txt", to={"file": "d.txt"})
    await buffer.type("typed = 1\n", after="three = 3\n")
    edited = project.snapshot(), buffer.text

    [run], files = await runs(editor), await shown(editor)
    assert {one["run"] for one in await agent.history()} == {run["run"]}
    assert (run["active"], run["kept"], run["undone"]) == (True, False, False)
    assert [(f["name"], f["change"], f["added"], f["removed"]) for f in run["files"]] == [
        ("a.py", "edited", 1, 5),
        ("d.txt", "renamed", 1, 1),
        ("new/p.py", "created", 2, 0),
    ]
    assert files["a.py"]["before"] == FILES["a.py"] + "typed = 1\n"
    assert files["a.py"]["after"] == buffer.text
    assert (files["d.txt"]["from"], files["d.txt"]["before"]) == ("c.txt", FILES["c.txt"])
    moved, changed = files["a.py"]["hunks"]
    assert (changed["after"], "moved" in changed) == ({"line": 4, "count": 1}, False)
    assert (moved["moved"]["direction"], moved["moved"]["name"]) == ("to", "new/p.py")
    assert files["new/p.py"]["hunks"][0]["moved"]["direction"] == "from"

    undone = await editor.command("tephra.undoRun")
    assert buffer.text == FILES["a.py"] + "typed = 1\n"
    assert project.snapshot() | {"a.py": original["a.py"]} == original
    assert not (project / "new").exists()
    [run] = await runs(editor)
    assert (run["undone"], run["active"], run["redo"], run["files"]) == (
        True,
        False,
        undone["op"],
        [],
    )
    newest, *_, oldest = (await editor.command("tephra.history"))["operations"]
    assert (newest["human"], newest["run"], newest["undoes"]) == (
        True,
        run["run"],
        run["operations"],
    )
    assert (oldest["op"], oldest["redo"]) == (first["op"], undone["op"])
    assert (await editor.command("tephra.undoRun", run["run"]))["error"][
        "code"
    ] == "nothing_to_undo"

    await editor.command("tephra.undo", undone["op"])
    assert (project.snapshot(), buffer.text) == edited
    # One operation of a run that was redone is still only one.
    await agent.undo()
    assert (project.text("c.txt"), buffer.text) == ("café\nfin", edited[1])


async def test_hunks_and_files_are_judged_one_by_one(project, agent, editor):
    buffer = await editor.open("a.py")
    await replace(agent, "a.py", ("one", "ONE"), ("two", "TWO"), ("three", "THREE"))
    await replace(agent, "b.py", ("top", "TOP"))
    await replace(agent, "c.txt", ("end", "END"))
    files = await shown(editor)
    one, two, three = ({"hunk": hunk["id"]} for hunk in files["a.py"]["hunks"])

    undone = await editor.command("tephra.undoRun", None, one)
    assert not (await editor.command("tephra.keepRun", None, two))["kept"]
    assert (await editor.command("tephra.undoRun", None, one))["error"]["code"] == "not_found"
    await editor.command("tephra.undo", undone["op"])
    await editor.command("tephra.undoRun", None, one)
    await editor.command("tephra.keepRun", None, {"uri": files["b.py"]["uri"]})
    await editor.command("tephra.undoRun", None, {"uri": files["c.txt"]["uri"]})
    # What has been settled is the human's to change.
    await buffer.replace("one", "mine")
    await buffer.replace("TWO", "ours")
    [(name, left)] = (await shown(editor)).items()
    assert (name, [hunk["id"] for hunk in left["hunks"]]) == ("a.py", [three["hunk"]])

    for wrong in ({"url": "x"}, {"hunk": 1}, {"uri": None}, "all"):
        refusal = await editor.command("tephra.undoRun", None, wrong)
        assert refusal["error"]["code"] == "invalid_argument"
    await editor.command("tephra.undoRun")
    assert buffer.text == FILES["a.py"].replace("one", "mine").replace("two", "ours")
    assert (project.text("b.py")[:3], project.text("c.txt")) == ("TOP", FILES["c.txt"])
    assert [(run["kept"], run["files"]) for run in await runs(editor)] == [(True, [])]


async def test_a_conflict_that_is_no_later_edit_names_its_cause(project, agent, new_editor):
    editor = await new_editor(settings={"plugin": 1})
    await agent.call("move", file="c.txt", to={"file": "d.txt"})
    project.write("c.txt", "another file\n")
    error = (await editor.command("tephra.undoRun"))["error"]
    assert "c.txt" in error["cause"]
    assert error["message"].endswith(error["cause"])


async def test_a_conflict_changes_nothing_and_offers_the_rest(project, agent, new_editor, tephra):
    editor = await new_editor(settings={"plugin": 1})
    await replace(agent, "a.py", ("one = 1", "one = 10"), ("three = 3", "three = 30"))
    await replace(agent, "b.py", ("top", "TOP"))
    project.write("a.py", project.text("a.py").replace("three = 30", "three = 31"))
    before = project.snapshot()

    assert ["conflict" in hunk for hunk in (await shown(editor))["a.py"]["hunks"]] == [False, True]
    error = (await editor.command("tephra.undoRun"))["error"]
    place = {"uri": (project / "a.py").as_uri(), "name": "a.py", "line": 11}
    assert (error["code"], error["conflicts"], error["rest"]) == ("conflict", [place], True)
    failed = await tephra("undo", "--run")
    assert (failed.returncode, "a.py:11" in failed.stderr, "--rest" in failed.stderr) == (
        1,
        True,
        True,
    )
    assert (project.snapshot(), editor.messages) == (before, [])

    async def agree(question):
        assert "a.py:11" in question
        return "Undo the rest"

    plain = await new_editor()
    plain.reviewer = agree
    await plain.command("tephra.undoRun")
    assert project.text("a.py") == FILES["a.py"].replace("three = 3", "three = 31")
    assert project.text("b.py") == FILES["b.py"]
    assert not (await editor.command("tephra.undoRun"))["error"]["rest"]


@pytest.mark.parametrize("tool", ["move", "cut and paste", "retyping"])
async def test_half_a_move_takes_the_other_half_along(project, original, agent, editor, tool):
    end = {"file": "b.py", "at": "end"}
    if tool == "move":
        await agent.move("a.py", {"symbol": "parse"}, to=end)
    else:
        await agent.cut("a.py", {"symbol": "parse"})
        await agent.paste(None, end | ({"text": PARSE} if tool == "retyping" else {}))
    await replace(agent, "c.txt", ("end", "END"))
    destination = {"uri": (project / "b.py").as_uri()}

    undone = await editor.command("tephra.undoRun", None, destination)
    assert project.snapshot() == original | {"c.txt": "café\nEND".encode()}
    assert "a.py" in undone["notes"][0]
    assert "a.py" in editor.messages[-1]
    await editor.command("tephra.undo", undone["op"])
    await editor.command("tephra.keepRun", None, destination)
    assert list(await shown(editor)) == ["c.txt"]


@pytest.mark.parametrize("file", ["a.py", "b.py"], ids=["lost", "doubled"])
async def test_settling_a_move_leaves_the_rest_of_an_undone_run_alone(project, agent, editor, file):
    buffers = {name: await editor.open(name) for name in ("a.py", "b.py")}
    await replace(agent, "c.txt", ("end", "END"))
    await agent.move("a.py", {"symbol": "parse"}, to={"file": "b.py", "at": "end"})
    moved = {name: buffer.text for name, buffer in buffers.items()}
    await editor.command("tephra.undoRun")

    async def ignore(question):
        return None

    # The editor's own undo, in one of the two files.
    editor.reviewer, buffer = ignore, buffers[file]
    buffer.splice(0, len(buffer.text), moved[file])
    await until(lambda: editor.command("tephra.restore"), lambda reply: "op" in reply)
    assert {name: buffer.text for name, buffer in buffers.items()} == moved
    assert project.text("c.txt") == FILES["c.txt"]
    assert "error" in await editor.command("tephra.restore")


async def test_an_undo_shows_that_typing_went_back_with_a_move(agent, editor):
    buffer = await editor.open("b.py")
    await agent.move("a.py", {"symbol": "parse"}, to={"file": "b.py", "at": "end"})
    await buffer.type("r", before="split")
    await editor.command("tephra.undoRun")
    assert "unsaved" not in await editor.shown("went back with those edits")


async def cut_then_paste_in_the_next_run(agent, editor):
    cut = await agent.cut("a.py", {"symbol": "parse"})
    await editor.command("tephra.keepRun")
    return cut["op"], (await agent.paste(None, {"file": "b.py", "at": "end"}))["op"]


@pytest.mark.parametrize("way", ["run", "hunk", "operation", "terminal"])
async def test_undoing_a_paste_without_its_cut_is_pointed_out(
    project, original, agent, editor, tephra, way
):
    cut, paste = await cut_then_paste_in_the_next_run(agent, editor)
    advice = f"cut from a.py is not back there: undo op {cut}"
    if way == "terminal":
        printed = await tephra("undo", "--run")
        assert advice in printed.stdout + printed.stderr
    else:
        [hunk] = (await shown(editor))["b.py"]["hunks"]
        commands = {
            "run": ["tephra.undoRun"],
            "hunk": ["tephra.undoRun", None, {"hunk": hunk["id"]}],
            "operation": ["tephra.undo", paste],
        }
        await editor.command(*commands[way])
        await editor.shown(advice)
    assert (await editor.command("tephra.undo", cut))["notes"] == []
    assert project.snapshot() == original


async def test_undoing_a_cut_or_redoing_one_half_is_pointed_out(agent, editor):
    cut, paste = await cut_then_paste_in_the_next_run(agent, editor)
    uncut = await editor.command("tephra.undo", cut)
    await editor.shown(f"also still in b.py: undo op {paste}")
    assert (await editor.command("tephra.undo", paste))["notes"] == []
    await editor.command("tephra.undo", uncut["op"])
    await editor.shown(f"not back there: undo op {cut}")


async def test_a_paste_that_the_human_removed_is_not_said_to_stand(agent, editor):
    buffer = await editor.open("b.py")
    cut, _ = await cut_then_paste_in_the_next_run(agent, editor)
    await buffer.replace(buffer.text.removeprefix(FILES["b.py"]), "")
    assert (await editor.command("tephra.undo", cut))["notes"] == []


@pytest.mark.skipif(sys.platform != "linux", reason="only there can the trash be a scratch folder")
async def test_files_come_back_with_their_names_bytes_and_modes(
    project, original, new_agent, editor, tmp_path
):
    agent = await new_agent("--tools", "core,files", env={"XDG_DATA_HOME": str(tmp_path / "data")})
    (project / "b.py").chmod(0o751)
    await replace(agent, "b.py", ("top", "TOP"))
    await agent.call("file_ops", action="delete", file_path="b.py")
    await agent.call("move", file="a.py", to={"file": "lib/a.py"})
    await agent.paste("a.py", {"at": "end", "text": "from lib.a import *\n"}, create=True)
    encodings = {"source_encoding": "utf-8", "target_encoding": "cp1252"}
    await agent.call("convert_file_encoding", file_paths=["c.txt"], **encodings)
    await agent.paste("open.py", {"at": "end", "text": "x = 1\n"}, create=True)
    await editor.open("open.py")
    edited, files = project.snapshot(), await shown(editor)
    assert [one["change"] for one in files.values()] == [
        *("created", "deleted", "edited", "renamed", "created")
    ]
    assert (files["b.py"]["before"], files["b.py"]["after"]) == (FILES["b.py"], "")
    assert files["c.txt"]["encoding"] == {"from": "utf-8", "to": "cp1252"}

    for _ in range(2):
        undone = await editor.command("tephra.undoRun")
        assert (project.snapshot(), (project / "b.py").stat().st_mode & 0o777) == (original, 0o751)
        await editor.command("tephra.undo", undone["op"])
        assert project.snapshot() == edited


async def test_keeping_ends_a_run_and_clears_its_marks(agent, editor):
    buffer = await editor.open("a.py")
    await replace(agent, "a.py", ("one", "ONE"))
    await replace(agent, "a.py", ("two", "TWO"), ("three", "THREE"))
    assert await marked(buffer) == 2
    first = (await shown(editor))["a.py"]["hunks"][0]
    await editor.command("tephra.keepRun", None, {"hunk": first["id"]})
    assert await marked(buffer) == 1
    assert (await editor.command("tephra.keepRun"))["kept"]
    assert await marked(buffer) == 0

    await replace(agent, "b.py", ("top", "TOP"))
    assert [(run["kept"], run["active"]) for run in await runs(editor)] == [
        (False, True),
        (True, False),
    ]
    await agent.close()
    await until(lambda: runs(editor), lambda found: not found[0]["active"])


async def test_prompts_bound_the_runs_that_hooks_record(hub, project, original, editor):
    hooks = Hooks(hub, project.root)
    for names in (["a.py"], ["b.py", "c.txt"]):
        await hooks.send("UserPromptSubmit", prompt="go")
        for name in names:
            async with hooks.around("Write", file_path=str(project / name)):
                project.write(name, "written\n")
    await editor.command("tephra.undoRun")
    assert project.snapshot() == original | {"a.py": b"written\n"}
    assert [len(run["files"]) for run in await runs(editor)] == [0, 1]


async def test_an_agent_undoes_its_own_since_an_operation(project, agent, new_agent):
    other = await new_agent()
    await replace(agent, "c.txt", ("end", "END"))
    before = project.snapshot()
    since = (await replace(agent, "a.py", ("one", "ONE")))["op"]
    theirs = await replace(other, "a.py", ("three", "3"))
    await replace(agent, "a.py", ("ONE", "Uno"))
    await replace(agent, "b.py", ("top", "TOP"))
    await agent.undo()
    await replace(agent, "b.py", ("bottom", "BOTTOM"))
    await refused("permission_denied", agent.call("undo", since=theirs["op"]))
    await refused("invalid_argument", agent.call("undo", since=since, op=since))
    assert "-Uno" in (await agent.call("undo", since=since, dry_run=True))["diff"]

    undone = await agent.call("undo", since=since)
    await other.undo()
    assert project.snapshot() == before
    await agent.undo(undone["op"])
    await other.paste("a.py", at(1, "Uno", end_char=2, text="x"))
    changed = project.snapshot()
    await refused("conflict", agent.call("undo", since=since))
    assert project.snapshot() == changed


async def test_a_terminal_shows_a_patch_and_takes_it_back(hub, project, original, agent, tephra):
    first = await replace(agent, "b.py", ("top", "TOP"))
    await agent.move("a.py", {"symbol": "parse"}, to={"file": "p.py", "at": "end"}, create=True)
    await agent.call("move", file="c.txt", to={"file": "d.txt"})
    edited = project.snapshot()
    assert "+TOP = 0" in (await tephra("diff", first["op"])).stdout
    patch = await asyncio.to_thread(
        subprocess.check_output, [TEPHRA, "diff", "--run"], env=hub.env, cwd=project.root
    )
    assert patch.startswith(b"# moved: a.py:2 -> p.py:1\n")

    assert "Undid run" in (await tephra("undo", "--run")).stdout
    assert project.snapshot() == original
    subprocess.run(["git", "apply"], input=patch, cwd=project.root, check=True)
    assert project.snapshot() == edited


async def test_a_run_s_number_is_not_given_again(private_hub, agent, tephra):
    await replace(agent, "a.py", ("one", "ONE"))
    [old] = await agent.history()
    await tephra("stop")
    await replace(agent, "a.py", ("two", "TWO"))
    [new] = await agent.history()
    assert new["run"] > old["run"]
    assert "unknown" in (await tephra("undo", "--run", old["run"])).stderr


async def test_what_a_journal_resumes_counts_as_kept(
    private_hub, project, original, new_agent, tephra, tmp_path
):
    agent = await new_agent("--journal", tmp_path / "journal", "--name", "ada")
    first = await replace(agent, "a.py", ("one", "ONE"))
    await replace(agent, "a.py", ("ONE", "Uno"))
    await agent.move("a.py", {"symbol": "parse"}, to={"file": "p.py", "at": "end"}, create=True)
    edited = project.snapshot()
    await tephra("undo", "--run")
    undone = (await agent.history())[0]
    await tephra("stop")

    await agent.history()
    await tephra("undo", undone["op"])
    assert project.snapshot() == edited
    assert "No run here" in (await tephra("undo", "--run")).stderr
    await agent.call("undo", since=first["op"])
    assert project.snapshot() == original


async def test_a_journal_knows_what_the_undo_of_some_hunks_finished(
    private_hub, new_agent, editor, tephra, tmp_path
):
    agent = await new_agent("--journal", tmp_path / "journal", "--name", "ada")
    await replace(agent, "a.py", ("one", "ONE"), ("three", "THREE"))
    await replace(agent, "b.py", ("top", "TOP"))
    first = (await shown(editor))["a.py"]["hunks"][0]
    await editor.command("tephra.keepRun", None, {"hunk": first["id"]})
    await editor.command("tephra.undoRun")
    await agent.history()
    await tephra("stop")
    assert [one["undone"] for one in await agent.history()] == [False, True, False]


async def test_a_hub_stays_while_nobody_has_kept_its_edits(private_hub, new_agent, tephra):
    quick = "import tephra.hub, tephra.cli; tephra.hub.IDLE_SECONDS = 3; tephra.cli.main()"
    hub = private_hub.process = subprocess.Popen(
        [sys.executable, "-c", quick, "hub"], env=private_hub.env
    )
    while not (private_hub.runtime_dir / "hub.sock").exists():
        assert hub.poll() is None
        await asyncio.sleep(0.01)
    with RawRelay(private_hub, "lsp") as relay:
        relay.handshake()
        agent = await new_agent()
    await replace(agent, "a.py", ("one", "ONE"))
    await agent.close()
    with pytest.raises(subprocess.TimeoutExpired):
        hub.wait(4)
    await tephra("undo", "--run")
    assert hub.wait(PATIENCE) == 0
