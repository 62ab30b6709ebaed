"""Reads a text with every line ending as LF, and maps edits of that form back to the text.

Agents type LF whatever a file uses. Comparing in this form, and changing only what differs,
leaves the endings of all other lines as they are, even in a file that mixes them.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from tephra.text.change import Change, Edit, Span
from tephra.text.diff import diff, trimmed
from tephra.text.text import Breaks, Text


class Normalized:
    def __init__(self, text: Text, span: Span | None = None, *, ended: bool = False) -> None:
        """Of `span`, or of the whole text. `ended` supplies a missing final line ending."""
        self.text = text
        self.span = start, end = span or Span(0, len(text))
        self._lines = text.lines
        self.string = text[start:end] if text.endings <= {"\n"} else self.normalize(text[start:end])
        if ended and end == len(text) and not self._lines.is_start(end):
            self.string += "\n"

    def normalize(self, string: str) -> str:
        string = string.replace("\r\n", "\n")
        return string.replace("\r", "\n") if self._lines.breaks is Breaks.CR else string

    def real(self, spans: Iterable[Span]) -> list[Span]:
        """Where sorted, disjoint spans of `string` are in `text`."""
        offsets = list(self._real_offsets(offset for span in spans for offset in span))
        return list(map(Span, offsets[::2], offsets[1::2]))

    def replaced(self, spans: Sequence[Span], new: str, *, keep_endings: bool = False) -> Change:
        """The least change that puts `new` in the stead of each span of `string`.

        New lines end like the line where they land, unless `keep_endings`.
        """
        if keep_endings or not self.text.endings:
            return Change.of(_edits(str(self.text), self.real(spans), new))
        edits = list(_edits(self.string, spans, self.normalize(new)))
        return Change.of(
            Edit(start, self.text[start:end], edit.new.replace("\n", self._ending_at(start)))
            for edit, (start, end) in zip(edits, self.real(e.span for e in edits), strict=True)
        )

    def _real_offsets(self, offsets: Iterable[int]) -> Iterator[int]:
        if "\r\n" not in self.text.endings:
            yield from (min(self.span.start + offset, self.span.end) for offset in offsets)
            return
        line, char = self._lines.position(self.span.start)
        line_start, passed = 1 - char, 0
        for offset in offsets:
            if endings := self.string.count("\n", passed, offset):
                line += endings
                line_start = self.string.rfind("\n", passed, offset) + 1
            passed = offset
            yield self._lines.start(line) + offset - line_start

    def _ending_at(self, offset: int) -> str:
        if len(self.text.endings) == 1:
            return next(iter(self.text.endings))
        line = min(self._lines.at(offset), self._lines.count - 1)
        return self.text[self._lines.end(line) : self._lines.start(line + 1)]


def _edits(string: str, spans: Iterable[Span], new: str) -> Iterator[Edit]:
    @cache
    def differences(old: str) -> list[Edit]:
        return [trimmed(edit) for edit in diff(Text.of(old), Text.of(new)).edits]

    for start, end in spans:
        for edit in differences(string[start:end]):
            yield edit._replace(start=start + edit.start)
