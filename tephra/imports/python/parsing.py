"""Parses Python with tree-sitter, since a project's syntax may be newer than the hub's Python."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tephra.imports.python.facts import Statement
from tephra.syntax.languages import language_of
from tephra.syntax.trees import parse
from tephra.text.change import Span

if TYPE_CHECKING:
    from tree_sitter import Node

IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
DEFINITIONS = ("function_definition", "class_definition", "decorated_definition")
_BRANCHING = ("if_statement", "try_statement")
# Only at the start of a statement: elsewhere `lazy` is a module's name.
_LAZY = re.compile(
    r"(?m)((?:(?<!\\\n)^|[;:])[ \t\f]*)lazy([ \t]+)(import|from)(?=[ \t]+\w|[ \t]*[.\\])"
)


def tree_of(text: str) -> Node:
    """A tree whose byte offsets are the text's offsets.

    Non-ASCII characters are replaced for the parse, so read names from the text.
    """
    if not text.isascii():
        text = re.sub(r"[^\0-\x7f]", "z", text)
    # The grammar does not know lazy imports yet.
    text = _LAZY.sub(r"\1\3\2    ", text)
    language = language_of(".py")
    assert language
    return parse(language, text.encode() + b"\n").tree.root_node


def span_of(node: Node) -> Span:
    return Span(node.start_byte, node.end_byte)


def parts_of(node: Node) -> list[Node]:
    """Its named children, without comments."""
    return [child for child in node.named_children if not child.is_extra or child.is_error]


def first_error(root: Node) -> int | None:
    """The offset of the first syntax error.

    Errors in type parameters are skipped, as the grammar does not know their defaults yet.
    """
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            return node.start_byte
        if node.type != "type_parameter":
            waiting += [child for child in reversed(node.children) if child.has_error]
    return None


def statements_of(root: Node, text: str) -> Iterator[Statement]:
    for node in parts_of(root):
        span, inner = span_of(node), _expression(node)
        if node.type in IMPORTS:
            yield Statement(span, "import")
        elif node.type in DEFINITIONS:
            yield Statement(span, "definition")
        elif node.type == "type_alias_statement" or inner == "assignment":
            yield Statement(span, "assignment")
        elif inner in ("string", "concatenated_string"):
            yield Statement(span, "docstring")
        elif node.type in _BRANCHING:
            leaves = list(_leaves(node))
            guard = any(one.type in IMPORTS for one in leaves) and all(map(_is_slight, leaves))
            bound = frozenset().union(*(_always_bound(leaf, text) or () for leaf in leaves))
            unsure = bound - (_always_bound(node, text) or frozenset())
            yield Statement(span, "guard" if guard else "other", unsure)
        else:
            yield Statement(span, "other")


def _expression(statement: Node) -> str | None:
    return statement.named_children[0].type if statement.type == "expression_statement" else None


def _branches(node: Node) -> list[tuple[str, Node]]:
    """The blocks of an `if` or `try`, each with the kind of its clause."""
    clauses = [node, *(child for child in node.named_children if child.type.endswith("_clause"))]
    return [(one.type, part) for one in clauses for part in parts_of(one) if part.type == "block"]


def _leaves(node: Node) -> Iterator[Node]:
    if node.type not in _BRANCHING:
        yield node
        return
    for _, block in _branches(node):
        for statement in parts_of(block):
            yield from _leaves(statement)


def _is_slight(statement: Node) -> bool:
    """An import, or a fallback such as `HAS_YAML = False`, which does no harm if it runs twice."""
    if _expression(statement) == "assignment":
        value = statement.named_children[0].child_by_field_name("right")
        return not value or value.type in ("none", "true", "false", "identifier", "attribute")
    return statement.type in (*IMPORTS, "pass_statement", "raise_statement")


def _always_bound(node: Node, text: str) -> frozenset[str] | None:
    """The names that are bound after a statement or block. None if it always raises."""
    if node.type == "raise_statement":
        return None
    if node.type == "block":
        each = [_always_bound(statement, text) for statement in parts_of(node)]
        return None if None in each else frozenset().union(*filter(None, each))
    if node.type not in _BRANCHING:
        return frozenset(text[name.start_byte : name.end_byte] for name in _targets(node))
    ways = [(kind, _always_bound(block, text)) for kind, block in _branches(node)]
    if node.type == "if_statement" and ways[-1][0] != "else_clause":
        return frozenset()
    if node.type == "try_statement":
        success = [names or frozenset() for kind, names in ways if kind != "except_clause"]
        ways = [way for way in ways if way[0] == "except_clause"]
        ways.append(("success", frozenset().union(*success)))
    ending = [names for _, names in ways if names is not None]
    return frozenset.intersection(*ending) if ending else None


def _targets(statement: Node) -> Iterator[Node]:
    node = statement.child_by_field_name("definition") or statement
    if node.type in IMPORTS:
        for name in node.children_by_field_name("name"):
            yield name.child_by_field_name("alias") or name.named_children[0]
    elif node.type in DEFINITIONS:
        yield from node.children_by_field_name("name")
    elif _expression(node) == "assignment":
        link: Node | None = node.named_children[0]
        while link and link.type == "assignment":
            yield from link.children_by_field_name("left")
            link = link.child_by_field_name("right")
