"""Which text a name means, and when Tephra will not guess."""

import pytest

from tephra.errors import TephraError
from tephra.syntax.addresses import SymbolRange
from tephra.syntax.leading_comments import starts_with_lead
from tephra.syntax.trees import MAX_SOURCE_BYTES
from tephra.text.text import Text

OVERLOADS = "class A {\n    void f(int a) {}\n\n    // Text\n    void f(String a) {}\n}\n"
RUST = "struct S;\n\nimpl S {\n    fn f() {}\n}\n"
HALF_TYPED = "def a():\n    x = f(1,\n\n\ndef b():\n    pass\n\n\ndef c():\n    pass\n"


def copied(scene, call, file, text, name, **more):
    scene.write(file, text)
    call("copy", file=file, ranges=[{"symbol": name, **more}])
    return call("peek", slot="default")["text"]


def refusal(scene, call, file, text, name, **more):
    scene.write(file, text)
    with pytest.raises(TephraError) as refused:
        call("cut", file=file, ranges=[{"symbol": name, **more}])
    assert scene.text(file) == text
    return refused.value


@pytest.mark.parametrize(
    ("file", "text", "name", "expected"),
    [
        ("a.py", "def f():\n  def g():\n    pass\n  g()\n", "f.g", "  def g():\n    pass\n"),
        ("a.py", "class A:\n  def f(s): 1\ndef f(): 2\n", "f", "def f(): 2\n"),
        ("a.py", "# Section\n\n# Own\ndef f(): 1\n", "f", "# Own\ndef f(): 1\n"),
        ("a.py", "#!/bin/python\n# coding: utf-8\ndef f(): 1\n", "f", "def f(): 1\n"),
        ("a.py", "x = 1  # of x\ndef f(): 1\n", "f", "def f(): 1\n"),
        ("a.py", "def e():\n  1\n  # of e\ndef f(): 1\n", "f", "def f(): 1\n"),
        ("a.py", "def e():\n  1\n# of f\ndef f(): 1\n", "e", "def e():\n  1\n"),
        ("a.py", 's = """\n# text"""\ndef f(): 1\n', "f", "def f(): 1\n"),
        ("a.py", "# Most\nN: int = (\n  1\n)\nM = 2\n", "N", "# Most\nN: int = (\n  1\n)\n"),
        ("a.py", "def e(): 0\rdef f():\r  1\r", "f", "def f():\r  1\r"),
        ("a.py", "\ufeffdef f(): 1", "f", "def f(): 1"),
        ("a.py", HALF_TYPED, "b", "def b():\n    pass\n"),
        ("a.py", 'def a():\n  """Does\n\ndef b():\n  pass\n', "b", "def b():\n  pass\n"),
        ("a.py", "class A:\n  def a(s):\n    s.f(\n\n  def b(s): 1\n", "A.b", "  def b(s): 1\n"),
        ("a.rs", "fn a() {\n  f(1,\n}\n\nfn b() {\n}\n", "b", "fn b() {\n}\n"),
        ("a.go", "package a\nfunc a() {\n\tif x {\n}\n\nfunc b() {}\n", "b", "func b() {}\n"),
        ("a.py", HALF_TYPED, "c", "def c():\n    pass\n"),
        ("a.js", "function a() { f(1, }\n\nfunction b() {\n}\n", "b", "function b() {\n}\n"),
        ("a.js", "export default () => {\n};\n", "default", "export default () => {\n};\n"),
        ("a.js", "export const N = 1;\nlet m = 2\n", "N", "export const N = 1;\n"),
        ("a.ts", "function f(a: 1): 1;\nfunction f(a) {}\n", "f@2", "function f(a) {}\n"),
        ("A.java", OVERLOADS, "f@4", "    // Text\n    void f(String a) {}\n"),
        ("A.java", "class A {\n  A() {}\n}\n", "A.A", "  A() {}\n"),
        ("A.java", "class A {\n  static final int N = 1;\n}\n", "N", "  static final int N = 1;\n"),
        ("a.rs", RUST, "S", "struct S;\n"),
        ("a.rs", RUST, "impl S", "impl S {\n    fn f() {}\n}\n"),
        ("a.rs", "impl<'a> T for &'a mut S<u8> {\n  fn f() {}\n}\n", "S.f", "  fn f() {}\n"),
        ("a.rs", "impl Box<dyn Fn() -> u8> {\n  fn f() {}\n}\n", "Box.f", "  fn f() {}\n"),
        ("a.go", "package a\nfunc (s *S[K, V]) F() {}\n", "S.F", "func (s *S[K, V]) F() {}\n"),
        ("a.rs", RUST, "S::f", "    fn f() {}\n"),
        ("a.rs", "//! Crate\n#[test]\n\nfn f() {}\n", "f", "#[test]\n\nfn f() {}\n"),
        ("a.rs", "pub const N: u8 = 1;\nstatic M: u8 = 2;\n", "N", "pub const N: u8 = 1;\n"),
        ("a.go", "package a\n// N is\nconst N = 1\n", "N", "// N is\nconst N = 1\n"),
        ("a.go", "package a\nconst (\n\tN = 1\n\tM = 2\n)\n", "M", "\tM = 2\n"),
        ("a.go", "package a\nvar v = 1\n", "v", "var v = 1\n"),
        ("a.c", "int f(void);\nint f(void) { return 1; }\n", "f", "int f(void) { return 1; }\n"),
        ("a.c", "static const int n[] = {1};\n#define M 2\n", "n", "static const int n[] = {1};\n"),
        ("a.h", "#ifndef A\n#define A\nint *f(void);\n#endif\n", "f", "int *f(void);\n"),
        ("a.cc", "namespace n {\nvoid f() {}\n}\n", "n::f", "void f() {}\n"),
        ("a.rs", RUST, "struct S", "struct S;\n"),
        ("a.cs", "namespace A.B;\nclass C {\n  C() {}\n}\n", "C.C", "  C() {}\n"),
        ("a.cs", "namespace A.B {\nclass C { C() {} }\n}\n", "C", "class C { C() {} }\n"),
        ("a.rb", "class A\n  def f=(v); end\nend\n", "A#f=", "  def f=(v); end\n"),
        ("a.rb", "N = <<~E\n  a\nE\nM = 2\n", "N", "N = <<~E\n  a\nE\n"),
        ("a.php", "<?php\nclass A {\n  public $n;\n}\n", "A::$n", "  public $n;\n"),
        ("a.php", "<p>\n<?php\nfunction f() {}\n?>\n", "f", "function f() {}\n"),
        ("a.kt", "class A {\n  val n\n    get() = 1\n}\n", "n", "  val n\n    get() = 1\n"),
        ("a.swift", "struct S {\n  init() {}\n}\n", "S.init", "  init() {}\n"),
        ("a.css", ".a,.b {}\n.b {}\n", ".b", ".b {}\n"),
        ("a.css", ".a,\n.b {}\n.b {}\n", ".a,.b", ".a,\n.b {}\n"),
        ("a.yml", "a:\n  - b: 1\n  - 2\n  - b: 3\n    c: 4\n", "a[2].c", "    c: 4\n"),
        ("a.toml", "[a.b]\nc = 1\n[a.d]\n[e]\n", "a", "[a.b]\nc = 1\n[a.d]\n"),
        ("a.toml", "[a]\nb.c = 1\nb.d = 2\ne = 3\n", "a.b", "b.c = 1\nb.d = 2\n"),
        ("a.toml", "[a.'b c']\nd = 1\n", 'a."b c".d', "d = 1\n"),
        ("a.toml", "[[a]]\n[a.b]\n[[a]]\n[a.b]\n", "a@1", "[[a]]\n[a.b]\n"),
        ("Gemfile", "def f; end\n", "f", "def f; end\n"),
        (".bashrc", "f() { a; }\n", "f", "f() { a; }\n"),
        ("run", "#!/usr/bin/env -S python3.11 -u\ndef f(): 1\n", "f", "def f(): 1\n"),
        ("run.cgi", "#! /bin/bash -e\r\nf() {\r\n  a\r\n}\r\n", "f", "f() {\r\n  a\r\n}\r\n"),
        ("a.md", "# A\n## X\n1\n# B\n## X\n2", "B.X", "## X\n2"),
        ("a.md", "# A\n## A\n1\n", "## A", "## A\n1\n"),
    ],
)
def test_extent(scene, call, file, text, name, expected):
    assert copied(scene, call, file, text, name) == expected


