"""Matching and minimal replacement, against plain and slow ways of doing the same."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tephra.text.addressing import string_search
from tephra.text.addressing.lf_text import Normalized
from tephra.text.change import Span
from tephra.text.text import Text


def strings(*pieces, least=0, most=20):
    return st.lists(st.sampled_from(pieces), min_size=least, max_size=most).map("".join)


SPACED, LINES = ("a", "b", " ", "\t", "\n"), ("a", "🌋", "\n", "\r\n")


@settings(max_examples=500)
@given(strings(*SPACED), strings(*SPACED, most=4).filter(str.strip))
def test_a_loose_match_finds_the_words_that_a_regex_would(string, wanted):
    pattern = r"\s+".join(wanted.split())
    pattern = r"(?<!\S)" * wanted[0].isspace() + pattern + r"(?!\S)" * wanted[-1].isspace()
    spans, matches = list(string_search.loose(string, wanted)), list(re.finditer(pattern, string))
    assert [string[start:end].strip() for start, end in spans] == [one[0] for one in matches]
    for (start, end), match in zip(spans, matches, strict=True):
        assert start <= match.start() < match.end() <= end
        edges = string[start : match.start()] + string[match.end() : end]
        assert edges.count("\n") <= wanted.count("\n")
    offsets = [offset for span in spans for offset in span]
    assert offsets == sorted(offsets)


@settings(max_examples=500)
@given(strings(*LINES), strings(*LINES, least=1, most=3), strings(*LINES, most=5))
def test_a_replacement_is_str_replace_but_for_line_endings(string, old, new):
    text = Text.of(string)
    normalized = Normalized(text)
    old = normalized.normalize(old)
    after = text.apply(normalized.replaced(list(string_search.exact(normalized.string, old)), new))
    assert normalized.normalize(str(after)) == normalized.string.replace(
        old, normalized.normalize(new)
    )
    assert not text.endings or after.endings <= text.endings


@given(strings(*LINES, "\r"))
def test_writing_a_text_over_itself_changes_nothing(string):
    normalized = Normalized(Text.of(string))
    assert not normalized.replaced([Span(0, len(normalized.string))], string)
