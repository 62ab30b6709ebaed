"""Runs that hold an agent's own undos, and work that was kept or discarded meanwhile."""

import pytest

from tephra.engine.history import undo
from tephra.engine.runs import verdicts
from tephra.engine.runs.net_change import net_change
from tephra.engine.runs.verdicts import Scope, hunk_id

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
    return verdicts.choose(scene.engine, None, lambda _: True)


def pending(scene):
    return [run.number for run in scene.engine.runs.newest_first() if run.pending]


def take_back(scene):
    outcome, _ = scene.human(verdicts.take_back, newest(scene), Scope())
    return scene.engine.history.get(outcome.op)


def words(scene):
    return " ".join(scene.text("a.txt").split())


@pytest.mark.parametrize("hooks", [False, True])
@pytest.mark.parametrize("more", [[], ["two", "three"]])
def test_an_agent_s_undo_of_kept_work_is_pending(scene, call, edit, hooks, more):
    scene.engine.sessions[0].run.follows_prompts = hooks
    kept = edit("one")
    scene.human(verdicts.keep, newest(scene), Scope())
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
    scene.human(verdicts.keep, newest(scene), Scope(None, hunk_id(file.hunks[0])))
    call("undo", op=call("undo")["op"])
    take_back(scene)
    assert words(scene) == "ONE two three"


def test_a_run_that_was_discarded_shows_nothing(scene, call, edit):
    edit("one")
    call("paste", file="a.txt", targets=[{"find": "ONE", "text": "Uno"}])
    call("move", file="a.txt", ranges=[{"find": "two\n"}], to={"at": "end"})
    scene.write("a.txt", TEXT)
    assert scene.human(net_change, newest(scene)).files == []