@pytest.mark.parametrize(
    ("file", "above", "own", "below"),
    [
        ("a.py", "# Copyright 2020\n# All rights reserved.\n", "f = 1\n", ""),
        ("a.py", "# Copyright 2020\n\n", "# Own\nf = 1\n", ""),
        ("a.py", "#!/bin/python\n", "# Own\nf = 1\n", ""),
        ("a.py", "x = 1\n", "# Copyright 2020, borrowed\n# Own\ndef f(): 1\n", ""),
        ("a.py", "", "# Picks the encoding: UTF-8\n# or not\ndef f(): 1\n", ""),
        ("a.py", "", 'f = 1  # one\n"""Of f."""\n', "g = 2\n"),
        ("a.py", "", "f = 1\n", '\n"""A section."""\n'),
        ("a.py", "", 'f = "é"  # one\n         # two\n', "# Of g\ng = 2\n"),
        ("a.c", "/*\n * a.c\n * Copyright 2020\n */\n", "/* Own */\nint f() {}\n", ""),
        ("a.cc", "int g;\n", "//! Own\nint f() {}\n", ""),
        ("a.rs", "// SPDX-License-Identifier: MIT\n", "/// Own\nfn f() {}\n", ""),
        ("a.rs", "mod m {\n/*! Of m */\n", "fn f() {}\n", "}\n"),
        ("a.js", "#!/bin/node\n// @ts-check\n", "// Own\nfunction f() {}\n", ""),
        ("a.ts", '/// <reference types="x" />\n', "function f() {}\n", ""),
    ],
)
def test_whose_comment_it_is(scene, call, file, above, own, below):
    assert copied(scene, call, file, above + own + below, "f") == own


