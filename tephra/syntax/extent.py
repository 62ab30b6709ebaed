"""Which lines belong to a definition, and whether that can be trusted."""

import re

from tree_sitter import Node

from tephra.syntax.captures import Captures
from tephra.syntax.errors import error_line, misaligned_line, without_space
from tephra.syntax.trees import Parsed

_LICENCE = re.compile(rb"SPDX-License-Identifier|^\W*(Copyright|Licensed)\b", re.MULTILINE)
_MARKER = re.compile(rb"#|//[/!]?")
_MAX_LOOK_BACK = 1_000
_PUNCTUATION = re.compile(rb"[ \t]*[;,]?[ \t]*")
_NEXT_LINE = re.compile(rb"\r?\n([ \t]+)")
_NEXT_CODE = re.compile(rb"\n([ \t]*)(?![ \t]|#|//|/?\*)\S")


class Extents:
    """Offsets are in bytes of the parsed source."""

    def __init__(self, parsed: Parsed, captures: Captures) -> None:
        self._parsed, self._captures = parsed, captures
        self._header_end = _header_end(parsed, captures)

    def start(self, node: Node) -> int:
        """Back over its attributes, and over comments that no blank line sets apart."""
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
        """On over a docstring, a semicolon, and a trailing comment with its further lines."""
        source, comments = self._parsed.source, self._captures.comments
        docstring = is_value and self._captures.docstrings.get(node.end_point[0] + 1)
        end = without_space(source, (docstring or node).end_byte)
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

    def doubt(self, node: Node, *, is_value: bool) -> str | None:
        """Why the lines from `start` to `end` may be more or less than the definition."""
        parsed, source = self._parsed, self._parsed.source
        if line := error_line(node) or misaligned_line(parsed, *node.byte_range, node):
            return f"has a syntax error at line {line}"
        start, end = self.start(node), self.end(node, is_value=is_value)
        if before(source, start).strip() or source[end : source.find(b"\n", end)].strip():
            return "shares a line with other code"
        if node in self._captures.several:
            return "is one of several that one statement defines"
        braces = not parsed.language.indented_blocks
        if braces and not parsed.root.has_error and not parsed.hole:
            return None

        # The parser may have ended it early or late to get past an error. Indentation shows that.
        level = len(margin_at(source, node.start_byte))
        following = _NEXT_CODE.search(source, end)
        if following and len(following[1]) > level:
            return "is followed by lines that are indented as if they were part of it"
        last = before(source, without_space(source, node.end_byte))
        if braces and last.strip() in (b"}", b"};") and last.index(b"}") != level:
            return "ends at a brace that does not line up with it"
        above = without_space(source, start)
        if above and source.count(b"\n", above, start) == 1 and _is_loose(parsed, above):
            return "has a syntax error on the line above"
        if _follows_decorator(source, start):
            return "is below a decorator that a syntax error further up has swallowed"
        return None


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


def _follows_decorator(source: bytes, start: int) -> bool:
    """Judged by the text, since after a half-typed `x =` the parser takes `@` for an operator."""
    margin = before(source, start)
    *rows, _ = source[max(start - _MAX_LOOK_BACK, 0) : start].split(b"\n")
    for row in reversed(rows):
        if not row.strip() or not row.startswith(margin):
            break
        if not row.startswith((b" ", b"\t", b")", b"]", b"})"), len(margin)):
            return row.startswith(b"@", len(margin))
    return False


def _is_loose(parsed: Parsed, end: int) -> bool:
    """Whether the token before `end` is one that the parser could not place, and opens no block."""
    node = parsed.root.descendant_for_byte_range(end - 1, end)
    if node is None or parsed.source[node.start_byte : end] in (b"{", b":"):
        return False
    while node and not node.is_error and node.end_byte <= end:
        if (parent := node.parent) and parent.is_error and parent.end_byte > end:
            return not node.is_named
        node = node.parent
    return node is not None and node.is_error
