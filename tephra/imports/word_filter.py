"""Which files may hold a word, told from their bytes, so that few need decoding.

A first search reads every file. Once the hub is idle, each file's words go into a small Bloom
filter, and later searches pass over unchanged files that cannot match.
"""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from tephra.imports.project import Clue
from tephra.imports.stat_stamps import Stamp, is_settled, stamp_of
from tephra.text.whole_words import has_word

_BLOCK = 1 << 20
# As in git, a file is binary if it has a NUL among this many bytes.
_SNIFFED = 8_000
_WIDE_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_ONLY_WORDS = re.sub(rb"\W", b" ", bytes(range(256)))
# With its path and stamp, a filter takes about 1.5 KB.
_FILTER_BITS, _MAX_FILTERS = 8_192, 20_000
_ANY_WORD = -1
# Filters treat this phrase as one word, since every move looks for it and few files have it.
_STAR_IMPORT = b"import *"


class Filters:
    def __init__(self) -> None:
        self._known: dict[str, tuple[Stamp, int]] = {}
        self._searches = 0

    def words_in(self, path: str) -> int:
        known = self._known.get(path)
        return known[1] if known and known[0] == stamp_of(path) else _ANY_WORD

    def interrupt(self) -> None:
        """A search has begun, and `learn` must not compete with it."""
        self._searches += 1

    def learn(self, paths: Sequence[str]) -> None:
        searches, paths = self._searches, paths[:_MAX_FILTERS]
        if len(self._known.keys() | paths) > _MAX_FILTERS:
            self._known = {}
        for path in paths:
            if searches != self._searches:
                return
            with suppress(OSError):
                stamp, known = stamp_of(path), self._known.get(path)
                if is_settled(stamp) and (known is None or known[0] != stamp):
                    data = _first_block(path)
                    plain = len(data) < _BLOCK and not data.startswith(_WIDE_BOMS)
                    self._known[path] = stamp, _filter_of(data) if plain else _ANY_WORD


FILTERS = Filters()


class Sieve:
    def __init__(self, clues: Collection[Clue]) -> None:
        # A file's filter must have all of a clue's words, and its bytes the first.
        self._needles = [
            (reduce(or_, (one.filter for one in needles)), needles[0])
            for needles in ([_Needle.of(word) for word in clue] for clue in set(clues))
        ]
        self._clue_bits = reduce(or_, (bits for bits, _ in self._needles), 0)
        # Cut down to the clues' bits, most files' filters are equal, so they share one answer.
        self._possible_needles = cache(self._needles_within)

    def passes(self, path: str) -> bool:
        """Whether a file may hold a clue.

        A file that cannot be opened does not pass, as there is no sign that it matters.
        """
        try:
            needles = self._possible_needles(FILTERS.words_in(path) & self._clue_bits)
            return bool(needles) and _holds_any(path, needles)
        except OSError:
            return False

    def _needles_within(self, present: int) -> set[_Needle]:
        return {needle for bits, needle in self._needles if present & bits == bits}


class _Needle(NamedTuple):
    spelling: bytes
    whole: bool
    filter: int

    @classmethod
    def of(cls, word: str) -> _Needle:
        if word.isascii():
            return cls(word.encode(), True, _filter_of(word.encode()))
        # Only ASCII is spelled alike in every encoding that source files have, the wide ones aside.
        return cls(max(re.split(r"[^\0-\x7f]", word), key=len).encode(), False, 0)


def _holds_any(path: str, needles: Collection[_Needle]) -> bool:
    data = _first_block(path)
    if data.startswith(_WIDE_BOMS):
        return True
    if data.find(0, 0, _SNIFFED) >= 0:
        return False
    if len(data) < _BLOCK:
        return _any_in(data, needles)
    with open(path, "rb") as file:
        data, overlap = b"", max(len(needle.spelling) for needle in needles)
        while block := file.read(_BLOCK):
            if _any_in(data := data[-overlap:] + block, needles):
                return True
    return False


def _any_in(data: bytes, needles: Collection[_Needle]) -> bool:
    for spelling, whole, _ in needles:
        if has_word(data, spelling) if whole else spelling in data:
            return True
    return False


def _first_block(path: str) -> bytes:
    """Uses `os.read`, as making a file object takes longer than reading most source files."""
    descriptor = os.open(path, _READING)
    try:
        return os.read(descriptor, _BLOCK)
    finally:
        os.close(descriptor)


def _filter_of(data: bytes) -> int:
    words = set(data.translate(_ONLY_WORDS).split())
    if _STAR_IMPORT in data:
        words.add(_STAR_IMPORT)
    # Two bits for each word give fewer false positives than one.
    hashes = list(map(hash, words))
    bits = {one % _FILTER_BITS for one in hashes} | {(one >> 32) % _FILTER_BITS for one in hashes}
    return sum(1 << bit for bit in bits)
