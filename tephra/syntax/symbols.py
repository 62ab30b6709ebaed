"""Turns captured definitions into symbols, each with its name, its parent and its lines."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from tree_sitter import Node

from tephra.syntax.captures import Captures
from tephra.syntax.extent import Extents, margin_at
from tephra.syntax.trees import Parsed
from tephra.text.change import Span
from tephra.text.preview import shortened

# Outlines and messages cut a longer name short.
MAX_PRINTED = 200
_VALUES = ("constant", "variable", "field", "signature", "declaration", "key", "item")
# Inside these, a variable is local, and no symbol.
_BODIES = ("function", "method", "constructor")
_MAX_DEPTH = 32


@dataclass(eq=False, slots=True)
class Symbol:
    kind: str
    # From the outermost definition around it to its own name.
    path: tuple[str, ...]
    # As an outline shows it, under its parent.
    label: str
    parent: Symbol | None
    node: Node
    first_line: int
    last_line: int
    name_line: int
    # In bytes, from its first comment to its last character.
    span: Span
    margin: str = ""
    own_lines: bool = True
    # Another name that the same statement defines.
    twin: str | None = None

    @property
    def is_value(self) -> bool:
        return self.kind in _VALUES

    @property
    def in_list(self) -> bool:
        """Whether its path has an index, which other edits can shift."""
        return self.kind == "item" or (self.parent is not None and self.parent.in_list)

    @property
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent else 0

    @property
    def full_name(self) -> str:
        return self.label if self.kind == "impl" else ".".join(self.path)

    @property
    def short_name(self) -> str:
        """For a message: the full name or, if that is long, its label and line."""
        if len(name := self.full_name) <= MAX_PRINTED:
            return name
        return f"{shortened(self.label, MAX_PRINTED)}@{self.first_line}"


def definitions(parsed: Parsed, captures: Captures, extents: Extents) -> Iterator[Symbol]:
    source = parsed.source
    around: list[Symbol] = []
    index_of = _Indexes(parsed)
    for kind, node, parts in captures.definitions:
        twin = around.pop() if around and around[-1].node == node else None
        while around and around[-1].node.end_byte <= node.start_byte:
            around.pop()
        parent = around[-1] if around else None
        local = kind in _VALUES and any(outer.kind in _BODIES for outer in around)
        own = [name for part in ("owner", "name") for name in _names(parsed, parts.get(part))]
        own = [str(index_of[node])] if kind == "item" else own
        if local or len(around) > _MAX_DEPTH or not own:
            continue
        label = ".".join(own)
        if kind == "impl":
            trait, own = parts.get("implements"), own[-1:]
            label = f"impl {_text(parsed, trait)} for {own[0]}" if trait else f"impl {own[0]}"
        start, end = extents.start(node), extents.end(node, is_value=kind in _VALUES)
        line = node.start_point[0] + 1
        symbol = Symbol(
            kind,
            (*(parent.path if parent else ()), *own),
            label,
            parent,
            node,
            first_line=line - source.count(b"\n", start, node.start_byte),
            last_line=line + source.count(b"\n", node.start_byte, end),
            name_line=parts.get("name", node).start_point[0] + 1,
            span=Span(start, end),
            own_lines=extents.has_own_lines(start, end),
            margin=margin_at(source, node.start_byte).decode(),
        )
        if twin and (twin.kind == kind == "function" or (twin.is_value and symbol.is_value)):
            twin.twin, symbol.twin = symbol.label, twin.label
        elif node in captures.several:
            symbol.twin = "another name"
        around.append(symbol)
        yield symbol


def sections(parsed: Parsed, captures: Captures, rows: Sequence[bytes]) -> Iterator[Symbol]:
    """In prose, a heading's section runs to the next heading of its level or a higher one."""
    around: list[Symbol] = []

    def close(kind: str, line: int) -> None:
        while line > 1 and not rows[line - 1].strip():
            line -= 1
        while around and around[-1].kind >= kind:
            around.pop().last_line = line

    for kind, node, parts in captures.definitions:
        line = node.start_point[0] + 1
        close(kind, line - 1)
        parent = around[-1] if around else None
        title = re.sub(r" #+$", "", _text(parsed, parts["name"]))
        path = (*(parent.path if parent else ()), title)
        label = f"{'#' * int(kind[1])} {title}"
        around.append(
            Symbol(kind, path, label, parent, node, line, line, line, Span(*node.byte_range))
        )
        yield around[-1]
    close("h1", len(rows))


class _Indexes(dict[Node, int]):
    """Each item's index. A list is numbered when one of its items is first asked for."""

    def __init__(self, parsed: Parsed) -> None:
        self._documents = parsed.language.documents(parsed.root)

    def __missing__(self, item: Node) -> int:
        # `item.parent` would search from the root, through every earlier document.
        index = bisect_right(self._documents, item.start_byte, key=attrgetter("start_byte")) - 1
        parent = self._documents[index]
        while (child := parent.child_with_descendant(item)) and child != item:
            parent = child
        siblings = (one for one in parent.named_children if not one.is_extra)
        self.update((one, n) for n, one in enumerate(siblings))
        return self.setdefault(item, 0)


def _names(parsed: Parsed, node: Node | None) -> list[str]:
    node = node and parsed.language.bare_name(node)
    return parsed.language.names(_text(parsed, node)) if node else []


def _text(parsed: Parsed, node: Node) -> str:
    text = parsed.source[node.start_byte : node.end_byte].decode("utf-8", "replace")
    return " ".join(text.split())
