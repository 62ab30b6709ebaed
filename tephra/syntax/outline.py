"""The symbols of one text."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from tephra.errors import TephraError
from tephra.syntax import extent
from tephra.syntax.errors import error_line, errors
from tephra.syntax.languages import LANGUAGES, language_of
from tephra.syntax.repair import repaired
from tephra.syntax.trees import MAX_SOURCE_BYTES, TREES, Parsed, Unparsable
from tephra.text.placement.layout import Spacing
from tephra.text.text import Text

if TYPE_CHECKING:
    from tree_sitter import Node

USE_LINES = "Use line numbers instead: read shows them."
_VALUES = ("constant", "variable", "field", "signature", "declaration")
# Inside these, a variable is local, and no symbol.
_BODIES = ("function", "method", "constructor")
_PARTS = ("name", "owner", "implements")
_TYPE_WRAPPERS = ("reference_type", "pointer_type", "generic_type")
_MAX_DEPTH = 32
_MAX_MARGIN = 1_000
_MAX_RECENT = 4
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?<!operator)(<[^<>]*>|\[[^\[\]]*\])")


@dataclass(eq=False)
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
    margin: str = ""
    # Another name that the same statement defines.
    twin: str | None = None

    @property
    def is_value(self) -> bool:
        return self.kind in _VALUES

    @property
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent else 0

    @property
    def full_name(self) -> str:
        return self.label if self.kind == "impl" else ".".join(self.path)


class Outline:
    def __init__(self, parsed: Parsed) -> None:
        self.parsed = parsed
        self._rows = parsed.source.split(b"\n")
        self._doubts: dict[Symbol, str | None] = {}
        self.symbols = list(self._sections() if parsed.language.prose else self._definitions())

    @cached_property
    def by_name(self) -> dict[str, list[Symbol]]:
        """Each symbol under its full name, and under each shorter ending of it."""
        names = defaultdict(list)
        for symbol in self.symbols:
            endings = {".".join(symbol.path[start:]) for start in range(len(symbol.path))}
            for name in {*endings, symbol.label}:
                names[name].append(symbol)
        return dict(names)

    @property
    def error_line(self) -> int | None:
        if self.parsed.language.prose:
            return None
        return next(iter(self.parsed.hole), None) or error_line(self.parsed.tree.root_node)

    def may_hide(self, name: str) -> bool:
        """Whether a name is loose in text that did not parse, perhaps as a definition."""
        parsed = self.parsed
        pieces = [self._rows[line - 1] for line in parsed.hole] + [
            parsed.source[child.start_byte : child.end_byte]
            for error in errors(parsed.tree.root_node)
            for child in error.children
            if not child.type.endswith(("definition", "declaration"))
        ]
        word = re.compile(rb"\b%s\b" % re.escape(name.encode()))
        return any(word.search(piece.partition(b"(")[0]) for piece in pieces)

    def doubt(self, symbol: Symbol) -> str | None:
        if self.parsed.language.prose:
            return None
        hole = self.parsed.hole
        if hole and hole.start <= symbol.last_line and hole.stop >= symbol.first_line:
            return f"has a syntax error at line {hole.start}"
        if symbol.twin:
            return f"is defined in one statement with {symbol.twin}"
        if symbol not in self._doubts:
            self._doubts[symbol] = extent.doubt(self.parsed, self._leads, symbol.node)
        return self._doubts[symbol]

    def spacing(self, *, indented: bool, among: Symbol | None = None) -> Spacing:
        """As the siblings of `among` have it, or else the rest of the file at such a level."""

        def commonest(values: bool) -> int | None:
            scopes = [among.parent, indented] if among else [indented]
            found = (self._gaps.get((scope, indented, values)) for scope in scopes)
            return next((gaps.most_common(1)[0][0] for gaps in found if gaps), None)

        usual = 1 if indented else self.parsed.language.top_level_gap
        return Spacing(commonest(values=False), commonest(values=True), usual)

    @cached_property
    def starting_at(self) -> dict[int, Symbol]:
        return {symbol.first_line: symbol for symbol in reversed(self.symbols)}

    @cached_property
    def ending_at(self) -> dict[int, Symbol]:
        return {symbol.last_line: symbol for symbol in reversed(self.symbols)}

    @cached_property
    def _leads(self) -> extent.Leads:
        return extent.Leads(self.parsed)

    @cached_property
    def _gaps(self) -> dict[tuple[object, bool, bool], Counter[int]]:
        gaps: dict[tuple[object, bool, bool], Counter[int]] = defaultdict(Counter)
        latest: dict[Symbol | None, Symbol] = {}
        for symbol in self.symbols:
            above, latest[symbol.parent] = latest.get(symbol.parent), symbol
            if above and above.is_value == symbol.is_value and above.last_line < symbol.first_line:
                between = self._rows[above.last_line : symbol.first_line - 1]
                if not any(row.strip() for row in between):
                    indented = bool(symbol.margin)
                    for scope in (symbol.parent, indented):
                        gaps[scope, indented, symbol.is_value][len(between)] += 1
        return gaps

    def _matches(self) -> list[tuple[str, Node, dict[str, Node]]]:
        """The kind, node and named parts of each definition, outer ones first."""
        from tree_sitter import QueryCursor

        matches = QueryCursor(self.parsed.language.query).matches(self.parsed.tree.root_node)
        found = {}
        for _, captures in sorted(matches, key=lambda match: (-match[0], len(match[1]))):
            parts = {part: nodes[0] for part, nodes in captures.items()}
            (kind,) = parts.keys() - _PARTS
            node = extent.wrapped(self.parsed, parts[kind])
            found[parts["name"].start_byte] = (kind, node, parts)
        return sorted(found.values(), key=lambda m: (m[1].start_byte, -m[1].end_byte))

    def _definitions(self) -> Iterator[Symbol]:
        source = self.parsed.source
        around: list[Symbol] = []
        for kind, node, parts in self._matches():
            twin = around.pop() if around and around[-1].node == node else None
            while around and around[-1].node.end_byte <= node.start_byte:
                around.pop()
            parent = around[-1] if around else None
            local = kind in _VALUES and any(outer.kind in _BODIES for outer in around)
            if local or len(around) > _MAX_DEPTH:
                continue
            own = [name for part in ("owner", "name") for name in self._names(parts.get(part))]
            if not own:
                continue
            label = ".".join(own)
            if kind == "impl":
                trait = parts.get("implements")
                own = own[-1:]
                label = f"impl {self._text(trait)} for {own[0]}" if trait else f"impl {own[0]}"
            start = extent.start_of(self.parsed, self._leads, node)
            end = extent.end_of(self.parsed, self._leads, node)
            row = node.start_point[0]
            head = self._rows[row][:_MAX_MARGIN]
            symbol = Symbol(
                kind,
                (*(parent.path if parent else ()), *own),
                label,
                parent,
                node,
                first_line=row + 1 - source.count(b"\n", start, node.start_byte),
                last_line=row + 1 + source.count(b"\n", node.start_byte, end),
                name_line=parts["name"].start_point[0] + 1,
                margin=head[: len(head) - len(head.lstrip(b" \t"))].decode(),
            )
            if twin and twin.is_value and symbol.is_value:
                twin.twin, symbol.twin = symbol.label, twin.label
            around.append(symbol)
            yield symbol

    def _sections(self) -> Iterator[Symbol]:
        around: list[Symbol] = []

        def close(kind: str, line: int) -> None:
            while line > 1 and not self._rows[line - 1].strip():
                line -= 1
            while around and around[-1].kind >= kind:
                around.pop().last_line = line

        for kind, node, parts in self._matches():
            if _is_quoted(node):
                continue
            line = node.start_point[0] + 1
            close(kind, line - 1)
            parent = around[-1] if around else None
            title = re.sub(r" #+$", "", self._text(parts["name"]))
            path = (*(parent.path if parent else ()), title)
            label = f"{'#' * int(kind[1])} {title}"
            around.append(Symbol(kind, path, label, parent, node, line, line, line))
            yield around[-1]
        close("h1", len(self._rows))

    def _names(self, node: Node | None) -> list[str]:
        """`*Stack<T>::push(T)` is named `Stack`, `push`."""
        while node and node.type.endswith("declarator") and node.named_children:
            inner = (child for child in node.named_children if not child.type.endswith("modifier"))
            node = node.child_by_field_name("declarator") or next(inner, None)
        while node and node.type in _TYPE_WRAPPERS:
            node = node.child_by_field_name("type") or node.named_children[-1]
        if node is None:
            return []
        name, removed = self._text(node).strip("\"'"), 1
        while removed:
            name, removed = _TYPE_ARGUMENTS.subn("", name)
        return [part for part in name.split("::") if part]

    def _text(self, node: Node) -> str:
        text = self.parsed.source[node.start_byte : node.end_byte].decode("utf-8", "replace")
        return " ".join(text.split())


def _is_quoted(heading: Node) -> bool:
    """Inside a quotation or a list item, where it starts no section of the document."""
    node = heading.parent
    while node and node.type == "section":
        node = node.parent
    return node is not None and node.parent is not None


def outline_of(file: str, text: Text) -> Outline:
    """Raises where the file cannot have one."""
    return _RECENT.outline(file, text)


class _Recent:
    """A call resolves all its addresses in a few texts, so their outlines are worth keeping."""

    def __init__(self) -> None:
        self._kept: list[tuple[str, Text, Outline]] = []

    def outline(self, file: str, text: Text) -> Outline:
        kept = self._kept
        for name, known, outline in kept:
            if name == file and known == text:
                return outline
        outline = Outline(_parsed(file, text))
        kept = [(file, text, outline), *kept[: _MAX_RECENT - 1]]
        while sum(len(one.parsed.source) for _, _, one in kept) > MAX_SOURCE_BYTES + 1:
            kept.pop()
        # Replaced, never changed: plans run in several threads.
        self._kept = kept
        return outline


_RECENT = _Recent()


def _parsed(file: str, text: Text) -> Parsed:
    language = language_of(file)
    if language is None:
        known = ", ".join(language.name for language in LANGUAGES)
        raise TephraError(
            "invalid_argument",
            f"{file} is not in a language that has symbols ({known}). "
            "Use line ranges instead: start_line and end_line, or line for a target.",
        )
    if text.width() > MAX_SOURCE_BYTES:
        raise TephraError(
            "too_large", f"Symbols work in files of up to {MAX_SOURCE_BYTES:,} bytes. {USE_LINES}"
        )
    try:
        return repaired(TREES.of(file, language, text))
    except Unparsable as reason:
        raise TephraError("too_large", f"{file} {reason}. {USE_LINES}") from None
