"""Matches brackets by the text alone, for where the tree cannot be trusted."""

import re
from collections.abc import Iterable, Iterator

from tephra.syntax.languages import Language
from tephra.text.change import Span

_STRING = rb"""\"\"\"(?s:.*?)\"\"\"|"(?:\\.|[^"\\\n])*+"|(?<!\w)'(?:\\.|[^'\\\n])*+'"""


def brackets_in(language: Language, source: bytes, start: int, end: int) -> Iterator[int]:
    """The offsets of the brackets in a range. Plain strings and comments are skipped."""
    pattern = rb"%b|([%b])|(?s:%b)" % (
        _STRING,
        re.escape(language.brackets),
        language.lead.encode(),
    )
    return (one.start() for one in re.compile(pattern).finditer(source, start, end) if one[1])


def pairs(source: bytes, brackets: Iterable[int]) -> tuple[list[Span], bool]:
    """What each pair encloses, inner ones first, and whether every bracket has its partner."""
    insides: list[Span] = []
    unclosed: list[int] = []
    balanced = True
    for offset in brackets:
        if source[offset] in b"([{":
            unclosed.append(offset)
        elif unclosed and bytes([source[unclosed[-1]], source[offset]]) in (b"()", b"[]", b"{}"):
            insides.append(Span(unclosed.pop() + 1, offset))
        else:
            balanced = False
    return insides, balanced and not unclosed
