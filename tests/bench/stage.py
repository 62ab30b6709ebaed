"""A scratch project with a hub of its own, and the files that the measures edit."""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from psutil import Process

from tests.bench.client import Mcp
from tests.support.hub import HUB_COMMAND, TEPHRA, Hub

MB = 1_000_000


@dataclass
class Stage:
    hub: Hub
    root: Path

    def agent(self, *flags):
        return Mcp([TEPHRA, "mcp", "--root", self.root, *flags], self.hub.env)

    def write(self, name, text):
        (self.root / name).write_bytes(text.encode())
        return self.root / name

    def hub_memory(self, field="VmRSS"):
        return memory(self.hub.process.pid, field)

    def parsers_memory(self, field="VmRSS"):
        """Of all the hub's workers together."""
        return sum(memory(one.pid, field) for one in Process(self.hub.process.pid).children())


@contextmanager
def staged(scratch, hub_command=HUB_COMMAND):
    with Hub() as hub, TemporaryDirectory(dir=scratch) as root:
        yield Stage(hub.start(hub_command), Path(root).resolve())


def memory(pid, field="VmRSS"):
    """In MB, from Linux's /proc. VmHWM is the peak."""
    return (
        int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / MB
    )


def python_source(size):
    """About `size` characters of valid Python, with no line of code repeated."""
    functions, total = [], 0
    while total < size:
        n = len(functions)
        functions.append(
            f"def step_{n}(items, limit_{n}=10):\n"
            f'    """Keep the items that pass step {n}."""\n'
            f"    kept_{n} = [item for item in items if item.size < limit_{n}]\n"
            f"    return sorted(kept_{n}, key=lambda item: item.name)\n\n\n"
        )
        total += len(functions[-1])
    return "".join(functions)


def _numbered(head, line, tail=""):
    def source(size):
        return head + "".join(line.format(n=n) for n in range(size // len(line))) + tail

    return source


# For each shape of Python file: its source, what the middle line goes before, and that line.
SHAPES = {
    "functions": (python_source, "def ", "COUNTER = {}\n"),
    "assignments with no blank line": (
        _numbered("", "value_{n} = compute({n}, 'some more text')\n"),
        "value_",
        "COUNTER = {}\n",
    ),
    "one class": (
        _numbered("class Box:\n", "    def get_{n}(self):\n        return self.items[{n}]\n\n"),
        "    def ",
        "    COUNTER = {}\n",
    ),
    "one function": (
        _numbered("def main(items):\n", "    value_{n} = compute({n}, items)\n"),
        "    value_",
        "    COUNTER = {}\n",
    ),
    "one dictionary": (
        _numbered("TABLE = {\n", "    'key {n}': ({n}, 'some text'),\n", "}\n"),
        "    'key",
        "    'counter': {},\n",
    ),
}


class Counter:
    """A file with one line in its middle that each edit rewrites."""

    def __init__(self, path, size, shape="functions"):
        make, below, self._line = SHAPES[shape]
        source = make(size)
        middle = source.index(f"\n{below}", len(source) // 2) + 1
        self.path, self.value = path, 0
        self._head, self._tail = source[:middle], source[middle:]
        self.line = self._head.count("\n") + 1
        path.write_bytes(self.text().encode())

    def text(self):
        return self._head + self._line.format(self.value) + self._tail

    def advance(self):
        """The line now, and the line that should replace it."""
        self.value += 1
        return self._line.format(self.value - 1), self._line.format(self.value)

    def check(self):
        assert self.path.read_bytes() == self.text().encode(), f"{self.path} is wrong"


def replace_line(agent, counter):
    old, new = counter.advance()
    target = {"line": counter.line, "whole_lines": True, "expect": old, "text": new}
    return agent.call("paste", file=str(counter.path), targets=[target])
