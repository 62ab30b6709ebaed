"""The outline of a text: its symbols by name and by line, and how they are spaced."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from functools import cached_property

from tephra.errors import TephraError
from tephra.syntax.captures import Captures
from tephra.syntax.errors import error_line, errors
from tephra.syntax.extent import Extents
from tephra.syntax.languages import LANGUAGES, language_of
from tephra.syntax.repair import repaired
from tephra.syntax.symbols import Symbol, definitions, sections
from tephra.syntax.trees import MAX_SOURCE_BYTES, Parsed, Recent, Unparsable, tree_of
from tephra.text.placement.layout import Spacing
from tephra.text.text import Text

USE_LINES = "Use line numbers instead: read shows them."


class Outline:
    def __init__(self, parsed: Parsed) -> None:
        self.parsed = parsed
        self._rows = parsed.source.split(b"\n")
        self._doubts: dict[Symbol, str | None] = {}
        captures = Captures(parsed)
        self._extents = Extents(parsed, captures)
        if parsed.language.prose:
            self.symbols = list(sections(parsed, captures, self._rows))
        else:
            self.symbols = list(definitions(parsed, captures, self._extents))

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
        return next(iter(self.parsed.hole), None) or error_line(self.parsed.root)

    def may_hide(self, name: str) -> bool:
        """Whether a name is loose in text that did not parse, perhaps as a definition."""
        parsed, sound = self.parsed, {symbol.node for symbol in self.symbols}
        pieces = [self._rows[line - 1] for line in parsed.hole] + [
            parsed.source[child.start_byte : child.end_byte]
            for error in errors(parsed.root)
            for child in error.children
            if child not in sound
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
            self._doubts[symbol] = self._extents.doubt(symbol.node, is_value=symbol.is_value)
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


# A call resolves all its addresses in a few texts, so their outlines are worth keeping.
_OUTLINES = Recent[Outline](4)


def outline_of(file: str, text: Text) -> Outline:
    """Raises where the file cannot have one."""
    key = file, text
    return _OUTLINES.get(key) or _OUTLINES.put(key, Outline(_parsed(file, text)), len(text))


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
        return repaired(tree_of(file, language, text))
    except Unparsable as reason:
        raise TephraError("too_large", f"{file} {reason}. {USE_LINES}") from None
