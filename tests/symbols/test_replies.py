"""The names that outlines and notes give back."""

import pytest

from tests.symbols.samples import SAMPLES

RUST = "struct S;\n\nimpl S {\n    fn f() {}\n}\n"
GO = "type S int\nfunc (s *S) F() {}\nfunc G() {}\n"
NAMESAKES = {
    "a.py": "class A:\n  def f(s): 1\nclass B:\n  def f(s): 2\ndef f(): 3\nf = 4\n",
    "a.rs": RUST + "impl S {\n    fn g() {}\n}\nimpl T for S {\n    fn f() {}\n}\n",
    "a.md": "# A\n## X\n# B\n## X\n## a@1\n",
    "a.json": '{"a": {"n": 1}, "b": [{"n": 2}, {"n": 3}], "key n": 4, "": 5}',
    "a.css": "".join(f".{'long' * 60}{n} {{}}\n" for n in range(2)),
}


@pytest.mark.parametrize(
    ("file", "text"),
    [*NAMESAKES.items(), *((f"b.{sample.suffix}", sample.file()) for sample in SAMPLES)],
    ids=lambda value: value[:7],
)
def test_every_printed_name_can_be_sent_back(scene, call, file, text):
    scene.write(file, text)
    rows = call("read", file=file, outline=True).split("\n")[1:]
    assert len(rows) > 1
    for lines, name in (row.split("\t") for row in rows):
        call("copy", file=file, ranges=[{"symbol": name}])
        first = text.split("\n")[int(lines.partition("-")[0]) - 1]
        taken = call("peek", slot="default")["text"]
        assert first in taken or (file == "a.json" and taken in first), name


@pytest.mark.parametrize(
    ("file", "text", "names", "note"),
    [
        ("a.rs", RUST + "impl T for S {}\n", ["S"], "S left behind in a.rs: impl S, impl T for S"),
        ("a.rs", RUST, ["S", "impl S"], None),
        ("a.rs", RUST, ["impl S"], None),
        ("a.go", GO, ["S"], "S left behind in a.go: S.F"),
        ("a.toml", "[a]\n[b]\n[a.c]\n", ["a"], "a left behind in a.toml: a.c"),
    ],
)
def test_a_type_that_moves_alone_gets_a_note(scene, call, file, text, names, note):
    ranges = [{"symbol": name, "slot": name.replace(" ", "_")} for name in names]
    scene.write(file, text)
    assert call("move", file=file, ranges=ranges, to={"at": "end"}, dry_run=True)["notes"] == []
    assert call("cut", file=file, ranges=ranges, dry_run=True)["notes"] == [note] * bool(note)
    to = {"file": f"b{file}", "at": "end"}
    assert call("move", file=file, ranges=ranges, to=to, create=True)["notes"] == [note] * bool(
        note
    )
