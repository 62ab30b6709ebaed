"""Immutable text and its lines.

Text is held in chunks, each with its own counts. An edit rebuilds only the chunks that it
touches, so a keystroke costs little in a large file, and versions share their memory.
"""

from __future__ import annotations

import re
import sys
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from itertools import accumulate
from operator import attrgetter, methodcaller

from tephra.cached_property import cached_property
from tephra.text.change import Change

CHUNK_LENGTH = 4_096
_CHUNK_OVERHEAD = 700
_TEXT, _UTF8 = attrgetter("text"), attrgetter("utf8")


class Breaks(StrEnum):
    """What ends a line, as a pattern for its last character."""

    LF = "\n"
    CR = "\r"
    ANY = "\n|\r(?!\n)"


def width(text: str, encoding: str = "utf-8") -> int:
    """The bytes that `text` takes. An editor's text may hold a lone surrogate."""
    if encoding == "utf-8" and text.isascii():
        return len(text)
    return len(text.encode(encoding, "surrogatepass"))


class _Chunk:
    """A piece of a text. No chunk is empty, and none ends in the middle of a CRLF."""

    __slots__ = ("_starts", "cr", "crlf", "length", "lf", "memory", "text", "utf8", "widths")

    def __init__(self, text: str) -> None:
        self.text = text
        self.length = len(text)
        self.memory = sys.getsizeof(text) + _CHUNK_OVERHEAD
        self.lf = text.count("\n")
        self.cr = text.count("\r") if "\r" in text else 0
        self.crlf = text.count("\r\n") if self.cr else 0
        self._starts: dict[Breaks, array[int]] = {}
        self.utf8 = width(text)
        self.widths: dict[str, int] = {}

    def line_starts(self, breaks: Breaks) -> array[int]:
        if breaks not in self._starts:
            ends = map(re.Match.end, re.finditer(breaks.value, self.text))
            self._starts[breaks] = array("H", ends)
        return self._starts[breaks]

    def width(self, encoding: str) -> int:
        if encoding not in self.widths:
            self.widths[encoding] = width(self.text, encoding)
        return self.widths[encoding]


def _chunks(text: str) -> Iterator[_Chunk]:
    start = 0
    while start < len(text):
        end = len(text) if len(text) - start < 2 * CHUNK_LENGTH else start + CHUNK_LENGTH
        end += text[end - 1 : end + 1] == "\r\n"
        yield _Chunk(text[start:end])
        start = end


