"""Ten everyday edits in real packages: calls and characters, beside server-filesystem.

Each edit is stated as plain replacements, which say what the files must hold afterwards. The peer's
calls are worked out from those, as cheaply as its tools allow an agent that knows where to look.
"""

import shutil
import subprocess
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from tests.bench import peers
from tests.bench.report import Row
from tests.bench.stage import staged

SDISTS = {"click": "8.1.8", "pluggy": "1.6.0"}
NPM = {"rxjs": "7.8.2", "semver": "7.7.2"}
_PIP_DOWNLOAD = ["uvx", "pip", "download", "-q", "--no-deps"]


class Task(NamedTuple):
    name: str
    # What Tephra is sent.
    calls: list
    # The file, old text and new text of each replacement, in order. Each is of a first occurrence.
    edits: list
    # The file and text that the peer must read, in order to quote it or to answer.
    needs: list


@dataclass
class Cost:
    calls: int
    written: int
    read: int

    @property
    def total(self):
        return self.written + self.read


def everyday(scratch):
    originals, peer = _packages(scratch), peers.Filesystem(scratch)
    costs = []
    with staged(scratch) as stage, stage.agent() as agent, peer.start(stage.root) as server:
        for task in _tasks(originals):
            ours = _run(agent, task.calls, task, originals, stage.root)
            theirs = _run(server, _peer_calls(task, originals), task, originals, stage.root)
            costs.append((ours, theirs))
            for what in ("calls", "written", "read", "total"):
                limit = 1 if what in ("calls", "total") else None
                figures = getattr(ours, what), "", getattr(theirs, what)
                yield Row(f"{task.name}: {what}", *figures, peer.name, limit)
        blind = sum(
            _run(server, _peer_edits(task, originals), task, originals, stage.root).total
            for task in _tasks(originals)
        )
    ours, theirs = (sum(cost.total for cost in side) for side in zip(*costs, strict=True))
    yield Row("Characters in ten everyday edits", ours, "", theirs, peer.name, 0.25)
    yield Row("The same, if the peer's reads were free", ours, "", blind, peer.name, None)


