"""The target `{symbol, text | slot}`."""

import pytest

from tephra.errors import TephraError

HEAD, LEAD = "class A:\n    x = 1\n\n", "    # Why.\n    @cache\n"
METHOD, TAIL = "    def f(self):\n        pass\n", "\n\n\n    def g(self): ...\n"
NEW = "    def h(self):\n        return 1\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("target", "middle", "note"),
    [
        ({"text": NEW}, LEAD + NEW, "Kept"),
        ({"text": f"\n{NEW}\n\n"}, LEAD + NEW, "Kept"),
        ({"text": "def h(self):\n  return 1", "indent": "auto"}, LEAD + NEW, "Kept"),
        ({"text": f"    @other\n{NEW}"}, f"    @other\n{NEW}", "Replaced"),
        ({"text": f"    # Now.\n{NEW}"}, f"    # Now.\n{NEW}", "Replaced"),
    ],
)
def test_what_is_above_stays_unless_the_text_has_its_own(target, middle, note, ending, scene, call):
    scene.write("a.py", (HEAD + LEAD + METHOD + TAIL).replace("\n", ending))
    notes = call("paste", file="a.py", targets=[{"symbol": "A.f"} | target])["notes"]
    assert scene.text("a.py") == (HEAD + middle + TAIL).replace("\n", ending)
    assert f"{note} the comments and decorators above A.f in a.py" in notes


def test_empty_text_deletes_as_a_cut_does(scene, call):
    scene.write("a.py", HEAD + LEAD + METHOD + TAIL)
    reply = call("paste", file="a.py", targets=[{"symbol": "f", "text": ""}])
    assert scene.text("a.py") == HEAD[:-1] + TAIL
    assert reply["notes"] == ["Removed the comments and decorators above f in a.py"]
    assert reply["removed"] == [{"file": "a.py", "text": LEAD + METHOD}]


def test_a_slot_replaces_a_symbol(scene, call):
    scene.write("a.py", HEAD + LEAD + METHOD + TAIL)
    scene.write("b.py", "def h(self):\n    return 1\n")
    call("copy", file="b.py", ranges=[{"symbol": "h", "slot": "h"}])
    call("paste", file="a.py", targets=[{"symbol": "f", "slot": "h", "indent": "auto"}])
    assert scene.text("a.py") == HEAD + LEAD + NEW + TAIL


def test_neighbours_change_in_one_call(scene, call):
    scene.write("a.py", "def a(): ...\n\n\ndef b(): ...\n\n\ndef c(): ...")
    targets = [
        {"symbol": "a", "text": "def x(): ...\n"},
        {"after_symbol": "a", "text": "def y(): ...\n"},
        {"symbol": "b", "text": ""},
        {"symbol": "c", "text": "def z(): ..."},
    ]
    assert call("paste", file="a.py", targets=targets)["notes"] == []
    assert scene.text("a.py") == "def x(): ...\n\n\ndef y(): ...\n\n\ndef z(): ..."


