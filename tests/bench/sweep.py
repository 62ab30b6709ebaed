"""Seeded moves in real packages, made by Tephra and by its peers, and judged by other tools.

A language supplies a `Package` for each subject and a mover for its peer, and calls `main`.
"""

import argparse
import json
import os
import random
import re
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath
from typing import Protocol

from tests.bench.client import Mcp, Refused
from tests.support.hub import TEPHRA, Hub

KINDS = NEW_FILE, EXISTING_FILE, WHOLE_FILE = "new file", "existing file", "whole file"
_NOT_RESTORED = {".git", "node_modules", ".venv", "__pycache__", ".pytest_cache"}
_MAX_RETRIES = 3


class Package(Protocol):
    """Files are named relative to `root`, with slashes."""

    name: str
    root: Path

    def definitions(self) -> dict[str, list[str]]:
        """The top-level symbols of each file that code may leave or enter."""

    def movable_files(self) -> list[str]: ...

    def faults(self) -> set[str]:
        """What the judges find now, without file names or lines that a sound move would change."""

    def import_lines(self, file: str, text: str) -> set[int]:
        """The lines, from 0, of imports and exports, and of blocks that hold nothing else."""


@dataclass
class Reply:
    """What a mover, `mover(package, call)`, answers."""

    # An error's code.
    refused: str | None = None
    also_move: list = field(default_factory=list)
    left: list = field(default_factory=list)
    message: str = ""


@dataclass
class Trial:
    package: str
    mover: str
    kind: str
    call: dict
    reply: Reply
    retried: bool
    faults: list
    unrelated: list

    @property
    def outcome(self):
        if self.reply.refused:
            return "refused"
        if self.faults:
            return "broken, with `left`" if self.reply.left else "broken silently"
        return "works after `also_move`" if self.retried else "works"


OUTCOMES = ("works", "works after `also_move`", "refused", "broken, with `left`", "broken silently")


def choose(package, count, seed):
    """Each kind in turn. A longer sweep with the same seed begins with the same moves."""
    chance = random.Random(f"{seed} {package.name}")
    definitions, files = package.definitions(), sorted(package.movable_files())
    symbols = sorted((file, name) for file, names in definitions.items() for name in names)
    chance.shuffle(symbols)
    for index in range(count):
        kind = KINDS[index % len(KINDS)]
        if kind == WHOLE_FILE:
            file = PurePosixPath(chance.choice(files))
            folder = PurePosixPath(chance.choice(files)).parent
            yield kind, {"file": str(file), "to": {"file": str(folder / f"moved_{file.name}")}}
            continue
        file, name = symbols[index % len(symbols)]
        to = str(PurePosixPath(file).with_stem("moved_here"))
        if kind == EXISTING_FILE:
            to = chance.choice(sorted(definitions.keys() - {file}))
        call = {"file": file, "ranges": [{"symbol": name}], "to": {"file": to, "at": "end"}}
        yield kind, call | ({"create": True} if kind == NEW_FILE else {})


@contextmanager
def tephra(package):
    """A mover that talks to a real hub."""
    with Hub() as hub, Mcp([TEPHRA, "mcp", "--root", package.root], hub.start().env) as agent:

        def mover(_, call):
            try:
                return Reply(
                    left=json.loads(agent.call("move", **call, imports=True)).get("left", [])
                )
            except Refused as refusal:
                error = json.loads(str(refusal))["error"]
                return Reply(error["code"], error.get("also_move", []), message=error["message"])

        yield mover


@contextmanager
def in_process(_):
    """The same resolvers with no hub, where a debugger can reach them."""
    from tephra.errors import Refusal
    from tephra.imports.refusals import ImportRefusal
    from tests.support.moves import move

    def mover(package, call):
        try:
            return Reply(left=move(package.root, call))
        except (ImportRefusal, Refusal) as error:
            also_move = list(getattr(error, "also_move", ()))
            return Reply(type(error).__name__, also_move, message=repr(error))

    yield mover


def sweep(package, moves, name, mover):
    tree, known = _read_tree(package.root), package.faults()
    order = package.definitions()
    for kind, call in moves:
        try:
            reply, retries = mover(package, call), 0
            while reply.also_move and retries < _MAX_RETRIES:
                call, retries = _taking_along(call, reply.also_move, order), retries + 1
                reply = mover(package, call)
            now = _read_tree(package.root)
            if reply.refused and now != tree:
                reply = Reply(message=f"changed files, and then failed: {reply.message}")
            unrelated = list(_unrelated(package, call, tree, now))
            faults = [] if reply.refused else sorted(package.faults() - known)
        finally:
            _restore(package.root, tree)
        yield Trial(package.name, name, kind, call, reply, retries > 0, faults, unrelated)


