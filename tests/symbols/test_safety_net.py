"""An edit that breaks a file's syntax stands, with a note."""

import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tephra.syntax import broken_files, check, trees, workers
from tephra.syntax.check import new_error_line
from tephra.syntax.languages import language_of
from tephra.text.change import Change, Edit
from tephra.text.text import Text
from tests.symbols.samples import SAMPLES

CODE = [sample for sample in SAMPLES if sample.suffix != "md"]


def replace_line(scene, call, file, before, line, text, **more):
    scene.write(file, before)
    expect = before.split("\n")[line - 1][:20]
    target = {"line": line, "whole_lines": True, "expect": expect, "text": text}
    return call("paste", file=file, targets=[target], **more)["notes"]


@pytest.mark.parametrize(
    ("file", "before", "line", "text", "named"),
    [
        ("a.py", "é = 1\nb = 2\nc = 3\n", 2, "b = = 2\n", 2),
        ("a.py", "a = 1\nb = 2\nc = 3", 2, "    b = 2\n", 2),
        ("a.py", "def f():\n    a\n    b\n    c\n", 3, "b\n", 4),
        ("a.py", "def f():\n    a\n    b\n", 3, "      b\n", 3),
        ("a.py", "a\nclass A:\n    def f(): 1\nb\n", 3, "", 2),
        ("a.py", "a\nif a:\n    b\nc\n", 2, "", 2),
        ("a.py", "if a:\n  b\n  c\n  d; e\n  f\n", 3, "if c:\n    c\n c\n", 5),
        ("a.py", "if a:\n  b\nelse:\n  c\nd\n", 4, "", 3),
        ("a.js", "a();\nb();\nc();\n", 2, "b(;\n", 2),
        ("a.ts", "a();\nlet b: B;\n", 2, "let b: ;\n", 2),
        ("a.rs", "fn a() {}\nfn b() {}\n", 2, "fn b( {}\n", 2),
        ("a.go", "package a\nfunc b() {}\n", 2, "func b() }\n", 2),
        ("A.java", "class A {\nint b;\n}\n", 2, "int b\n", 2),
        ("a.c", "int a;\nint b;\n", 2, "int b = ;\n", 2),
        ("a.cs", "class A {\nint b;\n}\n", 2, "int b\n", 2),
        ("a.rb", "a\nb\n", 2, "b(]\n", 2),
        ("a.php", "<?php\nb();\n", 2, "b(;\n", 2),
        ("a.kt", "fun a() {}\nfun b() {}\n", 2, "fun b( {}\n", 2),
        ("a.swift", "func a() {}\nfunc b() {}\n", 2, "func b( {}\n", 2),
        ("a.lua", "a()\nb()\n", 2, "b = = 1\n", 2),
        ("a.sh", "a\nb\n", 2, "b )\n", 2),
        ("a.css", "a {}\nb {}\n", 2, "b {}}\n", 2),
        ("a.json", '{\n"a": 1\n}\n', 2, '"a": 1,\n', 2),
        ("a.yaml", "a: 1\nb: 2\n", 2, "b: [2\n", 2),
        ("a.toml", "a = 1\nb = 2\n", 2, "b = = 2\n", 2),
        ("a.cpp", "int a;\nint b;\n", 2, "}\n", 2),
    ],
)
def test_a_note_names_the_line(scene, call, file, before, line, text, named):
    expected = [f"{file} parsed before this edit; now line {named} has a syntax error"]
    assert replace_line(scene, call, file, before, line, text, dry_run=True) == expected
    assert replace_line(scene, call, file, before, line, text) == expected
    assert scene.text(file) != before


@pytest.mark.parametrize(
    ("file", "before", "text"),
    [
        ("a.py", "a\n", "if a: b; c\nelse: d\n"),
        ("a.py", "a\n", "if a:\n  b; c\n  d = (1,\n0)\n"),
        ("a.py", "a\n", "# Only a comment\n"),
        ("a.py", "a\n", ""),
        ("a.py", "a\n", "\fdef f(): 1\n"),
        ("a.py", "a\nb = = 1\n", "(\n"),
        ("a.py", "a\nb\n  c\n", "(\n"),
        ("a.py", "a\n" + "#" * trees.MAX_SOURCE_BYTES, "(\n"),
        ("a.txt", "a\n", "(\n"),
        ("a.md", "a\n", "```\n"),
    ],
    ids=lambda value: repr(value[:16]),
)
def test_no_note(scene, call, file, before, text):
    assert replace_line(scene, call, file, before, 1, text) == []


