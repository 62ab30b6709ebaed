"""Where a tree shows a syntax error."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tephra.syntax.trees import Parsed

if TYPE_CHECKING:
    from tree_sitter import Node

# Parts of a compound statement that line up with its first line.
_CLAUSES = ("elif_clause", "else_clause", "except_clause", "finally_clause", "decorator")
_SPACE = b" \t\r\n"


def errors(root: Node) -> Iterator[Node]:
    """The outermost nodes that are wrong or missing, in order."""
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [child for child in node.children if child.has_error]
        if node.is_error or not inner:
            yield node
        else:
            pending += reversed(inner)


def error_line(root: Node) -> int | None:
    node = next(errors(root), None)
    if node is None:
        return None
    # An error can swallow the sound definitions before it; the first loose token is nearer.
    loose = (child for child in node.children if child.has_error or not child.is_named)
    return next(loose, node).start_point[0] + 1


def misaligned_line(parsed: Parsed, near: tuple[int, int], root: Node | None = None) -> int | None:
    """A line near these bytes whose indentation is wrong, or that opens an empty block."""
    if not parsed.language.aligned:
        return None
    # Out to the code on either side, whose blocks an edit may have split or emptied.
    source, (start, end) = parsed.source, near
    start = without_space(source, min(start, len(source))) - 1
    while end < len(source) and source[end] in _SPACE:
        end += 1
    pending = [root or parsed.tree.root_node]
    while pending:
        node = pending.pop()
        children = [child for child in node.named_children if not child.is_extra]
        if line := _out_of_line(parsed, node, children):
            return line
        pending += [
            child
            for child in reversed(children)
            if child.start_byte <= end and child.end_byte >= start and _has_blocks(child)
        ]
    return None


def without_space(source: bytes, end: int) -> int:
    """Back from `end` to just after the last thing that is not white space."""
    while end and source[end - 1] in _SPACE:
        end -= 1
    return end


def _has_blocks(node: Node) -> bool:
    return node.type == "block" or node.type.endswith(("_definition", "_statement", "_clause"))


def _out_of_line(parsed: Parsed, node: Node, children: Sequence[Node]) -> int | None:
    if node.type in parsed.language.aligned:
        if not children and node.parent:
            return node.parent.start_point[0] + 1
        level = children[0].start_point[1] if node.parent else 0
    else:
        children = [c for c in children if c.type in _CLAUSES or c.type.endswith("_definition")]
        level = node.start_point[1]
    for child in children:
        row, column = child.start_point
        if column != level:
            before = parsed.source[child.start_byte - column : child.start_byte]
            if not before.strip(b" \t"):
                return row + 1
    return None
