"""Addresses that name a symbol."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from tephra.syntax.languages import language_of
from tephra.syntax.long_file_lookup import around_names, located
from tephra.syntax.lookup import find, overloads_apart
from tephra.syntax.refusals import SyntaxRefusal
from tephra.syntax.symbol_index import Outline, outline_of
from tephra.syntax.symbols import Symbol
from tephra.syntax.workers import isolated
from tephra.text.addressing.address import Malformed, Place
from tephra.text.change import Change, Collision, Side, Span
from tephra.text.placement.definition_layout import Layout
from tephra.text.text import Text


@dataclass(frozen=True)
class SymbolRange:
    """The whole lines of a definition, or from one through a later one."""

    positional: ClassVar[bool] = False
    file: str
    name: str
    end_name: str | None = None
    # Whether to leave out the comments and decorators above the definition.
    bare: bool = False

    def resolve(self, text: Text) -> Place:
        names = [self.name, self.end_name] if self.end_name else [self.name]
        return located(text, around_names(self.file, text, names), self._place)

    @isolated
    def _place(self, text: Text) -> Place:
        outline = outline_of(self.file, text)
        first, last = self._runs(outline)
        return _covering(text, outline, first[0], last[-1], bare=self.bare)

    @isolated
    def followed(self, old: Text, since: Change, new: Text) -> Place:
        span = since.map_span(self._place(old).span)
        first, last = (
            _found_again(self.file, name, run, old, since, new)
            for name, run in zip(
                (self.name, self.end_name or self.name),
                self._runs(outline_of(self.file, old)),
                strict=True,
            )
        )
        place = _covering(new, outline_of(self.file, new), first[0], last[-1], bare=self.bare)
        # A line typed just above or below a definition may have become part of it.
        if place.span != span:
            raise Collision
        return place

    def parts(self, text: Text) -> list[SymbolRange]:
        """This range or, if other code separates its overloads, one range per adjacent group."""
        language = language_of(self.file, text)
        if self.end_name or (language and language.overload is None):
            return [self]
        folded = around_names(self.file, text, [self.name])
        return [self] if folded and not self._apart(folded.text) else self._apart(text) or [self]

    @isolated
    def _apart(self, text: Text) -> list[SymbolRange]:
        def pinned(symbol: Symbol) -> str:
            return f"{symbol.full_name}@{symbol.first_line}"

        return [
            replace(self, name=pinned(run[0]), end_name=pinned(run[-1]) if run[1:] else None)
            for run in overloads_apart(outline_of(self.file, text), self.name)
        ]

    def _runs(self, outline: Outline) -> tuple[list[Symbol], list[Symbol]]:
        opening = find(self.file, outline, self.name)
        if self.end_name is None:
            return opening, opening
        closing = find(self.file, outline, self.end_name, after=opening[0])
        first, last = opening[0], closing[0]
        both = f"end_symbol {last.short_name} (line {last.first_line})"
        if last.span.start < first.span.start:
            raise Malformed(f"{both} is before {first.short_name} (line {first.first_line})")
        language = outline.parsed.language
        misaligned = language.indented_blocks and last.margin != first.margin
        siblings = last.node.parent == first.node.parent and not misaligned
        if not siblings and not language.prose:
            raise Malformed(
                f"{both} is not in the same block as {first.short_name}; send two ranges"
            )
        return opening, closing


@dataclass(frozen=True)
class BesideSymbol:
    """The start of a definition's first line, or the end of its last."""

    positional: ClassVar[bool] = False
    file: str
    name: str
    after: bool

    def resolve(self, text: Text) -> Place:
        return located(text, around_names(self.file, text, [self.name]), self._place)

    @isolated
    def _place(self, text: Text) -> Place:
        outline = outline_of(self.file, text)
        return beside(text, outline, find(self.file, outline, self.name), after=self.after)

    @isolated
    def followed(self, old: Text, since: Change, new: Text) -> Place:
        run = find(self.file, outline_of(self.file, old), self.name)
        run = _found_again(self.file, self.name, run, old, since, new)
        return beside(new, outline_of(self.file, new), run, after=self.after)


def beside(text: Text, outline: Outline, run: Sequence[Symbol], *, after: bool) -> Place:
    whole = _covering(text, outline, run[0], run[-1])
    start, end = whole.span
    if not after:
        return Place(Span(start, start), Side.RIGHT, layout=whole.layout)
    new_line = whole.whole_lines and not text.lines.is_start(end)
    return Place(Span(end, end), Side.LEFT, new_line=new_line, layout=whole.layout)


def _covering(
    text: Text, outline: Outline, first: Symbol, last: Symbol, *, bare: bool = False
) -> Place:
    inline = not (first.own_lines and last.own_lines)
    spacing = outline.spacing(indented=bool(first.margin), among=first)
    layout = Layout(first.margin, first.is_value, last.is_value, spacing, inline)
    if inline:
        ends = first.node.start_byte, last.node.end_byte
        return Place(Span(*map(text.offset_at_width, ends)), layout=layout)
    start = outline.bare_start(first, text) if bare else text.lines.start(first.first_line)
    span = Span(start, text.lines.start(last.last_line + 1))
    return Place(span, whole_lines=True, layout=layout)


def _found_again(
    file: str, name: str, run: Sequence[Symbol], old: Text, since: Change, new: Text
) -> list[Symbol]:
    """Finds the symbols of `run` in the new text.

    They are found by name, except that namesakes and list items are found by where their line has
    moved.
    """
    before, after, symbol = outline_of(file, old), outline_of(file, new), run[0]
    if len(run) == 1:
        name = symbol.full_name
    if symbol.in_list or (len(before.named(name)) > 1 if len(run) == 1 else "@" in name):
        start = old.lines.end(symbol.name_line) - 1
        line = new.lines.at(since.covering(Span(start, start + 1)).start)
        alike = (one for one in after.symbols if one.name_line == line and one.kind == symbol.kind)
        names = [one.full_name for one in alike if one.label == symbol.label or one.kind == "item"]
        if len(set(names)) != 1:
            raise Collision
        name = f"{names[0] if symbol.in_list else symbol.full_name}@{line}"
    try:
        return find(file, after, name)
    except SyntaxRefusal:
        raise Collision from None
