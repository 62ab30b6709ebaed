"""Walks a file's scopes, to find the uses of names that no inner scope binds."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from tephra.imports.javascript.facts import (
    Declaration,
    Meaning,
    Module,
    Reference,
    Role,
    Scope,
    Specifier,
    When,
    within,
)
from tephra.imports.javascript.reading import calls
from tephra.imports.javascript.reading.comments import read_comment
from tephra.imports.javascript.reading.nodes import (
    FUNCTION_VALUES,
    NAMED,
    child,
    declared_name,
    parts,
    span,
    targets,
    text,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTIONS = (
    *FUNCTION_VALUES,
    *("function_declaration", "generator_function_declaration", "method_definition"),
    *("function_signature", "method_signature", "abstract_method_signature"),
    *("call_signature", "construct_signature", "function_type", "constructor_type"),
)
_TYPES = (
    *("type_annotation", "type_arguments", "type_parameters", "type_query", "implements_clause"),
    *("type_predicate_annotation", "asserts_annotation", "object_type"),
)
_BLOCKS = ("statement_block", "for_statement", "switch_body", "class_static_block")
_CALLS = ("call_expression", "new_expression", "arguments", "decorator")
_QUALIFIED = ("member_expression", "nested_identifier", "nested_type_identifier")


class _Place(NamedTuple):
    scope: Scope
    when: When
    # In a class that has decorators.
    decorated: bool = False
    # The scope of the nearest conditional type, where `infer` binds.
    condition: Scope | None = None

    def inner(self, is_function: bool = False) -> _Place:
        return self._replace(scope=Scope(self.scope, is_function))

    def at(self, when: When) -> _Place:
        return self if self.when is When.NEVER else self._replace(when=when)


def read_references(module: Module, root: Node, documented: bool) -> None:
    """`documented` says that JSDoc comments hold the file's types."""
    _Walk(module, documented).run(root)


