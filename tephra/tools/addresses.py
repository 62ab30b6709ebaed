"""Ranges and targets as agents send them, and the addresses that they stand for."""

from __future__ import annotations

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from tephra.syntax.addresses import BesideSymbol, SymbolRange
from tephra.text.addressing.address import Address, Edge, Point, Range
from tephra.text.addressing.anchor import MAX_ANCHOR_LENGTH
from tephra.text.addressing.by_text import Extent, Find, Scope
from tephra.text.placement.indent import MAX_COLUMNS, Indent
from tephra.tools.arguments import Arguments, Name, Positive

SlotName = Annotated[str, Field(min_length=1, max_length=200)]
Quoted = Annotated[str, Field(min_length=1)]
_NO_CHARS = "whole_lines takes no character positions; leave out one or the other"
_POSITION_FIELDS = frozenset(
    {"start_line", "end_line", "line", "start_char", "end_char", "char", "expect", "expect_end"}
)
_BY_TEXT = ("find", "before_text", "after_text")
# Each of these fields adds to an address, which must be given in one of these ways.
_ADDS_TO = {
    "end_symbol": ("symbol",),
    "find_end": ("find",),
    "within": _BY_TEXT,
    "all": _BY_TEXT,
    "whole_lines": ("line", "start_line", "find", "symbol"),
}


def _not_empty(anchor: str) -> str:
    if not anchor:
        raise ValueError(
            r'send some of the text there: "\n" on an empty line. In an empty file, leave it out'
        )
    return anchor


Expect = Annotated[str, Field(max_length=MAX_ANCHOR_LENGTH), AfterValidator(_not_empty)]


def _indent(value: Any) -> Any:
    columns = str(value)
    if columns.isdecimal() and len(columns) < 9 and int(columns) <= MAX_COLUMNS:
        return int(columns)
    if value != "auto":
        raise ValueError(f'send "auto", or a number of columns up to {MAX_COLUMNS}')
    return value


# Several agent clients reject a choice of types, and every one of them can send "4".
IndentArgument = Annotated[Indent, BeforeValidator(_indent), WithJsonSchema({"type": "string"})]


class AddressArguments(Arguments):
    # The fields that each give an address by themselves. Only the last of them may be combined with
    # `_POSITION_FIELDS`.
    ways: ClassVar[tuple[str, ...]]
    file: Name | None = None
    within: Name | None = None

    @property
    def searches(self) -> bool:
        return bool(getattr(self, "find", None) or getattr(self, "all", None))

    def require_one_way(self) -> None:
        given = [way for way in self.ways if way in self.model_fields_set]
        if "symbol" in given and "find" in given:
            raise ValueError("send symbol or find; to search in a symbol, name it in within")
        for field, ways in _ADDS_TO.items():
            if getattr(self, field, None) and set(ways).isdisjoint(given):
                raise ValueError(f"{field} needs {' or '.join(w for w in ways if w in self.ways)}")
        if len(given) != 1:
            raise ValueError(f"send exactly one of {', '.join(self.ways[:-1])} and {self.ways[-1]}")
        extra = sorted(self.model_fields_set & _POSITION_FIELDS)
        if extra and given[0] != self.ways[-1]:
            raise ValueError(
                f"{given[0]} takes no {' or '.join(extra)}; leave out one or the other"
            )

    def _find(self, file: str, text: str, extent: Extent, end: str | None = None) -> Find:
        scope = Scope(self.within, SymbolRange(file, self.within)) if self.within else None
        return Find(text, extent, end, scope, every=getattr(self, "all", False))


class StretchArguments(AddressArguments):
    """What a range shares with a target that replaces."""

    symbol: Name | None = None
    end_symbol: Name | None = None
    find: Quoted | None = None
    find_end: Quoted | None = None
    whole_lines: bool = False
    end_line: Positive | None = None
    end_char: Positive | None = None
    expect_end: Expect | None = None
    slot: SlotName | None = None

    def _named(self, file: str) -> Address | None:
        if self.find:
            return self._find(
                file, self.find, "lines" if self.whole_lines else "match", self.find_end
            )
        return SymbolRange(file, self.symbol, self.end_symbol) if self.symbol else None


class RangeArguments(StretchArguments):
    ways = ("symbol", "find", "start_line")
    start_line: Positive | None = None
    start_char: Positive | None = None
    expect: Expect | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.symbol or self.end_symbol or self.find or (self.start_line and self.end_line)):
            raise ValueError("send symbol, find, or both start_line and end_line")
        self.require_one_way()
        if self.whole_lines and (self.start_char or self.end_char):
            raise ValueError(_NO_CHARS)
        return self

    def address(self, file: str) -> Address:
        if named := self._named(file):
            return named
        assert self.start_line and self.end_line
        return Range(
            self.start_line,
            self.end_line,
            self.start_char,
            self.end_char,
            self.whole_lines,
            self.expect,
            self.expect_end,
        )


class PointArguments(AddressArguments):
    ways: ClassVar[tuple[str, ...]] = (
        "before_symbol",
        "after_symbol",
        "before_text",
        "after_text",
        "at",
        "line",
    )
    before_symbol: Name | None = None
    after_symbol: Name | None = None
    before_text: Quoted | None = None
    after_text: Quoted | None = None
    at: Literal["start", "end"] | None = None
    indent: IndentArgument | None = None
    line: Positive | None = None
    char: Positive = 1
    expect: Expect | None = None
    rev: Name | None = None
    encoding: Name | None = None

    def address(self, file: str) -> Address:
        if self.line:
            return Point(self.line, self.char, self.expect)
        if name := self.before_symbol or self.after_symbol:
            return BesideSymbol(file, name, after=not self.before_symbol)
        if text := self.before_text or self.after_text:
            return self._find(file, text, "above" if self.before_text else "below")
        return Edge(at_end=self.at == "end")


class DestinationArguments(PointArguments):
    @property
    def only_file(self) -> bool:
        """Whether only `file` was given, which makes it the new path of a whole file or folder."""
        return self.model_fields_set == {"file"}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.only_file:
            self.require_one_way()
        return self


class TargetArguments(PointArguments, StretchArguments):
    ways = ("symbol", "find", *PointArguments.ways)
    text: str | None = None
    all: bool = False

    @property
    def replaces_lines(self) -> bool:
        return bool(self.end_line or self.end_char or self.whole_lines)

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.require_one_way()
        if self.slot is not None and self.text is not None:
            raise ValueError("send slot or text, not both")
        if self.whole_lines and (self.char > 1 or self.end_char):
            raise ValueError(_NO_CHARS)
        if self.expect_end and not self.replaces_lines:
            raise ValueError("expect_end is for a replacement; add end_line, or leave it out")
        return self

    def address(self, file: str) -> Address:
        if not (self.line and self.replaces_lines):
            return self._named(file) or super().address(file)
        return Range(
            self.line,
            self.end_line or self.line,
            self.char,
            self.end_char,
            self.whole_lines,
            self.expect,
            self.expect_end,
            may_be_empty=True,
        )
