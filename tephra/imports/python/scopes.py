"""Reads a file's scopes: which names each statement binds, and which it uses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import TYPE_CHECKING

from tephra.imports.python.facts import Alias, Block, Import, Module, Role, Scope, Use, When
from tephra.imports.python.names_in_expressions import ExpressionWalker, Place
from tephra.imports.python.parsing import (
    IMPORTS,
    first_error,
    parts_of,
    span_of,
    statements_of,
    tree_of,
)
from tephra.syntax.trees import Unparsable
from tephra.syntax.workers import isolated
from tephra.text.change import Span

if TYPE_CHECKING:
    from tree_sitter import Node

_TYPE_CHECKING = re.compile(r"(\w+\.)?TYPE_CHECKING")
_NAME_IN_STRING = re.compile(r"""(?<={)[^\W\d]\w*(?=[}!:])|(?<=globals\(\)\[["'])\w+(?=["'])""")
_MAIN = re.compile(r"""__name__\s*==\s*["']__main__["']""")


class Depth(Enum):
    """How much of a file to read. Reading takes most of a move's time."""

    # Only the statements that hold an import.
    IMPORTS = auto()
    # All but the bodies of the functions that import nothing.
    OUTLINE = auto()
    WHOLE = auto()


@isolated
def analyse(text: str, depth: Depth = Depth.WHOLE) -> Module:
    try:
        root = tree_of(text)
        module = Module(text, first_error(root))
        if module.error is None:
            module.statements += statements_of(root, text)
            _Walker(module, depth).statements(parts_of(root), Place(module.top))
            module.uses += list(_uses_by_string(module))
    except Unparsable as reason:
        return Module(text, 0, reason.limit)
    except RecursionError:
        return Module(text, 0, "depth")
    return module


def _uses_by_string(module: Module) -> Iterator[Use]:
    """The names in `"{host}".format(**globals())` and `globals()["host"]`."""
    for use in module.uses:
        if use.name == "globals":
            span = module.statement_at(use.start).span
            for match in _NAME_IN_STRING.finditer(module.text, *span):
                found = use._replace(path=(match[0],), start=match.start(), ends=(match.end(),))
                yield found._replace(scope=module.top, action="read")


class _Walker(ExpressionWalker):
    def __init__(self, module: Module, depth: Depth) -> None:
        super().__init__(module)
        self._depth = depth
        self._postponed = False
        self.handlers |= dict.fromkeys(IMPORTS, self._import) | {
            "block": self._block,
            "if_statement": self._if,
            "for_statement": self._for,
            "function_definition": self._function,
            "class_definition": self._class,
            "decorator": lambda node, place: self.read(parts_of(node)[0], place, "call"),
            "type_alias_statement": self._type_alias,
            "expression_statement": self._expression_statement,
            "assignment": self._assignment,
            "augmented_assignment": self._update,
            "delete_statement": self._update,
            "global_statement": self._declaration,
            "nonlocal_statement": self._declaration,
        }

    def statements(self, nodes: list[Node], place: Place) -> None:
        self.visit(filter(self._imports, nodes) if self._depth is Depth.IMPORTS else nodes, place)

    def _imports(self, node: Node) -> bool:
        return self.module.text.find("import", node.start_byte, node.end_byte) >= 0

    def _import(self, node: Node, place: Place) -> None:
        source = None if node.type == "import_statement" else node.children[1]
        if node.type == "import_from_statement":
            source = node.child_by_field_name("module_name")
        module = source and self._dotted(source)
        when = When.LATER if self.text(node).startswith("lazy") else place.when
        span, module_span = span_of(node), span_of(source or node)
        statement = Import(span, module, module_span, place.scope, place.block, place.typed, when)
        self.module.imports.append(statement)
        for entry in node.children_by_field_name("name") or parts_of(node)[-1:]:
            name, asname = entry.child_by_field_name("name"), entry.child_by_field_name("alias")
            written = self._dotted(name or entry), asname and self.text(asname)
            alias = Alias(statement, span_of(entry), *written)
            statement.aliases.append(alias)
            if module == "__future__":
                self._postponed |= alias.name == "annotations"
            elif alias.name != "*":
                self.bind(alias.bound, entry.start_byte, span.end, place, alias)

    def _dotted(self, node: Node) -> str:
        return re.sub(r"[\s\\]", "", self.text(node))

    def _block(self, node: Node, place: Place, only_types: bool = False) -> None:
        statements, owner = parts_of(node), node.parent or node
        block = Block(span_of(node), len(statements), span_of(owner), only_types)
        self.statements(statements, place._replace(block=block))

    def _if(self, node: Node, place: Place) -> None:
        condition, body, *others = parts_of(node)
        self.visit([condition], place)
        if _TYPE_CHECKING.fullmatch(self.text(condition)):
            typed = place._replace(typed=True, role=Role.TYPE, when=When.LATER)
            self._block(body, typed, only_types=not others)
        elif place.when is When.LOAD and _MAIN.fullmatch(self.text(condition)):
            self._block(body, place._replace(when=When.SCRIPT))
        else:
            self._block(body, place)
        self.visit(others, place)

    def _for(self, node: Node, place: Place) -> None:
        target, *others = parts_of(node)
        self.assign([target], target.end_byte, place)
        self.visit(others, place)

    def _function(self, node: Node, place: Place) -> None:
        self.assign(node.children_by_field_name("name"), node.end_byte, place)
        generic = self._type_parameters(node.child_by_field_name("type_parameters"), place)
        inner = place._replace(scope=Scope("function", generic.scope), when=When.LATER)
        annotations = self.parameters(node, place, inner)
        for annotation in annotations + node.children_by_field_name("return_type"):
            self._annotation(annotation, generic, evaluated=not self._postponed)
        if self._depth is Depth.WHOLE or self._imports(node):
            self.field(node, "body", inner)

    def _class(self, node: Node, place: Place) -> None:
        generic = self._type_parameters(node.child_by_field_name("type_parameters"), place)
        self.field(node, "superclasses", generic)
        self.field(node, "body", place.inside(Scope("class", generic.scope)))
        self.assign(node.children_by_field_name("name"), node.end_byte, place)

    def _type_parameters(self, node: Node | None, place: Place) -> Place:
        if not node:
            return place
        inner = place.inside(Scope("type parameters", place.scope))
        for part in parts_of(node):
            before = part.prev_sibling
            if before and before.type in ("[", ","):
                name = re.split(r"\W", self.text(part).lstrip("* "))[0]
                self.bind(name, part.start_byte, 0, inner)
        self.visit([node], inner._replace(when=When.LATER, quotes=True))
        return inner

    def _type_alias(self, node: Node, place: Place) -> None:
        left, *_, right = parts_of(node)
        name, parameters = parts_of(left)[0], None
        if name.type == "generic_type":
            name, parameters = parts_of(name)
        if name.type != "identifier":
            # The grammar takes `type(x).y = z` for an alias.
            start, end = node.start_byte, node.start_byte + len("type")
            call = Use(("type",), start, (end,), place.scope, place.role, place.when, "call")
            self.module.uses.append(call)
            self.visit([left, right], place)
            return
        self.assign([name], node.end_byte, place)
        inner = self._type_parameters(parameters, place)
        self.visit([right], inner._replace(when=When.LATER, quotes=True))

    def _annotation(self, node: Node, place: Place, *, evaluated: bool, kept: bool = False) -> None:
        self.module.annotations.append(node.start_byte)
        role = min(place.role, Role.ANNOTATION if evaluated or kept else Role.TYPE)
        when = place.when if evaluated else When.LATER
        self.visit([node], place._replace(role=role, when=when, quotes=True))

    def _assignment(self, node: Node, place: Place) -> None:
        annotation, value = node.child_by_field_name("type"), node.child_by_field_name("right")
        kind = place.scope.kind
        if annotation:
            evaluated = kind != "function" and not self._postponed
            self._annotation(annotation, place, evaluated=evaluated, kept=kind == "class")
        if value:
            alias = bool(annotation and self.text(annotation).endswith("TypeAlias"))
            self.visit([value], place._replace(quotes=True) if alias else place)
        if value or kind != "class":
            self.assign(node.children_by_field_name("left"), node.end_byte, place)

    def _update(self, node: Node, place: Place) -> None:
        """`x += 1` and `del x` both read and bind."""
        target, *others = parts_of(node)
        self.visit([target, *others], place)
        targets = parts_of(target) if target.type == "expression_list" else [target]
        for one in targets:
            self.mark_changed(one)
        self.assign([one for one in targets if one.type == "identifier"], node.end_byte, place)

    def _declaration(self, node: Node, place: Place) -> None:
        for name in parts_of(node):
            is_global = node.type == "global_statement"
            place.scope.declared[self.text(name)] = "global" if is_global else "nonlocal"

    def _expression_statement(self, node: Node, place: Place) -> None:
        start = node.start_byte
        if place.scope is self.module.top and self.module.text.startswith("__all__", start):
            self._exports(node)
        if place.when is When.LOAD and node.named_children[0].type == "call":
            self._bare_call(node.named_children[0])
        self.visit(node.named_children, place)

    def _bare_call(self, call: Node) -> None:
        """A call whose result is dropped is there to change its object."""
        function, *_, arguments = call.named_children
        self.mark_changed(function)
        if self.text(function) == "setattr":
            self.module.changed.update(one.start_byte for one in parts_of(arguments)[:1])

    def _exports(self, statement: Node) -> None:
        exports = self.module.exports = self.module.exports or {}
        inner = statement.named_children[0]
        waiting = inner.children_by_field_name("right") + inner.children_by_field_name("arguments")
        for node in waiting:
            if node.type == "string":
                exports[self.text(node).strip("\"'")] = Span(node.start_byte, node.end_byte)
            elif node.type in ("list", "tuple", "expression_list", "argument_list"):
                waiting += parts_of(node)
            else:
                self.module.computes_exports = True
                waiting += parts_of(node) if node.type == "binary_operator" else []