def table(trials):
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.mover, trial.kind].append(trial)
    headings = ["Mover", "Kind", "Moves", *(one[0].upper() + one[1:] for one in OUTCOMES)]
    rows = [[*headings, "Unrelated lines changed"], ["---", "---", *["--:"] * 7]]
    for (mover, kind), group in groups.items():
        counts = Counter(trial.outcome for trial in group)
        unrelated = sum(bool(trial.unrelated) for trial in group)
        rows.append([mover, kind, len(group), *(counts[one] for one in OUTCOMES), unrelated])
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def main(packages, peers):
    """`packages` maps a name to `make(scratch)`; `peers`, to a context manager like `tephra`."""
    movers = {"tephra": tephra, **peers, "in-process": in_process}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scratch", type=Path, help="a folder that keeps the packages between runs")
    parser.add_argument("--packages", nargs="+", choices=packages, default=list(packages))
    parser.add_argument("--movers", nargs="+", choices=movers, default=["tephra", *peers])
    parser.add_argument("--moves", type=int, default=51, help="in each package")
    parser.add_argument("--only", type=int, nargs="+", help="just the moves with these numbers")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--log", type=Path, help="gains a line of JSON for each move")
    given = parser.parse_args()
    given.scratch.mkdir(parents=True, exist_ok=True)
    trials = []
    for package in (packages[name](given.scratch.resolve()) for name in given.packages):
        moves = list(choose(package, given.moves, given.seed))
        numbers = given.only or range(len(moves))
        for name in given.movers:
            with movers[name](package) as mover:
                made = sweep(package, [moves[number] for number in numbers], name, mover)
                for number, trial in zip(numbers, made, strict=True):
                    trials.append(trial)
                    _report(number, trial, given.log)
    print(table(trials))
    ours = [trial for trial in trials if trial.mover not in peers]
    return int(any(trial.outcome == "broken silently" or trial.unrelated for trial in ours))


def _report(number, trial, log):
    detail = (trial.faults + trial.unrelated + [trial.reply.message])[0][:200]
    print(trial.package, number, trial.mover, f"{trial.kind}: {trial.outcome}", detail, flush=True)
    if log:
        with log.open("a") as lines:
            print(json.dumps({"number": number, **asdict(trial)}), file=lines)


def _taking_along(call, also_move, order):
    """In the order of the source, as an agent would send them."""
    ranks = {name: rank for rank, name in enumerate(order[call["file"]])}
    names = dict.fromkeys([*also_move, *(one["symbol"] for one in call["ranges"])])
    ordered = sorted(names, key=lambda name: ranks.get(name, -1))
    return call | {"ranges": [{"symbol": name} for name in ordered]}


def _unrelated(package, call, before, after):
    """Changed lines that are no import, did not move, and name neither the code nor its files."""
    ends = call["file"], call["to"]["file"]
    words = {PurePosixPath(file).stem for file in ends}
    words |= {one["symbol"].partition("@")[0] for one in call.get("ranges", ())}
    related = re.compile("|".join(map(re.escape, words)))
    if "ranges" not in call and ends[1] in after:
        before = {ends[1] if file == ends[0] else file: data for file, data in before.items()}
    changed = Counter()
    for file in before.keys() | after.keys():
        if before.get(file) == after.get(file):
            continue
        texts = [tree.get(file, b"").decode(errors="replace") for tree in (before, after)]
        sides = [text.split("\n") for text in texts]
        imports = [package.import_lines(file, text) for text in texts]
        for tag, *bounds in SequenceMatcher(None, *sides, autojunk=False).get_opcodes():
            for side, sign in enumerate((-1, 1) if tag != "equal" else ()):
                for number in set(range(*bounds[2 * side : 2 * side + 2])) - imports[side]:
                    changed[sides[side][number].removeprefix("export ")] += sign
    return (
        line for line, net in changed.items() if net and line.strip() and not related.search(line)
    )


def _read_tree(root):
    tree = {}
    for folder, folders, files in os.walk(root):
        folders[:] = set(folders) - _NOT_RESTORED
        for path in (Path(folder, name) for name in files):
            if not path.is_symlink():
                tree[path.relative_to(root).as_posix()] = path.read_bytes()
    return tree


def _restore(root, tree):
    now = _read_tree(root)
    for file in now.keys() - tree.keys():
        (root / file).unlink()
    for file, data in tree.items():
        if now.get(file) != data:
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            (root / file).write_bytes(data)