class _Walk:
    def __init__(self, module: Module, documented: bool) -> None:
        self.module, self.documented = module, documented
        self.pending: list[tuple[Node, _Place]] = []
        self.found: list[Reference] = []
        # The start offsets of the names that are being declared, and of those being assigned.
        self.declaring: set[int] = set()
        self.assigned: set[int] = set()
        self.linked = {specifier.span.start - 1 for specifier in module.specifiers}

    def run(self, root: Node) -> None:
        # A stack in place of recursion, as a chain of operators can be thousands of nodes deep.
        self.descend(root, _Place(Scope(None, is_function=True), When.NOW))
        while self.pending:
            node, place = self.pending.pop()
            _VISITS.get(node.type, _Walk.descend)(self, node, place)
        # Declarations are hoisted, so a name can be looked up only once all are known.
        self.module.references = sorted(
            (one for one in self.found if not one.scope.shadows(one.name, one.meaning)),
            key=lambda reference: reference.span,
        )
        self.module.names.update(self.module.imported)

    def descend(self, node: Node, place: _Place) -> None:
        self.pending += [(one, place) for one in reversed(node.named_children)]

    def bind(self, names: Iterable[Node | None], scope: Scope, meaning: Meaning) -> None:
        for node in filter(None, names):
            self.declaring.add(node.start_byte)
            self.module.names.add(name := text(self.module, node))
            scope.bind(name, meaning)

    def name(self, node: Node, place: _Place) -> None:
        if node.start_byte in self.declaring or not (parent := node.parent):
            return
        name = text(self.module, node)
        # A lowercase JSX tag, such as `div`, is a built-in element and refers to no name.
        if parent.type.startswith("jsx_") and parent.type != "jsx_expression" and name[0].islower():
            return
        meaning, when = Meaning.VALUE, place.when
        outer = node
        while outer.parent and outer.parent.type in _QUALIFIED:
            outer = outer.parent
        if node.type == "type_identifier":
            if parent.type == "nested_type_identifier":
                return
            meaning, when = Meaning.TYPE, When.NEVER
        elif outer.type == "nested_type_identifier":
            meaning, when = Meaning.NAMESPACE, When.NEVER
        elif parent.type in ("export_specifier", "export_statement"):
            meaning = Meaning.ANY
        reference = Reference(name, span(node), meaning, when, place.scope)
        if parent.type in _QUALIFIED:
            reference.member = text(self.module, parent.children[-1])
            reference.member_end = parent.end_byte
        reference.assigns = node.start_byte in self.assigned
        reference.may_run = bool(outer.parent and outer.parent.type in _CALLS)
        reference.shorthand = node.type.startswith("shorthand")
        reference.decorated = place.decorated and when is When.NEVER
        self.found.append(reference)

    def block(self, node: Node, place: _Place) -> None:
        self.descend(node, place.inner())

    def type(self, node: Node, place: _Place) -> None:
        self.descend(node, place.at(When.NEVER))

    def declaration(self, node: Node, place: _Place) -> None:
        keyword, meaning = NAMED[node.type]
        self.bind([declared_name(node)], place.scope, meaning)
        inner = place.inner(is_function=True)
        if keyword == "enum":
            members = parts(node.child_by_field_name("body"))
            self.bind([m.child_by_field_name("name") or m for m in members], inner.scope, meaning)
        elif keyword == "namespace" and (string := child(node, "string")):
            self.module.specifiers.append(calls.specifier(self.module, string, Role.MENTION))
        self.descend(node, inner.at(When.NEVER) if keyword in ("type", "interface") else inner)

    def function(self, node: Node, place: _Place) -> None:
        inner = place.inner(is_function=True).at(_when_called(node, place.when))
        name = node.child_by_field_name("name")
        if node.type in NAMED or node.type in FUNCTION_VALUES:
            self.bind([name], (place if node.type in NAMED else inner).scope, Meaning.VALUE)
        for field in ("parameter", "parameters"):
            self.bind(targets(node.child_by_field_name(field)), inner.scope, Meaning.VALUE)
        for part in reversed(node.named_children):
            outside = part.type in ("computed_property_name", "decorator")
            self.pending.append((part, place if outside else inner))

    def class_(self, node: Node, place: _Place) -> None:
        inner = place.inner()
        scope = (place if node.type in NAMED else inner).scope
        self.bind([node.child_by_field_name("name")], scope, Meaning.VALUE | Meaning.TYPE)
        whole = node.parent if node.parent and node.parent.type == "export_statement" else node
        decorated = bool(re.search(r"(?m)(?:^|\()\s*@\w", text(self.module, whole)))
        self.descend(node, inner._replace(decorated=decorated))

    def field(self, node: Node, place: _Place) -> None:
        value = None if child(node, "static") else node.child_by_field_name("value")
        for part in reversed(node.named_children):
            self.pending.append((part, place.at(When.LATER) if part == value else place))

    def variables(self, node: Node, place: _Place) -> None:
        for declarator in parts(node):
            self.declare(declarator.child_by_field_name("name"), node.children[0].type, place)
        self.descend(node, place)

    def declare(self, pattern: Node | None, keyword: str, place: _Place) -> None:
        scope = place.scope
        while keyword == "var" and scope.parent and not scope.is_function:
            scope = scope.parent
        self.bind(targets(pattern), scope, Meaning.VALUE)
        if pattern and scope is not place.scope and not scope.parent:
            # A `var` in a top-level block belongs to the module.
            statement = next(one for one in self.module.statements if within(span(pattern), [one]))
            self.module.declarations += [
                Declaration(text(self.module, name), keyword, Meaning.VALUE, statement)
                for name in targets(pattern)
            ]

    def loop(self, node: Node, place: _Place) -> None:
        inner = place.inner()
        if keyword := node.child_by_field_name("kind"):
            self.declare(node.child_by_field_name("left"), keyword.type, inner)
            self.descend(node, inner)
        else:
            self.assignment(node, inner)

    def catch(self, node: Node, place: _Place) -> None:
        inner = place.inner()
        self.bind(targets(node.child_by_field_name("parameter")), inner.scope, Meaning.VALUE)
        self.descend(node, inner)

    def assignment(self, node: Node, place: _Place) -> None:
        target = node.child_by_field_name("left") or node.child_by_field_name("argument")
        self.assigned.update(name.start_byte for name in targets(target))
        self.descend(node, place)

    def type_variable(self, node: Node, place: _Place) -> None:
        scope = place.condition if node.type == "infer_type" else None
        self.bind(parts(node)[:1], scope or place.scope, Meaning.TYPE)
        self.type(node, place)

    def conditional_type(self, node: Node, place: _Place) -> None:
        # What `infer` binds is seen only where the condition holds.
        scope, seeing = Scope(place.scope), parts(node)[1:3]
        inner = place._replace(scope=scope, condition=scope)
        self.pending += [(part, inner if part in seeing else place) for part in parts(node)]

    def labels(self, node: Node, place: _Place) -> None:
        """Tuples and index signatures may name their parts, which binds nothing."""
        for part in parts(node) if node.type == "tuple_type" else [node]:
            if part.type in ("required_parameter", "optional_parameter", "index_signature"):
                names = targets(part.child_by_field_name("name"))
                self.declaring.update(name.start_byte for name in names)
        self.type(node, place.inner())

    def call(self, node: Node, place: _Place) -> None:
        arguments = parts(node.child_by_field_name("arguments"))
        if arguments and arguments[0].start_byte not in self.linked:
            calls.read_call(self.module, node, parts(node)[0])
        self.descend(node, place)

    def export(self, node: Node, place: _Place) -> None:
        if clause := child(node, "export_clause"):
            erased = bool(child(node, "type"))
            for part in [] if node.child_by_field_name("source") else parts(clause):
                inner = place.at(When.NEVER) if erased or child(part, "type") else place
                self.pending += [(name, inner) for name in parts(part)[:1]]
        elif not node.child_by_field_name("source") and not child(node, "namespace"):
            self.descend(node, place)

    def element(self, node: Node, place: _Place) -> None:
        self.module.jsx.append(span(node))
        self.descend(node, place)

    def comment(self, node: Node, place: _Place) -> None:
        for found in read_comment(self.module, span(node), place.scope, self.documented):
            if isinstance(found, Specifier):
                self.module.specifiers.append(found)
            else:
                self.found.append(found)


