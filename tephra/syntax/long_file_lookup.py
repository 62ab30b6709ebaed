"""Finds symbols in a long file by parsing only the text near them, with the rest folded."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from tephra.syntax.languages import language_of
from tephra.syntax.name_words import words_of
from tephra.syntax.partial_parse import Folded, Survey, survey_of
from tephra.syntax.refusals import ParserFailed, SyntaxRefusal
from tephra.syntax.symbol_index import outline_of
from tephra.syntax.trees import MAX_SOURCE_BYTES, Recent
from tephra.syntax.workers import isolated
from tephra.text.addressing.address import Miss, Place
from tephra.text.change import Change, Span
from tephra.text.text import Text
from tephra.text.whole_words import find_word

# A shorter file is outlined whole, and its new definitions are spaced as most of its others are.
_LONG = 2**16
# A word with more mentions is looked for only inside a rarer part of its path, if it has one.
_MAX_MENTIONS = 100
# One address is looked up several times in a call.
_FOLDED = Recent[Folded](8)
# Each folding passes over the text. After this many, one whole outline is the cheaper way. One
# that leaves much to parse counts as several.
_MAX_FOLDINGS = 200
_FOLDING_COUNTS = Recent[tuple[Text, float]](8)


def around_names(
    file: str, text: Text, names: Sequence[str], offsets: Sequence[int] = ()
) -> Folded | None:
    """The text folded around every mention of the names, and around the offsets.

    None if it must be outlined whole.
    """
    if len(names) > _MAX_FOLDINGS or (language := language_of(file, text)) is None:
        return None
    key = file, names, offsets, text
    if known := _FOLDED.get(key):
        return known
    spellings = [words_of(language, name) for name in names]
    if not all(spellings):
        return None
    mentions = (span for words in chain(*spellings) for span in _mentions_of(file, text, words))
    folded = around_spans(file, text, chain(mentions, map(Span, offsets, offsets)))
    return folded and _FOLDED.put(key, folded, len(text))


def around_spans(file: str, text: Text, spans: Iterable[Span]) -> Folded | None:
    """The text folded so that it keeps these spans, and a whole sibling on either side of each."""
    last, foldings = _FOLDING_COUNTS.get(file) or (None, 0)
    foldings = foldings if last is text else 0
    if foldings > _MAX_FOLDINGS or (survey := _survey(file, text)) is None:
        return None
    folded = survey.folded_around(file, sorted(spans))
    foldings += 1 + (_MAX_FOLDINGS * len(folded.text) / len(text) if folded else 0)
    _FOLDING_COUNTS.put(file, (text, foldings), len(text))
    return folded


def around_change(file: str, text: Text, change: Change) -> Folded | None:
    return around_spans(file, text, (edit.span for edit in change.edits))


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


def relocated(file: str, text: Text, place: Place, move: Callable[[Text, Place], Place]) -> Place:
    """Runs `move` on a known place, with all but its surroundings folded."""
    folded = around_spans(file, text, [place.span])

    def locate(within: Text) -> Place:
        span = folded.from_whole(place.span) if folded and within is not text else place.span
        return move(within, replace(place, span=span))

    return located(text, folded, locate)


def _survey(file: str, text: Text) -> Survey | None:
    is_long = _LONG < text.width() <= MAX_SOURCE_BYTES
    return survey_of(file, text) if is_long and language_of(file, text) else None


def _mentions_of(file: str, text: Text, words: Sequence[str]) -> Iterator[Span]:
    """The places of a name's last word, as far as they could be in a symbol that it means."""
    source = str(text)
    for word in reversed(words):
        mentions = [*islice(find_word(source, word), _MAX_MENTIONS + 1)]
        if len(mentions) > _MAX_MENTIONS:
            continue
        if word == words[-1]:
            yield from mentions
            return
        if folded := around_spans(file, text, mentions):
            lines = (map(folded.whole_line, one) for one in _named_with(file, folded.text, word))
            for top, bottom in lines:
                scope = Span(text.lines.start(top), text.lines.end(bottom))
                yield from find_word(source, words[-1], scope)
            return
    yield from find_word(source, words[-1])


@isolated
def _named_with(file: str, text: Text, word: str) -> list[tuple[int, int]]:
    """The first and last line of each symbol that has the word in its own name."""
    symbols = outline_of(file, text).symbols
    return [(one.first_line, one.last_line) for one in symbols if word in one.label]
