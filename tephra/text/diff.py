"""The change between two texts, for when only the result is known, as after another program.

Edits are later carried over this change, so unlike a diff for reading it never guesses. Lines
are paired only outwards from lines that are unique on both sides (a patience diff). Where a
block could have been added or removed at several places, the edit covers all of them.
"""

import re
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, compress, pairwise
from typing import NamedTuple

from tephra.text.change import Change, Edit
from tephra.text.text import Text

# Each round costs a pass over the lines still unpaired; real files settle in two or three.
MAX_ROUNDS = 8
# Characters beyond the differing stretch that are looked at, to see whether a block repeats there.
_MARGIN = 4096
_STRIDE = 16_384
# A longer text is first cut into sections, as its lines would take 30 times its size.
_LONG = 2**18


class _Hunk(NamedTuple):
    old_start: int
    old_end: int
    new_start: int
    new_end: int


def split_lines(text: str) -> list[str]:
    """Lines with their endings. `str.splitlines` would also break at form feeds and U+2028."""
    return [*chain.from_iterable(lines for _, lines in _line_batches(text))]


def _line_batches(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each batch's offset and lines. A large file never holds the interpreter for long."""
    ending = "\n" if "\n" in text else "\r"
    line, start = re.compile(f"[^{ending}]*{ending}|[^{ending}]+"), 0
    while start < len(text):
        end = text.find(ending, start + _STRIDE) + 1 or len(text)
        yield start, line.findall(text, start, end)
        start = end


def _in_strides(lines: Sequence[str], start: int, end: int) -> Iterator[str]:
    """A slice of the lines. Between its strides, other threads get their turn."""
    strides = (lines[at : min(at + _STRIDE, end)] for at in range(start, end, _STRIDE))
    return chain.from_iterable(strides)


def diff(old: Text, new: Text) -> Change:
    head, tail = _shared(old, new, backwards=False), _shared(old, new, backwards=True)
    if head == len(old) == len(new):
        return Change()
    # Where the shared head and tail overlap, the text repeats: all of that is in question.
    shorter = min(len(old), len(new))
    head, tail = min(head, shorter - tail), min(tail, shorter - head)
    lines = old.lines
    start = lines.start(lines.at(max(head - _MARGIN, 0)))
    kept = len(old) - lines.start(lines.at(len(old) - tail + _MARGIN) + 1)
    sections = _changed_sections(old[start : len(old) - kept], new[start : len(new) - kept], start)
    return Change.of(chain.from_iterable(map(_line_edits, sections)))


def narrow_diff(old: Text, new: Text) -> Change:
    """The diff, with each edit cut down to the characters that differ."""
    return Change.of(map(trimmed, diff(old, new).edits))


def trimmed(edit: Edit) -> Edit:
    """The same edit without what its two texts share at either end."""
    old, new = edit.old, edit.new
    head = _shared(old, new, backwards=False)
    # An editor that reports whole lines repeats a line when it inserts or deletes beside it. Such
    # an edit is trimmed by whole lines.
    whole = old.rfind("\n", 0, head) + 1
    if new.endswith(old[whole:]) or old.endswith(new[whole:]):
        head = whole if "\n" in old[whole:] and "\n" in new[whole:] else head
    head -= old[head - 1 : head] == "\r" and head > 0
    old, new = old[head:], new[head:]
    tail = _shared(old, new, backwards=True)
    if tail and "\r\n" in (old[-tail - 1 :][:2], new[-tail - 1 :][:2]) and old[-tail] == "\n":
        tail -= 1
    return Edit(edit.start + head, old[: len(old) - tail], new[: len(new) - tail], edit.side)


def _shared(a: Text | str, b: Text | str, *, backwards: bool) -> int:
    """The length of the common head or tail, found by comparing ever shorter slices."""
    limit, shared, stride = min(len(a), len(b)), 0, _STRIDE
    while stride and shared < limit:
        reach = min(shared + stride, limit)
        if backwards:
            same = a[len(a) - reach : len(a) - shared] == b[len(b) - reach : len(b) - shared]
        else:
            same = a[shared:reach] == b[shared:reach]
        shared, stride = (reach, stride) if same else (shared, (reach - shared) // 2)
    return shared


def _changed_sections(old: str, new: str, offset: int) -> Iterator[Edit]:
    """The parts that need a line diff: all but long, unchanged stretches between unique lines."""
    old_done = new_done = 0
    for (old_from, new_from), (old_to, new_to) in pairwise(_sampled_pairs(old, new)):
        # A short stretch could be a block that has moved, and would misalign all around it.
        if old_to - old_from >= _STRIDE // 2 and old[old_from:old_to] == new[new_from:new_to]:
            yield Edit(offset + old_done, old[old_done:old_from], new[new_done:new_from])
            old_done, new_done = old_to, new_to
    yield Edit(offset + old_done, old[old_done:], new[new_done:])


def _sampled_pairs(old: str, new: str) -> list[tuple[int, int]]:
    """The offsets on both sides of a few of the unique lines, if the text is long."""
    if len(old) <= _LONG:
        return []
    # The longest line of a batch is the likeliest to be unique.
    sample = {max(lines, key=len) for _, lines in _line_batches(old)}
    in_old, in_new = _unique_offsets(old, sample), _unique_offsets(new, sample)
    return _longest_run([(at, in_new[line]) for line, at in in_old.items() if line in in_new])


def _unique_offsets(text: str, sample: set[str]) -> dict[str, int]:
    """The offset of each line of the sample that the text has exactly once, in order."""
    offsets, counts = dict[str, int](), Counter[str]()
    for start, lines in _line_batches(text):
        placed = zip(lines, accumulate(map(len, lines), initial=start), strict=False)
        found = [*compress(placed, map(sample.__contains__, lines))]
        offsets.update(found)
        counts.update(line for line, _ in found)
    return {line: at for line, at in offsets.items() if counts[line] == 1 and not line.isspace()}


def _line_edits(section: Edit) -> Iterator[Edit]:
    old, new = split_lines(section.old), split_lines(section.new)
    lengths = map(len, _in_strides(old, 0, len(old)))
    offsets = array("q", accumulate(lengths, initial=section.start))
    for hunk in _hunks(old, new, _Hunk(0, len(old), 0, len(new)), 0):
        yield Edit(
            offsets[hunk.old_start],
            "".join(old[hunk.old_start : hunk.old_end]),
            "".join(new[hunk.new_start : hunk.new_end]),
        )


def _hunks(old: Sequence[str], new: Sequence[str], within: _Hunk, depth: int) -> Iterator[_Hunk]:
    hunk = _narrowed(old, new, within)
    if hunk.old_start == hunk.old_end and hunk.new_start == hunk.new_end:
        return
    pairs = _unique_pairs(old, new, hunk) if depth < MAX_ROUNDS else []
    if not pairs:
        yield hunk
        return
    # The dropped ends are looked at again, as the first or last change may repeat them.
    before, after = (within.old_start - 1, within.new_start - 1), (within.old_end, within.new_end)
    for (old_from, new_from), (old_to, new_to) in pairwise([before, *pairs, after]):
        if old_to - old_from > 1 or new_to - new_from > 1:
            yield from _hunks(
                old, new, _Hunk(old_from + 1, old_to, new_from + 1, new_to), depth + 1
            )


def _narrowed(old: Sequence[str], new: Sequence[str], hunk: _Hunk) -> _Hunk:
    """Drop equal lines at both ends, but not those that either end could claim."""
    old_start, old_end, new_start, new_end = hunk
    shorter = min(old_end - old_start, new_end - new_start)
    head = tail = 0
    while head < shorter and old[old_start + head] == new[new_start + head]:
        head += 1
    while tail < shorter and old[old_end - tail - 1] == new[new_end - tail - 1]:
        tail += 1
    if head + tail > shorter:
        disputed = old[old_start + shorter - tail : old_start + head]
        settled = old_end - old_start == new_end - new_start or all(map(str.isspace, disputed))
        head, tail = head if settled else shorter - tail, shorter - head
    return _Hunk(old_start + head, old_end - tail, new_start + head, new_end - tail)


def _unique_pairs(old: Sequence[str], new: Sequence[str], hunk: _Hunk) -> list[tuple[int, int]]:
    """The longest run, in order on both sides, of lines that each side has exactly once."""
    old_counts = Counter(_in_strides(old, hunk.old_start, hunk.old_end))
    new_counts = Counter(_in_strides(new, hunk.new_start, hunk.new_end))
    in_new = {new[index]: index for index in range(hunk.new_start, hunk.new_end)}
    pairs = [
        (index, in_new[line])
        for index in range(hunk.old_start, hunk.old_end)
        if old_counts[line := old[index]] == 1 == new_counts[line] and not line.isspace()
    ]
    return _longest_run(pairs)


def _longest_run(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest subsequence of the sorted pairs that is in order on both sides."""
    tops: list[int] = []
    heights = []
    for _, index in pairs:
        height = bisect_left(tops, index)
        tops[height : height + 1] = [index]
        heights.append(height)
    run: list[tuple[int, int]] = []
    for pair, height in zip(reversed(pairs), reversed(heights), strict=True):
        if height == len(tops) - len(run) - 1:
            run.append(pair)
    return run[::-1]
