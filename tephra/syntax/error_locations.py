"""Where a tree shows a syntax error."""

from collections.abc import Iterator
from enum import Enum, auto

from tree_sitter import Node

from tephra.syntax.refusals import ParserLimit
from tephra.syntax.trees import Parsed

_SPACE = b" \t\r\n"


class Verdict(Enum):
    SOUND = auto()
    # It has no error, but the grammar reads it wrongly.
    MISREAD = auto()
    # It has an error, or is too large or deep for the parser.
    BROKEN = auto()
    # Parsing it ran out of time.
    TOO_SLOW = auto()

    @classmethod
    def for_limit(cls, limit: ParserLimit) -> "Verdict":
        return cls.TOO_SLOW if limit == "time" else cls.BROKEN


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


def verdict_on(parsed: Parsed) -> Verdict:
    """Wrong indentation counts as an error, even where the grammar accepts it."""
    if parsed.root.has_error or misaligned_line(parsed, 0, len(parsed.source)):
        return Verdict.BROKEN
    return Verdict.MISREAD if parsed.language.is_misread(parsed.root) else Verdict.SOUND


def error_line(root: Node) -> int | None:
    node = next(errors(root), None)
    if node is None:
        return None
    return next(loose_parts(node), node).start_point[0] + 1


def loose_parts(error: Node) -> Iterator[Node]:
    """The children of an error node that are bare tokens or have errors themselves.

    An error node can also swallow valid definitions, which are further from the cause.
    """
    return (child for child in error.children if child.has_error or not child.is_named)


def misaligned_line(parsed: Parsed, start: int, end: int, root: Node | None = None) -> int | None:
    """A line near these bytes whose indentation is wrong, or that opens an empty block."""
    # Look at the code on either side too, since an edit may have split or emptied its block.
    source = parsed.source
    start = without_space(source, min(start, len(source))) - 1
    while end < len(source) and source[end] in _SPACE:
        end += 1
    return parsed.language.misaligned_line(root or parsed.root, source, start, end)


def without_space(source: bytes, end: int) -> int:
    """Moves `end` back over any white space before it."""
    while end and source[end - 1] in _SPACE:
        end -= 1
    return end
