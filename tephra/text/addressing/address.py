"""Addresses: how an agent names text, in lines and characters from 1, and what they resolve to."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar, Protocol, runtime_checkable

from tephra.text.addressing.anchor import Anchor
from tephra.text.addressing.rebase_whole_lines import on_its_line
from tephra.text.change import Change, Collision, Side, Span
from tephra.text.placement.definition_layout import Layout
from tephra.text.placement.indented_block_extent import has_grown
from tephra.text.text import Text


@dataclass(frozen=True, slots=True)
class Place:
    """A resolved address. An insertion point is an empty span."""

    span: Span
    side: Side = Side.RIGHT
    whole_lines: bool = False
    # The point below a last line that has no ending: text put here starts a line of its own.
    new_line: bool = False
    # A point named by the line beside it: text put here gets lines of its own.
    between_lines: bool = False
    # Of the symbols that the span holds, or of the one that the point is beside.
    layout: Layout | None = None
    # Named as the start or the end of the file, which is outside every block.
    at_edge: bool = False
    # A point that was at the start of a line, until text was typed in front of it.
    displaced: bool = False
    # The text just before this point has since been deleted. The point still sorts after points
    # that were before that text.
    behind_deletion: bool = False
    # The width of the indentation that the anchor skipped to match. The place starts before it.
    skipped_indent: int = 0

    @property
    def order(self) -> tuple[int, int, bool, bool]:
        return (*self.span, self.new_line, self.behind_deletion)

    def carried_into(self, old: Text, since: Change, new: Text) -> Place:
        """The same place in a later text. Raises `Collision` if `since` changed what it held."""
        if not since:
            return self
        start, end = self.span
        place = self.map(since).settled_in(new)
        if self.whole_lines:
            if has_grown(self.span, old, since, new):
                raise Collision
            return replace(place, span=on_its_line(place.span, new))
        if start < end:
            return place
        deleted = (edit for edit in since.around(self.span) if edit.old and not edit.new)
        return replace(
            place,
            displaced=old.lines.is_start(start) and not new.lines.is_start(place.span.start),
            behind_deletion=any(edit.end == start for edit in deleted),
        )

    def map(self, change: Change) -> Place:
        return replace(self, span=change.map_span(self.span, self.side))

    def settled_in(self, text: Text) -> Place:
        """If the last line has since been ended, the new line below it starts after that ending."""
        if not self.new_line or self.span.start == len(text):
            return self
        offset = text.lines.start(text.lines.at(self.span.start) + 1)
        return replace(self, span=Span(offset, offset))


class Address(Protocol):
    # Given in lines and characters, which other people's changes can put out of date.
    positional: ClassVar[bool]

    def resolve(self, text: Text) -> Place:
        """Raises a `Miss` where the address does not fit the text."""


@runtime_checkable
class Named(Protocol):
    """An address that says what it means, and so can be checked against a later text."""

    def followed(self, old: Text, since: Change, new: Text) -> Place:
        """The place in `new` of what it named in `old`. Raises `Collision` if that is in doubt."""


class Miss(Exception):
    """An address does not fit a text."""


@dataclass
class Malformed(Miss):
    reason: str


@dataclass
class OutOfRange(Miss):
    line: int
    char: int | None
    expect: str | None


@dataclass
class Mismatch(Miss):
    # Each anchor that failed: its argument's name, itself, and where it was expected.
    failures: list[tuple[str, Anchor, int]]


@dataclass(frozen=True)
class Point:
    """The place before a character."""

    positional: ClassVar[bool] = True
    line: int
    char: int = 1
    expect: str | None = None
    anchor_required: bool = True

    def resolve(self, text: Text) -> Place:
        lines = text.lines
        new_line = (self.line, self.char) == (lines.count + 1, 1) and not lines.is_start(len(text))
        offset = len(text) if new_line else _offset(text, self.line, self.char, self.expect)
        side: Side | None = Side.RIGHT
        if anchor := _anchor(text, self.expect, self.anchor_required):
            side = anchor.side(offset, starts_range=False)
            if side is None:
                raise Mismatch([("expect", anchor, offset)])
        skipped = anchor.skipped_indent(offset) if anchor else 0
        span = Span(offset, offset)
        return Place(span, side or Side.RIGHT, new_line=new_line, skipped_indent=skipped)


class LineStart(Point):
    """The start of a line. An agent may or may not count the empty line after a final newline."""

    def resolve(self, text: Text) -> Place:
        if self.line == text.lines.count + 1 and text.lines.is_start(len(text)):
            return replace(self, line=text.lines.count).resolve(text)
        return super().resolve(text)


@dataclass(frozen=True)
class Edge:
    """The start or the end of a file."""

    positional: ClassVar[bool] = False
    at_end: bool

    def resolve(self, text: Text) -> Place:
        if not self.at_end:
            return Place(Span(0, 0), at_edge=True)
        end = len(text)
        return Place(Span(end, end), new_line=not text.lines.is_start(end), at_edge=True)

    def followed(self, old: Text, since: Change, new: Text) -> Place:
        return self.resolve(new)


@dataclass(frozen=True, slots=True)
class Range:
    """Text from one character to another, both included."""

    positional: ClassVar[bool] = True
    start_line: int
    end_line: int
    start_char: int | None = None
    end_char: int | None = None
    whole_lines: bool = False
    expect: str | None = None
    expect_end: str | None = None
    anchor_required: bool = True
    # A replacement may name an empty line, to fill it; there is no sense in taking one.
    may_be_empty: bool = False

    @property
    def is_anchored_throughout(self) -> bool:
        return bool(self.expect and (self.expect_end or self.start_line == self.end_line))

    def resolve(self, text: Text) -> Place:
        if self.end_line < self.start_line:
            raise Malformed(f"end_line {self.end_line} is before line {self.start_line}")
        start = _offset(text, self.start_line, self.start_char or 1, self.expect)
        span = Span(start, self._end(text))
        failures = []
        anchor = _anchor(text, self.expect, self.anchor_required)
        if anchor and not anchor.side(span.start, starts_range=True):
            failures.append(("expect", anchor, span.start))
        if self.expect_end and not (last := Anchor(self.expect_end, text)).ends_range(span):
            failures.append(("expect_end", last, span.end))
        if failures:
            raise Mismatch(failures)
        if span.end < span.start or (span.end == span.start and not self.may_be_empty):
            raise Malformed(
                f"the range at line {self.start_line} holds no text; both ends are inclusive, "
                "and whole_lines: true takes an empty line with its ending"
            )
        skipped = anchor.skipped_indent(start) if anchor and not self.whole_lines else 0
        return Place(span, whole_lines=self.whole_lines, skipped_indent=skipped)

    def _end(self, text: Text) -> int:
        lines = text.lines
        if self.end_line > lines.count:
            raise OutOfRange(self.end_line, None, self.expect)
        if self.whole_lines:
            return lines.start(self.end_line + 1)
        if self.end_char is None:
            return lines.end(self.end_line)
        end = lines.start(self.end_line) + self.end_char
        if end > lines.end(self.end_line):
            raise OutOfRange(self.end_line, self.end_char, self.expect)
        return end


def address_of(text: Text, span: Span, new: str) -> tuple[Point | Range, str]:
    """An address that covers `span`, and what to paste there to put `new` in its stead."""
    lines = text.lines
    (line, char), (end_line, end_char) = lines.position(span.start), lines.position(span.end)
    # Short of the end of the file, up to a line's ending; a CRLF is never split.
    reach = lines.start(line + 1)
    after = text[span.start : reach if reach - span.start <= 32 else span.start + 24]
    expect = after or text[span.start - 24 : span.start].lstrip("\n") or text[span.start - 1 :]
    if span.start == span.end:
        return Point(line, char, expect), new
    if end_char > 1:
        return Range(line, end_line, char, end_char - 1, expect=expect), new
    if char == 1 and new[-1:] in ("", "\n", "\r"):
        return Range(line, end_line - 1, whole_lines=True, expect=expect), new
    # Only whole lines can end with a line ending, so take in the next line too.
    return Range(line, end_line, char, expect=expect), new + text[span.end : lines.end(end_line)]


def _offset(text: Text, line: int, char: int, expect: str | None) -> int:
    lines = text.lines
    if line > lines.count:
        raise OutOfRange(line, None, expect)
    offset = lines.start(line) + char - 1
    if char > 1 and offset > lines.end(line):
        raise OutOfRange(line, char, expect)
    return offset


def _anchor(text: Text, expect: str | None, required: bool) -> Anchor | None:
    if expect:
        return Anchor(expect, text)
    if required and len(text):
        raise Malformed(
            "expect is required: send the first few characters at that position, "
            "or the last few before it"
        )
    return None
