"""Runs that hold an agent's own undos, and work that was kept or discarded meanwhile."""

from contextlib import suppress

import pytest

from tephra.engine.history import undo
from tephra.engine.runs import keep_or_undo
from tephra.engine.runs.keep_or_undo import Scope, hunk_id
from tephra.engine.runs.net_change import net_change

TEXT = "one\n\ntwo\n\nthree\n"


@pytest.fixture(autouse=True)
def file(scene):
    scene.write("a.txt", TEXT)


@pytest.fixture
def edit(call):
    def shout(*words):
        targets = [{"find": word, "text": word.upper()} for word in words]
        return call("paste", file="a.txt", targets=targets)["op"]

    return shout


def newest(scene):
    return scene.human(keep_or_undo.choose, None, lambda _: True)


def pending(scene):
    return [run.number for run in scene.engine.runs.newest_first() if run.pending]


def take_back(scene):
    outcome, _ = scene.human(keep_or_undo.take_back, newest(scene), Scope())
    return scene.engine.history.get(outcome.op)


def words(scene):
    return " ".join(scene.text("a.txt").split())


@pytest.mark.parametrize("hooks", [False, True])
@pytest.mark.parametrize("more", [[], ["two", "three"]])
def test_an_agent_s_undo_of_kept_work_is_pending(scene, call, edit, hooks, more):
    scene.engine.sessions[0].run.follows_prompts = hooks
    kept = edit("one")
    scene.human(keep_or_undo.keep, newest(scene), Scope())
    for word in more:
        edit(word)
    call("undo", since=kept)
    [file] = scene.human(net_change, newest(scene)).files
    assert (str(file.before), str(file.after)) == (TEXT.replace("one", "ONE"), TEXT)

    undone = take_back(scene)
    assert (words(scene), pending(scene)) == ("ONE two three", [])
    scene.human(undo.undo, undone)
    assert words(scene) == "one two three"
    take_back(scene)
    assert (words(scene), pending(scene)) == ("ONE two three", [])


def test_since_also_reverts_an_undo_of_earlier_work(scene, call, edit):
    first, second = edit("one"), edit("two")
    call("undo", since=first)
    call("undo", since=second)
    assert words(scene) == "ONE two three"


@pytest.mark.parametrize("more", [[], ["two"]])
def test_runs_go_back_one_by_one_when_one_undid_the_other(scene, call, edit, more):
    edit("one")
    scene.engine.end_run(scene.engine.sessions[0])
    call("undo")
    for word in more:
        edit(word)
    take_back(scene)
    assert words(scene) == "ONE two three"
    take_back(scene)
    assert (words(scene), pending(scene)) == ("one two three", [])


def test_a_kept_hunk_stays_kept_through_undo_and_redo(scene, call, edit):
    edit("one", "three")
    [file] = scene.human(net_change, newest(scene)).files
    scene.human(keep_or_undo.keep, newest(scene), Scope(None, hunk_id(file.hunks[0])))
    call("undo", op=call("undo")["op"])
    take_back(scene)
    assert words(scene) == "ONE two three"


def test_an_edit_that_a_later_run_undid_and_redid_is_still_pending(scene, call, edit):
    edit("one")
    scene.engine.end_run(scene.engine.sessions[0])
    call("undo", op=call("undo")["op"])
    assert pending(scene) == [1]
    take_back(scene)
    assert (words(scene), pending(scene)) == ("one two three", [])


def test_a_run_with_nothing_to_show_does_not_hide_an_older_one(scene, edit):
    edit("one")
    scene.engine.end_run(scene.engine.sessions[0])
    edit("two")
    scene.write("a.txt", TEXT.replace("one", "ONE"))
    take_back(scene)
    assert words(scene) == "one two three"


def move(call, line):
    call("move", file="a.txt", ranges=[{"find": line}], to={"file": "b.txt", "at": "end"})


@pytest.mark.parametrize("typed", ["", "typed\n"])
@pytest.mark.parametrize("reset", [["a.txt"], ["b.txt"], ["a.txt", "b.txt"]])
def test_files_that_were_reset_leave_the_run(scene, call, edit, reset, typed):
    files = {"a.txt": TEXT, "b.txt": "bee\n"}
    scene.write("b.txt", files["b.txt"])
    edit("one")
    call("paste", file="a.txt", targets=[{"find": "ONE", "text": "Uno"}])
    move(call, "two\n")
    call("paste", file="b.txt", targets=[{"find": "bee", "text": "wasp"}])
    for name in reset:
        scene.write(name, files[name])
        call("read", file=name)
        files[name] += typed
        scene.write(name, files[name])
    shown = scene.human(net_change, newest(scene)).files
    assert {one.path.name for one in shown} == files.keys() - reset
    take_back(scene)
    assert ({name: scene.text(name) for name in files}, pending(scene)) == (files, [])


def test_a_reset_does_not_stand_for_moved_text_that_it_did_not_bring_back(scene, call, edit):
    scene.write("b.txt", "")
    edit("one")
    scene.write("a.txt", scene.text("a.txt") + "the human's own\n")
    call("read", file="a.txt")
    move(call, "the human's own\n")
    scene.write("a.txt", TEXT)
    with suppress(keep_or_undo.RunConflict):
        take_back(scene)
    assert (scene.text("a.txt") + scene.text("b.txt")).count("the human's own") == 1


def test_a_reset_that_was_undone_counts_for_nothing(scene, call, edit):
    edit("one")
    edit("three")
    edited = scene.text("a.txt")
    scene.write("a.txt", TEXT)
    call("read", file="a.txt")
    scene.write("a.txt", edited + "typed\n")
    assert scene.human(net_change, newest(scene)).files
