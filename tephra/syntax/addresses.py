"""Addresses that name a symbol."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from tephra.errors import TephraError
from tephra.syntax.lookup import Name, find
from tephra.syntax.outline import Outline, outline_of
from tephra.syntax.symbols import Symbol
from tephra.text.addressing.address import Malformed, Place
from tephra.text.change import Change, Collision, Side, Span
from tephra.text.placement.layout import Layout
from tephra.text.text import Text


@dataclass(frozen=True)
class SymbolRange:
    """The whole lines of a definition, or from one through a later one."""

    positional: ClassVar[bool] = False
    file: str
    name: str
    end_name: str | None = None

    def resolve(self, text: Text) -> Place:
        outline = outline_of(self.file, text)
        return _lines(text, outline, *self._symbols(outline))

    def followed(self, old: Text, since: Change, new: Text) -> Place:
        span = since.map_span(self.resolve(old).span)
        first, last = (
            _found_again(self.file, symbol, old, since, new)
            for symbol in self._symbols(outline_of(self.file, old))
        )
        place = _lines(new, outline_of(self.file, new), first, last)
        # A line typed just above or below a definition may have become part of it.
        if place.span != span:
            raise Collision
        return place

    def _symbols(self, outline: Outline) -> tuple[Symbol, Symbol]:
        first = find(self.file, outline, Name.parse(self.name, outline))
        if self.end_name is None:
            return first, first
        last = find(self.file, outline, Name.parse(self.end_name, outline), after=first)
        both = f"end_symbol {last.full_name} (line {last.first_line})"
        if last.first_line < first.first_line:
            raise Malformed(f"{both} is before {first.full_name} (line {first.first_line})")
        siblings = last.node.parent == first.node.parent and last.margin == first.margin
        if not siblings and not outline.parsed.language.prose:
            raise Malformed(
                f"{both} is not in the same block as {first.full_name}; send two ranges"
            )
        return first, last


@dataclass(frozen=True)
class BesideSymbol:
    """The start of a definition's first line, or the end of its last."""

    positional: ClassVar[bool] = False
    file: str
    name: str
    after: bool

    def resolve(self, text: Text) -> Place:
        return self._beside(text, self._symbol(text))

    def followed(self, old: Text, since: Change, new: Text) -> Place:
        return self._beside(new, _found_again(self.file, self._symbol(old), old, since, new))

    def _symbol(self, text: Text) -> Symbol:
        outline = outline_of(self.file, text)
        return find(self.file, outline, Name.parse(self.name, outline))

    def _beside(self, text: Text, symbol: Symbol) -> Place:
        whole = _lines(text, outline_of(self.file, text), symbol, symbol)
        start, end = whole.span
        if not self.after:
            return Place(Span(start, start), Side.RIGHT, layout=whole.layout)
        new_line = not text.lines.is_start(end)
        return Place(Span(end, end), Side.LEFT, new_line=new_line, layout=whole.layout)


def _lines(text: Text, outline: Outline, first: Symbol, last: Symbol) -> Place:
    lines = text.lines
    span = Span(lines.start(first.first_line), lines.start(last.last_line + 1))
    spacing = outline.spacing(indented=bool(first.margin), among=first)
    layout = Layout(first.margin, first.is_value, last.is_value, spacing)
    return Place(span, whole_lines=True, layout=layout)


def _found_again(file: str, symbol: Symbol, old: Text, since: Change, new: Text) -> Symbol:
    """By its name or, among namesakes, by where its line has gone."""
    outline = outline_of(file, new)
    line = None
    if len(outline_of(file, old).by_name[symbol.full_name]) > 1:
        start = old.lines.end(symbol.name_line) - 1
        line = new.lines.at(since.covering(Span(start, start + 1)).start)
    try:
        return find(file, outline, Name(symbol.full_name, line))
    except TephraError:
        raise Collision from None
