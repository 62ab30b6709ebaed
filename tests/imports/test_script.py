"""Moves in JavaScript and TypeScript. The cases are in `script/`, in this form:

    === what the case shows
    move a.ts symbol > b.ts      or `paste`, or `rename a.ts > b.ts`; a range may be lines, as 1-4
    --- a.ts                     a file before
    +++ a.ts                     a file afterwards, if it is new or differs
    !!! refused                  or `left`

Apart from matching the text, a case must not change what tsc says or what `main` prints.
"""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from tephra.imports.refusals import ImportRefusal, TooHardToParse
from tests.support import moves
from tests.support.typescript import tsc

STRICT = ["--strict", "--noUnusedLocals", "--isolatedModules", "--module", "nodenext"]


@dataclass
class Case:
    name: str
    command: str
    before: dict
    after: dict
    notes: dict

    @classmethod
    def parse(cls, text):
        head, *parts = re.split(r"(?m)^(---|\+\+\+|!!!) (.+)\n", text.rstrip("\n") + "\n")
        sections = {"---": {}, "+++": {}, "!!!": {}}
        for mark, name, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            sections[mark][name] = body
        return cls(*head.splitlines(), *sections.values())

    @property
    def call(self):
        _, file, *names, _, to = self.command.split()
        if not names:
            return {"file": file, "to": {"file": to}}
        lines = [re.fullmatch(r"(\d+)-(\d+)", name) for name in names]
        ranges = [
            self._lines(file, int(span[1]), int(span[2])) if span else {"symbol": name}
            for name, span in zip(names, lines, strict=True)
        ]
        return {"file": file, "ranges": ranges, "to": {"file": to, "at": "end"}}

    def _lines(self, file, first, last):
        lines = self.before[file].splitlines()
        return {
            "start_line": first,
            "end_line": last,
            "expect": lines[first - 1],
            "whole_lines": True,
        }

    def renamed(self, files):
        call = self.call
        old = re.compile(rf"^{re.escape(call['file'])}(?=/|$)")
        if "ranges" in call:
            return files
        return {old.sub(call["to"]["file"], name): text for name, text in files.items()}

    def run(self, root):
        """Returns what the `!!!` sections should say."""
        try:
            left = (moves.paste if self.command.startswith("paste") else moves.move)(
                root, self.call
            )
        except ImportRefusal as refusal:
            return {
                "refused": re.sub(r"\w+Path\(('.*?')\)", r"\1", f"{refusal!r}\n").replace(
                    f"{root}/", ""
                )
            }
        return {"left": "".join("{}:{}: {}\n".format(*one) for one in left)} if left else {}


CASES = [
    Case.parse(text)
    for file in sorted(Path(__file__).with_name("script").glob("*.txt"))
    for text in re.split(r"(?m)^=== ", file.read_text("utf-8"))[1:]
]


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def read(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes().decode() for path in files}


def behaviour(root, files):
    """What `main` prints. tsc must have no complaint."""
    write(root, files)
    if typed := [name for name in files if name.endswith((".ts", ".tsx"))]:
        checked = tsc(root, *([] if "tsconfig.json" in files else [*STRICT, *typed]))
        assert checked.returncode == 0, checked.stdout
    main = next(root.glob("main.*js"), None)
    return main and subprocess.run(["node", main], capture_output=True, check=True).stdout


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_edits(case, tmp_path):
    write(tmp_path, case.before)
    assert case.run(tmp_path) == case.notes
    assert read(tmp_path) == case.renamed(case.before) | case.after


@pytest.mark.parametrize("case", [one for one in CASES if not one.notes], ids=lambda one: one.name)
def test_the_program_still_works(case, tmp_path):
    after = case.renamed(case.before) | case.after
    assert behaviour(tmp_path / "after", after) == behaviour(tmp_path / "before", case.before)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_files_from_windows_get_the_same_edits(case, tmp_path):
    def saved(files):
        return {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in files.items()}

    write(tmp_path, saved(case.before))
    assert case.run(tmp_path) == case.notes
    expected, found = saved(case.renamed(case.before) | case.after), read(tmp_path)
    for name in case.renamed(case.before):
        assert found[name] == expected[name]


def test_a_move_without_imports_names_what_it_leaves_undefined(tmp_path):
    source = "import { a } from 'a';\n\nconst f = (b) => a(b, Map);\n\nexport const g = f;\n"
    write(tmp_path, {"x.js": source})
    call = {"file": "x.js", "ranges": [{"symbol": "f"}], "to": {"file": "y.js", "at": "end"}}
    assert moves.unresolved(tmp_path, call) == ["a", "f"]


def test_a_destination_that_is_beyond_the_parser_says_why(tmp_path):
    write(tmp_path, {"x.js": "const f = 1;\n", "y.js": "[" * 6000 + "]" * 6000 + ";\n"})
    lines = {"start_line": 1, "end_line": 1, "expect": "const", "whole_lines": True}
    call = {"file": "x.js", "ranges": [lines], "to": {"file": "y.js", "at": "end"}}
    with pytest.raises(TooHardToParse, match="depth"):
        moves.move(tmp_path, call)