@pytest.mark.parametrize(
    ("file", "text", "name"),
    [
        ("a.py", HALF_TYPED, "a"),
        ("a.py", "def f():\n    a = 1\n  b = 2\n    c = 3\n", "f"),
        ("a.py", "def f():\n    a = 1\nb = 2\n    c = 3\n", "b"),
        ("a.py", "def f():\n\ndef g(): 1\n", "f"),
        ("a.py", "def f():\n    a = 1\n\n    g(\n\ndef g(): 1\n", "f"),
        ("a.py", "A = 1; B = 2\n", "A"),
        ("a.py", "@route(\ndef f():\n    pass\n", "f"),
        ("a.py", "class A:\n    def f(s): 1\n\ndef f(:\n    pass\n", "f"),
        ("a.js", "function f() {\n  if (x) {\n}\n\nfunction g() {\n}\n", "f"),
        ("a.js", "function f() {\n  a();\n  }\n  b();\n}\n", "f"),
        ("a.js", "function f() {} function g() {}\n", "g"),
        ("a.js", "const a = 1,\n  b = 2;\n", "a"),
        ("a.js", "const a = () => 1,\n  b = () => 2;\n", "a"),
        ("a.js", "const a = () => 1,\n  b = 2;\n", "a"),
        ("a.js", "const a = 1,\n  { b } = c;\n", "a"),
        ("A.java", "class A {\n  void f() {\n    if (x) {\n  }\n}\n", "f"),
        ("a.rs", "fn f() {\n    let x = (;\n}\n", "f"),
        ("a.sh", "f() { a; } && g() { b; }\n", "f"),
        ("a.go", "package a\nvar a, b = 1, 2\n", "b"),
        ("a.go", "package a\nconst a, b = 1, 2\n", "a"),
        ("a.py", "A = B = 1\n", "A"),
        ("a.py", "x =\n\n\n# Own\n@cache\ndef f():\n    1\n", "f"),
        ("a.py", "x.\n\n\n# Own\n@wraps(\n    g,\n)\n@cache\ndef f():\n    1\n", "f"),
    ],
)
def test_an_extent_in_doubt_is_refused(scene, call, file, text, name):
    assert refusal(scene, call, file, text, name).code in ("invalid_argument", "not_found")


def test_overloads_apart_are_no_target_and_are_listed_by_names_that_work(scene, call):
    text = OVERLOADS.replace("\n\n", "\n    int n;\n")
    scene.write("A.java", text)
    with pytest.raises(TephraError) as refused:
        call("paste", file="A.java", targets=[{"symbol": "f", "text": "int f;"}])
    assert refused.value.code == "invalid_argument"
    assert refused.value.details["candidates"] == [
        {"symbol": "A.f@2", "start_line": 2, "end_line": 2},
        {"symbol": "A.f@4", "start_line": 4, "end_line": 5},
    ]
    both = copied(scene, call, "A.java", text, "A.f@2", end_symbol="f")
    assert both == text.removeprefix("class A {\n").removesuffix("}\n")