def _when_called(function: Node, around: When) -> When:
    parent = function.parent
    while parent and parent.type == "parenthesized_expression":
        parent = parent.parent
    if around is When.LATER or not parent:
        return When.LATER
    if parent.type in ("call_expression", "new_expression"):
        return around
    # The methods of an object that a call is given may be run as a callback may.
    while parent.parent and parent.type in ("pair", "object", "array"):
        parent = parent.parent
    return When.PERHAPS if parent.type in ("arguments", "member_expression") else When.LATER


_Visit = Callable[[_Walk, "Node", _Place], None]
_KINDS: list[tuple[Iterable[str], _Visit]] = [
    (("identifier", "type_identifier", "shorthand_property_identifier"), _Walk.name),
    (("shorthand_property_identifier_pattern",), _Walk.name),
    (NAMED, _Walk.declaration),
    (_FUNCTIONS, _Walk.function),
    (("class", "class_declaration", "abstract_class_declaration"), _Walk.class_),
    (("field_definition", "public_field_definition"), _Walk.field),
    (_BLOCKS, _Walk.block),
    (_TYPES, _Walk.type),
    (("lexical_declaration", "variable_declaration", "using_declaration"), _Walk.variables),
    (("for_in_statement",), _Walk.loop),
    (("catch_clause",), _Walk.catch),
    (("assignment_expression", "augmented_assignment_expression"), _Walk.assignment),
    (("update_expression",), _Walk.assignment),
    (("type_parameter", "infer_type", "mapped_type_clause"), _Walk.type_variable),
    (("conditional_type",), _Walk.conditional_type),
    (("tuple_type", "index_signature"), _Walk.labels),
    (("call_expression", "new_expression"), _Walk.call),
    (("export_statement",), _Walk.export),
    (("jsx_opening_element", "jsx_self_closing_element"), _Walk.element),
    (("comment",), _Walk.comment),
    (("import_statement", "string", "jsx_namespace_name"), lambda *_: None),
]
_VISITS = {kind: visit for kinds, visit in _KINDS for kind in kinds}
