"""Which lines belong to a definition, and whether that can be trusted."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tephra.syntax.errors import error_line, misaligned_line, without_space
from tephra.syntax.trees import Parsed

if TYPE_CHECKING:
    from tree_sitter import Node

_LICENCE = re.compile(rb"SPDX-License-Identifier|^\W*(Copyright|Licensed)\b", re.MULTILINE)
_MARKER = re.compile(rb"#|//[/!]?")
_MAX_LOOK_BACK = 1_000
_PUNCTUATION = re.compile(rb"[ \t]*[;,]?[ \t]*")
_NEXT_LINE = re.compile(rb"\r?\n([ \t]+)")
_NEXT_CODE = re.compile(rb"\n([ \t]*)(?![ \t]|#|//|/?\*)\S")


class Leads:
    """A file's comments and attributes, by where they start and where they end."""

    def __init__(self, parsed: Parsed) -> None:
        from tree_sitter import QueryCursor

        cursor = QueryCursor(parsed.language.leads_query)
        nodes = [found["lead"][0] for _, found in cursor.matches(parsed.tree.root_node)]
        comments = parsed.language.comments
        self.comment_from = {node.start_byte: node for node in nodes if node.type in comments}
        # A comment that trails a Python decorator ends with it, and the decorator counts.
        self.ending_at = {without_space(parsed.source, n.end_byte): n for n in reversed(nodes)}
        self.header_end = _header_end(parsed)


def wrapped(parsed: Parsed, node: Node) -> Node:
    while (parent := node.parent) and parent.type in parsed.language.wrappers:
        node = parent
    return node


def start_of(parsed: Parsed, leads: Leads, node: Node) -> int:
    """Back over its attributes, and over comments that no blank line sets apart."""
    source = parsed.source
    start = reach = node.start_byte
    level, detached = len(before(source, start)), False
    while above := leads.ending_at.get(end := without_space(source, reach)):
        detached = detached or source.count(b"\n", end, reach) > 1
        reach = above.start_byte
        margin = before(source, reach)
        if above.type in parsed.language.attributes:
            start, detached = reach, False
        elif margin.strip():
            # It trails something, which may yet be an attribute.
            continue
        elif len(margin) > level or reach < leads.header_end or _is_inner(parsed, above):
            break
        elif not detached:
            start = reach
        elif not parsed.language.attributes:
            break
    return start


def end_of(parsed: Parsed, leads: Leads, node: Node) -> int:
    """On over a closing semicolon, a trailing comment with its further lines, and a docstring."""
    source = parsed.source
    end = without_space(source, (_docstring_below(parsed, node) or node).end_byte)
    column = None
    while True:
        if punctuation := _PUNCTUATION.match(source, end):
            end = punctuation.end()
        following = leads.comment_from.get(end)
        if not following and (below := _NEXT_LINE.match(source, end)) and len(below[1]) == column:
            following = leads.comment_from.get(below.end())
        if not following:
            return end
        column = len(before(source, following.start_byte).decode("utf-8", "replace"))
        end = without_space(source, following.end_byte)


def doubt(parsed: Parsed, leads: Leads, node: Node) -> str | None:
    """Why the lines from `start_of` to `end_of` may be more or less than the definition."""
    source, root = parsed.source, parsed.tree.root_node
    if line := error_line(node) or misaligned_line(parsed, node.byte_range, node):
        return f"has a syntax error at line {line}"
    start, end = start_of(parsed, leads, node), end_of(parsed, leads, node)
    if before(source, start).strip() or source[end : source.find(b"\n", end)].strip():
        return "shares a line with other code"
    if _has_several_declarators(node):
        return "is one of several that one statement defines"
    if not root.has_error and not parsed.hole and not parsed.language.aligned:
        return None

    # The parser may have ended it early or late to get past an error. Indentation tells.
    level = len(_margin(source, node.start_byte))
    following = _NEXT_CODE.search(source, end)
    if following and len(following[1]) > level:
        return "is followed by lines that are indented as if they were part of it"
    last = before(source, without_space(source, node.end_byte))
    if not parsed.language.aligned and last.strip() in (b"}", b"};") and last.index(b"}") != level:
        return "ends at a brace that does not line up with it"
    above = without_space(source, start)
    if above and source.count(b"\n", above, start) == 1 and _is_loose(root, above):
        return "has a syntax error on the line above"
    if _follows_decorator(source, start):
        return "is below a decorator that a syntax error further up has swallowed"
    return None


def before(source: bytes, offset: int) -> bytes:
    """What precedes `offset` on its line, within reason: minified code is all one line."""
    floor = max(offset - _MAX_LOOK_BACK, 0)
    return source[max(source.rfind(b"\n", floor, offset) + 1, floor) : offset]


def _header_end(parsed: Parsed) -> int:
    """The end of the comments at the top that are the file's own: directives and a licence."""
    source, language = parsed.source, parsed.language
    end, licence_marker = 0, None
    for node in parsed.tree.root_node.children:
        if node.type not in (*language.comments, "hash_bang_line"):
            break
        text = source[node.start_byte : node.end_byte]
        marker = found[0] if (found := _MARKER.match(text)) else None
        # A licence in line comments runs on to a blank line, or to another sort of comment.
        touches = source.count(b"\n", end, node.start_byte) == 1
        if _LICENCE.search(text) or (touches and marker and marker == licence_marker):
            licence_marker = marker
        elif not (language.directives and re.match(language.directives, text)):
            continue
        end = without_space(source, node.end_byte)
    return end


def _is_inner(parsed: Parsed, comment: Node) -> bool:
    """Whether it documents the module around it, whatever stands below."""
    return parsed.source.startswith(parsed.language.inner_comments, comment.start_byte)


def _docstring_below(parsed: Parsed, node: Node) -> Node | None:
    """A bare string on the line below a variable."""
    if node.type != parsed.language.documented_below:
        return None
    below = node.next_named_sibling
    while below and below.is_extra and below.start_point[0] == node.end_point[0]:
        below = below.next_named_sibling
    if not below or below.start_point[0] != node.end_point[0] + 1:
        return None
    return below if [child.type for child in below.children] == ["string"] else None


def _margin(source: bytes, offset: int) -> bytes:
    head = before(source, offset)
    return head[: len(head) - len(head.lstrip())]


def _has_several_declarators(node: Node) -> bool:
    node = node.child_by_field_name("declaration") or node
    return sum(child.type == "variable_declarator" for child in node.children) > 1


def _follows_decorator(source: bytes, start: int) -> bool:
    """Going by the text alone: a half-typed `x =` reads on into a decorator as an operator."""
    margin = before(source, start)
    *rows, _ = source[max(start - _MAX_LOOK_BACK, 0) : start].split(b"\n")
    for row in reversed(rows):
        if not row.strip() or not row.startswith(margin):
            break
        if not row.startswith((b" ", b"\t", b")", b"]", b"})"), len(margin)):
            return row.startswith(b"@", len(margin))
    return False


def _is_loose(root: Node, end: int) -> bool:
    """Whether the token before `end` is one that the parser could not place, and opens no block."""
    node = root.descendant_for_byte_range(end - 1, end)
    if node is None or node.type in ("{", ":"):
        return False
    while node and not node.is_error and node.end_byte <= end:
        if (parent := node.parent) and parent.is_error and parent.end_byte > end:
            return not node.is_named
        node = node.parent
    return node is not None and node.is_error
