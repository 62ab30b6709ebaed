"""Converts between an editor's positions and a text's offsets.

A running relay imports this late, perhaps after an upgrade. So it needs only the standard library,
and `Dialect.negotiated`, `Dialect.apply`, `Dialect.after` and `OutOfStep` must keep their names and
place.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tephra.text.change import Change, Edit, Span
from tephra.text.diff import narrow_diff, trimmed
from tephra.text.text import CHUNK_LENGTH, Breaks, Lines, Text

# For each position encoding: the codec that measures it, and the bytes in one column.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
# LSP says that a lone CR ends a line. These editors keep it as a character of the line.
_EDITORS_THAT_KEEP_CR = ("neovim", "helix")


class OutOfStep(Exception):
    """A change does not fit the text, so the text is not the editor's."""


@dataclass(frozen=True)
class Dialect:
    """How one editor counts lines and columns."""

    encoding: str = "utf-16"
    keeps_cr: bool = False

    @classmethod
    def negotiated(cls, initialize: Mapping[str, Any]) -> Dialect:
        """From the params of `initialize`: the first encoding offered that we know."""
        general = (initialize.get("capabilities") or {}).get("general") or {}
        offered = [name for name in general.get("positionEncodings") or () if name in _UNITS]
        editor = (initialize.get("clientInfo") or {}).get("name") or ""
        return cls(offered[0] if offered else "utf-16", editor.lower() in _EDITORS_THAT_KEEP_CR)

    def change(self, text: Text, content_change: Mapping[str, Any]) -> Change:
        """One entry of `didChange`'s `contentChanges`."""
        if content_change.get("range") is None:
            return narrow_diff(text, Text.of(_new_text(content_change)))
        return Change.of([_edit(text, self.span(text, content_change["range"]), content_change)])

    def apply(self, text: Text, content_change: Mapping[str, Any]) -> Text:
        return text.apply(self.change(text, content_change))

    def after(self, text: Text, batch: Sequence[Mapping[str, Any]]) -> tuple[Text, Change]:
        """The text after these entries, each made to the result of the last, and their net change.

        Editors list an edit's ranges from the bottom up. No such range shifts the next, so all are
        applied in one pass over the text.
        """
        changes: list[Change] = []
        edits: list[Edit] = []
        # The offset above which the text is as it was before `edits`.
        limit = 0
        for entry in batch:
            span = self._span_above(text, entry, limit)
            if span is None:
                changes.append(Change.of(edits))
                text, edits = text.apply(changes[-1]), []
                if entry.get("range") is None or text.has_lone_cr:
                    edits, limit = list(self.change(text, entry).edits), 0
                    continue
                span = self.span(text, entry["range"])
            edits.append(_edit(text, span, entry))
            limit = span.start
        last = Change.of(edits)
        return text.apply(last), Change.compose_all([*changes, last])

    def _span_above(self, text: Text, entry: Mapping[str, Any], limit: int) -> Span | None:
        try:
            span = self.span(text, entry["range"]) if limit else None
        except (OutOfStep, KeyError):
            return None
        return span if span and span.end < limit else None

    def span(self, text: Text, lsp_range: Mapping[str, Any]) -> Span:
        try:
            span = Span(
                self._offset(text, lsp_range["start"]), self._offset(text, lsp_range["end"])
            )
        except (KeyError, TypeError, UnicodeError) as error:
            raise OutOfStep from error
        if span.end < span.start:
            raise OutOfStep
        return span

    def range(self, text: Text, span: Span) -> dict[str, dict[str, int]]:
        return {"start": self._position(text, span.start), "end": self._position(text, span.end)}

    def _lines(self, text: Text) -> Lines:
        return Lines(text, Breaks.ANY) if text.has_lone_cr and not self.keeps_cr else text.lines

    def _position(self, text: Text, offset: int) -> dict[str, int]:
        codec, unit = _UNITS[self.encoding]
        lines = self._lines(text)
        line = lines.at(offset)
        start = lines.start(line)
        if _is_plain(text, start, offset):
            return {"line": line - 1, "character": offset - start}
        column = text.width(offset, codec) - text.width(start, codec)
        return {"line": line - 1, "character": column // unit}

    def _offset(self, text: Text, position: Mapping[str, int]) -> int:
        line, column = position["line"] + 1, position["character"]
        lines = self._lines(text)
        # One line past the last is a common way to say "the end". Any later line means that our
        # text differs from the editor's.
        if not (isinstance(line + column, int) and 1 <= line <= lines.count + 1 and column >= 0):
            raise OutOfStep
        start = lines.start(line)
        if column == 0:
            return start
        # A column past the line's end means its end. Among mixed endings, a kept CR is a column.
        cr_is_column = self.keeps_cr and len(text.endings) > 1 and line < lines.count
        end = lines.start(line + 1) - 1 if cr_is_column else lines.end(line)
        if _is_plain(text, start, end):
            return min(start + column, end)
        codec, unit = _UNITS[self.encoding]
        byte = text.width(start, codec) + column * unit
        return end if byte >= text.width(end, codec) else text.offset_at_width(byte, codec)


def _is_plain(text: Text, start: int, end: int) -> bool:
    """Whether a stretch is short and all ASCII. Its columns then need no pass over the text."""
    return end - start <= CHUNK_LENGTH and text[start:end].isascii()


def _edit(text: Text, span: Span, content_change: Mapping[str, Any]) -> Edit:
    return trimmed(Edit(span.start, text[span.start : span.end], _new_text(content_change)))


def _new_text(content_change: Mapping[str, Any]) -> str:
    if not isinstance(new := content_change.get("text"), str):
        raise OutOfStep
    return new
