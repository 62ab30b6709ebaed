"""Addresses that quote text: find, find_end, whole_lines, within, before_text, after_text, all."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tephra.engine.operations import clipboard_common
from tephra.errors import TephraError
from tephra.text.addressing.by_text import Find
from tephra.text.addressing.matching import Absent
from tephra.text.text import Text

CODE = "def f():\n    x = 1\n    return x\n\n\ndef g():\n    x = 2\n    return x\n"
LINES, ALL = {"whole_lines": True}, {"all": True}

PASTES = [
    ("a.b axb\n", {"find": "a.b", "text": r"\1"}, "\\1 axb\n"),
    ("a\nb\nc\n", {"find": "a\nb", "text": "x\ny"}, "x\ny\nc\n"),
    ("a\nb\nc\n", {"find": "a\r\nb\r\n", "text": ""}, "c\n"),
    ("f(1) g(2)\n", {"find": "f(", "find_end": ")", "text": "x"}, "x g(2)\n"),
    (") f(1)\n", {"find": "f(", "find_end": ")", "text": "x"}, ") x\n"),
    ("'a' 'b'\n", {"find": "'", "find_end": "'", "text": "x"} | ALL, "x x\n"),
    ("a\n b c\nd\n", {"find": "b", "text": "x"} | LINES, "a\nx\nd\n"),
    ("a\nb\nc\n", {"find": "b\n", "text": ""} | LINES, "a\nc\n"),
    ("ab\nb\nc\n", {"find": "\nb", "text": ""} | LINES, "ab\nc\n"),
    ("x x\na\nx\nb\n", {"find": "x", "text": "y"} | LINES | ALL, "y\na\ny\nb\n"),
    ("aaaaa\n", {"find": "aa", "text": "b"} | ALL, "bba\n"),
    ("a a\n", {"find": "a", "text": "aa"} | ALL, "aa aa\n"),
    ("a\n b c\nd\n", {"before_text": "c", "text": "x"}, "a\nx\n b c\nd\n"),
    ("a\n b c\nd\n", {"after_text": "b", "text": "x"}, "a\n b c\nx\nd\n"),
    ("a\nb\nc\n", {"after_text": "a\nb\n", "text": "x\n"}, "a\nb\nx\nc\n"),
    ("a\n", {"after_text": "a", "text": "x"}, "a\nx\n"),
    ("a a\nb\na\nc\n", {"after_text": "a", "text": "x"} | ALL, "a a\nx\nb\na\nx\nc\n"),
    (CODE, {"find": "x", "within": "g", "text": "y"} | ALL,
     CODE[:34] + CODE[34:].replace("x", "y")),
    (CODE, {"find": "return x", "within": "f", "text": "pass"},
     CODE.replace("return x", "pass", 1)),
    (CODE, {"before_text": "return", "within": "g", "text": "h()", "indent": "auto"},
     CODE.replace("2\n", "2\n    h()\n")),
    (CODE, {"find": "x = 1", "text": "if y:\n  z()\n", "indent": "auto"} | LINES,
     CODE.replace("x = 1", "if y:\n        z()")),
]  # fmt: skip


def refusal(call, tool, **arguments):
    with pytest.raises(TephraError) as raised:
        call(tool, **arguments)
    return raised.value.to_json()["error"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("before", "target", "after"), PASTES)
def test_a_target(before, target, after, ending, scene, call):
    scene.write("a.py", "\ufeff" + before.replace("\n", ending))
    call("paste", file="a.py", targets=[target])
    assert scene.text("a.py") == "\ufeff" + after.replace("\n", ending)
    call("undo")
    assert scene.text("a.py") == "\ufeff" + before.replace("\n", ending)


@pytest.mark.parametrize(
    ("target", "after"),
    [
        ({"find": "b\n", "text": "x"}, "a\r\nx"),
        ({"find": "a", "find_end": "b\n", "text": "x"}, "x"),
        ({"find": "b", "text": "x"} | LINES, "a\r\nx"),
        ({"find": "\n", "text": ","} | ALL, "a,b"),
        ({"after_text": "b", "text": "x"}, "a\r\nb\r\nx"),
    ],
)
def test_a_last_line_with_no_ending(target, after, scene, call):
    scene.write("a", "a\r\nb")
    call("paste", file="a", targets=[target])
    assert scene.text("a") == after


def test_targets_refer_to_the_text_before_the_call(scene, call):
    scene.write("a", "left right left\n")
    swap = [{"find": "left", "text": "right"} | ALL, {"find": "right", "text": "left"}]
    assert call("paste", file="a", targets=swap)["count"] == 3
    assert scene.text("a") == "right left right\n"
    clash = [{"find": "right", "text": ""} | ALL, {"find": "t l", "text": ""}]
    assert refusal(call, "paste", file="a", targets=clash)["code"] == "overlap"


def test_ranges_and_slots(scene, call):
    scene.write("a.py", CODE)
    call("copy", file="a.py", ranges=[{"find": "x = ", "find_end": "\n", "within": "g"}])
    assert call("peek", slot="default")["text"] == "x = 2\n"
    call("cut", file="a.py", ranges=[{"find": "1"}])
    call("paste", file="a.py", targets=[{"find": "x", "within": "g"} | ALL])
    assert scene.text("a.py").endswith("def g():\n    1 = 2\n    return 1\n")


def test_a_symbol_that_goes_beside_text_is_spaced(scene, call):
    scene.write("a.py", "import os\n\n\n" + CODE)
    call("move", file="a.py", ranges=[{"symbol": "g"}], to={"after_text": "import os"})
    f, g = CODE.split("\n\n\n")
    assert scene.text("a.py") == f"import os\n\n\n{g}\n\n{f}\n"


def test_a_miss_shows_the_nearest_text(scene, call):
    scene.write("a.py", CODE.replace("\n", "\r\n"))
    error = refusal(call, "cut", file="a.py", ranges=[{"find": "x = 2\n  return x"}])
    nearest = {"start_line": 7, "end_line": 8, "text": "    x = 2\n    return x"}
    assert (error["code"], error["nearest"]["end_line"]) == ("not_found", 8)
    error = refusal(call, "cut", file="a.py", ranges=[{"find": "x = 2\nreturn x", "within": "g"}])
    assert error["nearest"] == nearest
    assert "g in a.py" in error["message"]


@pytest.mark.parametrize(
    ("target", "code", "words"),
    [
        ({"find": "return x"}, "invalid_argument", "occurs 2 times in a.py: at line 3, 8"),
        ({"after_text": "x", "within": "f"}, "invalid_argument", "after_text occurs 2 times in f"),
        ({"find": "\n\n"}, "invalid_argument", "occurs 2 times"),
        ({"before_text": "yield"}, "not_found", "before_text 'yield'"),
        ({"find": "yield"} | ALL, "not_found", "find 'yield'"),
        ({"find": "x = 2", "find_end": "x = 1"}, "not_found", "which ends on line 7"),
        ({"find": "x = 1", "find_end": "x = 2", "within": "f"}, "not_found", "find_end"),
        ({"find": "x", "within": "h"}, "not_found", "no symbol 'h'"),
        ({"find": ""}, "invalid_argument", "find"),
        ({"find": "x = 1", "symbol": "f"}, "invalid_argument", "within"),
        ({"find": "x = 1", "expect": "x"}, "invalid_argument", "find takes no expect"),
        ({"find": "x = 1", "at": "end"}, "invalid_argument", "exactly one of"),
        ({"find_end": "x", "at": "end"}, "invalid_argument", "find_end needs find"),
        ({"symbol": "f"} | ALL, "invalid_argument", "all needs find"),
        ({"within": "f", "at": "end"}, "invalid_argument", "within needs find"),
        ({"after_text": "x = 1"} | LINES, "invalid_argument", "whole_lines needs"),
        ({"find": "x = 1", "indent": "auto"}, "invalid_argument", "whole_lines"),
    ],
)
def test_refusals(target, code, words, scene, call):
    scene.write("a.py", CODE)
    error = refusal(call, "paste", file="a.py", targets=[target | {"text": "y"}])
    assert (error["code"], words in error["message"]) == (code, True), error
    assert scene.text("a.py") == CODE


def test_limits(scene, call, monkeypatch):
    scene.write("a", "x" * 100_001 + "yz")
    error = refusal(call, "paste", file="a", targets=[{"find": "x", "text": ""} | ALL])
    assert (error["code"], error["matches"]) == ("too_large", 100_001)
    huge = {"find": "xx", "text": "y" * 10_000} | ALL
    assert refusal(call, "paste", file="a", targets=[huge])["code"] == "too_large"
    monkeypatch.setattr(clipboard_common, "MAX_SCANNED", 150_000)
    ranges = [{"find": one, "slot": one} for one in "yz"]
    assert refusal(call, "copy", file="a", ranges=ranges)["code"] == "too_large"


def test_the_reply_does_not_grow_with_the_places(scene, call):
    for name in range(50):
        scene.write(f"f{name}", "".join(f"old {n}.\n" for n in range(100)))
    target = {"find": "old", "text": "new\n"} | ALL
    reply = call("paste", file="f0", targets=[target])
    assert (reply["count"], reply["summary"]) == (100, "Replaced text at 100 places in f0")
    [file] = reply["files"]
    assert [one["from_line"] for one in file["shifts"]] == [2, 3, 4]
    assert (file["shifts_end_at"], len(file["inserted"])) == (5, 3)
    assert reply["removed"] == [{"file": "f0", "text": "old"}]

    ranges = [{"find": f"old {n}.", "slot": str(n)} | LINES for n in range(0, 100, 2)]
    moved = call("move", file="f1", ranges=ranges, to={"at": "end"})
    everywhere = [target | {"file": f"f{name}"} for name in range(2, 50)]
    assert len(call("paste", targets=everywhere, dry_run=True)["diff"]) <= 20_000
    pasted = call("paste", targets=everywhere)
    assert (moved["count"], pasted["count"], pasted["more_files"]) == (50, 4_800, 45)
    undone = call("undo")
    replies = moved, pasted, undone, call("undo", op=undone["op"])
    assert max(len(json.dumps(one, separators=",:")) for one in replies) < 1_500


def test_a_long_block_shows_its_ends_and_goes_into_a_slot(scene, call):
    scene.write("a", block := "first\n" + "middle\n" * 100 + "last\n")
    target = {"find": "first", "find_end": "last", "text": ""} | LINES
    [removed] = call("paste", file="a", targets=[target])["removed"]
    assert removed["text"].split()[:: len(removed["text"].split()) - 1] == ["first", "last"]
    assert len(removed["text"]) < 150
    assert call("peek", slot=removed["slot"])["text"] == block


def pieces(most):
    return st.lists(st.sampled_from(["a", "🌋", "\n", "\r\n"]), max_size=most).map("".join)


@settings(max_examples=300)
@given(pieces(20), pieces(3).filter(lambda wanted: "a" in wanted))
def test_matches_are_those_of_a_file_saved_with_lf(string, wanted):
    def plain(text):
        return text.replace("\r\n", "\n")

    string += "\n"
    try:
        spans = [one.span for one in Find(wanted, "match", every=True).matches(Text.of(string))]
    except Absent:
        spans = []
    for start, end in reversed(spans):
        assert plain(string[start:end]) == plain(wanted)
        assert "\r\n" not in (string[start - 1 : start + 1], string[end - 1 : end + 1])
    assert len(spans) == plain(string).count(plain(wanted))
