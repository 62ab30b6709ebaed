"""Search and replace: a literal string, found an exact number of times."""

from dataclasses import dataclass

from tephra.text.addressing import string_search
from tephra.text.addressing.lf_text import Normalized
from tephra.text.addressing.matching import matches
from tephra.text.change import Change, Span


@dataclass(frozen=True)
class Substitution:
    old: str
    new: str
    count: int = 1
    ignore_whitespace: bool = False
    unescape: bool = False

    def find(self, normalized: Normalized) -> list[Span]:
        """The matches in `normalized.string`. Raises a `Miss` unless there are `count`."""
        wanted = string_search.unescaped(self.old) if self.unescape else self.old
        return matches(normalized, wanted, self.count, loosely=self.ignore_whitespace)

    def change(self, normalized: Normalized, spans: list[Span]) -> Change:
        # Where a file mixes endings, an agent that spells out CRLF is choosing between them.
        chosen = len(normalized.text.endings) > 1 and "\r\n" in self.new
        return normalized.replaced(spans, self.new, keep_endings=chosen)
