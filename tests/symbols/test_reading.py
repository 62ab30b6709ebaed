"""`read` with `symbols`, with `find`, and the outline of a folder."""

import re

import pytest

from tephra.errors import TephraError

SOURCE = """\
class A:
    # Why.
    @cache
    def f(self):
        return x, x

    def g(self):
        return x


x = 1"""


@pytest.fixture(params=["\n", "\r\n"])
def read(request, scene, call):
    scene.write("a.py", SOURCE.replace("\n", request.param))
    return lambda **more: call("read", file="a.py", **more).split("\n")[1:]


def rows(*numbers):
    return [f"{number}\t{SOURCE.splitlines()[number - 1]}" for number in numbers]


@pytest.mark.parametrize(
    ("arguments", "numbers"),
    [
        ({"symbols": ["A.f"]}, [2, 3, 4, 5]),
        ({"symbols": ["x", "g", "A.g"]}, [7, 8, 11]),
        ({"symbols": ["f", "A"], "start_line": 5, "end_line": 7}, [5, 6, 7]),
        ({"symbols": ["f"], "start_line": 7}, []),
        ({"find": "x"}, [5, 8, 11]),
        ({"find": "x", "start_line": 6, "end_line": 8}, [8]),
        ({"find": "x", "symbols": ["f", "x"]}, [5, 11]),
        ({"find": "self):\n"}, [4, 7]),
        ({"find": "):\n        return"}, [4, 5, 7, 8]),
        ({"find": "1\n"}, [11]),
    ],
)
def test_the_lines_that_are_selected(arguments, numbers, read):
    assert read(**arguments) == rows(*numbers)


def test_a_selection_goes_on_where_it_was_cut_short(read):
    assert read(find="x", max_chars=25) == [*rows(5), "[More: read again with start_line=8]"]
    assert read(find="x", start_line=8) == rows(8, 11)


def test_no_match_shows_the_closest_text(read):
    assert read(find="@cached") == ["[No match. The closest text is at line 3: '@cache']"]
    assert read(find="%%") == ["[No match]"]


def test_an_unknown_symbol_has_candidates(read):
    with pytest.raises(TephraError) as refused:
        read(symbols=["A.f", "A.gg"])
    assert refused.value.code == "not_found"
    assert refused.value.details["candidates"][0]["symbol"] == "A.g"


def test_the_outline_of_one_symbol(read):
    assert [row.split()[-1] for row in read(symbols=["A"], outline=True)] == ["A", "f", "g"]


@pytest.fixture
def folder(scene):
    files = {
        ".gitignore": "built/\n*.min.js\n",
        "src/z.py": SOURCE,
        "src/empty.py": "",
        "src/binary.py": "\0\0",
        "src/a/b.rs": "struct S;\n\nimpl S {\n    fn f() {}\n}\n",
        "src/a/c.cs": "namespace N\n{\n    class C { }\n}\n",
        "src/a/d.css": "a, b { top: 0 }\n",
        "src/run": "#!/bin/sh\ngo() { :; }\n",
        "src/notes.txt": "text\n",
        "src/x.min.js": "let ignored;\n",
        "src/built/y.js": "let ignored;\n",
        "src/node_modules/y.js": "let ignored;\n",
    }
    for name, text in files.items():
        (scene.root / name).parent.mkdir(parents=True, exist_ok=True)
        scene.write(name, text)
    (scene.root / "src/link").symlink_to(scene.root.parent)
    scene.open("src/z.py")
    scene.buffers["src/z.py"].type(0, "", "typed = 1\n")


