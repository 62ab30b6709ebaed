"""Hides a BOM, or the newline with which Neovim reports an empty file, from a buffer's text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tephra.lsp.positions import Dialect
from tephra.text.change import Change, Edit, Span
from tephra.text.diff import diff
from tephra.text.text import Text

_BOM = "\ufeff"


@dataclass(frozen=True)
class EditorText:
    whole: Text
    # Without what comes first in `whole` but is no part of the file's text: a BOM, or the line
    # ending with which Neovim reports an empty file.
    text: Text

    @classmethod
    def of(cls, whole: Text, *, file_is_empty: bool = False) -> EditorText:
        first = whole[:1]
        if first == _BOM or (file_is_empty and first == "\n" and len(whole) == 1):
            return cls(whole, whole.apply(Change((Edit(0, first, ""),))))
        return cls(whole, whole)

    @property
    def _hidden(self) -> int:
        return len(self.whole) - len(self.text)

    def after(
        self, dialect: Dialect, batch: Sequence[Mapping[str, Any]]
    ) -> tuple[EditorText, Change]:
        """The buffer after some entries of `didChange`, and that change in terms of `text`."""
        whole, change = dialect.after(self.whole, batch)
        if not change:
            return self, change
        new = EditorText.of(whole)
        if self._hidden == new._hidden <= change.edits[0].start:
            return new, _shifted(change, -self._hidden)
        return new, diff(self.text, new.text)

    def edits(self, edits: Sequence[Edit], *, exact: bool) -> Sequence[Edit]:
        """Edits of `text` as edits of `whole`, in a form that any editor applies exactly."""
        if self._hidden and self.whole[:1] == "\n":
            return [Edit(0, "\n", edits[0].new)]
        *others, last = _shifted(Change(tuple(edits)), self._hidden).edits
        tail = self.whole[len(self.whole) - 2 :]
        ending = next((one for one in ("\r\n", "\n") if tail.endswith(one)), "")
        appends_lines = last.start == len(self.whole)
        clear = not others or others[-1].end < last.start - len(ending)
        if not exact and appends_lines and clear and ending and last.new.endswith(ending):
            # Insert before the final line ending, because after it Neovim would add a blank line.
            last = Edit(last.start - len(ending), "", ending + last.new.removesuffix(ending))
        return [*others, last]

    def to_text(self, span: Span) -> Span:
        return Span(*(max(offset - self._hidden, 0) for offset in span))

    def to_whole(self, span: Span) -> Span:
        return Span(*(offset + self._hidden for offset in span))


def _shifted(change: Change, by: int) -> Change:
    return Change(tuple(e._replace(start=e.start + by) for e in change.edits)) if by else change
