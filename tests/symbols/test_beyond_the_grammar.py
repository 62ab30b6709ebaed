"""Valid code that a grammar cannot read, and mistakes that stay inside one definition."""

import pytest

# The definitions above and below the one under test, which is always named `Own`.
AROUND = {
    "py": ("A = 1\n", "Z = 2\n"),
    "js": ("const A = 1;\n", "exports.Z = 2;\n"),
    "ts": ("const A = 1;\n", "const Z = 2;\n"),
    "tsx": ("const A = 1;\n", "const Z = 2;\n"),
    "rs": ("const A: u8 = 1;\n", "fn Z() {}\n"),
    "go": ("func A() {}\n", "func Z() {}\n"),
    "java": ("class A {}\n", "class Z {}\n"),
    "c": ("int A;\n", "int Z(void);\n"),
    "hpp": ("#define A 1\n", "int Z();\n"),
    "cs": ("class A {}\n", "class Z {}\n"),
    "rb": ("A = 1\n", "def Z; end\n"),
    "php": ("<?php\nconst A = 1;\n", "function Z() {}\n"),
    "kt": ("val A = 1\n", "fun Z() {}\n"),
    "swift": ("let A = 1\n", "func Z() {}\n"),
    "lua": ("A = 1\n", "function Z() end\n"),
    "sh": ("A=1\n", "Z() { a; }\n"),
    "css": ("A {}\n", "Z {}\n"),
    "yaml": ("A: 1\n", "Z: 2\n"),
    "toml": ("[A]\n", "[Z]\n"),
}
CASES = [
    ("py", "class Own[Item = int]:\n    all: list[Item]\n"),
    ("py", "def Own[*Shape = *tuple[int], **P = ...](a):\n    return a\n"),
    ("py", "@cache\ndef Own():\n    a = 1\n    return = = 2\n"),
    ("py", "def Own():\n    a\n    if b\n"),
    ("rb", "def Own\n  if a\nend\n"),
    ("js", "exports.Own = async function (a) {\n  return a;\n};\n"),
    ("js", "function Own() {\n  return import.defer('a') |> b(%);\n}\n"),
    ("ts", "export interface Own<in A, out B> {\n  run(a: A): B;\n}\n"),
    ("ts", "class Own {\n  static accessor a = 1;\n  b(c: typeof import('d')<string>[]) {}\n}\n"),
    ("tsx", 'function Own() {\n  return <a href="/?a=1&b=2">This & that</a>;\n}\n'),
    ("rs", "fn Own() {\n    let a = ;\n}\n"),
    ("rs", 'mod Own {\n    unsafe extern "C" {\n        pub safe fn a();\n    }\n}\n'),
    ("rs", "fn Own(a: impl ~const Fn(), b: dyn* C) {\n    become d();\n}\n"),
    ("go", "func Own() {\n\ta := new(f(1) + 2)\n\t_ = new(42)\n}\n"),
    ("java", "class Own {\n    Own(int a) {\n        check(a);\n        super(a);\n    }\n}\n"),
    (
        "java",
        "class Own {\n    int f(Object o) {\n        return switch (o) {\n"
        "            case A _, B _ -> 1;\n            case a.B(int c) -> c;\n        };\n    }\n"
        "}\n",
    ),
    ("c", "API int CALL Own(void)\n{\n    EACH(a, b) {\n        f(struct c *, a);\n    }\n}\n"),
    (
        "c",
        "int Own(int a)\n{\n    if (a\n#ifdef B\n        && b\n#endif\n    )\n        return 1;\n"
        "}\n",
    ),
    ("c", "void Own(const char *a, ...) PRINTF(1, 2);\n"),
    ("hpp", "class UI_EXPORT Own : public Base {\npublic:\n  void draw();\n};\n"),
    ("hpp", "class Own final : public QObject {\n  Q_OBJECT\npublic slots:\n  void draw();\n};\n"),
    ("hpp", "NON_NULL(1)\nint Own(int *a) {\n  if consteval { return 1; }\n}\n"),
    (
        "cs",
        "static class Own\n{\n    extension(string a)\n    {\n        public int B => 1;\n    }\n"
        "}\n",
    ),
    (
        "cs",
        "class Own\n#if A\n    : B\n#endif\n{\n    void F<T>() where T : allows ref struct {}\n}\n",
    ),
    ("rb", "def Own\n  a\n    && b\n  c in {d: Integer => e, **nil}\nend\n"),
    (
        "php",
        "class Own\n{\n    public function f()\n    {\n"
        "        return (void) clone($this, ['a' => 1]) |> g(...);\n    }\n}\n",
    ),
    ("kt", 'fun Own(a: Any) = when (a) {\n    is Int if a > 0 -> $$"$a"\n    else -> ""\n}\n'),
    (
        "kt",
        "class Own {\n    context(a: A)\n    fun f() {}\n    val b: List<C>\n"
        "        field = d()\n}\n",
    ),
    ("kt", "class Own { fun f() {} }\n"),
    ("swift", "struct Own<let n: Int>: ~Copyable {\n    var a: [3 of Int]\n}\n"),
    ("swift", "func Own(_ a: sending A) async throws(B) {\n    unsafe c(\n        1,\n    )\n}\n"),
    ("lua", "function Own(...rest)\n  global a <const> = 1\n  b += 1\nend\n"),
    (
        "sh",
        'Own() {\n  a=${ b; }\n  case $c in\n    @(d|e)) echo "${f[@]/#/$((2#1))}" <>g ;;\n'
        "  esac\n}\n",
    ),
    (
        "css",
        "Own {\n  top: if(style(--a: 1): 0; else: 1px);\n  @container (width > 1px) { b: c }\n}\n",
    ),
    ("yaml", "Own:\n  a: {{ b | c }}-d\n  e: 1\n"),
    ("toml", '[Own]\na = {\n  b = "\\e",\n}\nc = 07:32\n'),
]


@pytest.mark.parametrize(("suffix", "own"), CASES, ids=[f"{n}.{c[0]}" for n, c in enumerate(CASES)])
def test_it_and_its_neighbours_are_cut_exactly(scene, call, suffix, own):
    file, (above, below) = f"a.{suffix}", AROUND[suffix]
    for name, expected in [("Own", own), ("A", above.removeprefix("<?php\n")), ("Z", below)]:
        scene.write(file, f"{above}\n{own}\n{below}")
        call("cut", file=file, ranges=[{"symbol": name}])
        assert call("peek", slot="default")["text"] == expected


def test_many_such_definitions_in_one_file(scene, call):
    pieces = [f"def f{n}():\n    match = = {n}\n    if a\n        b({n})\n" for n in range(20)]
    scene.write("a.py", "\n\n".join(pieces))
    for n, piece in enumerate(pieces):
        call("copy", file="a.py", ranges=[{"symbol": f"f{n}"}])
        assert call("peek", slot="default")["text"] == piece


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_yaml_with_more_lines_than_its_scanner_can_count(scene, call, ending):
    body = "".join(f"  k{n}: version 1.2.3\n" for n in range(999))
    pieces = [f"k{n}:\n{body}".replace("\n", ending) for n in range(34)]
    scene.write("a.yaml", "".join(pieces))
    assert call("cut", file="a.yaml", ranges=[{"symbol": "k32"}])["notes"] == []
    assert call("peek", slot="default", max_chars=50_000)["text"] == pieces[32]
    (note,) = call("paste", file="a.yaml", targets=[{"at": "end", "text": "z: ["}])["notes"]
    assert "syntax error" in note
