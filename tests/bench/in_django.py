"""A move with its importers in a large project, beside rope's."""

import json
import os
import shutil
import subprocess
import time
from functools import partial
from statistics import median

from tests.bench.client import milliseconds
from tests.bench.peers import python_package
from tests.bench.report import Row
from tests.bench.sharing import meanwhile
from tests.bench.stage import Counter, replace_line, staged
from tests.bench.typist import Typist

VERSION = "5.2.7"
SOURCE, DESTINATION = "django/utils/text.py", "django/utils/moved.py"
FIRST, SECOND = "slugify", "get_valid_filename"
# Eighteen files, with 600 KB between them, mention it.
POPULAR = "capfirst"
ROUNDS, PAUSE_SECONDS = 5, 2
ROPE = """
import sys, time
from rope.base.project import Project
from rope.refactor.move import create_move
root, source, destination, name = sys.argv[1:]
start = time.perf_counter()
project = Project(root, ropefolder=None, ignore_syntax_errors=True)
module = project.get_file(source)
move = create_move(project, module, module.read().index(f"def {name}(") + 4)
project.do(move.get_changes(project.root.create_file(destination)))
print((time.perf_counter() - start) * 1000)
"""


def django(scratch):
    original = _download(scratch)
    python_package(scratch / "rope", "rope==1.16.0", "asgiref", "sqlparse")
    rounds = [_round(scratch, original) for _ in range(ROUNDS)]
    first, second, popular, growth, edit, key = map(median, zip(*rounds, strict=True))
    with staged(scratch) as stage:
        shutil.copytree(original, stage.root, dirs_exist_ok=True)
        command = [scratch / "rope/bin/python", "-c", ROPE, stage.root, SOURCE, DESTINATION, FIRST]
        rope = float(subprocess.check_output(command))
    measure = "A move with imports in django"
    yield Row(f"{measure}, new hub", first, "ms", None, "", 1_000)
    yield Row(f"{measure}, new hub", first, "ms", rope, "rope", 0.1)
    yield Row(f"{measure}, the second", second, "ms", None, "", 150)
    yield Row(f"{measure}, the third, of a name in 18 files", popular, "ms", None, "", 1_000)
    yield Row("Growth over the first two, parser included", growth, "MB", None, "", 50)
    yield Row("The slowest small edit beside such moves", edit, "ms", None, "", 100)
    yield Row("The slowest keystroke beside such moves", key, "ms", None, "", 100)


def _round(scratch, original):
    with staged(scratch) as stage, stage.agent() as agent:
        shutil.copytree(original, stage.root, dirs_exist_ok=True)
        # The system would otherwise be writing out the copy during the moves.
        os.sync()
        agent.ask("tools/list")
        before = stage.hub_memory("VmHWM")
        first, second = _timed(agent, FIRST), _timed(agent, SECOND)
        growth = stage.hub_memory("VmHWM") + stage.parsers_memory("VmHWM") - before
        popular = _timed(agent, POPULAR)
        imports = f"from django.utils.moved import {FIRST}; import django.template.defaultfilters"
        subprocess.run([scratch / "rope/bin/python", "-c", imports], cwd=stage.root, check=True)
        agent.call("undo")
        return first, second, popular, growth, *_beside_moves(stage, agent)


def _beside_moves(stage, agent):
    small = Counter(stage.root / "small.py", 4_000)
    with stage.agent() as other, Typist.on(stage, stage.write("open.txt", "top\n")) as typist:

        def keystroke():
            typist.type(0, "k")
            typist.ask("tephra/sync", {})

        replace_line(other, small)
        with meanwhile(partial(_move, agent, POPULAR, dry_run=True)):
            edits = [milliseconds(partial(replace_line, other, small)) for _ in range(100)]
            return max(edits), max(milliseconds(keystroke) for _ in range(300))


def _timed(agent, name):
    # An agent takes some seconds between calls, in which the hub prepares its next search.
    time.sleep(PAUSE_SECONDS)
    return milliseconds(partial(_move, agent, name))


def _move(agent, name, **more):
    to = {"file": DESTINATION, "at": "end"}
    arguments = {"file": SOURCE, "ranges": [{"symbol": name}], "to": to, "create": True}
    reply = json.loads(agent.call("move", **arguments, imports=True, **more))
    assert reply["mended"]["count"] > 2, reply


def _download(scratch):
    """The source release, which has the tests too: 2,818 Python files."""
    if not (folder := scratch / f"django-{VERSION}").exists():
        wanted = ["--no-deps", "--no-binary", "django", f"django=={VERSION}"]
        subprocess.run(["uvx", "pip", "download", "-q", *wanted], cwd=scratch, check=True)
        shutil.unpack_archive(f"{folder}.tar.gz", scratch)
    return folder
