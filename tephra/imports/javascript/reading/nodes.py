"""Helpers that read spans, text and declared names from tree-sitter's nodes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tephra.imports.javascript.facts import Meaning, Module
from tephra.text.change import Span

if TYPE_CHECKING:
    from tree_sitter import Node

VARIABLES = ("lexical_declaration", "variable_declaration")
FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")
# The declarations that have one name: their keyword, and what they make that name mean.
NAMED = {
    "function_declaration": ("function", Meaning.VALUE),
    "generator_function_declaration": ("function", Meaning.VALUE),
    "function_signature": ("function", Meaning.VALUE),
    "class_declaration": ("class", Meaning.VALUE | Meaning.TYPE),
    "abstract_class_declaration": ("class", Meaning.VALUE | Meaning.TYPE),
    "interface_declaration": ("interface", Meaning.TYPE),
    "type_alias_declaration": ("type", Meaning.TYPE),
    "enum_declaration": ("enum", Meaning.ANY),
    "internal_module": ("namespace", Meaning.VALUE | Meaning.NAMESPACE),
    "module": ("namespace", Meaning.VALUE | Meaning.NAMESPACE),
    "import_alias": ("import", Meaning.ANY),
}
# For each kind of pattern, the field that holds its inner patterns. None stands for every child.
_PATTERN_PARTS = {
    "object_pattern": None,
    "array_pattern": None,
    "rest_pattern": None,
    "pair_pattern": "value",
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
    "required_parameter": "pattern",
    "optional_parameter": "pattern",
    "formal_parameters": None,
    "parenthesized_expression": None,
    "non_null_expression": None,
    "as_expression": None,
}


def span(node: Node) -> Span:
    """A node's span without trailing comments, which the grammar includes if it has no `;`."""
    last = node
    while code := [one for one in last.children if not one.is_extra and not one.is_missing]:
        last = code[-1]
    return Span(node.start_byte, last.end_byte)


def text(module: Module, node: Node | None) -> str:
    return module.text[node.start_byte : node.end_byte] if node else ""


def name_in(module: Module, node: Node | None) -> str:
    """An identifier, or a string that stands for one."""
    return text(module, node).strip("'\"")


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra] if node else []


def child(node: Node, kind: str) -> Node | None:
    return next((one for one in node.children if one.type == kind), None)


def targets(pattern: Node | None) -> Iterator[Node]:
    """The names that a pattern binds or assigns."""
    pending = [pattern]
    while pending:
        if not (node := pending.pop()):
            continue
        if node.type in ("identifier", "shorthand_property_identifier_pattern"):
            yield node
        elif node.type in _PATTERN_PARTS:
            part = _PATTERN_PARTS[node.type]
            pending += [node.child_by_field_name(part)] if part else node.named_children[::-1]


def declared_name(node: Node) -> Node | None:
    """The name that a node of a kind in `NAMED` declares. For `namespace A.B`, it is `A`."""
    name = parts(node)[0] if node.type == "import_alias" else node.child_by_field_name("name")
    while name and name.type in ("nested_identifier", "member_expression"):
        name = name.child_by_field_name("object")
    return name if name and name.type != "string" else None
