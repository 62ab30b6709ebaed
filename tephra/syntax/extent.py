"""Which text belongs to a definition: its node, and the comments and attributes around it."""

import re

from tree_sitter import Node

from tephra.syntax.captures import Captures
from tephra.syntax.error_locations import without_space
from tephra.syntax.trees import Parsed

_LICENCE = re.compile(rb"SPDX-License-Identifier|^\W*(Copyright|Licensed)\b", re.MULTILINE)
_MARKER = re.compile(rb"#|//[/!]?|--")
_MAX_LOOK_BACK = 1_000
_PUNCTUATION = re.compile(rb"[ \t]*[;,]?[ \t]*")
_NEXT_LINE = re.compile(rb"\r?\n([ \t]+)")
_SPACE = re.compile(rb"\s*")
_ENDS_PARAGRAPH = re.compile(rb"[ \t\r]*\n[ \t\r]*(\n|\Z)")
_REST_OF_LINE = re.compile(rb"[ \t\r\f]*\n")


class Extents:
    """Offsets are in bytes of the parsed source."""

    def __init__(self, parsed: Parsed, captures: Captures) -> None:
        self._parsed, self._captures = parsed, captures
        self._header_end = _header_end(parsed, captures)

    def start(self, node: Node) -> int:
        """Where a definition starts, with its attributes and the comments directly above it."""
        source = self._parsed.source
        start = reach = node.start_byte
        level, detached = len(before(source, start)), False
        while above := self._captures.leads.get(end := without_space(source, reach)):
            detached = detached or source.count(b"\n", end, reach) > 1
            reach = above.start_byte
            margin = before(source, reach)
            is_inner = source.startswith(self._parsed.language.inner_comments, reach)
            if reach not in self._captures.comments:
                start, detached = reach, False
            elif margin.strip():
                # The comment trails something, which may yet be an attribute.
                continue
            elif len(margin) > level or reach < self._header_end or is_inner:
                break
            elif not detached:
                start = reach
        return start

    def end(self, node: Node, *, is_value: bool) -> int:
        """Where a definition ends.

        That includes a docstring below a variable, whatever trails the last line, and the heredocs
        that this line opens.
        """
        source, row = self._parsed.source, node.end_point[0]
        tail = is_value and self._captures.tails.get(row + 1)
        end = self._code_end(node, without_space(source, (tail or node).end_byte))
        end = self._past_trailing(end)
        while _REST_OF_LINE.match(source, end) and (body := self._captures.heredocs.get(row + 1)):
            end, row = without_space(source, body.end_byte), max(body.end_point[0], row + 1)
        return end

    def _past_trailing(self, end: int) -> int:
        """Moves `end` past a semicolon or comma, and past all lines of a trailing comment."""
        source, comments = self._parsed.source, self._captures.comments
        column = None
        while True:
            if punctuation := _PUNCTUATION.match(source, end):
                end = punctuation.end()
            following, below = comments.get(end), _NEXT_LINE.match(source, end)
            if not following and below and len(below[1]) == column:
                following = comments.get(below.end())
            if not following:
                return end
            column = len(before(source, following.start_byte).decode("utf-8", "replace"))
            end = without_space(source, following.end_byte)

    def past_leads(self, offset: int, *, attributes: bool = True) -> int:
        """Moves `offset` past white space, comments and attributes."""
        captures = self._captures
        while space := _SPACE.match(self._parsed.source, offset):
            offset = space.end()
            lead = (attributes and captures.attributes.get(offset)) or captures.comments.get(offset)
            if not lead:
                break
            offset = lead.end_byte
        return offset

    def has_own_lines(self, start: int, end: int) -> bool:
        source = self._parsed.source
        return bool(_REST_OF_LINE.match(source, end)) and not before(source, start).strip()

    def _code_end(self, node: Node, end: int) -> int:
        """Corrects `end`, as a node with no closing bracket may hold too much or too little."""
        source, level = self._parsed.source, len(margin_at(self._parsed.source, node.start_byte))
        indented = self._parsed.language.indented_blocks
        # A statement that was blanked out is still the last of its block.
        for hole in self._parsed.holes if indented else ():
            if (
                end <= hole.start <= self.past_leads(end)
                and len(before(source, hole.start)) > level
            ):
                end = without_space(source, hole.end)
        # The comments at the end of a YAML or TOML node are usually those of the next one.
        kept = None
        while (last := self._captures.leads.get(end)) and last.start_byte > node.start_byte:
            margin = before(source, last.start_byte)
            if margin.strip() or len(margin) > level:
                break
            if kept is None and not indented and _ENDS_PARAGRAPH.match(source, end):
                kept = end
            end = without_space(source, last.start_byte)
            if source.count(b"\n", end, last.start_byte) > 1:
                kept = None
        # Comments that touch the code above them, and nothing below, stay with that code.
        return kept or end


def before(source: bytes, offset: int) -> bytes:
    """What precedes `offset` on its line, within reason: minified code is all one line."""
    floor = max(offset - _MAX_LOOK_BACK, 0)
    return source[max(source.rfind(b"\n", floor, offset) + 1, floor) : offset]


def margin_at(source: bytes, offset: int) -> bytes:
    head = before(source, offset)
    return head[: len(head) - len(head.lstrip(b" \t"))]


def _header_end(parsed: Parsed, captures: Captures) -> int:
    """The end of the comments at the top that are the file's own: directives and a licence."""
    source, end, licence_marker = parsed.source, 0, None
    for node in parsed.root.children:
        if captures.comments.get(node.start_byte) != node:
            break
        text = source[node.start_byte : node.end_byte]
        marker = found[0] if (found := _MARKER.match(text)) else None
        # A licence in line comments runs on to a blank line, or to another sort of comment.
        touches = source.count(b"\n", end, node.start_byte) == 1
        if _LICENCE.search(text) or (touches and marker and marker == licence_marker):
            licence_marker = marker
        elif not re.match(parsed.language.directives, text):
            continue
        end = without_space(source, node.end_byte)
    return end
