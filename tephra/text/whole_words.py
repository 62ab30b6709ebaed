"""Finds words where they are no part of a longer one."""

import re
from collections.abc import Collection, Iterator
from typing import AnyStr

from tephra.text.change import Span


def find_word(text: AnyStr, word: AnyStr, within: Span | None = None) -> Iterator[Span]:
    """Where `whole_words` would find the word. With no pattern, it is several times faster."""
    start, stop = within or (0, len(text))
    while (start := text.find(word, start, stop)) >= 0:
        end = start + len(word)
        neighbours = text[max(start - 1, 0) : start], text[end : end + 1]
        if not any(one.isalnum() or one in ("_", b"_") for one in neighbours):
            yield Span(start, end)
        start += 1


def has_word(text: AnyStr, word: AnyStr) -> bool:
    return any(find_word(text, word))


def whole_words(words: Collection[str]) -> re.Pattern[str]:
    # With the look behind after the word, the pattern starts with a literal, which is found fast.
    choices = (rf"{word}(?<!\w{word})" for word in map(re.escape, sorted(words, reverse=True)))
    return re.compile(rf"(?:{'|'.join(choices)})(?!\w)")
