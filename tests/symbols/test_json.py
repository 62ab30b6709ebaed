"""JSON's commas. Python's `json` writes what is expected."""

import json
from itertools import permutations

import pytest

DATA = {"name": "é, }", "scripts": {"a.b": 1, "c": [1, {"d": 2}]}, "files": [], "last": None}
STYLES = {
    "LF": lambda data: json.dumps(data, indent=2, ensure_ascii=False) + "\n",
    "CRLF and tabs": lambda data: json.dumps(data, indent="\t").replace("\n", "\r\n"),
    "one line": lambda data: json.dumps(data, ensure_ascii=False) + "\n",
}


@pytest.fixture(params=STYLES)
def written(request):
    return STYLES[request.param]


def beside(data, name, value, other, side):
    items = [item for item in data.items() if item[0] != name]
    items.insert([key for key, _ in items].index(other) + (side == "after_symbol"), (name, value))
    return dict(items)


def without(data, *names):
    return {key: value for key, value in data.items() if key not in names}


@pytest.mark.parametrize("side", ["before_symbol", "after_symbol"])
def test_within_an_object(scene, call, written, side):
    for name, other in permutations(DATA, 2):
        scene.write("a.json", written(DATA))
        assert (
            call("move", file="a.json", ranges=[{"symbol": name}], to={side: other})["notes"] == []
        )
        assert scene.text("a.json") == written(beside(DATA, name, DATA[name], other, side))
        if scene.text("a.json") != written(DATA):
            call("undo")
        assert scene.text("a.json") == written(DATA)


@pytest.mark.parametrize("side", ["before_symbol", "after_symbol"])
def test_cut_then_paste_a_level_down(scene, call, written, side):
    for name in without(DATA, "scripts"):
        for other in DATA["scripts"]:
            scene.write("a.json", written(DATA))
            call("cut", file="a.json", ranges=[{"symbol": name}])
            assert scene.text("a.json") == written(without(DATA, name))
            call("paste", file="a.json", targets=[{side: f"scripts.{other}", "indent": "auto"}])
            scripts = beside(DATA["scripts"], name, DATA[name], other, side)
            assert scene.text("a.json") == written(without(DATA, name) | {"scripts": scripts})


@pytest.mark.parametrize("at", ["start", "end"])
@pytest.mark.parametrize("into", ["", "{}\n", '{\n  "z": 0\n}\n', '{"z": 0}'])
def test_several_across_files(scene, call, written, at, into):
    for names in [*permutations(DATA, 2), DATA]:
        scene.write("a.json", written(DATA))
        scene.write("b.json", into)
        ranges = [{"symbol": name} for name in names]
        call("move", file="a.json", ranges=ranges, to={"file": "b.json", "at": at})
        assert json.loads(scene.text("a.json")) == without(DATA, *names)
        old, new = list(json.loads(into or "{}").items()), [(name, DATA[name]) for name in names]
        assert list(json.loads(scene.text("b.json")).items()) == (
            old + new if at == "end" else new + old
        )


@pytest.mark.parametrize("text", ['"n": 1', '"n": 1,\n'])
@pytest.mark.parametrize("to", [{"after_symbol": "last"}, {"at": "end"}])
def test_literal_text(scene, call, written, text, to):
    scene.write("a.json", written(DATA))
    call("paste", file="a.json", targets=[to | {"text": text, "indent": "auto"}])
    assert scene.text("a.json") == written(DATA | {"n": 1})


def test_items_of_a_list(scene, call, written):
    scene.write("a.json", written([{"a": 1}, 2, {"b": 3}]))
    call("move", file="a.json", ranges=[{"symbol": "2"}], to={"before_symbol": "0"})
    assert scene.text("a.json") == written([{"b": 3}, {"a": 1}, 2])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '{\n  // A, 1\n  "a": 1, // one\n  "b": 2 /* two */\n}\n',
            '{\n  "b": 2, /* two */\n  // A, 1\n  "a": 1 // one\n}\n',
        ),
        ('{\n  "a": 1,\n  "b": 2,\n}\n', '{\n  "b": 2,\n  "a": 1,\n}\n'),
        ('{ "a": 1, "b": 2 }', '{ "b": 2, "a": 1 }'),
    ],
)
def test_comments_and_trailing_commas(scene, call, before, after):
    scene.write("a.json", before)
    call("move", file="a.json", ranges=[{"symbol": "a"}], to={"after_symbol": "b"})
    assert scene.text("a.json") == after


def test_an_edit_by_line_is_exact(scene, call):
    scene.write("a.json", '{\n"a": 1,\n"b": 2\n}\n')
    call(
        "cut",
        file="a.json",
        ranges=[{"start_line": 3, "end_line": 3, "whole_lines": True, "expect": '"b"'}],
    )
    assert scene.text("a.json") == '{\n"a": 1,\n}\n'


def test_an_item_is_followed_when_its_index_changes(scene, call):
    scene.write("a.json", '[\n  {"a": 1}\n]\n')
    rev = call("read", file="a.json").split()[1].removeprefix("rev=")
    call("paste", file="a.json", targets=[{"before_symbol": "0", "text": '  {"z": 0}'}])
    call("paste", file="a.json", rev=rev, targets=[{"after_symbol": "0", "text": '  {"b": 2}'}])
    assert json.loads(scene.text("a.json")) == [{"z": 0}, {"a": 1}, {"b": 2}]
