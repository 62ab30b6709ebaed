"""Parses text, starting from the tree that the file last had."""

from __future__ import annotations

import re
import threading
import time
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from tephra.syntax.languages import Language
from tephra.text.text import Breaks, Text

if TYPE_CHECKING:
    from tree_sitter import Tree

# A tree takes some 25 times the memory of its source.
MAX_SOURCE_BYTES = 2**19
MAX_CACHED_BYTES = 2**19
MAX_CACHED_FILES = 16
# Error recovery can take far longer than the size of a text suggests.
MAX_PARSE_SECONDS = 2.0
# The parser holds the GIL, except while it asks for the next piece.
_PIECE_BYTES = 4_096
_MAX_MARGINS, _MAX_BRACKETS = 300, 5_000
_NOT_BRACKETS = bytes(set(range(256)) - set(b"()[]{}"))


class Unparsable(Exception):
    """The text is beyond what the parser can be given."""


@dataclass(frozen=True, eq=False)
class Parsed:
    language: Language
    source: bytes
    tree: Tree
    # Lines of the source that were kept from the parser, as they do not parse.
    hole: range = range(0)

    def edited(self, source: bytes, seconds: float) -> Parsed:
        """The tree of another source, which reuses what the two have in common at their ends."""
        start = _common_prefix(self.source, source)
        tail = _common_prefix(self.source[start:][::-1], source[start:][::-1])
        old_end, new_end = len(self.source) - tail, len(source) - tail
        points = _point(source, start), _point(self.source, old_end), _point(source, new_end)
        tree = self.tree.copy()
        tree.edit(start, old_end, new_end, *points)
        return parse(self.language, source, tree, seconds)


def source_of(text: Text) -> bytes:
    """UTF-8 in which rows are the text's lines, and the last one is ended, as grammars expect."""
    source = str(text).encode("utf-8", "surrogatepass")
    if text.lines.breaks is Breaks.CR:
        source = source.replace(b"\r", b"\n")
    return source if source.endswith(b"\n") else source + b"\n"


def parse(
    language: Language, source: bytes, old: Tree | None = None, seconds: float = MAX_PARSE_SECONDS
) -> Parsed:
    from tree_sitter import Parser

    if _nests_too_deeply(language, source):
        raise Unparsable("is nested too deeply to parse")
    deadline = time.thread_time() + seconds
    late = False

    def piece(offset: int, _: object) -> bytes:
        nonlocal late
        late = late or time.thread_time() > deadline
        return b"" if late else source[offset : offset + _PIECE_BYTES]

    parser = Parser(language.grammar)
    tree = parser.parse(piece, old) if old else parser.parse(piece)
    if late:
        raise Unparsable("takes too long to parse")
    return Parsed(language, source, tree)


class Trees:
    """The latest tree of the files most recently used. Trees in it are never changed."""

    def __init__(self) -> None:
        self._latest: dict[str, Parsed] = {}
        self._lock = threading.Lock()

    def of(
        self, file: str, language: Language, text: Text, seconds: float = MAX_PARSE_SECONDS
    ) -> Parsed:
        source = source_of(text)
        known = self._latest.get(file)
        if known and known.source != source:
            known = known.edited(source, seconds)
            # How the parser recovers from an error must not depend on what the file held before.
            known = None if known.tree.root_node.has_error else known
        return self._keep(file, known or parse(language, source, seconds=seconds))

    def _keep(self, file: str, parsed: Parsed) -> Parsed:
        with self._lock:
            latest = self._latest
            latest.pop(file, None)
            latest[file] = parsed
            while len(latest) > 1 and (
                len(latest) > MAX_CACHED_FILES
                or sum(len(one.source) for one in latest.values()) > MAX_CACHED_BYTES
            ):
                del latest[next(iter(latest))]
        return parsed


TREES = Trees()


def _nests_too_deeply(language: Language, source: bytes) -> bool:
    """Either would crash the process: Python's scanner overruns its buffer at some 400 levels of
    indentation, and the parser its stack at tens of thousands of open brackets."""
    deep_lines = language.aligned and re.search(rb"\n[ \t]{40}", source)
    if deep_lines and len(set(re.findall(rb"\n[ \t]+", source))) > _MAX_MARGINS:
        return True
    brackets = source.translate(None, _NOT_BRACKETS)
    steps = (1 if bracket in b"([{" else -1 for bracket in brackets)
    return len(brackets) > _MAX_BRACKETS and max(accumulate(steps)) > _MAX_BRACKETS


def _point(source: bytes, offset: int) -> tuple[int, int]:
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1


def _common_prefix(one: bytes, other: bytes) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low
