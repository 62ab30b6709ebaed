"""Parses text. Each file's latest tree is kept, so that the next parse redoes only what changed."""

from __future__ import annotations

import math
import re
import time
from bisect import bisect
from dataclasses import dataclass
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

from tree_sitter import Node, Parser, Tree

from tephra.syntax.languages import Language
from tephra.syntax.refusals import ParserLimit
from tephra.text.change import Span
from tephra.text.text import Breaks, Text

MAX_SOURCE_BYTES = 4 * 2**20
# In bytes of source. A tree takes some 25 times as much memory.
MAX_CACHED_BYTES = 5 * 2**20
# Each time that the parser asks for the next piece, it can be stopped.
_PIECE_BYTES = 1_024
_MAX_MARGINS, _MAX_BRACKETS, _SPARE_LEVELS = 300, 5_000, 50
_NO_BRACKETS = bytes(set(range(256)) - set(b"()[]{}"))
T = TypeVar("T")


@dataclass
class Unparsable(Exception):
    """The text is beyond what the parser can be given."""

    limit: ParserLimit


class Parsed(NamedTuple):
    language: Language
    source: bytes
    tree: Tree
    # Bytes of the source that were kept from the parser, as they do not parse.
    holes: tuple[Span, ...] = ()
    # At most how many levels edits have added since the nesting was measured.
    deepened: int = 0

    @property
    def root(self) -> Node:
        return self.tree.root_node

    def line_at(self, offset: int) -> int:
        return self.source.count(b"\n", 0, offset) + 1

    def edited(self, source: bytes, seconds: float | None = None) -> Parsed:
        """The tree of another source. Only the stretch in which the two differ is parsed."""
        old, view, most = self.source, memoryview(source), min(len(self.source), len(source))
        start = bisect(range(1, most + 1), False, key=lambda n: not old.startswith(view[:n]))
        tail = bisect(range(1, most - start + 1), False, key=lambda n: not old.endswith(view[-n:]))
        removed, added = old[start : len(old) - tail], source[start : len(source) - tail]
        tree, point = self.tree.copy(), _advanced((0, 0), source[:start])
        ends = _advanced(point, removed), _advanced(point, added)
        tree.edit(start, start + len(removed), start + len(added), point, *ends)
        brackets = (removed + added).translate(None, _NO_BRACKETS)
        deepened = self.deepened + 1 + added.count(b"\n") + len(brackets)
        if deepened > _SPARE_LEVELS:
            deepened = 0
            _refuse_deep_nesting(self.language, source)
        tree = _tree(self.language, source, tree, seconds)
        return Parsed(self.language, source, tree, deepened=deepened)


class Recent(Generic[T]):
    """The values last stored, up to a count and to a size in all."""

    def __init__(self, count: int, size: int = MAX_CACHED_BYTES) -> None:
        self._count, self._size = count, size
        self._kept: list[tuple[object, T, int]] = []

    def get(self, key: object) -> T | None:
        return next((value for known, value, _ in self._kept if known == key), None)

    def values(self) -> list[T]:
        return [value for _, value, _ in self._kept]

    def put(self, key: object, value: T, size: int) -> T:
        kept = [(key, value, size), *(one for one in self._kept if one[0] != key)][: self._count]
        while len(kept) > 1 and sum(size for _, _, size in kept) > self._size:
            kept.pop()
        # The list is replaced, never changed, because plans run in several threads.
        self._kept = kept
        return value

    def drop(self, key: object) -> None:
        self._kept = [one for one in self._kept if one[0] != key]


TREES = Recent[Parsed](64)
# The sources that have used up all their time, so that a second try is refused at once.
_TOO_SLOW = Recent[bool](8)


def tree_of(file: str, language: Language, text: Text) -> Parsed:
    """Parses `text`, reusing a kept tree of the same text, or else the file's last tree.

    Whether the result has an error depends only on `text`, but the error's position may depend on
    the last tree.
    """
    source = language.prepared(source_of(text))
    same = (one for one in TREES.values() if one.language is language and one.source == source)
    if (parsed := next(same, None)) is None:
        last = TREES.get((file, language))
        parsed = last.edited(source) if last else parse(language, source)
    return TREES.put((file, language), parsed, len(source))


def seconds_for(source: bytes) -> float:
    """The processor time that a parse may take. Error recovery can need far more."""
    return 2 + 4 * len(source) / 2**20


def source_of(text: Text) -> bytes:
    """UTF-8 in which rows are the text's lines, and the last one is ended, as grammars expect."""
    source = str(text).encode("utf-8", "surrogatepass")
    if text.lines.breaks is Breaks.CR:
        source = source.replace(b"\r", b"\n")
    return source if source.endswith(b"\n") else source + b"\n"


def parse(language: Language, source: bytes, seconds: float | None = None) -> Parsed:
    _refuse_deep_nesting(language, source)
    return Parsed(language, source, _tree(language, source, None, seconds))


def _tree(language: Language, source: bytes, old: Tree | None, seconds: float | None) -> Tree:
    if _TOO_SLOW.get((language, source)):
        raise Unparsable("time")
    deadline = time.thread_time() + (seconds_for(source) if seconds is None else seconds)
    late = False

    def piece(offset: int, _: object) -> bytes:
        nonlocal late
        late = late or time.thread_time() > deadline
        return b"" if late else source[offset : offset + _PIECE_BYTES]

    parser = Parser(language.grammar)
    tree = parser.parse(piece, old) if old else parser.parse(piece)
    # The tree reads a node's text through `piece` too.
    deadline = math.inf
    if late:
        if seconds is None:
            _TOO_SLOW.put((language, source), True, len(source))
        raise Unparsable("time")
    return tree


def _refuse_deep_nesting(language: Language, source: bytes) -> None:
    """Refuses nesting that would crash the process.

    Python's scanner overruns its buffer at some 400 levels of indentation, and the parser overruns
    its stack at tens of thousands of open brackets.
    """
    margins = set(re.findall(rb"\n[ \t]+", source)) if language.indented_blocks else ()
    steps = (1 if bracket in b"([{" else -1 for bracket in source.translate(None, _NO_BRACKETS))
    if len(margins) > _MAX_MARGINS or max(accumulate(steps), default=0) > _MAX_BRACKETS:
        raise Unparsable("depth")


def _advanced(point: tuple[int, int], text: bytes) -> tuple[int, int]:
    """The row and column at the end of `text`, if it starts at `point`."""
    rows = text.count(b"\n")
    return point[0] + rows, len(text) - text.rfind(b"\n") - 1 + (0 if rows else point[1])
