"""Gets past what the grammar cannot read, which can make the parser lose the definitions nearby.

The cause is a half-typed statement, or syntax newer than the grammar. That text is blanked out and
the rest is parsed. The blanked spans are called holes.
"""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from tree_sitter import Node

from tephra.syntax.brackets import brackets_in, pairs
from tephra.syntax.error_locations import errors, loose_parts
from tephra.syntax.extent import before, margin_at
from tephra.syntax.trees import Parsed, Unparsable, parse, seconds_for
from tephra.text.change import Span

_MAX_CLUES, _MAX_ATTEMPTS = 6, 40
# How far from a clue the statement at fault is looked for, in lines.
_ABOVE, _BELOW = 3, 2
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
# A line, the deeper ones below it, and any that close it.
_STATEMENT = re.compile(rb"([ \t]*)\S.*(?:\s*\n\1(?:[ \t]+\S|[)\]}{]|end\b).*)*+")


def repaired(parsed: Parsed) -> Parsed:
    if not parsed.root.has_error and not parsed.language.is_misread(parsed.root):
        return parsed
    # How the parser recovers from an error must not depend on what the file held earlier.
    language, source = parsed.language, parsed.source
    best, holes, done = parse(language, language.simplified(source)), [], -1
    deadline = time.thread_time() + seconds_for(source) / 2
    harmful = [] if language.prose else _harmful(best)
    insides = pairs(source, brackets_in(language, source, 0, len(source)))[0] if harmful else []
    # When the time is up, the errors that are left stay in the tree.
    with suppress(Unparsable):
        while error := next((one for one in harmful if one.start_byte > done), None):
            text, done = best.source, error.start_byte
            for start, end in _suspects(text, error, insides):
                blanked = text[:start] + text[start:end].translate(_BLANK) + text[end:]
                attempt = best.edited(blanked, deadline - time.thread_time())
                left = _harmful(attempt)
                # Taking out half a pair of brackets may only move the error elsewhere.
                balanced = pairs(text, brackets_in(language, text, start, end))[1]
                if not left or (balanced and _cured(error, end, harmful, left)):
                    best, harmful = attempt, left
                    holes.append(Span(start, end))
                    break
    return best._replace(source=source, holes=tuple(sorted(holes)))


def _harmful(parsed: Parsed) -> list[Node]:
    """An error does no harm if it is part of a line, with no brackets, inside something sound."""

    def is_harmless(error: Node) -> bool:
        if error.is_missing:
            return error.type in (";", ",")
        inside = error.parent is not None and error.parent != parsed.root
        return inside and not re.search(rb"[\n(){}]", parsed.source[slice(*error.byte_range)])

    return [error for error in errors(parsed.root) if not is_harmless(error)]


def _cured(error: Node, hole_end: int, old: Sequence[Node], new: Sequence[Node]) -> bool:
    """Whether no error is left up to the hole, but for those that came before this one."""
    earlier = sum(one.start_byte < error.start_byte for one in old)
    reach = max(hole_end, next(loose_parts(error), error).start_byte)
    return sum(one.start_byte <= reach for one in new) <= earlier


def _suspects(source: bytes, error: Node, insides: Sequence[Span]) -> list[Span]:
    """What may be at fault: statements near the error and what brackets enclose, smallest first."""
    parts = list(loose_parts(error))
    nested = (inner for part in parts if part.has_error for inner in errors(part))
    nodes = [error, *islice(nested, _MAX_CLUES), *parts[:_MAX_CLUES]]
    clues = [node.start_byte for node in nodes]
    if error.is_missing:
        # A bracket is missed at the end of the file, far below where it was left out.
        clues += islice((one.start for one in insides if _closes_askew(source, one)), 2)
    found: list[Span] = []
    for clue in dict.fromkeys(clues):
        found += [inside for inside in insides if inside.start - 1 <= clue <= inside.end]
        found += _statements_near(source, clue)
    filled = (span for span in dict.fromkeys(found) if source[slice(*span)].strip())
    return sorted(filled, key=lambda span: span.end - span.start)[:_MAX_ATTEMPTS]


def _closes_askew(source: bytes, inside: Span) -> bool:
    closing = before(source, inside.end)
    return not closing.strip() and closing != margin_at(source, inside.start)


def _statements_near(source: bytes, offset: int) -> Iterator[Span]:
    start = source.rfind(b"\n", 0, offset) + 1
    lines = _BELOW + 1
    while start and lines <= _ABOVE + _BELOW:
        start, lines = source.rfind(b"\n", 0, start - 1) + 1, lines + 1
    for _ in range(lines):
        if statement := _STATEMENT.match(source, start):
            yield Span(statement.end(1), statement.end())
        start = source.find(b"\n", start) + 1 or len(source)
