"""Finds symbols in a long file by parsing only the code near them, with the rest folded."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from tephra.syntax.languages import language_of
from tephra.syntax.partial_parse import Folded, Survey, survey_of
from tephra.syntax.refusals import ParserFailed, SyntaxRefusal
from tephra.syntax.trees import MAX_SOURCE_BYTES, Recent
from tephra.text.addressing.address import Miss, Place
from tephra.text.change import Span
from tephra.text.text import Text

# A shorter file is outlined whole, and its new definitions are spaced as most of its others are.
_LONG = 2**16
# Every symbol that such a name can mean has the name's last word in its text.
_PLAIN_NAME = re.compile(r"(?:\w+(?: |\.|::))*+(\w+)")
_WORD_CHARACTER = re.compile(r"\w")
# One address is looked up several times in a call.
_FOLDED = Recent[Folded](8)
# Each folding passes over the text. After this many, one whole outline is the cheaper way.
_MAX_FOLDINGS = 200
_FOLDING_COUNTS = Recent[tuple[Text, int]](8)


def around_names(file: str, text: Text, names: Sequence[str]) -> Folded | None:
    """The text folded around every mention of the names. None if it must be outlined whole."""
    plain = [found[1] for name in names if (found := _PLAIN_NAME.fullmatch(name))]
    if len(plain) < len(names):
        return None
    key = file, plain, text
    if known := _FOLDED.get(key):
        return known
    folded = around_spans(file, text, _mentions(text, plain))
    return folded and _FOLDED.put(key, folded, len(text))


def around_spans(file: str, text: Text, spans: Iterable[Span]) -> Folded | None:
    """The text folded so that it keeps these spans, and a whole sibling on either side of each."""
    survey = _survey(file, text)
    return survey.folded_around(file, sorted(spans)) if survey else None


def showing(file: str, text: Text, spans: Sequence[Span]) -> Folded | None:
    """A folded text that keeps these spans.

    The folded text in which they were just found is reused if possible, as it is already parsed.
    """
    recent = (one for one in _FOLDED.values() if one.whole is text)
    known = next((one for one in recent if all(map(one.shows, spans))), None)
    return known or around_spans(file, text, spans)


def located(text: Text, folded: Folded | None, locate: Callable[[Text], Place]) -> Place:
    """Runs `locate` on the folded text, and returns the place in the whole text.

    If that fails, it runs on the whole text, so that a refusal has the right line numbers.
    """
    if folded:
        with suppress(Miss):
            try:
                place = locate(folded.text)
            except ParserFailed:
                raise
            except SyntaxRefusal:
                return locate(text)
            # An offset at a gap could mean either end of its fold.
            if set(place.span).isdisjoint(folded.gaps):
                return replace(place, span=Span(*map(folded.to_whole, place.span)))
    return locate(text)


def _survey(file: str, text: Text) -> Survey | None:
    language = language_of(file, text)
    if not (language and language.is_code and _LONG < text.width() <= MAX_SOURCE_BYTES):
        return None
    last, foldings = _FOLDING_COUNTS.get(file) or (None, 0)
    foldings = foldings + 1 if last is text else 1
    _FOLDING_COUNTS.put(file, (text, foldings), len(text))
    return survey_of(file, text) if foldings <= _MAX_FOLDINGS else None


def _mentions(text: Text, words: Iterable[str]) -> Iterator[Span]:
    source = str(text)
    for word in words:
        # `find` is several times as fast as a pattern.
        end = 0
        while (start := source.find(word, end)) >= 0:
            end = start + len(word)
            if not _WORD_CHARACTER.search(source[start - 1 : start] + source[end : end + 1]):
                yield Span(start, end)
