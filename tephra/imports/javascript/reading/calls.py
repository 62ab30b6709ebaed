"""Reads the calls that name a module: `require()`, `import()` and their like."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tephra.imports.javascript.facts import ALL, Form, Item, Link, Module, Role, Specifier
from tephra.imports.javascript.reading.nodes import FUNCTION_VALUES, name_in, parts, span, text
from tephra.text.change import Span

if TYPE_CHECKING:
    from tree_sitter import Node

_MENTIONS = re.compile(
    r"(require|import\.meta)\.resolve|proxyquire"
    r"|(jest|vi)\.(\w*[mM]ock\w*|requireActual|importActual)"
)
_SCOPES = ("statement_block", "program", *FUNCTION_VALUES)


def specifier(module: Module, string: Node, role: Role) -> Specifier:
    inside = Span(string.start_byte + 1, string.end_byte - 1)
    return Specifier(module.text[inside.start : inside.end], inside, role)


def read_call(module: Module, call: Node, callee: Node) -> None:
    """Notes the specifier of a call that is not part of a top-level link."""
    name = text(module, callee) if callee.end_byte - callee.start_byte < 30 else ""
    loads = name in ("require", "import")
    if not (loads or name == "URL" or _MENTIONS.fullmatch(name)):
        return
    arguments = parts(call.child_by_field_name("arguments"))
    if not arguments:
        return
    first = arguments[0]
    if not _is_literal(first):
        if loads and (start := re.match(r"""['"`](\.[^'"`$]*)""", text(module, first))):
            module.specifiers.append(Specifier(start[1], span(first), Role.PREFIX))
    elif name == "URL":
        if text(module, arguments[-1]) == "import.meta.url":
            module.specifiers.append(specifier(module, first, Role.PATH))
    elif not loads:
        module.specifiers.append(specifier(module, first, Role.MENTION))
    else:
        _read_load(module, call, specifier(module, first, Role.CALL), name == "import")


def require_link(module: Module, statement: Node, declarator: Node) -> Link | None:
    """Reads `const a = require('m')`. `a` may be a pattern, or a member may follow the call."""
    target, value = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
    name = ALL
    if value and value.type == "member_expression":
        name = text(module, value.child_by_field_name("property"))
        value = value.child_by_field_name("object")
    if not target or not (source := required(module, value)):
        return None
    if target.type == "identifier":
        item = Item(name, text(module, target), span(target))
        return _link(module, Form.REQUIRE, statement, declarator, (item,), source, None)
    if name == ALL and (items := _destructured(module, target)):
        return _link(module, Form.REQUIRE, statement, declarator, items, source, span(target))
    return None


def required(module: Module, node: Node | None) -> Specifier | None:
    if not node or node.type != "call_expression":
        return None
    arguments = parts(node.child_by_field_name("arguments"))
    if text(module, node.children[0]) != "require" or len(arguments) != 1:
        return None
    return specifier(module, arguments[0], Role.LINK) if _is_literal(arguments[0]) else None


def _read_load(module: Module, call: Node, source: Specifier, promised: bool) -> None:
    result = call
    while result.parent and result.parent.type in ("await_expression", "parenthesized_expression"):
        result = result.parent
    names = _names_asked(module, result, promised)
    source = Specifier(source.text, source.span, Role.CALL, names)
    module.specifiers.append(source)
    declarator = result.parent
    if not declarator or declarator.type != "variable_declarator" or not declarator.parent:
        return
    pattern, block = declarator.children[0], declarator.parent.parent
    if block and block.type in _SCOPES and (items := _destructured(module, pattern)):
        form = Form.AWAIT_IMPORT if promised else Form.REQUIRE
        link = _link(module, form, declarator.parent, declarator, items, source, span(pattern))
        module.inner_links.append(link)


def _names_asked(module: Module, result: Node, promised: bool) -> frozenset[str] | None:
    user = result.parent
    if user and user.type == "expression_statement":
        return frozenset()
    if user and user.type == "variable_declarator":
        return _names_taken(module, user.children[0])
    if not user or user.type != "member_expression":
        return None
    member = text(module, user.child_by_field_name("property"))
    if not promised or member not in ("then", "catch", "finally"):
        return frozenset([member])
    callbacks = parts(user.parent and user.parent.child_by_field_name("arguments"))
    if member != "then" or not callbacks or callbacks[0].type not in FUNCTION_VALUES:
        return None
    lone = callbacks[0].child_by_field_name("parameter")
    listed = [lone] if lone else parts(callbacks[0].child_by_field_name("parameters"))
    if not listed:
        return frozenset()
    return _names_taken(module, listed[0].child_by_field_name("pattern") or listed[0])


def _names_taken(module: Module, pattern: Node) -> frozenset[str] | None:
    """The members that are read from the value bound to a pattern, or None if that is unknown."""
    if pattern.type != "identifier":
        items = _destructured(module, pattern)
        return frozenset(item.name for item in items) if items else None
    scope = pattern
    while scope.parent and scope.type not in _SCOPES:
        scope = scope.parent
    name, members, pending = text(module, pattern), set(), [scope]
    while pending:
        node = pending.pop()
        pending += node.named_children
        is_name = node.type in ("identifier", "shorthand_property_identifier")
        if is_name and node != pattern and text(module, node) == name:
            if not node.parent or node.parent.type != "member_expression":
                return None
            members.add(text(module, node.parent.child_by_field_name("property")))
    return frozenset(members)


def _destructured(module: Module, pattern: Node) -> tuple[Item, ...] | None:
    """The items of a pattern that does no more than an import's braces can."""
    if pattern.type != "object_pattern":
        return None
    items = []
    for part in parts(pattern):
        key, value = part.child_by_field_name("key"), part.child_by_field_name("value")
        if part.type == "shorthand_property_identifier_pattern":
            items.append(Item(text(module, part), text(module, part), span(part)))
        elif key and value and key.type != "computed_property_name" and value.type == "identifier":
            items.append(Item(name_in(module, key), text(module, value), span(part)))
        else:
            return None
    return tuple(items)


def _link(
    module: Module,
    form: Form,
    statement: Node,
    declarator: Node,
    items: tuple[Item, ...],
    source: Specifier,
    braces: Span | None,
) -> Link:
    return Link(
        form,
        span(statement),
        items,
        source,
        braces,
        keyword=text(module, statement.children[0]),
        declarator=span(declarator),
        declarators=tuple(map(span, parts(statement))),
    )


def _is_literal(node: Node) -> bool:
    if node.type == "template_string":
        return all(part.type == "string_fragment" for part in node.named_children)
    return node.type == "string"
