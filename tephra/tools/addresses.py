"""Ranges and targets as agents send them, and the addresses that they stand for."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from tephra.syntax.addresses import BesideSymbol, SymbolRange
from tephra.text.addressing.address import Address, Edge, Point, Range
from tephra.text.addressing.anchor import MAX_ANCHOR_LENGTH
from tephra.text.placement.indent import MAX_COLUMNS, Indent
from tephra.tools.arguments import Arguments, Name, Positive

SlotName = Annotated[str, Field(min_length=1, max_length=200)]
_NO_CHARS = "whole_lines takes no character positions; leave out one or the other"
_POSITION_FIELDS = frozenset(
    {"start_line", "end_line", "line", "start_char", "end_char", "char", "expect", "expect_end"}
)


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
IndentArgument = Annotated[
    Indent,
    BeforeValidator(_indent),
    WithJsonSchema({"type": "string", "description": "auto, or columns"}),
]


def _refuse_positions(given: Arguments, way: str) -> None:
    if extra := sorted(given.model_fields_set & _POSITION_FIELDS):
        raise ValueError(f"{way} takes no {' or '.join(extra)}; leave out one or the other")


class RangeArguments(Arguments):
    file: Name | None = None
    symbol: Name | None = None
    end_symbol: Name | None = None
    start_line: Positive | None = None
    end_line: Positive | None = None
    whole_lines: bool = False
    start_char: Positive | None = None
    end_char: Positive | None = None
    expect: Expect | None = None
    expect_end: Expect | None = None
    slot: SlotName | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.symbol:
            _refuse_positions(self, "symbol")
        elif self.end_symbol:
            raise ValueError("end_symbol extends a range that starts at symbol; add symbol")
        elif not (self.start_line and self.end_line):
            raise ValueError("send symbol, or both start_line and end_line")
        if self.whole_lines and (self.start_char or self.end_char):
            raise ValueError(_NO_CHARS)
        return self

    def address(self, file: str) -> Address:
        if self.symbol:
            return SymbolRange(file, self.symbol, self.end_symbol)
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


class PointArguments(Arguments):
    file: Name | None = None
    before_symbol: Name | None = None
    after_symbol: Name | None = None
    at: Literal["start", "end"] | None = None
    indent: IndentArgument | None = None
    line: Positive | None = None
    char: Positive = 1
    expect: Expect | None = None
    rev: Name | None = None
    encoding: Name | None = None

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        return self._with_one_place()

    def _with_one_place(self) -> Self:
        ways = [
            way for way in ("before_symbol", "after_symbol", "at", "line") if getattr(self, way)
        ]
        if len(ways) != 1:
            raise ValueError("send exactly one of before_symbol, after_symbol, at and line")
        if not self.line:
            _refuse_positions(self, ways[0])
        return self

    def address(self, file: str) -> Address:
        if self.line:
            return Point(self.line, self.char, self.expect)
        if name := self.before_symbol or self.after_symbol:
            return BesideSymbol(file, name, after=not self.before_symbol)
        return Edge(at_end=self.at == "end")


class DestinationArguments(PointArguments):
    @property
    def only_file(self) -> bool:
        """Then it is the new path of a whole file or folder."""
        return self.model_fields_set == {"file"}

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        return self if self.only_file else self._with_one_place()


class TargetArguments(PointArguments):
    slot: SlotName | None = None
    text: str | None = None
    end_line: Positive | None = None
    end_char: Positive | None = None
    whole_lines: bool = False
    expect_end: Expect | None = None

    @property
    def replaces(self) -> bool:
        return bool(self.end_line or self.end_char or self.whole_lines)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.slot is not None and self.text is not None:
            raise ValueError("send slot or text, not both")
        if self.whole_lines and (self.char > 1 or self.end_char):
            raise ValueError(_NO_CHARS)
        if self.replaces and not self.line:
            raise ValueError("whole_lines makes a replacement, which needs line")
        if self.expect_end and not self.replaces:
            raise ValueError("expect_end is for a replacement; add end_line, or leave it out")
        return self

    def address(self, file: str) -> Address:
        if not self.replaces or not self.line:
            return super().address(file)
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