def test_a_note_comes_whenever_a_mended_file_breaks_again(scene, call):
    rng, broken = random.Random(0), [False, False]
    scene.write("a.py", "a = 0\nb = 0\n")
    for number in range(1, 80):
        line, breaks, dry_run = rng.randrange(2), rng.random() < 0.5, rng.random() < 0.2
        text = f"{'ab'[line]} ={' =' * breaks} {number}\n"
        target = {"line": line + 1, "whole_lines": True, "expect": "ab"[line], "text": text}
        notes = call("paste", file="a.py", targets=[target], dry_run=dry_run)["notes"]
        assert bool(notes) == (breaks and not any(broken))
        broken[line] = broken[line] if dry_run else breaks


def test_an_edit_of_a_broken_file_does_not_wait_for_the_parser(scene, call, monkeypatch):
    assert replace_line(scene, call, "waits.py", "a = 0\nb = 0\n", 1, "a = = 0\n")
    replied, judged = threading.Event(), []

    def judge(file, language, text):
        judged.append((str(text)[-2], replied.wait(60)))
        return broken_files.Verdict.BROKEN

    # A job that an earlier test left behind must not meet this judge.
    broken_files._BACKGROUND.submit(int).result()
    monkeypatch.setattr(broken_files, "_BACKGROUND", background := ThreadPoolExecutor(1))
    monkeypatch.setattr(broken_files, "_judge", judge)
    monkeypatch.setattr(check, "_check_whole", lambda *_: (broken_files.Verdict.BROKEN, 1))
    background.submit(replied.wait, 60)
    for digit in "123":
        target = {"find": "b = 0", "text": f"b = {digit}"}
        assert call("paste", file="waits.py", targets=[target], dry_run=digit < "3")["notes"] == []
    replied.set()
    background.shutdown()
    assert judged == [("3", True)]


def test_edits_do_not_wait_for_a_file_that_is_too_slow_to_parse(scene, call, monkeypatch):
    def edit(number, value=""):
        target = {"find": f"slow = {number}", "text": f"slow = {number + 1}{value}"}
        return call("paste", file="slow.py", targets=[target])["notes"]

    def out_of_time(source):
        parsers.add(threading.current_thread().name.partition("_")[0])
        return -1

    scene.write("slow.py", "slow = 0\n")
    parsers, held = set(), threading.Event()
    broken_files._BACKGROUND.submit(int).result()
    with monkeypatch.context() as slowly:
        slowly.setattr(workers, "is_worker", True)
        slowly.setattr(trees, "seconds_for", out_of_time)
        assert edit(0) == []
        parsers.clear()
        broken_files._BACKGROUND.submit(held.wait, 60)
        notes = edit(1) + edit(2)
        held.set()
        broken_files._BACKGROUND.submit(int).result()
    assert (notes, parsers) == ([], {"syntax"})
    # It is checked again once a parse has finished in time.
    edit(3)
    broken_files._BACKGROUND.submit(int).result()
    assert edit(4, " = =")


def test_a_file_that_replaces_a_slow_one_is_checked_at_once(scene, call, monkeypatch):
    with monkeypatch.context() as slowly:
        slowly.setattr(workers, "is_worker", True)
        slowly.setattr(trees, "seconds_for", lambda _: -1)
        assert replace_line(scene, call, "replaced.py", "a = 'slow'\n", 1, "a = 'slower'\n") == []
    assert replace_line(scene, call, "replaced.py", "a = 0\n", 1, "a = = 0\n")


