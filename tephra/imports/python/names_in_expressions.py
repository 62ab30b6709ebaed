"""Finds the names that expressions and patterns read and bind. `scopes.py` adds the statements."""

from __future__ import annotations

import re
import typing
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import TYPE_CHECKING, Literal, NamedTuple

from tephra.imports.python.facts import Alias, Binding, Block, Module, Role, Scope, Use, When
from tephra.imports.python.parsing import parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_GENERICS = frozenset([*typing.__all__, "list", "dict", "set", "frozenset", "tuple", "type"])
_TYPE_VARIABLES = ("TypeVar", "ParamSpec", "TypeVarTuple", "NewType")
_IN_QUOTED_TYPE = re.compile(r"((?:\w+\.)*Literal)\[[^\]]*\]|(?<![\w.])([^\W\d]\w*(?:\.\w+)*)")
_GROUPS = frozenset(
    [
        *("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "list_splat"),
        *("expression_list", "tuple", "list", "parenthesized_expression", "as_pattern_target"),
        "dictionary_splat_pattern",
    ]
)


class Place(NamedTuple):
    """The context of a node: its scope, when it runs, and whether it is part of a type."""

    scope: Scope
    role: Role = Role.VALUE
    when: When = When.LOAD
    block: Block | None = None
    # Under `if TYPE_CHECKING:`.
    typed: bool = False
    # A string here is a type in quotes.
    quotes: bool = False

    def inside(self, scope: Scope) -> Place:
        return self._replace(scope=scope)

    @property
    def plain(self) -> Place:
        return self._replace(quotes=False) if self.quotes else self


class ExpressionWalker:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.handlers: dict[str, Callable[[Node, Place], None]] = {
            "identifier": self.read,
            "attribute": self.read,
            "call": self._call,
            "keyword_argument": lambda node, place: self.field(node, "value", place),
            "subscript": self._subscript,
            "generic_type": self._subscript,
            "member_type": lambda node, place: self.visit(parts_of(node)[:1], place),
            "string": self._string,
            "lambda": self._lambda,
            "named_expression": self._walrus,
            "as_pattern": self._as,
            "case_pattern": self._pattern,
            "list_comprehension": self._comprehension,
            "set_comprehension": self._comprehension,
            "dictionary_comprehension": self._comprehension,
            "generator_expression": self._comprehension,
        }

    def text(self, node: Node) -> str:
        return self.module.text[node.start_byte : node.end_byte]

    def visit(self, nodes: Iterable[Node], place: Place) -> None:
        waiting = list(nodes)[::-1]
        while waiting:
            node = waiting.pop()
            if handler := self.handlers.get(node.type):
                handler(node, place)
            else:
                waiting += node.named_children[::-1]

    def field(self, node: Node, name: str, place: Place) -> None:
        self.visit(node.children_by_field_name(name), place)

    def bind(self, name: str, start: int, end: int, at: Place, alias: Alias | None = None) -> None:
        scope, declared = at.scope, at.scope.declared.get(name)
        if declared == "nonlocal":
            return
        owner = scope.top if declared else scope
        owner.names.setdefault(name, end)
        binding = Binding(name, start, end, owner, at.typed, alias, owner is not scope)
        self.module.bindings.append(binding)

    def assign(self, targets: Iterable[Node], end: int, place: Place) -> None:
        for target in targets:
            if target.type == "identifier":
                self.bind(self.text(target), target.start_byte, end, place)
            elif target.type in _GROUPS:
                self.assign(target.named_children, end, place)
            elif target.type == "attribute":
                self.mark_changed(target)
                self.read(target, place, "store")
            else:
                self.mark_changed(target)
                self.visit([target], place)

    def mark_changed(self, node: Node) -> None:
        """Of `a.b[0]`, it is `a` that changes."""
        if node.type in ("attribute", "subscript"):
            self.module.changed.add(node.start_byte)

    def read(
        self, node: Node, place: Place, action: Literal["read", "call", "store"] = "read"
    ) -> None:
        parts = []
        while node.type == "attribute":
            node, *_, attribute = node.named_children
            parts.append(attribute)
        if node.type == "identifier":
            self._use([node, *reversed(parts)], place, action)
        else:
            self.visit([node], place.plain)

    def parameters(self, node: Node, outer: Place, inner: Place) -> list[Node]:
        """Binds a function's parameters and reads their defaults. Returns their annotations."""
        lists = node.children_by_field_name("parameters")
        parameters = [parameter for one in lists for parameter in parts_of(one)]
        for parameter in parameters:
            named = parameter.type.endswith("_parameter")
            self.assign(parameter.named_children[:1] if named else [parameter], 0, inner)
            self.field(parameter, "value", outer)
        return [kind for one in parameters for kind in one.children_by_field_name("type")]

    def _use(
        self, parts: list[Node], at: Place, action: Literal["read", "call", "store"] = "read"
    ) -> None:
        path, ends = tuple(map(self.text, parts)), tuple(part.end_byte for part in parts)
        use = Use(path, parts[0].start_byte, ends, at.scope, at.role, at.when, action)
        self.module.uses.append(use)

    def _last_name(self, node: Node) -> str:
        return self.text(node.child_by_field_name("attribute") or node)

    def _call(self, node: Node, place: Place) -> None:
        function, *_, arguments = node.named_children
        self.read(function, place, "call")
        name = self._last_name(function)
        if arguments.type == "argument_list" and (name == "cast" or name in _TYPE_VARIABLES):
            for index, argument in enumerate(parts_of(arguments)):
                self.visit([argument], place._replace(quotes=(index == 0) == (name == "cast")))
        else:
            self.visit([arguments], place.plain)

    def _subscript(self, node: Node, place: Place) -> None:
        head, *items = parts_of(node)
        self.visit([head], place)
        if node.type == "generic_type":
            items = parts_of(items[0])
        name = self._last_name(head)
        if name == "Literal":
            self.visit(items, place.plain)
        elif name in _GENERICS:
            types = 1 if name == "Annotated" else len(items)
            self.visit(items[:types], place._replace(quotes=True))
            self.visit(items[types:], place.plain)
        else:
            self.visit(items, place)

    def _string(self, node: Node, place: Place) -> None:
        for part in node.named_children:
            if part.type == "interpolation":
                self.visit([part], place.plain)
            elif place.quotes and part.type == "string_content":
                self._quoted_type(part, place)

    def _quoted_type(self, node: Node, place: Place) -> None:
        role = Role.ANNOTATION if place.scope.kind == "class" else Role.TYPE
        role = min(role, place.role)
        for match in _IN_QUOTED_TYPE.finditer(self.module.text, node.start_byte, node.end_byte):
            path = tuple((match[1] or match[2]).split("."))
            ends = accumulate((len(part) + 1 for part in path), initial=match.start() - 1)
            use = Use(path, match.start(), tuple(ends)[1:], place.scope, role, When.LATER, "read")
            self.module.uses.append(use)

    def _lambda(self, node: Node, place: Place) -> None:
        inner = place._replace(scope=Scope("function", place.scope), when=When.LATER, quotes=False)
        self.parameters(node, place, inner)
        self.field(node, "body", inner)

    def _comprehension(self, node: Node, place: Place) -> None:
        inner = place.inside(Scope("comprehension", place.scope))
        for part in node.named_children:
            if part.type == "for_in_clause":
                self.assign(part.children_by_field_name("left"), 0, inner)
                # Only the first iterable is read outside.
                self.field(part, "right", place)
                place = inner
            else:
                self.visit([part], inner)

    def _walrus(self, node: Node, place: Place) -> None:
        self.field(node, "value", place)
        while place.scope.kind == "comprehension" and place.scope.parent:
            place = place.inside(place.scope.parent)
        self.assign(node.children_by_field_name("name"), node.end_byte, place)

    def _as(self, node: Node, place: Place) -> None:
        value, *targets = parts_of(node)
        self.visit([value], place)
        self.assign(targets, node.end_byte, place)

    def _pattern(self, node: Node, place: Place) -> None:
        parts = parts_of(node)
        if node.type == "identifier":
            self.assign([node], node.end_byte, place)
        elif node.type == "dotted_name" and len(parts) > 1:
            self._use(parts, place)
        elif node.type == "class_pattern":
            self._use(parts_of(parts[0]), place)
        elif node.type != "keyword_pattern":
            for part in parts:
                self._pattern(part, place)
        if node.type in ("class_pattern", "keyword_pattern"):
            for part in parts[1:]:
                self._pattern(part, place)
