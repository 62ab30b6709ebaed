"""Turns text into a `Module`. Only this package knows the grammars' node names."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from tephra.imports.javascript.facts import Module
from tephra.imports.javascript.reading.references import read_references
from tephra.imports.javascript.reading.statements import read_statements
from tephra.syntax.error_locations import errors
from tephra.syntax.languages import language_of
from tephra.syntax.trees import MAX_SOURCE_BYTES, Unparsable, parse
from tephra.syntax.workers import isolated

if TYPE_CHECKING:
    from tree_sitter import Node

# A module takes some ten times the memory of its text, so few large ones are kept.
_SMALL_CHARS = 12_000
# Valid TypeScript that the grammar lacks and that binds no name: `export type *`, `<in out T>`.
_UNKNOWN_TO_GRAMMAR = re.compile(
    r"(?<=export )type(?= \*)|(?<=[<,\s])(?:in out|in|out)(?= [A-Z]\w*\s*(?:[,>=]|extends\b))"
    r"|(?<=import )defer(?= \*)"
)
# Without a `;`, the grammar runs a member into a generic call signature on the next line.
_BEFORE_SIGNATURE = re.compile(r"(?<=[\w>\])}])(\n(?>\s*/\*(?s:.*?)\*/)*\s*)[ \t](?=<)")


def read(text: str, suffix: str) -> Module:
    """The result is shared, and must not be changed."""
    if len(text) > MAX_SOURCE_BYTES:
        return _read(text, suffix)
    return (_small if len(text) < _SMALL_CHARS else _large)(text, suffix)


@isolated
def _read(text: str, suffix: str) -> Module:
    try:
        root = _root(text, suffix)
        if root.has_error:
            plainer = _UNKNOWN_TO_GRAMMAR.sub(lambda word: " " * len(word[0]), text)
            root = _root(_BEFORE_SIGNATURE.sub(r"\1;", plainer), suffix)
    except Unparsable as cause:
        return Module(text, error=0, beyond_parser=cause.limit)
    module = Module(text, error=next((node.start_byte for node in errors(root)), None))
    read_statements(module, root)
    read_references(module, root, documented="ts" not in suffix)
    return module


_small, _large = lru_cache(maxsize=256)(_read), lru_cache(maxsize=8)(_read)


def _root(text: str, suffix: str) -> Node:
    language = language_of(suffix)
    assert language
    # With one byte for each character, the tree's offsets are the text's.
    narrow = re.sub(r"[^\0-\x7f]", lambda wide: " " if wide[0].isspace() else "_", text)
    return parse(language, narrow.encode("ascii") + b"\n").tree.root_node