def test_a_text_that_ran_out_of_time_is_not_parsed_again(monkeypatch):
    tries = []
    monkeypatch.setattr(trees, "seconds_for", lambda source: tries.append(source) or -1)
    for _ in range(2):
        with pytest.raises(trees.Unparsable):
            trees.tree_of("late.py", language_of("late.py"), Text.of("late = 1\n"))
    assert len(tries) == 1


@pytest.mark.parametrize("sample", CODE, ids=lambda sample: sample.suffix)
def test_an_edited_tree_agrees_with_a_fresh_parse(sample):
    file, rng = f"a.{sample.suffix}", random.Random(sample.suffix)
    language, old = language_of(file), Text.of(sample.file())
    for _ in range(40):
        edits = []
        for line in rng.sample(range(1, old.lines.count), 3):
            start, end = old.lines.start(line), old.lines.start(line + 1)
            edits.append(Edit(start, old[start:end], rng.choice(["", "\n"]) + old[start:end]))
        edits[0] = edits[0]._replace(new=rng.choice(["", edits[0].new]))
        change = Change.of(edits)
        new = old.apply(change)
        line = new_error_line(file, change, new)
        fresh = trees.parse(language, trees.source_of(new)).root
        assert fresh.has_error or str(trees.tree_of(file, language, new).root) == str(fresh)
        assert bool(line) == fresh.has_error or (line and language.indented_blocks)


@pytest.mark.parametrize("sample", [one for one in CODE if one.box], ids=lambda one: one.suffix)
def test_an_edit_in_a_long_class_keeps_the_rest_of_its_tree(sample):
    file, member = f"a.{sample.suffix}", next(iter(sample.members.values()))
    language, old = language_of(file), Text.of(sample.file(members=[member] * 600))
    before = trees.tree_of(file, language, old)
    word = "Open" if sample.suffix == "cs" else "open"
    middle = str(old).index(word, len(old) // 2)
    change = Change.of([Edit(middle, "", "re")])
    after = trees.tree_of(file, language, old.apply(change))
    assert f"re{word}".encode() in after.source
    name = before.source.index(b"1" if sample.suffix == "cpp" else "é".encode(), 2_000)
    assert len({one.root.descendant_for_byte_range(name, name).id for one in (before, after)}) == 1


def test_nesting_that_grows_edit_by_edit_is_still_refused():
    parsed = trees.parse(language_of("a.py"), b"\n")
    with pytest.raises(trees.Unparsable):
        for level in range(400):
            parsed = parsed.edited(parsed.source + b" " * level + b"if x:\n", 1)


def test_one_text_is_parsed_once_in_each_language():
    first, second, other = (
        trees.tree_of(file, language_of(file), Text.of("once = 1\n"))
        for file in ("first.py", "second.py", "other.toml")
    )
    assert second.tree is first.tree
    assert (first.root.type, other.root.type) == ("module", "document")


def test_the_cache_is_bounded():
    names, size = [f"{number}.py" for number in range(8)], trees.MAX_CACHED_BYTES // 4
    for name in names:
        trees.tree_of(name, language_of(name), Text.of("#" * (size - 1)))
    assert [name for name in names if trees.TREES.get((name, language_of(name)))] == names[-4:]


def test_grammars_load_on_first_use():
    script = (
        "import sys, tephra.hub.server\n"
        "from tephra.syntax.symbol_index import Text, outline_of\n"
        "names = lambda: {m.split('.')[0] for m in sys.modules if 'sitter_' in m}\n"
        "print(*names()); outline_of('a.go', Text()); print(*names())"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.splitlines() == ["", "tree_sitter_go"]


def test_a_run_of_edits_is_checked_each_time(scene, call):
    scene.write("run.py", "".join(f"value_{n} = {n}\n" for n in range(200)))
    notes = []
    for line, text in [(50, "a = 1"), (90, "b = 2"), (120, "c = ("), (120, "c = 3"), (9, " d")] * 2:
        old = scene.text("run.py").split("\n")[line - 1]
        target = {"line": line, "whole_lines": True, "expect": old, "text": f"{text}\n"}
        notes.append(len(call("paste", file="run.py", targets=[target])["notes"]))
    assert notes == [0, 0, 1, 0, 1, 0, 0, 0, 0, 0]
