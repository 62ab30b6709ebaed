"""Whether the lines found for a definition can be trusted to be all of it and no more."""

import re

from tephra.syntax.brackets import brackets_in, pairs
from tephra.syntax.error_locations import error_line, misaligned_line, without_space
from tephra.syntax.extent import Extents, before, margin_at
from tephra.syntax.refusals import Doubt
from tephra.syntax.symbols import Symbol
from tephra.syntax.trees import Parsed

_MAX_LOOK_BACK = 1_000
_CLOSER = re.compile(rb"([ \t]*)(\};?|end)")
# The start of a line that follows a blank one or the end of a statement, and continues neither.
_FRESH_LINE = re.compile(
    rb"(?:\n[ \t]*|[};][ \t]*)\r?\n([ \t]*)(?!(?:end|else|catch|rescue|ensure)\b)[\w@]"
)


def doubt(parsed: Parsed, extents: Extents, symbol: Symbol) -> Doubt | None:
    source, language, node, (start, end) = parsed.source, parsed.language, symbol.node, symbol.span
    level = len(margin_at(source, node.start_byte))
    above = without_space(source, start)
    touches_above = source.count(b"\n", above, start) == 1
    holes = [hole for hole in parsed.holes if hole.start < end and hole.end > start]
    line = parsed.line_at(holes[0].start) if holes else error_line(node)
    if line and not _is_clear(parsed, node.start_byte, end, level):
        return Doubt("error", line)
    if line and _has_loose_heredoc(parsed, node.start_byte, end):
        return Doubt("heredoc")
    if not holes and (uneven := misaligned_line(parsed, *node.byte_range, node)):
        return Doubt("error", uneven)
    if symbol.twin:
        return Doubt("twin", symbol.twin)
    if not symbol.own_lines and not language.commas:
        return Doubt("shared_line")
    braces = not language.indented_blocks
    if braces and not parsed.root.has_error and not parsed.holes:
        return None

    # The parser may have ended the definition early or late to get past an error. The indentation
    # shows whether it did.
    following = extents.past_leads(end, attributes=False)
    directive = language.preprocessor and any(
        source.startswith(b"#", at) for at in (node.start_byte, following)
    )
    if symbol.own_lines and not directive and len(margin_at(source, following)) > level:
        return Doubt("indented_below")
    closer = _CLOSER.fullmatch(before(source, without_space(source, node.end_byte)))
    if braces and closer and len(closer[1]) != level:
        return Doubt("crooked_brace")
    below_hole = any(without_space(source, hole.end) == above for hole in parsed.holes)
    if above and touches_above and (below_hole or _is_loose(parsed, above)):
        return Doubt("error_above")
    if re.match(language.lead, "@a") and _follows_decorator(source, start):
        return Doubt("lost_decorator")
    return None


def _is_clear(parsed: Parsed, start: int, end: int, level: int) -> bool:
    """Whether a range's brackets match, and nothing outside them looks like another definition."""
    source = parsed.source
    # The tree knows every kind of string, but nothing of what is in a hole.
    brackets = {
        found.start()
        for found in re.compile(b"[%b]" % re.escape(parsed.language.brackets)).finditer(
            source, start, end
        )
        if (token := parsed.root.descendant_for_byte_range(*found.span())) and not token.is_named
    }
    for hole in parsed.holes:
        brackets.update(
            brackets_in(parsed.language, source, max(hole.start, start), min(hole.end, end))
        )
    insides, balanced = pairs(source, sorted(brackets))
    if parsed.language.key_paths and not parsed.language.indented_blocks:
        # A TOML table runs to the next one, with all its keys at its own level.
        return balanced
    return balanced and all(
        any(inside.start <= line.end(1) < inside.end for inside in reversed(insides))
        or _in_string(parsed, line.end(1))
        for line in _FRESH_LINE.finditer(source, start, end)
        if len(line[1]) <= level
    )


def _has_loose_heredoc(parsed: Parsed, start: int, end: int) -> bool:
    """Whether a heredoc opens in this range and closes beyond it, or the parser found no end."""
    pattern, source = parsed.language.heredoc, parsed.source
    for opener in re.compile(pattern).finditer(source, start, end) if pattern else ():
        closer = re.compile(rb"\n[ \t]*%b(?![\w-])" % re.escape(opener[1]))
        word = parsed.root.descendant_for_byte_range(*opener.span(1))
        parts = word.parent.children if word and word.parent else []
        if not closer.search(source, opener.end(), end) or any(part.is_missing for part in parts):
            return True
    return False


def _in_string(parsed: Parsed, offset: int) -> bool:
    node = parsed.root.descendant_for_byte_range(offset, offset + 1)
    return node is not None and node.type in parsed.language.strings


def _follows_decorator(source: bytes, start: int) -> bool:
    """Judged by the text, since after a half-typed `x =` the parser takes `@` for an operator."""
    margin = before(source, start)
    *rows, _ = source[max(start - _MAX_LOOK_BACK, 0) : start].split(b"\n")
    for row in reversed(rows):
        if not row.strip() or not row.startswith(margin):
            break
        if not row.startswith((b" ", b"\t", b")", b"]", b"})"), len(margin)):
            return row.startswith(b"@", len(margin))
    return False


def _is_loose(parsed: Parsed, end: int) -> bool:
    """Whether the token before `end` is one that the parser could not place, and opens no block."""
    node = parsed.root.descendant_for_byte_range(end - 1, end)
    if node is None or parsed.source[node.start_byte : end] in (b"{", b":"):
        return False
    while node and not node.is_error and node.end_byte <= end:
        if (parent := node.parent) and parent.is_error and parent.end_byte > end:
            return not node.is_named
        node = node.parent
    return node is not None and node.is_error
