"""Text on its way from one place to another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tephra.cached_property import cached_property
from tephra.text.addressing.address import Place
from tephra.text.line_helpers import is_blank
from tephra.text.placement.definition_layout import Layout
from tephra.text.text import Breaks, Text, width


@dataclass(frozen=True)
class Clip:
    text: str
    whole_lines: bool = False
    # From a file with no LF, where a lone CR ends a line.
    cr_lines: bool = False
    # Present if it was taken by symbol.
    layout: Layout | None = None
    # Its lines, from 0, that begin inside a string; None if nobody has looked.
    in_strings: frozenset[int] | None = None

    @classmethod
    def taken(cls, source: Text, place: Place) -> Clip:
        start, end = place.span
        cr_lines = source.lines.breaks is Breaks.CR
        return cls(source[start:end], place.whole_lines, cr_lines, place.layout)

    @classmethod
    def joined(cls, clips: Sequence[Clip]) -> Clip:
        """Definitions from one block, with that block's usual gap between them."""
        first = clips[0]
        assert first.layout
        spacing = first.layout.spacing
        gap = spacing.usual if spacing.between_blocks is None else spacing.between_blocks
        ending = "\r\n" if first.text.endswith("\r\n") else first._line_break
        text = (ending * gap).join(clip.text for clip in clips)
        return replace(first, text=text, in_strings=None)

    @cached_property
    def size(self) -> int:
        """In bytes of UTF-8."""
        return width(self.text)

    @property
    def terminated(self) -> bool:
        return self.text.endswith(self._line_break)

    @cached_property
    def line_count(self) -> int:
        """The lines that it spans. A final ending starts no further line."""
        return self.text.count(self._line_break) + (bool(self.text) and not self.terminated)

    def split(self) -> list[str]:
        """Its lines, with their endings."""
        *ended, rest = self.text.split(self._line_break)
        return [line + self._line_break for line in ended] + [rest] * bool(rest)

    def trimmed(self) -> Clip:
        """Without the blank lines at its ends. It must have some text."""
        lines = self.split()
        filled = [number for number, line in enumerate(lines) if not is_blank(line)]
        return replace(self, text="".join(lines[filled[0] : filled[-1] + 1]), in_strings=None)

    def with_endings(self, ending: str) -> Clip:
        plain = self.text.replace("\r" if self.cr_lines else "\r\n", "\n")
        return Clip(plain.replace("\n", ending), self.whole_lines, ending == "\r")

    @property
    def _line_break(self) -> str:
        return "\r" if self.cr_lines else "\n"