def _regroup(pieces: Iterable[list[_Chunk] | str]) -> list[_Chunk]:
    """Chunks from a mix of loose strings and runs of untouched chunks, which are kept."""
    chunks: list[_Chunk] = []
    loose: list[str] = []
    length = 0
    for piece in filter(None, pieces):
        if isinstance(piece, list):
            # Its first chunk takes in loose text that is short, or ends in a CR.
            joins = bool(loose) and (length < CHUNK_LENGTH // 2 or loose[-1][-1] == "\r")
            chunks += _chunks("".join([*loose, piece[0].text] if joins else loose))
            chunks += piece[joins:]
            loose = [chunks.pop().text] if chunks[-1].text[-1] == "\r" else []
            length = 0
            continue
        if length > CHUNK_LENGTH and loose[-1][-1] != "\r":
            chunks += _chunks("".join(loose))
            loose, length = [], 0
        loose.append(piece)
        length += len(piece)
    return [*chunks, *_chunks("".join(loose))]


class Text:
    def __init__(self, chunks: Iterable[_Chunk] = ()) -> None:
        self._chunks = list(chunks)
        self._offsets = self._totals(attrgetter("length"))
        self._widths: dict[str, list[int]] = {}
        self._breaks: dict[Breaks, list[int]] = {}

    @classmethod
    def of(cls, text: str) -> Text:
        return cls(_chunks(text))

    @classmethod
    def joined(cls, pieces: Iterable[str]) -> Text:
        return cls(_regroup(pieces))

    def __len__(self) -> int:
        return self._offsets[-1]

    def __str__(self) -> str:
        return "".join(self.pieces())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Text) or len(self) != len(other):
            return False
        if self is other:
            return True
        if self._offsets == other._offsets:
            # Versions of one text share most of their strings, and those are equal at a glance.
            return list(map(_TEXT, self._chunks)) == list(map(_TEXT, other._chunks))
        return all(
            chunk.text == other[start : start + len(chunk.text)]
            for start, chunk in zip(self._offsets, self._chunks, strict=False)
        )

    def __getitem__(self, span: slice) -> str:
        """A slice, clamped to the text: a negative start means its beginning."""
        start = max(span.start or 0, 0)
        length = self._offsets[-1]
        end = length if span.stop is None else min(span.stop, length)
        head, whole, tail = self._pieces(start, end)
        return "".join([head, *map(_TEXT, whole), tail]) if tail else head

    def pieces(self) -> Iterator[str]:
        """The text in short strings, none of which splits a CRLF."""
        return map(_TEXT, self._chunks)

    def apply(self, change: Change) -> Text:
        if not change:
            return self
        offsets, edits = self._offsets, change.edits
        # The chunks from `first` up to `last` hold or border an edit.
        first = max(bisect_left(offsets, edits[0].start) - 1, 0)
        last = min(bisect_right(offsets, edits[-1].end), len(self._chunks))
        pieces: list[list[_Chunk] | str] = [self._chunks[:first]]
        kept = offsets[first]
        for edit in edits:
            pieces += [*self._pieces(kept, edit.start), edit.new]
            kept = edit.end
        return Text(_regroup([*pieces, *self._pieces(kept, offsets[last]), self._chunks[last:]]))

    @cached_property
    def lines(self) -> Lines:
        """LF or CRLF ends a line. CR does so only in a text with no LF at all."""
        lf, cr, _ = self._counts
        return Lines(self, Breaks.CR if cr and not lf else Breaks.LF)

    @cached_property
    def endings(self) -> frozenset[str]:
        """The kinds of line ending in use."""
        lf, cr, crlf = self._counts
        found = {"\n": lf - crlf, "\r\n": crlf, "\r": 0 if lf else cr}
        return frozenset(ending for ending, count in found.items() if count)

    @property
    def has_lone_cr(self) -> bool:
        _, cr, crlf = self._counts
        return cr > crlf

    @cached_property
    def memory(self) -> int:
        """Roughly the bytes that this text holds on to."""
        return sum(map(attrgetter("memory"), self._chunks))

    def same_lines(self, other: Text) -> bool:
        """Equal, line endings aside."""
        if self.endings == other.endings and len(self.endings) <= 1:
            return self == other
        return self._with_lf() == other._with_lf()

    def width(self, offset: int | None = None, encoding: str = "utf-8") -> int:
        """The bytes that the text before `offset` takes, or the whole text."""
        widths = self._widths_in(encoding)
        if offset is None or offset >= len(self):
            return widths[-1]
        index = bisect_right(self._offsets, offset) - 1
        head = self._chunks[index].text[: offset - self._offsets[index]]
        return widths[index] + width(head, encoding)

    def offset_at_width(self, byte: int, encoding: str = "utf-8") -> int:
        """The inverse of `width`. Raises `UnicodeError` in the middle of a character."""
        widths = self._widths_in(encoding)
        if byte >= widths[-1]:
            return len(self)
        index = bisect_right(widths, byte) - 1
        head = self._chunks[index].text.encode(encoding, "surrogatepass")[: byte - widths[index]]
        offset = self._offsets[index] + len(head.decode(encoding, "surrogatepass"))
        if self.width(offset, encoding) != byte:
            raise UnicodeError("the offset splits a surrogate pair")
        return offset

    @cached_property
    def _counts(self) -> tuple[int, int, int]:
        cr = sum(map(attrgetter("cr"), self._chunks))
        crlf = sum(map(attrgetter("crlf"), self._chunks)) if cr else 0
        return self._breaks_of(Breaks.LF)[-1], cr, crlf

    def _with_lf(self) -> Text:
        ending = "\r" if self.lines.breaks is Breaks.CR else "\r\n"
        return Text.joined(piece.replace(ending, "\n") for piece in self.pieces())

    def _totals(self, measure: Callable[[_Chunk], int]) -> list[int]:
        """For each chunk, and for the end, how much comes before it."""
        return list(accumulate(map(measure, self._chunks), initial=0))

    def _widths_in(self, encoding: str) -> list[int]:
        if encoding not in self._widths:
            measure = _UTF8 if encoding == "utf-8" else methodcaller("width", encoding)
            self._widths[encoding] = self._totals(measure)
        return self._widths[encoding]

    def _breaks_of(self, breaks: Breaks) -> list[int]:
        if breaks not in self._breaks:
            self._breaks[breaks] = self._totals(_BREAK_COUNTS[breaks])
        return self._breaks[breaks]

    def _pieces(self, start: int, end: int) -> tuple[str, list[_Chunk], str]:
        """A stretch of text: part of a chunk, whole chunks, and part of another."""
        if start >= end:
            return "", [], ""
        first, last = bisect_right(self._offsets, start) - 1, bisect_left(self._offsets, end) - 1
        head = self._chunks[first].text[start - self._offsets[first] : end - self._offsets[first]]
        if first == last:
            return head, [], ""
        tail = self._chunks[last].text[: end - self._offsets[last]]
        return head, self._chunks[first + 1 : last], tail


