"""Symbols in long files: what naming one costs beside giving its lines, and the memory it takes."""

from functools import partial
from typing import NamedTuple

from tests.bench.client import interleaved, milliseconds
from tests.bench.report import Row
from tests.bench.stage import MB, python_source, staged


class Layout(NamedTuple):
    """A file as a list of definitions, all with the same number of lines."""

    suffix: str
    names: list
    definitions: list
    head: str = ""
    tail: str = ""


def python(size):
    functions = [f"{one}\n\n\n" for one in python_source(size).split("\n\n\n")[:-1]]
    return Layout("py", [one[4:].partition("(")[0] for one in functions], functions)


def numbered(suffix, name, definition, *around):
    numbers = [str(n) for n in range(MB // len(definition.replace("#", "1000")))]
    names, definitions = ([one.replace("#", n) for n in numbers] for one in (name, definition))
    return Layout(suffix, names, definitions, *around)


def data_files():
    title = "The title of entry #, which is about as long as a short sentence"
    member = f'  "key_#": {{\n    "title": "{title}",\n    "count": #\n  }},\n'
    yield numbered("json", "key_#", member, "{\n", '  "last": 0\n}\n')
    yield numbered("yaml", "key_#", f"key_#:\n  title: {title}\n  count: #\n")
    yield numbered("toml", "key_#", f'[key_#]\ntitle = "{title}"\ncount = #\n\n')
    yield numbered("css", ".key_#", f'.key_# {{\n  content: "{title}";\n  top: #px;\n}}\n\n')
    sections = numbered("md", "key_#", f"key_#\n\n{title}.\nIt has the count #.\n\n")
    yield sections._replace(definitions=[f"## {one}" for one in sections.definitions])


def symbols(scratch):
    with staged(scratch) as stage, stage.agent() as agent:
        yield compared("A move by symbol, warm file of 1 MB", stage, agent, python(MB))
        yield Row("… the parser's memory afterwards", stage.parsers_memory(), "MB", None, "", None)
        for layout in data_files():
            yield compared(f"… in {layout.suffix.upper()}", stage, agent, layout)

    with staged(scratch) as stage, stage.agent() as agent:
        mover = Mover(stage, agent, python(4 * MB), "symbol")
        agent.call("read", file="symbol.py", outline=True)
        mover.move()
        mover.check()
        hub, parsers = stage.hub_memory("VmHWM"), stage.parsers_memory("VmHWM")
    yield Row("Parser's peak, outline and move of 4 MB", parsers, "MB", hub, "the hub", None)


def compared(label, stage, agent, layout):
    movers = {by: Mover(stage, agent, layout, by) for by in ("symbol", "lines")}
    times = interleaved({by: partial(milliseconds, one.move) for by, one in movers.items()}, 60)
    for mover in movers.values():
        mover.check()
    return Row(label, times["symbol"], "ms", times["lines"], "by lines", 2)


class Mover:
    """Each move takes another definition from the file's first half to its second."""

    def __init__(self, stage, agent, layout, by):
        self._agent, self._layout, self._by = agent, layout, by
        self._order = list(range(len(layout.names)))
        self._path = stage.write(f"{by}.{layout.suffix}", self._text())
        self._moves = 0

    def move(self):
        self._moves += 1
        source, above = 20 * self._moves, len(self._order) - 20 * self._moves
        name, neighbour = (self._layout.names[self._order[n]] for n in (source, above))
        taken, to = {"symbol": name}, {"before_symbol": neighbour}
        if self._by == "lines":
            lines = {"start_line": self._line(source), "end_line": self._line(source + 1) - 1}
            taken = lines | {"whole_lines": True, "expect": self._first_line(source)}
            to = {"line": self._line(above), "expect": self._first_line(above)}
        self._agent.call("move", file=self._path.name, ranges=[taken], to=to)
        self._order.insert(above - 1, self._order.pop(source))

    def check(self):
        assert self._path.read_text() == self._text()

    def _line(self, index):
        return self._layout.head.count("\n") + index * self._layout.definitions[0].count("\n") + 1

    def _first_line(self, index):
        return self._layout.definitions[self._order[index]].partition("\n")[0].strip()

    def _text(self):
        body = "".join(self._layout.definitions[n] for n in self._order)
        return self._layout.head + body + self._layout.tail
