"""Resolvers see only LF. This translates between that and a file's own line endings."""

from __future__ import annotations

import re
from bisect import bisect_left

from tephra.text.change import Change, Edit, Span
from tephra.text.text import Breaks, Text


class Plain:
    """A text with LF for every line ending."""

    def __init__(self, real: Text) -> None:
        self._real = real
        whole = str(real)
        self._ending = "\r" if real.lines.breaks is Breaks.CR else "\r\n"
        self.text = self.of(whole)
        # Where each CR that was dropped stood in the real text, and would stand in the plain one.
        self._dropped = [found.start() for found in re.finditer("\r\n", whole)]
        self._gaps = [offset - count for count, offset in enumerate(self._dropped)]

    def of(self, part: str) -> str:
        return part.replace(self._ending, "\n")

    def span(self, real: Span) -> Span:
        return Span(*(offset - bisect_left(self._dropped, offset) for offset in real))

    def real_change(self, plain: Change, earlier: Text) -> Change:
        """Converts a change of the LF text into a change of the real text.

        New lines get the ending of the line that they are put on, or else one from `earlier`.
        """
        real, lines = self._real, self._real.lines
        usual = min(earlier.endings, default="\n")
        edits = []
        for edit in plain.edits:
            start, end = (offset + bisect_left(self._gaps, offset) for offset in edit.span)
            line = max(min(lines.at(start), lines.count - 1), 1)
            ending = real[lines.end(line) : lines.start(line + 1)] or usual
            edits.append(Edit(start, real[start:end], edit.new.replace("\n", ending), edit.side))
        return Change(tuple(edits))
