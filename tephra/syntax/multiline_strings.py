"""Which lines begin inside a string, where indentation is part of the value."""

from __future__ import annotations

from tephra.syntax.languages import Language
from tephra.syntax.refusals import BeyondParser
from tephra.syntax.trees import MAX_SOURCE_BYTES, Parsed, Unparsable, parse, source_of
from tephra.syntax.workers import isolated
from tephra.text.text import Text


def lines_in_strings(parsed: Parsed, start: int = 0, end: int | None = None) -> frozenset[int]:
    """Which of the lines between two byte offsets begin inside a string, counted from 0."""
    source, root = parsed.source, parsed.root
    found = []
    line, ending = 1, source.find(b"\n", start, end)
    while ending >= 0:
        node = root.descendant_for_byte_range(ending, ending + 1)
        if node and node.type in parsed.language.strings:
            found.append(line)
        line, ending = line + 1, source.find(b"\n", ending + 1, end)
    return frozenset(found)


@isolated
def lines_in_strings_of(language: Language, fragment: str) -> frozenset[int]:
    """For text that is no longer, or not yet, part of a file."""
    source = source_of(text := Text.of(fragment))
    if len(source) > MAX_SOURCE_BYTES:
        raise BeyondParser(None, "size")
    try:
        return lines_in_strings(parse(language.dialect(text), source))
    except Unparsable as reason:
        raise BeyondParser(None, reason.limit) from None