@pytest.mark.parametrize(
    ("file", "above", "own", "below"),
    [
        ("a.py", "e = 1\n", "@overload\ndef f(x: int): ...\n\n# Any\n\ndef f(x): ...\n", ""),
        ("a.py", "class A:\n", " @property\n def f(s): 1\n @f.setter\n def f(s, v): 2\n", ""),
        ("a.ts", "", "export function f(a: 1): 1;\nexport function f(a) {}\n", "let g;\n"),
        ("a.js", "class A {\n", "  get f() {}\n\n  set f(v) {}\n", "}\n"),
        ("A.java", "class A {\n", "  void f() {}\n  @A\n  void f(int a) {}\n", "}\n"),
        ("a.cs", "namespace N {\nclass A {\n", "  void f() {}\n  void f(int a) {}\n", "}\n}\n"),
        ("a.cc", "int f(int);\n", "int f() {}\nint f(int a) {}\n", ""),
        ("a.swift", "", "func f() {}\nfunc f(a: Int) {}\n", "func g() {}\n"),
    ],
)
def test_overloads_in_a_row_go_together(scene, call, file, above, own, below):
    assert copied(scene, call, file, above + own + below, "f") == own
    call("paste", file=file, targets=[{"after_symbol": "f"}])
    assert scene.text(file).split() == (above + own + own + below).split()


@pytest.mark.parametrize(
    "text",
    [
        "def f(): ...\ndef g(): ...\ndef f(): ...\n",
        "class A:\n    def f(): ...\nclass B:\n    def f(): ...\n",
    ],
)
def test_namesakes_apart_do_not_go_together(scene, call, text):
    assert len(refusal(scene, call, "a.py", text, "f").details["candidates"]) == 2


def test_an_unknown_name_gets_the_nearest(scene, call):
    error = refusal(scene, call, "a.py", "def load(): 1\ndef tokenize(): 2\n", "tokenise")
    assert error.code == "not_found"
    assert error.details["candidates"][0] == {"symbol": "tokenize", "start_line": 2, "end_line": 2}


@pytest.mark.parametrize(("name", "end"), [("g", "A"), ("A.f", "g")])
def test_end_symbol_is_a_later_sibling(scene, call, name, end):
    text = "class A:\n  def f(s): 1\ndef g(): 2\n"
    assert refusal(scene, call, "a.py", text, name, end_symbol=end).code == "invalid_argument"


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.py", "if a:\n  def f(): 1\nelse:\n  def g(): 2\n"),
        ("a.py", "def f(): 1\nx = 1\n  def g(): 2\n"),
        ("a.js", "a(() => {\n  function f() {}\n});\nb(() => {\n  function g() {}\n});\n"),
        ("a.c", "#if A\nint f() {}\n#endif\nint g() {}\n"),
    ],
)
def test_end_symbol_stays_in_a_block_that_has_no_name(scene, call, file, text):
    assert "same block" in refusal(scene, call, file, text, "f", end_symbol="g").message


@pytest.mark.parametrize(
    ("file", "run", "rest"),
    [
        ("a.toml", "[f]\nx = 1\n\n  [[g]]\n  y = 2\n", "[h]\n"),
        ("a.js", "  function f() {}\nfunction g() {}\n", "function h() {}\n"),
        ("a.c", "int f() {}\n\tint g() {}\n", "int h() {}\n"),
    ],
)
def test_end_symbol_ignores_indentation_that_means_nothing(scene, call, file, run, rest):
    assert copied(scene, call, file, run + rest, "f", end_symbol="g") == run


@pytest.mark.parametrize(
    ("file", "text", "code"),
    [
        ("a.zig", "fn f() void {}\n", "invalid_argument"),
        ("a.py", "#" * MAX_SOURCE_BYTES + "\ndef f(): 1\n", "too_large"),
        ("a.py", "".join(" " * n + "if x:\n" for n in range(700)) + " " * 700 + "'a'", "too_large"),
        ("a.c", "{(;" * 100_000, "too_large"),
    ],
    ids=["language", "size", "indentation", "brackets"],
)
def test_files_without_symbols_point_to_lines(scene, call, file, text, code):
    error = refusal(scene, call, file, text, "f")
    assert error.code == code
    assert "Use line" in error.message


@pytest.mark.parametrize(
    ("source", "to"),
    [
        ({"symbol": "f", "start_line": 1}, {"at": "end"}),
        ({"end_symbol": "f"}, {"at": "end"}),
        ({}, {"at": "end"}),
        ({"symbol": "f"}, {}),
        ({"symbol": "f"}, {"at": "end", "after_symbol": "f"}),
        ({"symbol": "f"}, {"at": "middle"}),
        ({"symbol": "f"}, {"at": "end", "expect": "x"}),
        *(({"symbol": "f"}, {"at": "end", "indent": bad}) for bad in (-1, 10**9, True, "deep")),
        ({"symbol": "f"}, {"line": 2, "char": 2, "expect": "x", "indent": 4}),
    ],
)
def test_contradictory_arguments(scene, call, source, to):
    scene.write("a.py", "def f(): 1\nx = 2\n")
    with pytest.raises(TephraError) as refused:
        call("move", file="a.py", ranges=[source], to=to)
    assert refused.value.code == "invalid_argument"


