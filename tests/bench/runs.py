"""A large run must be shown and taken back at once."""

from functools import partial
from statistics import median

from tests.bench.client import milliseconds
from tests.bench.report import Row
from tests.bench.stage import python_source, staged
from tests.bench.typist import Typist

FILES, EDITS_EACH, ROUNDS = 200, 5, 3


def runs(scratch):
    rounds = [_round(scratch) for _ in range(ROUNDS)]
    shown, listed, undone = (median(times) for times in zip(*rounds, strict=True))
    size = f"{FILES * EDITS_EACH:,} operations over {FILES} files"
    yield Row(f"A run of {size}: shown", shown, "ms", None, "", 2_000)
    yield Row(f"A run of {size}: undone", undone, "ms", None, "", 2_000)
    yield Row("Listing that run after one more edit", listed, "ms", shown, "showing it", None)


def _round(scratch):
    """One operation in five is a move between files. The human types in one file."""
    with staged(scratch) as stage, stage.agent() as agent:
        source = python_source(4_000)
        paths = [stage.write(f"m{n}.py", f"# {n}\n{source}") for n in range(FILES)]
        with Typist.on(stage, paths[0]) as editor:

            def command(name):
                reply = editor.ask("workspace/executeCommand", {"command": f"tephra.{name}"})
                assert "error" not in reply, reply
                return reply

            def replace(file, step):
                target = {"find": f"limit_{step}=10", "text": f"limit_{step}=20"}
                agent.call("paste", file=file, targets=[target])

            for n in range(FILES):
                for step in range(EDITS_EACH - 1):
                    replace(f"m{n}.py", 2 * step)
                to = {"file": f"m{n ^ 1}.py", "at": "end"}
                agent.call("move", file=f"m{n}.py", ranges=[{"symbol": f"step_{9 + n % 2}"}], to=to)
            editor.type(0, " typed")
            replies = []
            shown = milliseconds(lambda: replies.append(command("diffRun")))
            assert len(replies[0]["files"]) == FILES
            replace("m1.py", 12)
            listed = milliseconds(partial(command, "runs"))
            undone = milliseconds(partial(command, "undoRun"))
            assert editor.text == f"# 0 typed\n{source}"
            assert all(paths[n].read_text() == f"# {n}\n{source}" for n in range(1, FILES))
            return shown, listed, undone
