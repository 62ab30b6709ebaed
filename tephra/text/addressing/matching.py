"""The one matcher of literal text, behind `find`, `before_text`, `after_text` and `edit_block`.

Spans are offsets in `Normalized.string`. The spans in a `Miss` are offsets in the original text, so
that the exception does not keep that string alive.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from tephra.text.addressing import string_search
from tephra.text.addressing.address import Miss
from tephra.text.addressing.lf_text import Normalized
from tephra.text.change import Span
from tephra.text.text import Text

MAX_MATCHES = 100_000
_MAX_SHOWN = 20


@dataclass
class Absent(Miss):
    # With LF line endings.
    wanted: str
    searched: Span
    # The argument that held the wanted text, and the symbol that was searched.
    argument: str = ""
    within: str | None = None

    def nearest(self, text: Text) -> Span | None:
        """The lines most like the wanted text. This costs far more than the search did."""
        normalized = Normalized(text, self.searched)
        near = string_search.nearest(normalized.string, self.wanted)
        return normalized.real([near])[0] if near else None


@dataclass
class Miscounted(Miss):
    found: int
    # None where any number up to `MAX_MATCHES` would have done.
    expected: int | None
    first: list[Span]
    argument: str = ""
    within: str | None = None


def matches(
    normalized: Normalized, wanted: str, count: int | None, *, loosely: bool = False
) -> list[Span]:
    """From left to right, without overlap. There must be `count` of them or, with none, any number.

    `loosely` lets whitespace differ if nothing matches exactly.
    """
    wanted, string = normalized.normalize(wanted), normalized.string
    found, spans = string.count(wanted), string_search.exact(string, wanted)
    if not found and loosely:
        loose = list(string_search.loose(string, wanted))
        found, spans = len(loose), iter(loose)
    if not found:
        raise Absent(wanted, normalized.span)
    if found != (count or min(found, MAX_MATCHES)):
        raise Miscounted(found, count, normalized.real(islice(spans, _MAX_SHOWN)))
    return list(spans)


def only_match(normalized: Normalized, wanted: str) -> Span:
    """Even a second match that overlaps the first leaves it unclear which one is meant."""
    [(start, end)] = matches(normalized, wanted, 1)
    if (second := normalized.string.find(normalized.string[start:end], start + 1)) >= 0:
        both = [Span(start, end), Span(second, second + end - start)]
        raise Miscounted(2, 1, [normalized.real([span])[0] for span in both])
    return Span(start, end)


def through(normalized: Normalized, openings: list[Span], closing: str) -> Iterator[Span]:
    """Each opening, extended through the next `closing`. One inside an earlier span is skipped."""
    closing, end = normalized.normalize(closing), 0
    for opening in openings:
        if opening.start >= end:
            if (found := normalized.string.find(closing, opening.end)) < 0:
                rest = Span(normalized.real([opening])[0].end, normalized.span.end)
                raise Absent(closing, rest, "find_end")
            end = found + len(closing)
            yield Span(opening.start, end)


def matching_lines(normalized: Normalized, wanted: str) -> Iterator[int]:
    """The number of each line that holds some of a match, in order."""
    wanted, string = normalized.normalize(wanted), normalized.string
    further = wanted.count("\n", 0, -1)
    line, start, last = normalized.text.lines.at(normalized.span.start), 0, 0
    while (found := string.find(wanted, start)) >= 0:
        line += string.count("\n", start, found)
        yield from range(max(line, last + 1), line + further + 1)
        # Other matches that start on this line hold the same lines.
        line, start, last = line + 1, string.find("\n", found) + 1 or len(string), line + further
