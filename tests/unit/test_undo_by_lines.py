"""Undo keeps lines whole, and says that something was taken back only where that is shown."""

import re

import pytest

from tephra.errors import TephraError
from tests.support import at, lines

GO = "def go():\n    one()\n    two()\n"


def types(scene, name, new, *, after="", over=""):
    """Put `new` in the stead of `over`, which follows the first `after`."""
    buffer = scene.buffers[name]
    start = str(buffer.text).index(after + over) + len(after)
    if over:
        buffer.type(start, over, "")
    for key in re.findall(r"\r\n|[\s\S]", new):
        buffer.type(start, "", key)
        start += len(key)


def refusal(scene, agent, names, **arguments):
    before = [scene.text(name) for name in names]
    with pytest.raises(TephraError) as refused:
        agent("undo", **arguments)
    assert (refused.value.code, [scene.text(name) for name in names]) == ("conflict", before)
    return refused.value.message


PASTE = at(2, "commit", text="debug()\n")
AFTER_S = at(1, "s", char=2, text="\ndebug()")
CUT = at(2, "b", whole_lines=True, text="")
# The file, the agent's paste, the human's keys, and the file after the undo or None for a conflict.
CASES = {
    "commented": ("s\ncommit\n", PASTE, {"new": "# ", "after": "s\n"}, None),
    "indented": ("s\ncommit\n", PASTE, {"new": "\t", "after": "s\n"}, None),
    "joined above": ("s\ncommit\n", PASTE, {"new": " ", "after": "s", "over": "\n"}, None),
    "joined below": ("s\ncommit\n", PASTE, {"new": "", "after": ")", "over": "\n"}, None),
    "next commented": ("s\ncommit\n", PASTE, {"new": "# ", "after": ")\n"}, "s\n# commit\n"),
    "End and Enter": ("s\ncommit\n", PASTE, {"new": "\nx", "after": ")"}, "s\nx\ncommit\n"),
    "last line deleted": ("s\ncommit", PASTE, {"new": "", "over": "\ncommit"}, "s\n"),
    "typed below": ("a\nb", at(3, "b", text="c\n"), {"new": "x\n", "after": "c\n"}, "a\nb\nx\n"),
    "Enter below": ("a\nb", at(3, "b", text="c"), {"new": "\nx", "after": "c"}, "a\nb\nx"),
    "typed above": ("a\nb", at(3, "b", text="c\n"), {"new": "!", "after": "b"}, "a\nb!"),
    "with the ending before": ("s\ncommit\n", AFTER_S, {"new": ".x", "after": ")"}, None),
    "and typed before that": ("s\ncommit\n", AFTER_S, {"new": "!", "after": "s"}, "s!\ncommit\n"),
    "cut, typed below": ("a\nb", CUT, {"new": "x\n", "after": "a\n"}, "a\nb\nx\n"),
    "cut, ending gone": ("a\nb\n", CUT, {"new": "", "over": "\n"}, "a\nb\n"),
    "cut, next deleted": ("a\nb\nc\nd\n", CUT, {"new": "", "over": "\nc"}, "a\nb\nd\n"),
    "cut, block grown": ("a:\nb\n", CUT, {"new": "  x\ny\n", "after": ":\n"}, "a:\n  x\nb\ny\n"),
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(("before", "target", "keys", "after"), CASES.values(), ids=CASES)
def test_lines_stay_whole(scene, before, target, keys, after, ending):
    scene.write("a", before.replace("\n", ending))
    scene.open("a")
    agent = scene.agent()
    agent("paste", file="a", targets=[target])
    types(scene, "a", **{name: text.replace("\n", ending) for name, text in keys.items()})
    if after is None:
        refusal(scene, agent, "a")
    else:
        assert agent("undo")["notes"][0].startswith("a is unsaved")
        assert scene.text("a") == after.replace("\n", ending)


@pytest.fixture
def agent(scene):
    scene.write("a.py", f"x = 1\n\n\n{GO}\n\ny = 2\n")
    scene.write("b.py", "class B:\n\tdef stay(self):\n\t\tpass\n")
    scene.open("b.py")
    return scene.agent()


def move(agent, **to):
    to = to or {"after_symbol": "stay", "indent": "auto"}
    agent("move", file="a.py", ranges=[{"symbol": "go"}], to={"file": "b.py", **to}, create=True)


@pytest.mark.parametrize(
    ("keys", "function"),
    [
        ({"new": "1", "after": "one("}, GO.replace("one(", "one(1")),
        ({"new": "\n\t\tmore()", "after": "one()"}, GO.replace("    two", "    more()\n    two")),
        ({"new": "\n\t\tmore()", "after": "two()"}, GO + "    more()\n"),
        ({"new": "\t\tmore()\n", "after": "two()\n"}, GO + "    more()\n"),
        ({"new": "", "over": "\t\tone()\n"}, GO.replace("    one()\n", "")),
    ],
)
def test_typing_in_moved_text_goes_back_with_it(scene, agent, keys, function):
    before = scene.text("b.py")
    move(agent)
    types(scene, "b.py", **keys)
    typed = scene.text("a.py"), scene.text("b.py")
    undone = agent("undo")
    assert (scene.text("a.py"), scene.text("b.py")) == (f"x = 1\n\n\n{function}\n\ny = 2\n", before)
    assert any("went back with" in note for note in undone["notes"])
    agent("undo", op=undone["op"])
    assert (scene.text("a.py"), scene.text("b.py")) == typed


def test_a_new_neighbour_of_moved_text_stays(scene, agent):
    before = scene.text("a.py")
    move(agent)
    types(scene, "b.py", "\n\tz = 3", after="two()")
    agent("undo")
    assert (scene.text("a.py"), scene.text("b.py").split()[-4:]) == (
        before,
        ["pass", "z", "=", "3"],
    )


def test_half_an_undo_cannot_be_redone(scene, agent):
    before = scene.text("a.py")
    move(agent)
    scene.engine.workspace.closed(scene.buffers.pop("b.py"))
    undone = agent("undo")
    assert scene.text("a.py") == before
    refusal(scene, agent, ["a.py", "b.py"], op=undone["op"])


@pytest.mark.parametrize("destination", ["b.py", "new/c.py"])
@pytest.mark.parametrize("folder", [False, True])
def test_text_whose_file_another_program_renamed_has_not_been_taken_back(
    scene, agent, destination, folder
):
    scene.save_and_close("b.py")
    move(agent, file=destination, at="end")
    path = scene.root / destination
    (path.parent if folder and path.parent != scene.root else path).rename(scene.root / "renamed")
    assert f"has gone from {destination}" in refusal(scene, agent, ["a.py"])


def test_nor_has_text_that_the_human_took_to_another_file(scene, agent):
    move(agent, at="start")
    types(scene, "b.py", "", over=f"{GO}\n\n")
    scene.write("c.py", GO.replace("go()", "go(x)"))
    assert "c.py seems to have it" in refusal(scene, agent, ["a.py", "b.py"])


def test_nor_text_that_the_human_took_back_to_another_place_in_its_source(scene, agent):
    scene.open("a.py")
    move(agent, at="start")
    types(scene, "b.py", "", over=f"{GO}\n\n")
    types(scene, "a.py", GO.replace("go()", "go(x)"))
    refusal(scene, agent, ["a.py", "b.py"])


def test_one_shared_line_does_not_show_that_text_went_to_another_file(scene, agent):
    before = scene.text("a.py")
    move(agent, at="start")
    scene.write("c.py", "def other():\n    one()\n")
    types(scene, "b.py", "", over=f"{GO}\n\n")
    agent("undo")
    assert scene.text("a.py") == before


def test_a_line_that_loses_its_block_is_told_of(scene, agent):
    agent("paste", file="b.py", targets=[{"at": "start", "text": GO}])
    types(scene, "b.py", "\n    more()", after="two()")
    assert "added inside" in agent("undo")["notes"][0]
    assert scene.text("b.py").startswith("    more()\nclass B")


def test_nor_have_lines_that_a_sorter_moved(scene):
    scene.write("a", "import a\nimport b\nimport c\nimport x\n")
    agent = scene.agent()
    agent("paste", file="a", targets=[at(1, "import a", text="import z\nimport y\n")])
    scene.write("a", "".join(sorted(scene.text("a").splitlines(keepends=True))))
    refusal(scene, agent, "a")


def test_a_move_that_needs_no_edit_to_undo_is_undone_all_the_same(scene):
    scene.write("a", "1\n2\n3\n4\n5\n")
    agent = scene.agent()
    moved = agent("move", file="a", ranges=[lines(4, 4, "4")], to=at(3, "3"))
    cut = agent("cut", file="a", ranges=[lines(4, 4, "3")])
    agent("undo", op=moved["op"])
    agent("undo", op=cut["op"])
    assert scene.text("a") == "1\n2\n3\n4\n5\n"


@pytest.mark.parametrize("destination", ["a", "b"])
def test_after_a_redo_a_paste_is_undone_without_its_cut(scene, destination):
    scene.write("a", "1\n2\n3\n")
    scene.write("b", "4\n5\n")
    agent = scene.agent()
    agent("cut_lines", file_path="a", start_line=1, end_line=1)
    agent("paste_lines", targets=[{"file_path": destination, "target_line": 3}])
    agent("undo", op=agent("undo_last_paste", restore_cut=True)["op"])
    assert "still stands" in agent("undo_last_paste")["notes"][0]
    assert (scene.text("a"), scene.text("b")) == ("2\n3\n", "4\n5\n")
    agent("undo")
    assert scene.text("a") == "1\n2\n3\n"


def test_a_line_is_never_restored_onto_an_unterminated_one(scene):
    scene.write("a", "1\n2")
    agent = scene.agent()
    cut = agent("cut", file="a", ranges=[lines(2, 2, "2")])
    agent("paste", file="a", targets=[{"at": "end", "text": "3\n"}])
    undone = agent("undo")
    agent("undo", op=cut["op"])
    refusal(scene, agent, "a", op=undone["op"])


def test_a_cut_line_that_a_discard_brought_back_is_not_doubled(scene):
    scene.write("a", "one\ntwo\nthree\n")
    scene.open("a")
    types(scene, "a", " more", after="two")
    agent = scene.agent()
    agent("cut", file="a", ranges=[lines(2, 2, "two")])
    scene.engine.workspace.closed(scene.buffers.pop("a"))
    refusal(scene, agent, "a")


def test_nor_are_lines_that_another_program_put_back_in_part(scene):
    scene.write("a", "one\ntwo\nthree\nfour\n")
    agent = scene.agent()
    agent("cut", file="a", ranges=[lines(1, 2, "one")])
    scene.write("a", "three\nfour\none\n")
    refusal(scene, agent, "a")


def test_nor_one_that_came_back_and_was_then_moved_away(scene):
    scene.write("a", "one\ntwo\nthree")
    agent = scene.agent()
    cut = agent("cut", file="a", ranges=[lines(3, 3, "three")])
    scene.write("a", "zero\none\ntwo\nthree")
    agent("move", file="a", ranges=[lines(4, 4, "three")], to=at(1, file="b"), create=True)
    refusal(scene, agent, "ab", op=cut["op"])


def test_an_export_that_a_move_added_does_not_go_back_with_the_typing(scene):
    scene.write("a.ts", source := "function f() {\n  return 1;\n}\n\nexport const g = f();\n")
    scene.write("b.ts", "export const z = 1;\n")
    scene.open("b.ts")
    agent, to = scene.agent(), {"file": "b.ts", "at": "end"}
    agent("move", file="a.ts", ranges=[{"symbol": "f"}], to=to, imports=True)
    types(scene, "b.ts", "q", after="f(")
    agent("undo")
    assert scene.text("a.ts") == source.replace("f() {", "f(q) {")
