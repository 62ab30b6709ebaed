"""Moves the top-level definitions of real packages out of their files and back.

    uv run python -m tests.bench.sweep_symbols SCRATCH [--most N] [LANGUAGE ...]

It fetches the packages into SCRATCH with npm, pip and apt-get, and prints a table.
"""

import argparse
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tephra.errors import TephraError
from tephra.syntax.languages import language_of
from tephra.syntax.lookup import printed_names
from tephra.syntax.symbol_index import outline_of
from tephra.text.text import Text
from tests.unit.scene import Scene

NPM = ["expo-modules-core@59.0.5", "@capacitor/android@9.1.0", "bootstrap@5.3.9", "rxjs@7.8.2"]
SDISTS = ["pythonnet==3.2.1", "psutil==7.0.0"]
DEBIAN = ["ansible-core", "bash-completion", "golang-github-spf13-cobra-dev", "librust-regex-dev"]
DEBIAN += ["lua-penlight", "php-twig", "ruby-rack"]
MAX_FILE_BYTES = 30_000
OBJECTIVE_C = re.compile(r"^\s*(#import|@interface|@protocol|@class)\b", re.MULTILINE)
# What these hold counts as top-level, since many files have nothing outside one.
CONTAINERS = ("namespace", "module")
COLUMNS = ("files", "definitions", "refused", "other text changed", "same bytes")


def fetch(scratch):
    def run(*command):
        subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)

    scratch.mkdir(parents=True, exist_ok=True)
    run("npm", "pack", "--silent", *NPM)
    run("apt-get", "download", *DEBIAN)
    for name in SDISTS:
        run("pip", "download", "--no-deps", "--no-binary", name.partition("=")[0], name)
    for archive in [path for path in scratch.iterdir() if path.is_file()]:
        (folder := scratch / "unpacked" / archive.stem).mkdir(parents=True)
        if archive.suffix == ".deb":
            run("dpkg-deb", "--extract", archive, folder)
        else:
            run("tar", "-xf", archive, "-C", folder)


def sources(folder):
    """Each language's distinct files, in a seeded order."""
    found = {}
    for path in sorted(folder.rglob("*")):
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES or ".min." in path.name:
            continue
        # Completions have neither a suffix nor a shebang.
        name = path.name + ".bash" * (path.parent.name == "completions")
        text = path.read_bytes().decode(errors="replace")
        if (language := language_of(name)) and not (
            path.suffix == ".h" and OBJECTIVE_C.search(text)
        ):
            found.setdefault(language.name, {})[text] = name
    return {
        name: random.Random(name).sample(list(one.items()), len(one)) for name, one in found.items()
    }


def filled(text):
    return [line for line in text.splitlines() if line.strip()]


def out_and_back(scene, call, file, text, name, first_line):
    """It goes back by line, so that text which is no symbol keeps its place too."""
    away = f"away/{file}"
    scene.write(file, text)
    (scene.root / away).unlink(missing_ok=True)
    call("move", file=file, ranges=[{"symbol": name}], to={"file": away, "at": "end"}, create=True)
    lines = scene.text(file).split("\n")
    above = sum(bool(line.strip()) for line in text.split("\n")[: first_line - 1])
    below = [number for number, line in enumerate(lines) if line.strip()][above:]
    to = {"line": below[0] + 1, "expect": lines[below[0]][:40]} if below else {"at": "end"}
    tops = [one for one in outline_of(away, Text.of(scene.text(away))).symbols if not one.parent]
    if tops:
        first, last = (f"{one.full_name}@{one.first_line}" for one in (tops[0], tops[-1]))
        back = {"symbol": first, "end_symbol": last}
    else:
        # One constant of a Go group is no definition on its own.
        moved = scene.text(away)
        back = {"start_line": 1, "end_line": moved.count("\n"), "whole_lines": True}
        back["expect"] = moved[:20]
    call("move", file=away, ranges=[back], to=to | {"file": file})
    return scene.text(file)


def sweep(scene, files, most):
    call, counts = scene.agent(), Counter()
    for text, file in files:
        if counts["definitions"] >= most:
            break
        outline = outline_of(file, Text.of(text))
        printed = printed_names(outline)
        tops = [s for s in outline.symbols if not s.parent or s.parent.kind in CONTAINERS]
        # Overloads share a name, and move once.
        lines = {printed(symbol): symbol.first_line for symbol in reversed(tops)}
        counts.update(files=1, definitions=len(lines))
        for name, line in lines.items():
            try:
                after = out_and_back(scene, call, file, text, name, line)
            except TephraError as error:
                counts["refused"] += 1
                print(f"{file}: {name}: {error.message}", file=sys.stderr)
                continue
            counts["same bytes"] += after == text
            if filled(after) != filled(text):
                counts["other text changed"] += 1
                print(f"{file}: {name} CHANGED OTHER TEXT", file=sys.stderr)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("scratch", type=Path)
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE")
    parser.add_argument(
        "--most", type=int, default=500, help="start no file past this many definitions"
    )
    given = parser.parse_intermixed_args()
    if not (given.scratch / "unpacked").exists():
        fetch(given.scratch.resolve())
    by_language, changed = sources(given.scratch / "unpacked"), 0
    print("| Language |", " | ".join(column.capitalize() for column in COLUMNS), "|")
    for language in given.languages or sorted(by_language):
        with TemporaryDirectory() as root:
            counts = sweep(scene := Scene(Path(root)), by_language[language], given.most)
            scene.close()
        changed += counts["other text changed"]
        print(f"| {language} |", " | ".join(f"{counts[c]:,}" for c in COLUMNS), "|", flush=True)
    return int(changed > 0)


if __name__ == "__main__":
    raise SystemExit(main())
