"""The outline of a text: its symbols by name and by line, and how they are spaced."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from tree_sitter import Node

from tephra.cached_property import cached_property
from tephra.syntax.captures import Captures
from tephra.syntax.error_locations import error_line, errors
from tephra.syntax.extent import Extents
from tephra.syntax.languages import language_of
from tephra.syntax.parse_recovery import repaired
from tephra.syntax.refusals import BeyondParser, Doubt, NoLanguage
from tephra.syntax.symbols import Symbol, definitions, sections
from tephra.syntax.trees import MAX_SOURCE_BYTES, Parsed, Recent, Unparsable, tree_of
from tephra.syntax.uncertain_extents import doubt
from tephra.text.placement.definition_layout import Spacing
from tephra.text.text import Text


class Outline:
    def __init__(self, parsed: Parsed, depth: int | None = None) -> None:
        """With a `depth`, whatever is deeper in the tree is left out."""
        self.parsed = parsed
        self._depth = depth
        self._rows = parsed.source.split(b"\n")
        self._doubts: dict[Symbol, Doubt | None] = {}

    @cached_property
    def symbols(self) -> list[Symbol]:
        if self.parsed.language.prose:
            return list(sections(self.parsed, self._captures, self._rows))
        return list(definitions(self.parsed, self._captures, self._extents))

    @cached_property
    def nesting(self) -> dict[Node, Node | None]:
        """Each definition's node, in order, and the one around it. It costs less than `symbols`."""
        parents: dict[Node, Node | None] = {}
        parent = None
        for node in dict.fromkeys(one.node for one in self._captures.definitions):
            while parent and parent.end_byte <= node.start_byte:
                parent = parents[parent]
            parents[node], parent = parent, node
        return parents

    @cached_property
    def _captures(self) -> Captures:
        return Captures(self.parsed, self._depth)

    @cached_property
    def _extents(self) -> Extents:
        return Extents(self.parsed, self._captures)

    def named(self, name: str) -> list[Symbol]:
        """The symbols with this label, or whose path ends with this name."""
        return self._by_name.get(name, [])

    def below(self, names: Sequence[str]) -> list[Symbol]:
        """The outermost symbols whose path starts with one of these."""
        starts = tuple(f"{name}." for name in names)
        inside = {symbol: None for symbol in self.symbols if symbol.full_name.startswith(starts)}
        return [symbol for symbol in inside if symbol.parent not in inside]

    def following(self, symbol: Symbol) -> Symbol | None:
        """Its next sibling, if only blank lines and comments lie between them."""
        below = self._next_sibling.get(symbol)
        if (
            below
            and self._extents.past_leads(symbol.span.end, attributes=False) >= below.span.start
        ):
            return below
        return None

    def is_overload(self, symbol: Symbol) -> bool:
        """Whether it adds to its namesakes. In Python a plain second `def` replaces the first."""
        pattern = self.parsed.language.overload
        head = b"\n".join(self._rows[symbol.first_line - 1 : symbol.name_line])
        return pattern is not None and bool(re.search(pattern, head))

    def bare_start(self, symbol: Symbol, text: Text) -> int:
        """The offset past its comments and attributes: a line's start, unless they share it."""
        source, code = self.parsed.source, self._extents.past_leads(symbol.span.start)
        start = text.lines.start(symbol.first_line + source.count(b"\n", symbol.span.start, code))
        head = source[text.width(start) : code].decode("utf-8", "replace")
        # A macro that the parser was given as a comment is part of the code.
        shared = head.strip() and text[start : start + len(head)] == head
        return start + len(head) if shared else start

    @property
    def error_line(self) -> int | None:
        parsed = self.parsed
        if parsed.language.prose:
            return None
        return parsed.line_at(parsed.holes[0].start) if parsed.holes else error_line(parsed.root)

    def may_hide(self, name: str) -> bool:
        """Whether a name is loose in text that did not parse, perhaps as a definition."""
        word = re.compile(rb"\b%s\b" % re.escape(name.encode("utf-8", "surrogatepass")))
        return bool(word.search(self._unparsed))

    def doubt(self, symbol: Symbol) -> Doubt | None:
        if symbol not in self._doubts:
            self._doubts[symbol] = (
                None if self.parsed.language.prose else doubt(self.parsed, self._extents, symbol)
            )
        return self._doubts[symbol]

    def spacing(self, *, indented: bool, among: Symbol | None = None) -> Spacing:
        """The blank lines between the siblings of `among`, or else elsewhere at such a level."""

        def commonest(values: bool) -> int | None:
            scopes = [among.parent, indented] if among else [indented]
            found = (self._gaps.get((scope, indented, values)) for scope in scopes)
            return next((gaps.most_common(1)[0][0] for gaps in found if gaps), None)

        if self.parsed.language.top_level_gap == 0:
            return Spacing(commonest(values=True), commonest(values=True), 0)
        usual = 1 if indented else self.parsed.language.top_level_gap
        return Spacing(commonest(values=False), commonest(values=True), usual)

    @cached_property
    def starting_at(self) -> dict[int, Symbol]:
        return {symbol.first_line: symbol for symbol in reversed(self.symbols)}

    @cached_property
    def ending_at(self) -> dict[int, Symbol]:
        return {symbol.last_line: symbol for symbol in reversed(self.symbols)}

    @cached_property
    def _by_name(self) -> dict[str, list[Symbol]]:
        names = defaultdict(list)
        for symbol in self.symbols:
            endings = {".".join(symbol.path[start:]) for start in range(len(symbol.path))}
            for name in {*endings, symbol.label}:
                names[name].append(symbol)
        return dict(names)

    @cached_property
    def _next_sibling(self) -> dict[Symbol, Symbol]:
        following: dict[Symbol, Symbol] = {}
        latest: dict[Symbol | None, Symbol] = {}
        for symbol in self.symbols:
            if above := latest.get(symbol.parent):
                following[above] = symbol
            latest[symbol.parent] = symbol
        return following

    @cached_property
    def _unparsed(self) -> bytes:
        """The lines that the parser could not place, each up to its first parenthesis."""
        parsed, sound = self.parsed, {symbol.node for symbol in self.symbols}
        parts = (part for error in errors(parsed.root) for part in error.children)
        spans = [*parsed.holes, *(part.byte_range for part in parts if part not in sound)]
        return re.sub(rb"\(.*", b"", b"\n".join(parsed.source[start:end] for start, end in spans))

    @cached_property
    def _gaps(self) -> dict[tuple[object, bool, bool], Counter[int]]:
        gaps: dict[tuple[object, bool, bool], Counter[int]] = defaultdict(Counter)
        for above, symbol in self._next_sibling.items():
            if above.is_value == symbol.is_value and above.last_line < symbol.first_line:
                between = self._rows[above.last_line : symbol.first_line - 1]
                if not any(row.strip() for row in between):
                    indented = bool(symbol.margin)
                    for scope in (symbol.parent, indented):
                        gaps[scope, indented, symbol.is_value][len(between)] += 1
        return gaps


# A call resolves all its addresses in a few texts, so their outlines are worth keeping.
_OUTLINES = Recent[Outline](4)


def outline_of(file: str, text: Text) -> Outline:
    """Raises where the file cannot have one. In the hub, only an `isolated` function may ask."""
    key = file, text
    return _OUTLINES.get(key) or _OUTLINES.put(key, Outline(_parsed(file, text)), len(text))


def _parsed(file: str, text: Text) -> Parsed:
    language = language_of(file, text)
    if language is None:
        raise NoLanguage(file)
    if text.width() > MAX_SOURCE_BYTES:
        raise BeyondParser(file, "size")
    try:
        return repaired(tree_of(file, language, text))
    except Unparsable as reason:
        raise BeyondParser(file, reason.limit) from None