def _packages(scratch):
    """Each package, unpacked into a folder of its name."""
    folder = scratch / "everyday"
    for name, version in (SDISTS | NPM).items():
        if not (package := folder / name).exists():
            folder.mkdir(exist_ok=True)
            fetch = ["npm", "pack", "--silent", f"{name}@{version}"]
            if name in SDISTS:
                fetch = [*_PIP_DOWNLOAD, "--no-binary", name, f"{name}=={version}"]
            subprocess.run(fetch, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            [archive] = folder.glob(f"{name}-{version}.t*gz")
            package.mkdir()
            subprocess.run(
                ["tar", "xf", archive, "-C", package, "--strip-components=1"], check=True
            )
    return folder


def _tasks(originals):
    def between(file, first, following):
        text = (originals / file).read_text()
        start = text.index(first)
        return text[start : text.index(following, start + len(first))]

    def read(file, *symbols):
        return "read", {"file": file, "symbols": symbols}

    def paste(file, **target):
        return "paste", {"file": file, "targets": [target]}

    def move(file, symbol, /, **to):
        return "move", {"file": file, "ranges": [{"symbol": symbol}], "to": to}

    core = "click/src/click/core.py"
    method = between(core, "    def format_options", "\n    def ")
    yield Task("Read a method", [read(core, "Command.format_options")], [], [(core, method)])

    name, old = (
        "get_help_option_names",
        between(core, "    def get_help_option_names", "\n    def "),
    )
    new = old[: old.index("        all_names = ")] + (
        "        taken = {name for p in self.params for name in (*p.opts, *p.secondary_opts)}\n"
        "        return [name for name in ctx.help_option_names if name not in taken]\n"
    )
    calls = [read(core, name), paste(core, symbol=name, text=new)]
    yield Task("Replace a method", calls, [(core, old, new)], [(core, old)])

    file, word, new = "click/src/click/formatting.py", "current_indent", "margin"
    text = (originals / file).read_text()
    calls = [("read", {"file": file, "find": word}), paste(file, find=word, all=True, text=new)]
    uses = text[text.index(word) : text.rindex(word) + len(word)]
    yield Task(
        "Rename a word in a file", calls, [(file, word, new)] * text.count(word), [(file, uses)]
    )

    block = between(core, "        if self.show_envvar:", "        # Temporarily")
    ends = {"find": "if self.show_envvar:", "find_end": "var=var_str))\n\n", "whole_lines": True}
    calls = [read(core, "Option.get_help_record"), paste(core, **ends, text="")]
    yield Task("Delete a block", calls, [(core, block, "")], [(core, block)])

    source, to = "click/tests/test_basic.py", "click/tests/test_options.py"
    test, end = between(source, "def test_hidden_option", "def test_"), (originals / to).read_text()
    edits = [(source, test, ""), (to, end, f"{end}\n\n{test.rstrip()}\n")]
    calls = [move(source, "test_hidden_option", file=to, at="end")]
    yield Task("Move a test", calls, edits, [(source, test), (to, end.splitlines(True)[-1])])

    file = "pluggy/.readthedocs.yml"
    key = between(file, "sphinx:", "python:")
    edits = [(file, key, ""), (file, "build:", f"{key}build:")]
    calls = [move(file, "sphinx", before_symbol="build")]
    yield Task("Reorder keys in YAML", calls, edits, [(file, key)])

    file = "semver/README.md"
    section = between(file, "## Versions", "## Ranges")
    edits = [(file, section, ""), (file, "## Usage", f"{section}## Usage")]
    calls = [move(file, "Versions", before_symbol="Usage")]
    yield Task("Move a Markdown section", calls, edits, [(file, section)])

    file = "click/pyproject.toml"
    table = between(file, "[tool.pyright]", "[tool.ruff]")
    calls = [paste(file, symbol="tool.pyright", text="")]
    yield Task("Delete a TOML table", calls, [(file, table, "")], [(file, table)])

    # In the last two the agent already knows the text, so the peer reads nothing.
    file, line = "rxjs/src/internal/Subject.ts", "import { noop } from './util/noop';\n"
    calls = [paste(file, before_text="import { arrRemove", text=line)]
    yield Task(
        "Add an import", calls, [(file, "import { arrRemove", f"{line}import {{ arrRemove")], []
    )

    file = "semver/package.json"
    calls = [paste(file, find="7.7.2", text="7.8.0")]
    yield Task("Change a version", calls, [(file, "7.7.2", "7.8.0")], [])


def _peer_calls(task, originals):
    return [*(_least_read(originals, *need) for need in task.needs), *_peer_edits(task, originals)]


def _least_read(originals, file, wanted):
    """The shortest head or tail of the file that holds the text."""
    text = (originals / file).read_text()
    start, end = text.rindex(wanted), text.index(wanted) + len(wanted)
    if end <= len(text) - start:
        return "read_text_file", {"path": file, "head": text.count("\n", 0, end - 1) + 1}
    return "read_text_file", {"path": file, "tail": text.count("\n", start) + 1}


def _peer_edits(task, originals):
    texts, edits = {}, {}
    for file, old, new in task.edits:
        before = texts.get(file) or (originals / file).read_text()
        texts[file] = before.replace(old, new, 1)
        edits.setdefault(file, []).append(_least_edit(before, texts[file]))
    return [("edit_file", {"path": file, "edits": some}) for file, some in edits.items()]


def _least_edit(before, after):
    """The peer replaces a first occurrence, so only as much context as that needs is quoted."""
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    for extra in range(head + tail + 1):
        for left in range(max(extra - tail, 0), min(extra, head) + 1):
            start, kept = head - left, tail - (extra - left)
            old, new = before[start : len(before) - kept], after[start : len(after) - kept]
            if old and before.index(old) == start:
                return {"oldText": old, "newText": new}
    raise AssertionError("the whole text is always enough context")


def _shared(this, that):
    return len(list(takewhile(bool, map(str.__eq__, this, that))))


def _run(server, calls, task, originals, root):
    """What the calls cost. They must leave the files as the task says."""
    expected = {file: (originals / file).read_text() for file, *_ in (*task.edits, *task.needs)}
    for file in expected:
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(originals / file, root / file)
    for file, old, new in task.edits:
        expected[file] = expected[file].replace(old, new, 1)
    written = server.written
    # The peer's diffs name files by their absolute paths, whose length is not its doing.
    replies = [server.call(tool, **given).replace(f"{root}/", "") for tool, given in calls]
    assert {file: (root / file).read_text() for file in expected} == expected, task.name
    if calls and not task.edits:
        assert all(line in replies[0] for _, text in task.needs for line in text.splitlines())
    return Cost(len(calls), server.written - written, sum(map(len, replies)))