@pytest.mark.parametrize(
    ("file", "before", "symbol", "text", "after"),
    [
        ("a.rs", "/// Doc.\n#[test]\nfn f() {}\n", "f", "fn g() {}",
         "/// Doc.\n#[test]\nfn g() {}\n"),
        ("a.ts", "/** Doc. */\nexport const f = 1;\n", "f", "let g;", "/** Doc. */\nlet g;\n"),
        ("A.java", "class A {\n  @B\n  void f() {}\n}\n", "f", "int g;",
         "class A {\n  @B\n  int g;\n}\n"),
        ("a.md", "# A\n\n## B\n\nb\n\n## C\n", "B", "## D\n\nd", "# A\n\n## D\n\nd\n\n## C\n"),
        ("a.json", '{\n  "a": 1,\n  "b": 2\n}\n', "a", '"c": 3', '{\n  "c": 3,\n  "b": 2\n}\n'),
        ("a.json", '{\n  "a": 1,\n  "b": 2\n}\n', "b", '"c": 3,', '{\n  "a": 1,\n  "c": 3\n}\n'),
        ("a.json", '{\n  "a": 1,\n  "b": 2\n}\n', "b", "", '{\n  "a": 1\n}\n'),
        ("a.json", '{"a": 1, "b": 2}\n', "a", '"c": 3\n', '{"c": 3, "b": 2}\n'),
        ("a.yml", "a:\n  # Why.\n  b: 1\n  c: 2\n", "a.b", "b:\n  - x",
         "a:\n  # Why.\n  b:\n    - x\n  c: 2\n"),
        ("a.toml", "[a]\nx = 1\n\n[b]\ny = 2\n", "a", "[c]", "[c]\n\n[b]\ny = 2\n"),
        ("a.css", "/* Why. */\n.a { top: 0 }\n", ".a", "#b { top: 1px }",
         "/* Why. */\n#b { top: 1px }\n"),
    ],
)  # fmt: skip
def test_other_languages(file, before, symbol, text, after, scene, call):
    scene.write(file, before)
    call("paste", file=file, targets=[{"symbol": symbol, "text": text, "indent": "auto"}])
    assert scene.text(file) == after


@pytest.mark.parametrize(
    "target", [{"symbol": "f"}, {"find": "def f", "find_end": "pass", "whole_lines": True}]
)
@pytest.mark.parametrize("inside", [True, False])
def test_typing_that_the_agent_has_not_seen_is_not_overwritten(target, inside, scene, call):
    scene.write("a.py", before := HEAD + METHOD + TAIL)
    scene.open("a.py")
    call("read", file="a.py", symbols=["f"])
    scene.buffers["a.py"].type(before.index("self" if inside else "x ="), "", "typed_")
    if inside:
        with pytest.raises(TephraError) as refused:
            call("paste", file="a.py", targets=[target | {"text": NEW}])
        assert refused.value.code == "conflict"
        assert "typed_self" in refused.value.details["ranges"][0]["text"]
    call("paste", file="a.py", targets=[target | {"text": NEW}])
    assert scene.text("a.py").endswith("= 1\n\n" + NEW + TAIL)


@pytest.mark.parametrize(
    ("file", "old", "text", "new"),
    [
        ("a.ts", "@Input('é') f = 1;", "f = 2;", "@Input('é') f = 2;"),
        ("a.ts", "@Input() f = 1;", "@Output() f = 2;", "@Output() f = 2;"),
        ("a.ts", "@Input({\n    a: 1,\n  }) f = 1;", "f = 2;", "@Input({\n    a: 1,\n  }) f = 2;"),
        ("A.java", "@A\n  @B int f() {}", "int f() {\n  g();\n}",
         "@A\n  @B int f() {\n    g();\n  }"),
        ("a.cs", "[Test] void f() {}", "int f() {}", "[Test] int f() {}"),
    ],
)  # fmt: skip
def test_decorators_on_its_own_line_stay_too(file, old, text, new, scene, call):
    scene.write(file, f"class A {{\n  {old}\n}}\n")
    reply = call("paste", file=file, targets=[{"symbol": "f", "text": text, "indent": "auto"}])
    assert scene.text(file) == f"class A {{\n  {new}\n}}\n"
    assert reply["notes"][0].startswith("Replaced" if text[0] == "@" else "Kept")


@pytest.mark.parametrize("where", ["symbol", "after_symbol"])
@pytest.mark.parametrize(
    ("target", "noted"),
    [
        ({"text": "def h(self): ...\n"}, True),
        ({"text": "def h(self): ...\n", "indent": "auto"}, False),
        ({"text": "def h(self): ...\n", "indent": 0}, False),
        ({"text": f"\n{NEW}"}, False),
    ],
)
def test_text_that_leaves_the_class_gets_a_note(where, target, noted, scene, call):
    scene.write("a.py", HEAD + METHOD)
    notes = call("paste", file="a.py", targets=[{where: "A.f"} | target])["notes"]
    assert ['indent: "auto"' in note for note in notes] == [True] * noted