@pytest.mark.usefixtures("folder")
def test_a_folder_lists_top_level_names_that_can_be_sent_back(call):
    header, *files = call("read", file="src", outline=True).split("\n")
    assert header == "src/ 7 files"
    assert files == [
        "src/binary.py\t[no outline]",
        "src/empty.py",
        "src/run\tgo",
        "src/z.py\ttyped\tA\tx",
        "src/a/b.rs\tstruct S\timpl S",
        "src/a/c.cs\tN\tC",
        "src/a/d.css\ta, b",
    ]
    for file, *names in (row.split("\t") for row in files[1:]):
        for name in names:
            assert call("copy", file=file, ranges=[{"symbol": name}])["slots"][0]["bytes"]


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("room", [90, 100, 130])
def test_a_folder_comes_in_pages_within_max_chars(room, call):
    files, start = [], 1
    while start:
        page = call("read", file="src/", outline=True, max_chars=room, start_line=start)
        assert len(page) <= room
        more = re.search(r"\n\[More.*start_line=(\d+)\]", page)
        files += page[: more and more.start()].split("\n")[1:]
        start = more and int(more[1])
    assert files == call("read", file="src", outline=True).split("\n")[1:]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.json", '{\n"packages": {"name": 1},\n"name": 2\n}\n'),
        ("a.yaml", "# A comment\n---\npackages:\n  name: 1\nname: 2\n"),
        ("a.toml", "[packages]\nname = 1\n[name]\nkey = 2\n"),
    ],
)
def test_a_folder_lists_the_top_level_keys_of_data(file, text, scene, call):
    scene.write(file, text)
    assert call("read", file=".", outline=True).endswith(f"{file}\tpackages\tname")
    call("copy", file=file, ranges=[{"symbol": "name"}])
    assert "2" in call("peek", slot="default")["text"]


def test_a_top_level_key_is_told_from_a_path_that_reads_the_same(scene, call):
    scene.write("a.json", '{"a": {"b": 1},\n"a.b": 2}\n')
    name = call("read", file=".", outline=True).split("\t")[-1]
    call("copy", file="a.json", ranges=[{"symbol": name}])
    assert call("peek", slot="default")["text"] == '"a.b": 2'


def test_a_file_with_more_names_than_fit_is_cut_short(scene, call):
    scene.write("a.py", "".join(f"name_{n} = 1\n" for n in range(100)))
    page = call("read", file=".", outline=True, max_chars=40)
    assert page == "./ 1 file\na.py\tname_0\tname_1\tname_2\t…"


def test_long_names_on_one_line_stay_whole_where_that_alone_tells_them_apart(scene, call):
    first, second = "a" * 200, "b" * 200
    scene.write("a.json", f'{{"{first}": {{"key": 1}}, "{second}": {{"key": 2}}}}\n')
    with pytest.raises(TephraError) as refusal:
        call("read", file="a.json", symbols=["key"])
    candidates = refusal.value.to_json()["error"]["candidates"]
    assert [one["symbol"] for one in candidates] == [f"{first}.key", f"{second}.key"]


def test_each_yaml_document_numbers_its_own_lists(scene, call):
    scene.write(
        "a.yaml", "- a: 1\n# Between\n---\nb:\n  - plain\n  - c: 2\n...\n---\n- x\n- d: 3\n"
    )
    assert call("read", file="a.yaml", outline=True).split("\n")[1:] == [
        "1\titem 0",
        "4-6\tkey b",
        "6\t  item b.1",
        "10\titem 1",
    ]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.md", "pasted output\n" * 2_000 + "---\n\n### Fixed\n\nx\n"),
        ("a.css", ",\n".join(f".icon-{n}" for n in range(2_000)) + " {\n}\n\n.b {\n}\n"),
        ("a.json", '{"%s": {\n"b": 1\n}}\n' % ("long " * 2_000)),
    ],
    ids=["heading", "selectors", "key"],
)
def test_candidates_with_long_names_are_cut_short_and_can_be_sent_back(file, text, scene, call):
    scene.write(file, text)
    with pytest.raises(TephraError) as refusal:
        call("read", file=file, symbols=["Fixd"])
    error = refusal.value.to_json()["error"]
    assert len(str(error)) < 1_000
    assert len(error["candidates"]) == 2
    for one in error["candidates"]:
        shown = call("read", file=file, symbols=[one["symbol"]])
        assert shown.split("\n")[1].startswith(f"{one['start_line']}\t")
