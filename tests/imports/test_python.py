"""Runs the tables in `python_cases`. Python and pyflakes judge the result.

A case has `files`, and a `move` or `paste` such as "a.py f g -> b.py", which lands at the end
unless `at` or `below` says otherwise. With no symbols the file itself moves. `after` has the whole
text of every file that changes, and `left` a part of each entry. With `refused`, nothing changes.
"""

import ast
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from pyflakes.checker import Checker

from tephra.imports.refusals import ImportRefusal
from tests.support import moves

CASES = {
    f"{table.stem}: {name}": case
    for table in sorted(Path(__file__).with_name("python_cases").glob("*.toml"))
    for name, case in tomllib.loads(table.read_text("utf-8")).items()
}


def call_of(case):
    source, destination = (case.get("move") or case["paste"]).split(" -> ")
    file, *symbols = source.split()
    ranges = case.get("ranges") or [{"symbol": symbol} for symbol in symbols]
    if not ranges:
        return {"file": file, "to": {"file": destination}}
    place = {"after_symbol": case["below"]} if "below" in case else {"at": case.get("at", "end")}
    return {"file": file, "ranges": ranges, "to": {"file": destination, **place}}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def read(root):
    files = filter(Path.is_file, root.rglob("*"))
    return {file.relative_to(root).as_posix(): file.read_bytes().decode() for file in files}


def output_of(root):
    command = [sys.executable, "-BS", "main.py"]
    paths = {"PYTHONPATH": str(root / "src")}
    return subprocess.run(command, cwd=root, env=paths, check=True, stdout=subprocess.PIPE).stdout


def warnings_in(files):
    texts = {name: text for name, text in files.items() if name.endswith(".py")}
    checked = (Checker(ast.parse(text), name) for name, text in texts.items())
    found = (message for checker in checked for message in checker.messages)
    # Without `__all__`, pyflakes takes every re-export for unused.
    return Counter(type(one).__name__ for one in found if "__init__" not in one.filename)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(case, tmp_path):
    files, act = case["files"], moves.paste if "paste" in case else moves.move
    write(tmp_path, files)
    if "refused" in case:
        with pytest.raises(ImportRefusal) as refusal:
            act(tmp_path, call_of(case))
        assert case["refused"] in repr(refusal.value)
        assert list(getattr(refusal.value, "also_move", [])) == case.get("also_move", [])
        assert read(tmp_path) == files
        return
    printed = "main.py" in files and output_of(tmp_path)
    left = [f"{file}:{line} {why}" for file, line, why in act(tmp_path, call_of(case))]
    after = read(tmp_path)
    assert {name: text for name, text in after.items() if files.get(name) != text} == case["after"]
    assert len(left) == len(case.get("left", [])), left
    for entry, part in zip(left, case.get("left", []), strict=True):
        assert part in entry
    if printed:
        assert output_of(tmp_path) == printed
        assert not warnings_in(after) - warnings_in(files)


def test_a_plain_move_names_what_it_leaves_unresolved(tmp_path):
    source = "import os\n\n\ndef f(x):\n    return os, x, len, unknown\n\n\nY = f(1)\n"
    write(tmp_path, {"a.py": source, "b.py": ""})
    assert moves.unresolved(tmp_path, call_of({"move": "a.py f -> b.py"})) == ["os", "f"]
