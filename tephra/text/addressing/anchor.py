"""Anchors: the short texts that prove an agent's coordinates, and the search when they fail."""

from __future__ import annotations

import re
from collections.abc import Iterator
from heapq import nsmallest
from itertools import islice

from tephra.text.change import Side, Span
from tephra.text.line_helpers import margin_of
from tephra.text.text import Breaks, Text

MAX_ANCHOR_LENGTH = 200
MAX_SUGGESTIONS = 5
# Deeper indentation than this must be spelled out; it bounds the cost of each check.
_MAX_INDENT = 1024
# A search looks at the nearest occurrences only, and a near miss at the nearest text.
_MAX_OCCURRENCES = 200
_NEAR_MISS_REACH = 200_000


class Anchor:
    __slots__ = ("expected", "text", "wanted")

    def __init__(self, expected: str, text: Text) -> None:
        self.expected = expected
        self.text = text
        self.wanted = self._plain(expected)

    def side(self, offset: int, *, starts_range: bool) -> Side | None:
        """The side of `offset` on which the expected text stands, if it does."""
        if self._begins(offset) or self.skipped_indent(offset):
            return Side.RIGHT
        # A range's anchor must not match the end of the line above, or a range that starts one line
        # too low would be accepted.
        if not (starts_range and self.text.lines.is_start(offset)) and self._ends(offset):
            return Side.LEFT
        return None

    def skipped_indent(self, offset: int) -> int:
        """The width of the indentation that follows `offset`, if the anchor only holds past it."""
        if not self.text.lines.is_start(offset) or self._begins(offset) or not self.may_skip_indent:
            return 0
        indent = len(margin_of(self.text[offset : offset + _MAX_INDENT]))
        return indent if self._begins(offset + indent) else 0

    def ends_range(self, span: Span) -> bool:
        """Whether the expected text ends where the range does, with or without a line ending."""
        before = self._before(span.end)
        if self.text.lines.is_start(span.end) and before.removesuffix("\n").endswith(self.wanted):
            return True
        at_line_end = self._plain(self.text[span.end : span.end + 2])[:1] in ("", "\n")
        return before.endswith(self.wanted) or (at_line_end and f"{before}\n".endswith(self.wanted))

    def _plain(self, text: str) -> str:
        """With every line ending as LF."""
        text = text.replace("\r\n", "\n")
        return text.replace("\r", "\n") if self.text.lines.breaks is Breaks.CR else text

    def _before(self, offset: int) -> str:
        return self._plain(self.text[offset - 2 * len(self.wanted) - 2 : offset])

    def _begins(self, offset: int) -> bool:
        reach = offset + 2 * len(self.wanted)
        after = self._plain(self.text[offset:reach])
        unterminated = reach >= len(self.text) and after and not after.endswith("\n")
        return (f"{after}\n" if unterminated else after).startswith(self.wanted)

    @property
    def may_skip_indent(self) -> bool:
        return any(map(str.isalnum, self.wanted))

    def _ends(self, offset: int) -> bool:
        before = self._before(offset)
        if offset == len(self.text):
            other = before[:-1] if before.endswith("\n") else f"{before}\n"
            return before.endswith(self.wanted) or other.endswith(self.wanted)
        return before.endswith(self.wanted)


class Finder:
    """Finds where the texts of failed anchors are now.

    One call may bring 10,000 of them, so all its searches share an allowance in proportion to
    the text. Once that is spent, each looks only close by.
    """

    def __init__(self, text: Text) -> None:
        self._text = text
        self._allowance = 8 * len(text) + 20_000_000

    def occurrences(self, anchor: Anchor, near: int) -> list[Span]:
        """Where the expected text is, nearest first, as an agent would address each place."""
        lines = self._text.lines
        line = lines.at(near)
        reach = 2_000
        while True:
            found = list(self._search(anchor, near, reach))
            self._allowance -= min(2 * reach, len(self._text))
            if len(found) >= MAX_SUGGESTIONS or reach >= len(self._text) or self._allowance < 0:
                break
            reach *= 16
        nearest = nsmallest(
            MAX_SUGGESTIONS, found, lambda s: (abs(lines.at(s.start) - line), abs(s.start - near))
        )
        return [self._with_indent(anchor, span) for span in nearest]

    def near_miss(self, anchor: Anchor, near: int) -> Span | None:
        from rapidfuzz import fuzz

        if self._allowance < 0:
            return None
        start = max(near - _NEAR_MISS_REACH, 0)
        window = self._text[start : near + _NEAR_MISS_REACH]
        self._allowance -= 16 * len(window)
        best = fuzz.partial_ratio_alignment(anchor.wanted, window, score_cutoff=50)
        return Span(start + best.dest_start, start + best.dest_end) if best else None

    def _search(self, anchor: Anchor, near: int, reach: int) -> Iterator[Span]:
        start = max(near - reach, 0)
        window = self._text[start : near + reach]
        ending = "\r" if self._text.lines.breaks is Breaks.CR else "\r?\n"
        parts = anchor.wanted.split("\n")
        most = MAX_SUGGESTIONS if len(parts) == 1 else _MAX_OCCURRENCES
        # Plain `find` on the longest line does the scanning; the pattern only confirms.
        longest = max(range(len(parts)), key=lambda index: len(parts[index]))
        if len(parts) == 1:
            hits = _nearest_hits(window, parts[0], near - start, most)
            yield from (Span(start + hit, start + hit + len(parts[0])) for hit in hits)
            return
        pattern = re.compile(ending.join(map(re.escape, parts)))
        needle = parts[longest] or ending[-1]
        margin = 2 * len(anchor.wanted)
        spans = {
            Span(start + match.start(), start + match.end())
            for hit in _nearest_hits(window, needle, near - start, most)
            for match in pattern.finditer(window, max(hit - margin, 0), hit + margin)
        }
        yield from (span for span in spans if anchor.side(span.start, starts_range=True))

    def _with_indent(self, anchor: Anchor, span: Span) -> Span:
        lines = self._text.lines
        line_start = lines.start(lines.at(span.start))
        skippable = anchor.may_skip_indent and anchor.wanted[0] not in " \t"
        close = span.start - line_start < _MAX_INDENT
        if skippable and close and not self._text[line_start : span.start].strip(" \t"):
            return Span(line_start, span.end)
        return span


def _nearest_hits(window: str, needle: str, centre: int, most: int) -> list[int]:
    """Up to `most` offsets of `needle` on each side of `centre`."""

    def after() -> Iterator[int]:
        hit = centre - 1
        while (hit := window.find(needle, hit + 1)) >= 0:
            yield hit

    def before() -> Iterator[int]:
        hit = centre
        while (hit := window.rfind(needle, 0, hit + len(needle) - 1)) >= 0:
            yield hit

    return [*islice(after(), most), *islice(before(), most)]
