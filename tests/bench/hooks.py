"""What `tephra hook` adds to each use of a client's own tools."""

import json
import subprocess
import sys
from contextlib import ExitStack
from functools import partial

from tests.bench.client import interleaved, milliseconds
from tests.bench.report import Row
from tests.bench.stage import Counter, python_source, staged
from tests.bench.typist import Typist
from tests.support.hub import TEPHRA

LIMIT = 60
OPEN_FILES = 20


def hook(scratch):
    with staged(scratch) as stage, ExitStack() as running:
        agent = running.enter_context(stage.agent())
        counter = Counter(stage.root / "edited.py", 40_000)
        typist = running.enter_context(Typist.on(stage, stage.write("typed.py", "x = 1\n")))
        for number in range(OPEN_FILES - 1):
            typist.open(stage.write(f"open_{number}.py", python_source(40_000)))
        typist.type(0, "k")
        typist.ask("tephra/sync", {})

        def timed(event, tool, *, says=b"", env=stage.hub.env, **arguments):
            given = {"hook_event_name": event, "cwd": str(stage.root), "session_id": "bench"}
            given = json.dumps(given | {"tool_name": tool, "tool_input": arguments}).encode()

            def run():
                command = [TEPHRA, "hook", "claude-code"]
                reply = subprocess.run(command, input=given, env=env, capture_output=True).stdout
                assert says in reply and bool(says) == bool(reply), reply

            return milliseconds(run)

        def after_an_edit():
            counter.advance()
            counter.path.write_text(counter.text())
            return timed("PostToolUse", "Edit", file_path="edited.py")

        no_hub = stage.hub.env | {"TEPHRA_RUNTIME_DIR": str(stage.root / "none")}
        edit, shell = partial(timed, "PreToolUse", "Edit"), f"a command, {OPEN_FILES} files open"
        bare = partial(subprocess.run, [sys.executable, "-c", ""])
        times = interleaved(
            {
                "python": partial(milliseconds, bare),
                "before an edit": partial(edit, file_path="edited.py"),
                "after an edit of 40 KB": after_an_edit,
                "a denial": partial(edit, file_path="typed.py", says=b"deny"),
                f"before {shell}": partial(timed, "PreToolUse", "Bash", command="make"),
                f"after {shell}": partial(timed, "PostToolUse", "Bash", command="make"),
                "no hub": partial(edit, file_path="typed.py", env=no_hub),
            },
            21,
        )
        assert len(json.loads(agent.call("history", limit=21))["operations"]) == 21
    against = f"{times.pop('python'):.1f} ms to start Python"
    for name, time in times.items():
        yield Row(f"A hook: {name}", time, "ms", None, against, LIMIT)
