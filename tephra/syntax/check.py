"""The safety net: finds the line where an edit gave a file its first syntax error.

Even an incremental parse of a whole file costs more than the edit. So the definitions around each
edit are parsed on their own first, and the whole file only if that leaves a doubt.
"""

from __future__ import annotations

import re
from functools import lru_cache

from tephra.syntax.errors import error_line, misaligned_line
from tephra.syntax.languages import Language, language_of
from tephra.syntax.trees import TREES, Unparsable, parse
from tephra.text.change import Change, Span
from tephra.text.text import Text

MAX_CHECKED_BYTES = 2**18
_MAX_CHECK_SECONDS = 0.25
# Beyond this many edits, or this much text around them, the whole file is parsed.
_MAX_EDITS, _MAX_EXCERPTS_LENGTH = 16, 16_000
# A longer top-level definition has its other members left out of an excerpt.
_SHORT = 1_000
# A blank line, then one that starts something: it neither closes nor continues a statement.
_BREAK = r"\n\r?\n(?=%s(?![})\]{]|(?:else|elif|except|finally)\b)\S)"
_TOP_LEVEL_BREAK = re.compile(_BREAK % "")
_INDENTED_AFTER_BLANK = re.compile(r"\n\r?\n([ \t]+)\S")
_PAIRS = (("(", ")"), ("[", "]"), ("{", "}"), ("/*", "*/"), ("#if", "#endif"))
_QUOTES = ('"', "'", "`")


def in_doubt(file: str, change: Change, new: Text) -> bool:
    """Whether `new_error_line` has the whole file to parse. This itself is quick."""
    language = language_of(file)
    if language is None or language.prose or not change or _too_large(new):
        return False
    edits = change.edits
    if len(edits) > _MAX_EDITS or any(_left_open(e.old) != _left_open(e.new) for e in edits):
        return True
    text = str(new)
    excerpts = [_excerpt(text, span) for _, span in change.placed()]
    if new.has_lone_cr or sum(len(excerpt) for excerpt, _ in excerpts) > _MAX_EXCERPTS_LENGTH:
        return True
    return not all(_is_sound(language, *excerpt) for excerpt in excerpts)


def new_error_line(file: str, change: Change, new: Text) -> int | None:
    """The line of a syntax error in `new`, if there was none before `change`."""
    language = language_of(file)
    if language is None or not in_doubt(file, change, new):
        return None
    old = new.apply(change.invert())
    if _too_large(old):
        return None
    try:
        before = TREES.of(file, language, old, _MAX_CHECK_SECONDS)
        if before.tree.root_node.has_error:
            return None
        after = TREES.of(file, language, new, _MAX_CHECK_SECONDS)
    except Unparsable:
        return None
    spans = [span for _, span in change.placed()]
    edited = new.width(spans[0].start), new.width(spans[-1].end)
    line = error_line(after.tree.root_node) or misaligned_line(after, edited)
    if line is None or misaligned_line(before, (0, len(before.source))):
        return None
    return min(line, new.lines.count)


def _too_large(text: Text) -> bool:
    # The length is at hand, whereas the width has to be added up.
    return len(text) > MAX_CHECKED_BYTES or text.width() > MAX_CHECKED_BYTES


def _left_open(text: str) -> list[int]:
    """What a piece of text opens or closes for good, which can matter far from it."""
    pairs = [text.count(opener) - text.count(closer) for opener, closer in _PAIRS]
    return pairs + [text.count(quote) % 2 for quote in _QUOTES]


def _excerpt(text: str, edited: Span) -> tuple[str, Span]:
    """The definitions that hold an edit and the code on each side, and where in them it is."""
    # The last character of code before it, and the first after it.
    start = max(len(text[: edited.start].rstrip()) - 1, 0)
    end = min(len(text) - len(text[edited.end :].lstrip()) + 1, len(text))
    top, bottom = _break_at_or_before(text, start), _break_at_or_after(text, end)
    head, tail = text[top:start], text[end:bottom]
    head, tail = _without_middle_members(head), _without_middle_members(tail)
    return head + text[start:end] + tail, Span(len(head), len(head) + end - start)


def _break_at_or_before(text: str, offset: int) -> int:
    for reach in (_SHORT, offset):
        found = _TOP_LEVEL_BREAK.finditer(text, max(offset - reach, 0), offset + len("finally "))
        if ends := [one.end() for one in found if one.end() <= offset]:
            return ends[-1]
    return 0


def _break_at_or_after(text: str, offset: int) -> int:
    found = _TOP_LEVEL_BREAK.finditer(text, max(offset - len("\n\r\n"), 0))
    return next((one.end() for one in found if one.end() >= offset), len(text))


def _without_middle_members(part: str) -> str:
    """Of part of one top-level definition, keep the ends."""
    margins = _INDENTED_AFTER_BLANK.findall(part) if len(part) > _SHORT else []
    if not margins:
        return part
    breaks = [found.end() for found in re.finditer(_BREAK % min(margins, key=len), part)]
    # A docstring has blank lines too: cut only where as many are open at both ends.
    first = next((at for at in breaks if part.count('"""', at, breaks[-1]) % 2 == 0), None)
    return part if first is None else part[:first] + part[breaks[-1] :]


@lru_cache(maxsize=_MAX_EDITS)
def _is_sound(language: Language, excerpt: str, edited: Span) -> bool:
    def encoded(text: str) -> bytes:
        return text.encode("utf-8", "surrogatepass")

    try:
        parsed = parse(language, encoded(excerpt) + b"\n", seconds=_MAX_CHECK_SECONDS / 10)
    except Unparsable:
        return False
    start, end = (len(encoded(excerpt[:offset])) for offset in edited)
    return not (parsed.tree.root_node.has_error or misaligned_line(parsed, (start, end)))