def test_an_outline_can_be_read_in_parts(scene, call):
    scene.write("a.py", "N = 1\n\n# A\nclass A:\n    def f(s):\n        x = 1\n\ndef g(): 1\n")
    rows = ["1\tvariable N", "3-6\tclass A", "5-6\t  function f", "8\tfunction g"]

    def outline(**more):
        return call("read", file="a.py", outline=True, **more).split("\n")[1:]

    assert outline() == rows
    assert outline(max_chars=30) == [*rows[:2], "[More: read again with outline=true start_line=5]"]
    assert outline(start_line=5) == rows[2:]


@pytest.mark.parametrize(
    ("file", "above", "leads", "bare", "below"),
    [
        ("a.py", "", "# Own\n@a(\n  1\n)  # why\n", "def f():\n  # In\n  1\n", ""),
        ("a.ts", "", "/** Own */\n@a\n", "export class f {}\n", ""),
        ("a.rs", "", "/// Own\n#[a]\n", "fn f() {}\n", ""),
        ("A.java", "class A {\n", "  @A(1)\n  @B ", "public void f() {}\n", "}\n"),
        ("A.java", "", "// Own\n", "@interface f {}\n", ""),
        ("a.cs", "class A {\n", "  [A]\n  // Own\n  [B]\n", "  void f() {}\n", "}\n"),
        ("a.php", "<?php\n", "#[A]\n", "function f() {}\n", ""),
        ("a.kt", "", '@A("a")\n@B\n', "fun f() {}\n", ""),
        ("a.swift", "", "@objc\n", "func f() {}\n", ""),
        ("a.lua", "", "-- Own\n", "function f() end\n", ""),
        ("a.yml", "e: 1\n", "# Own\n", "f: 1\n", ""),
        ("a.md", "", "", "# f\n", ""),
    ],
)
def test_a_definition_without_its_leads(file, above, leads, bare, below):
    text = Text.of(above + leads + bare + below)
    for without, expected in [(False, leads + bare), (True, bare)]:
        assert text[slice(*SymbolRange(file, "f", bare=without).resolve(text).span)] == expected
    assert starts_with_lead(file, text, leads + bare) == bool(leads)
    assert not starts_with_lead(file, text, bare)


@pytest.mark.parametrize("tool", ["copy", "cut", "move"])
@pytest.mark.parametrize(
    ("file", "head", "first", "other", "last", "foot"),
    [
        ("a.js", "class A {\n", "  get f() {}\n", "  m() {}\n", "  set f(v) {}\n", "}\n"),
        ("a.ts", "class A {\n", "  get f() {}\n", "  m() {}\n", "  set f(v) {}\n", "}\n"),
        ("A.java", "class A {\n", "  void f() {}\n  void f(A a) {}\n", "  void g() {}\n",
         "  void f(int x) {}\n", "}\n"),
        ("a.py", "class A:\n", "  @property\n  def f(s): 1\n", "  def g(s): 2\n",
         "  @f.setter\n  def f(s, v): 3\n", ""),
    ],
)  # fmt: skip
def test_overloads_apart_go_together(file, head, first, other, last, foot, tool, scene, call):
    scene.write(file, before := head + first + other + last + foot)
    scene.write(to := f"to_{file}", "")
    if tool == "move":
        call(tool, file=file, ranges=[{"symbol": "A.f"}], to={"file": to, "at": "end"})
    else:
        call(tool, file=file, ranges=[{"symbol": "A.f"}])
        call("paste", file=to, targets=[{"at": "end"}])
    assert scene.text(to) == first + last
    assert scene.text(file) == (before if tool == "copy" else head + other + foot)


def test_overloads_apart_follow_a_revision_and_bring_their_imports(scene, call):
    stub = "@overload\ndef f(x: int): ...\n"
    scene.write("a.py", f"import os\nfrom typing import overload\n{stub}G = 1\ndef f(x): os.sep\n")
    scene.write("b.py", "")
    rev = call("paste", file="a.py", targets=[{"at": "end", "text": "H = 1\n"}])["files"][0]["rev"]
    call("paste", file="a.py", targets=[{"at": "start", "text": "import re\n"}])
    call("cut", file="a.py", rev=rev, ranges=[{"symbol": "f"}])
    call("paste", file="b.py", targets=[{"at": "end"}], imports=True)
    assert "def f" not in scene.text("a.py")
    assert scene.text("b.py").count("def f") == 2
    assert {"import os", "from typing import overload"} <= set(scene.text("b.py").splitlines())