_BREAK_COUNTS: dict[Breaks, Callable[[_Chunk], int]] = {
    Breaks.LF: attrgetter("lf"),
    Breaks.CR: attrgetter("cr"),
    Breaks.ANY: lambda chunk: chunk.lf + chunk.cr - chunk.crlf,
}


class Lines:
    """A text's lines, numbered from 1. After a final line ending comes an empty last line."""

    def __init__(self, text: Text, breaks: Breaks) -> None:
        self.breaks = breaks
        # Not the text itself, which keeps its lines: a cycle would delay the freeing of both.
        self._chunks, self._offsets, self._length = text._chunks, text._offsets, len(text)
        self._before = text._breaks_of(breaks)
        self.count = self._before[-1] + 1

    def start(self, line: int) -> int:
        """The offset of a line. Past the last line, that of the text's end."""
        if line <= 1:
            return 0
        if line > self.count:
            return self._length
        index = bisect_left(self._before, line - 1) - 1
        starts = self._chunks[index].line_starts(self.breaks)
        return self._offsets[index] + starts[line - 2 - self._before[index]]

    def end(self, line: int) -> int:
        """The offset of a line's ending."""
        following = self.start(line + 1)
        if line >= self.count:
            return following
        index = bisect_left(self._offsets, following) - 1
        within = following - self._offsets[index]
        is_crlf = index >= 0 and self._chunks[index].text.endswith("\r\n", 0, within)
        return following - (2 if is_crlf else 1)

    def at(self, offset: int) -> int:
        """The line that holds `offset`."""
        if offset >= self._length:
            return self.count
        index = bisect_right(self._offsets, offset) - 1
        starts = self._chunks[index].line_starts(self.breaks)
        return self._before[index] + bisect_right(starts, offset - self._offsets[index]) + 1

    def position(self, offset: int) -> tuple[int, int]:
        """The line and character of `offset`, both from 1."""
        line = self.at(offset)
        return line, offset - self.start(line) + 1

    def is_start(self, offset: int) -> bool:
        return self.start(self.at(offset)) == offset

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The first and last line that hold any of the text from `start` to `end`."""
        return self.at(start), self.at(max(start, end - 1))
