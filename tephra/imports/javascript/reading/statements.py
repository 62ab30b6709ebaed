"""Reads the top level of a file: its declarations, imports and exports."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tephra.imports.javascript.facts import (
    ALL,
    DEFAULT,
    WHOLE,
    Declaration,
    Form,
    Item,
    Link,
    Meaning,
    Module,
    Role,
)
from tephra.imports.javascript.reading.calls import require_link, required, specifier
from tephra.imports.javascript.reading.nodes import (
    NAMED,
    VARIABLES,
    child,
    declared_name,
    name_in,
    parts,
    span,
    targets,
    text,
)
from tephra.text.change import Span

if TYPE_CHECKING:
    from tree_sitter import Node

_EXPORTS = re.compile(r"module\.exports|(?:module\.)?exports\.([\w$]+)")
_TYPES = ("interface_declaration", "type_alias_declaration")


def read_statements(module: Module, root: Node) -> None:
    for node in parts(root):
        if node.type in ("hash_bang_line", "empty_statement"):
            continue
        inner = parts(node)[0] if node.type == "expression_statement" else node
        if inner.type == "string" and not module.statements:
            module.directives.append(span(node))
            continue
        module.statements.append(span(node))
        module.has_esm_syntax |= node.type in ("import_statement", "export_statement")
        if node.type == "import_statement":
            _read_import(module, node)
        elif node.type == "export_statement":
            _read_export(module, node)
        elif source := required(module, inner):
            module.links.append(Link(Form.REQUIRE, span(node), specifier=source))
        elif inner.type == "assignment_expression":
            _read_assignment(module, node, inner)
        elif inner.type in (*NAMED, *VARIABLES, "ambient_declaration"):
            _read_declaration(module, node, inner)
        else:
            module.effects.append(span(node))
    module.specifiers += [link.specifier for link in module.links if link.specifier]


def _read_import(module: Module, node: Node) -> None:
    type_only = bool(child(node, "type"))
    equals = child(node, "import_require_clause")
    if not (string := (equals or node).child_by_field_name("source")):
        return
    items: list[Item] = []
    braces = None
    for part in parts(equals)[:1] or parts(child(node, "import_clause")):
        if part.type == "named_imports":
            braces = span(part)
            items += _listed(module, part, type_only)
        else:
            name = DEFAULT if part.type == "identifier" and not equals else ALL
            alias = text(module, child(part, "identifier") or part)
            items.append(Item(name, alias, span(part), type_only))
    form = Form.IMPORT_EQUALS if equals else Form.IMPORT
    attributes = text(module, child(node, "import_attribute"))
    source = specifier(module, string, Role.LINK)
    module.links.append(
        Link(form, span(node), tuple(items), source, braces, type_only, attributes=attributes)
    )


def _read_export(module: Module, node: Node) -> None:
    type_only = bool(re.match(r"export\s+type\s*[{*]", text(module, node)))
    string, clause = node.child_by_field_name("source"), child(node, "export_clause")
    value = node.child_by_field_name("value") or (parts(node)[0] if child(node, "=") else None)
    if declaration := node.child_by_field_name("declaration"):
        _read_declaration(module, node, declaration)
    elif string or clause:
        star = child(node, "namespace_export")
        alias = name_in(module, star.children[-1]) if star else ALL
        everything = [Item(ALL, alias, span(node), type_only)]
        items = tuple(_listed(module, clause, type_only) if clause else everything)
        source = specifier(module, string, Role.LINK) if string else None
        form = Form.REEXPORT if string else Form.EXPORT
        braces = span(clause) if clause else None
        module.links.append(Link(form, span(node), items, source, braces, type_only))
    elif value and child(node, "="):
        module.links.append(_whole_export(module, node, value))
    elif value and value.type == "identifier":
        item = Item(text(module, value), DEFAULT, span(value))
        module.links.append(Link(Form.EXPORT, span(node), (item,)))
    elif value:
        module.declarations.append(Declaration(DEFAULT, DEFAULT, Meaning.ANY, span(node), DEFAULT))


def _listed(module: Module, braces: Node, type_only: bool) -> Iterator[Item]:
    for part in parts(braces):
        name = name_in(module, part.child_by_field_name("name"))
        alias = name_in(module, part.child_by_field_name("alias")) or name
        yield Item(name, alias, span(part), type_only or bool(child(part, "type")))


def _read_assignment(module: Module, statement: Node, assignment: Node) -> None:
    """CommonJS's exports, and any other assignment."""
    target = _EXPORTS.fullmatch(text(module, assignment.child_by_field_name("left")))
    value = assignment.child_by_field_name("right")
    # As in `module.exports = exports = a`.
    while value and value.type == "assignment_expression":
        left = text(module, value.children[0])
        if left not in ("exports", "module.exports"):
            break
        target, value = _EXPORTS.fullmatch("module.exports"), value.child_by_field_name("right")
    if not target or not value:
        module.effects.append(span(statement))
    elif not (alias := target[1]):
        module.links.append(_whole_export(module, statement, value))
    elif value.type == "identifier":
        item = Item(text(module, value), alias, span(value))
        module.links.append(Link(Form.EXPORTS, span(statement), (item,)))
    else:
        module.declarations.append(
            Declaration(f"exports.{alias}", "exports", Meaning.VALUE, span(statement), alias)
        )


def _whole_export(module: Module, statement: Node, value: Node) -> Link:
    def name(node: Node) -> str:
        named = node.type in ("identifier", "shorthand_property_identifier")
        return text(module, node) if named else ""

    if value.type != "object":
        return Link(Form.EXPORTS, span(statement), (Item(name(value), WHOLE, span(value)),))
    items = []
    for part in parts(value):
        key = part.child_by_field_name("key") or part.child_by_field_name("name") or part
        local = name(part.child_by_field_name("value") or part)
        items.append(Item(local, name_in(module, key), span(part)))
    return Link(Form.EXPORTS, span(statement), tuple(items), braces=span(value))


def _read_declaration(module: Module, statement: Node, node: Node) -> None:
    exported, default = statement.type == "export_statement", child(statement, DEFAULT)
    first = next(one for one in node.children if one.type not in ("decorator", "comment"))
    modifier = Span(first.start_byte, first.start_byte)
    if default and default.next_sibling:
        modifier = Span(default.start_byte, default.next_sibling.start_byte)
    if node.type == "ambient_declaration":
        node = parts(node)[0]

    def declare(identifier: Node, keyword: str, meaning: Meaning) -> None:
        name = text(module, identifier)
        alias = DEFAULT if default else name if exported else None
        declaration = Declaration(name, keyword, meaning, span(statement), alias, modifier)
        module.declarations.append(declaration)

    if node.type in VARIABLES:
        for declarator in parts(node):
            if not exported and (link := require_link(module, node, declarator)):
                module.links.append(link)
            else:
                for target in targets(declarator.child_by_field_name("name")):
                    declare(target, text(module, node.children[0]), Meaning.VALUE)
    elif node.type in NAMED and (identifier := declared_name(node)):
        keyword, meaning = NAMED[node.type]
        only_types = keyword == "namespace" and _holds_only_types(node)
        declare(identifier, keyword, Meaning.NAMESPACE if only_types else meaning)


def _holds_only_types(namespace: Node) -> bool:
    members = parts(namespace.child_by_field_name("body"))
    return all((one.child_by_field_name("declaration") or one).type in _TYPES for one in members)
