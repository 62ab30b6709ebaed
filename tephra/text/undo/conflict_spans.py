"""Estimates where an edit's text is after later changes have rewritten it.

Undo uses the estimate when it has a conflict there.
"""

from bisect import bisect_right
from operator import attrgetter
from typing import Any

from tephra.text.change import Change, Edit, Side, Span
from tephra.text.text import Text
from tephra.text.undo.build_undo_change import ENDINGS
from tephra.text.undo.whole_lines import MAX_ALIGNMENT


class Estimates:
    def __init__(self, since: Change, text: Text) -> None:
        self._since = since
        self._text = text
        self._alignments: dict[int, list[Any]] = {}

    def span(self, edit: Edit) -> Span:
        lines = self._text.lines
        start = self._follow(edit.start, Side.RIGHT if edit.old else Side.LEFT)
        end = max(self._follow(edit.end, Side.LEFT), start) if edit.old else start
        if not edit.old and self._text[start : start + len(edit.new)] == edit.new:
            return Span(start, start + len(edit.new))
        if all(part.endswith(ENDINGS) for part in (edit.old, edit.new) if part):
            first, last = lines.covering(start, end)
            return Span(lines.start(first), lines.start(last + 1 if end > start else first))
        return Span(start, end)

    def _follow(self, offset: int, side: Side) -> int:
        """Carry an offset; inside a rewritten stretch, by aligning its characters."""
        from rapidfuzz import distance

        point = Span(offset, offset)
        if not (inside := self._since.touching(point)):
            return self._since.map_span(point, side).start
        (edit,) = inside
        base, within = self._since.covering(point).start, offset - edit.start
        if len(edit.old) * len(edit.new) > MAX_ALIGNMENT:
            return base + within * len(edit.new) // len(edit.old)
        if edit.start not in self._alignments:
            self._alignments[edit.start] = list(distance.Indel.opcodes(edit.old, edit.new))
        blocks = self._alignments[edit.start]
        block = blocks[bisect_right(blocks, within, key=attrgetter("src_end"))]
        return int(base + block.dest_start + (within - block.src_start) * (block.tag == "equal"))
