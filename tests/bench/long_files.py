"""Symbols in long files: what naming one costs beside giving its lines, and the memory it takes."""

from functools import partial

from tests.bench.client import interleaved, milliseconds
from tests.bench.report import Row
from tests.bench.stage import MB, python_source, staged

# The lines of each function in `python_source`, with the blank ones below it.
LINES = 6


def symbols(scratch):
    with staged(scratch) as stage, stage.agent() as agent:
        movers = {
            by: Mover(agent, stage.write(f"{by}.py", python_source(MB)), by)
            for by in ("symbol", "lines")
        }
        times = interleaved({by: partial(milliseconds, one.move) for by, one in movers.items()}, 60)
        for mover in movers.values():
            mover.check()
        usual = stage.parsers_memory()
    yield Row(
        "A move by symbol, warm file of 1 MB", times["symbol"], "ms", times["lines"], "by lines", 2
    )
    yield Row("… the parser's memory afterwards", usual, "MB", None, "", None)

    with staged(scratch) as stage, stage.agent() as agent:
        mover = Mover(agent, stage.write("large.py", python_source(4 * MB)), "symbol")
        agent.call("read", file="large.py", outline=True)
        mover.move()
        mover.check()
        hub, parsers = stage.hub_memory("VmHWM"), stage.parsers_memory("VmHWM")
    yield Row("Parser's peak, outline and move of 4 MB", parsers, "MB", hub, "the hub", None)


class Mover:
    """Each move takes another function from the file's first half to its second."""

    def __init__(self, agent, path, by):
        self._agent, self._path, self._by = agent, path, by
        self._functions = path.read_text().split("\n\n\n")[:-1]
        self._moves = 0

    def move(self):
        self._moves += 1
        source, above = 20 * self._moves, len(self._functions) - 20 * self._moves
        name, neighbour = (self._functions[n][4:].partition("(")[0] for n in (source, above))
        taken, to = {"symbol": name}, {"before_symbol": neighbour}
        if self._by == "lines":
            lines = {"start_line": source * LINES + 1, "end_line": (source + 1) * LINES}
            taken = lines | {"whole_lines": True, "expect": f"def {name}("}
            to = {"line": above * LINES + 1, "expect": f"def {neighbour}("}
        self._agent.call("move", file=self._path.name, ranges=[taken], to=to)
        self._functions.insert(above - 1, self._functions.pop(source))

    def check(self):
        assert self._path.read_text() == "".join(f"{one}\n\n\n" for one in self._functions)
