"""Addresses that quote the text that they mean, and so need no line number or anchor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from tephra.text.addressing import matching
from tephra.text.addressing.address import Address, Place
from tephra.text.addressing.lf_text import Normalized
from tephra.text.change import Change, Collision, Side, Span
from tephra.text.text import Text

# What a match stands for: itself, the lines that hold it, or the point above or below those.
Extent = Literal["match", "lines", "above", "below"]
_ARGUMENTS = {"match": "find", "lines": "find", "above": "before_text", "below": "after_text"}


class Scope(NamedTuple):
    """The symbol to search in."""

    name: str
    address: Address


@dataclass(frozen=True)
class Match:
    """One match in the text that was searched. In a later text, it is wherever it has gone."""

    positional: ClassVar[bool] = False
    span: Span
    extent: Extent

    def resolve(self, text: Text) -> Place:
        if self.extent == "match":
            return Place(self.span)
        start, end = _lines_holding(text, self.span)
        if self.extent == "lines":
            return Place(Span(start, end), whole_lines=True)
        if self.extent == "above":
            return Place(Span(start, start), between_lines=True)
        new_line = not text.lines.is_start(end)
        return Place(Span(end, end), Side.LEFT, new_line=new_line, between_lines=True)

    def followed(self, old: Text, since: Change, new: Text) -> Place:
        place = Match(since.map_span(self.span), self.extent).resolve(new)
        # Whole lines must not have changed even beside the match.
        if self.extent == "lines" and place.span != since.map_span(self.resolve(old).span):
            raise Collision
        return place


@dataclass(frozen=True)
class Find:
    """Literal text, or the stretch from it through the next `end`."""

    positional: ClassVar[bool] = False
    text: str
    extent: Extent
    end: str | None = None
    within: Scope | None = None
    # Whether `matches` returns every match. Used as an address, the text must occur once.
    every: bool = False

    @property
    def is_range(self) -> bool:
        return self.extent in ("match", "lines")

    def resolve(self, text: Text) -> Place:
        return self.matches(text)[0].resolve(text)

    def followed(self, old: Text, since: Change, new: Text) -> Place:
        return self.matches(old)[0].followed(old, since, new)

    def matches(self, text: Text) -> list[Match]:
        scope = self.within.address.resolve(text).span if self.within else None
        normalized = Normalized(text, scope, ended=bool(self.text.strip("\r\n")))
        try:
            if self.every:
                spans = matching.matches(normalized, self.text, None)
            else:
                spans = [matching.only_match(normalized, self.text)]
            if self.end:
                spans = list(matching.through(normalized, spans, self.end))
        except (matching.Absent, matching.Miscounted) as miss:
            miss.argument = miss.argument or _ARGUMENTS[self.extent]
            miss.within = self.within.name if self.within else None
            raise
        found = normalized.real(spans)
        apart = found if self.extent == "match" else _joined_by_line(text, found)
        return [Match(span, self.extent) for span in apart]


def _lines_holding(text: Text, span: Span) -> Span:
    lines = text.lines
    first, last = lines.covering(*span)
    # A leading line ending only says that the text starts a line.
    first += first < last and lines.start(first) < span.start == lines.end(first)
    return Span(lines.start(first), lines.start(last + 1))


def _joined_by_line(text: Text, spans: Iterable[Span]) -> Iterator[Span]:
    """Matches that share a line count as one."""
    joined, reach = None, 0
    for span in spans:
        start, end = _lines_holding(text, span)
        if joined and start >= reach:
            yield joined
        joined = Span(joined.start, span.end) if joined and start < reach else span
        reach = end
    if joined:
        yield joined
