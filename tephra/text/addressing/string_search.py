"""Exact, loose and nearest matches of a string, in text with LF endings, in linear time."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice

from tephra.text.change import Span

_ESCAPES = {"\\n": "\n", "\\r": "\r", "\\t": "\t"}
# `nearest` searches for a probe: the start of the wanted text's longest line. If the probe does not
# occur exactly, a fuzzy search covers only the first `_FUZZY_REACH` characters.
_PROBE_LENGTH, _FUZZY_REACH = 64, 2_000_000
_MAX_CANDIDATES, _MAX_COMPARED = 200, 2_000


def unescaped(string: str) -> str:
    return re.sub(r"\\[nrt]", lambda escape: _ESCAPES[escape[0]], string)


def exact(string: str, wanted: str) -> Iterator[Span]:
    """From left to right, without overlap."""
    end = 0
    while (start := string.find(wanted, end)) >= 0:
        end = start + len(wanted)
        yield Span(start, end)


def loose(string: str, wanted: str) -> Iterator[Span]:
    """As `exact`, but any run of whitespace matches any other.

    A run at either end of `wanted` takes no more line endings than it has, so that replacing
    the match does not join it to its neighbours.
    """
    if not (words := wanted.strip()):
        return
    lead, trail = wanted[: len(wanted) - len(wanted.lstrip())], wanted[len(wanted.rstrip()) :]
    cores = list(_cores(string, _squeezed(words), bool(lead), bool(trail)))
    floor = 0
    for index, (start, end) in enumerate(cores, 1):
        before = string[floor:start]
        after = string[end : cores[index].start if index < len(cores) else None]
        start -= _claimed(before[len(before.rstrip()) :][::-1], lead[::-1])
        floor = end + _claimed(after[: len(after) - len(after.lstrip())], trail)
        yield Span(start, floor)


def nearest(string: str, wanted: str) -> Span | None:
    """The lines that look most like `wanted`, if any come close."""
    from rapidfuzz import fuzz

    rows = wanted.removesuffix("\n").split("\n")
    above = max(range(len(rows)), key=lambda row: len(rows[row].strip()))
    if not (probe := rows[above].strip()[:_PROBE_LENGTH]):
        return None
    hits = [span.start for span in islice(exact(string, probe), _MAX_CANDIDATES)]
    if not hits:
        best = fuzz.partial_ratio_alignment(probe, string[:_FUZZY_REACH], score_cutoff=60)
        hits = [(best.dest_start + best.dest_end) // 2] if best else []
    return max(
        (_lines_around(string, hit, above, len(rows) - above - 1) for hit in hits),
        key=lambda span: fuzz.ratio(wanted[:_MAX_COMPARED], string[span.start : span.end]),
        default=None,
    )


def _squeezed(string: str) -> str:
    return re.sub(r"\s+", " ", string)


def _cores(string: str, words: str, space_before: bool, space_after: bool) -> Iterator[Span]:
    """The matches of `words`, without the whitespace around them.

    The start and the end of the text count as whitespace.
    """
    padded = f" {string} "
    squeezed, needle = _squeezed(padded), " " * space_before + words + " " * space_after
    if needle not in squeezed:
        return
    runs = [run.span() for run in re.finditer(r"\s\s+", padded)]
    dropped = list(accumulate((end - start - 1 for start, end in runs), initial=0))
    run_ends = [end - so_far for (_, end), so_far in zip(runs, dropped[1:], strict=True)]

    def unsqueezed(offset: int) -> int:
        return offset + dropped[bisect_right(run_ends, offset)] - 1

    end = 0
    while (found := squeezed.find(needle, end)) >= 0:
        end = found + space_before + len(words)
        yield Span(unsqueezed(found + space_before), unsqueezed(end - 1) + 1)


def _claimed(run: str, wanted: str) -> int:
    """How much of the whitespace beside a match belongs to the match.

    `run` and `wanted` both start at the match, so whitespace before it is passed reversed.
    """
    if not wanted:
        return 0
    *whole_lines, rest = run.split("\n", wanted.count("\n"))
    length = len(run) - len(rest)
    if not (whole_lines and wanted.endswith("\n")):
        length += len(rest.partition("\n")[0])
    return length


def _lines_around(string: str, offset: int, above: int, below: int) -> Span:
    floor = max(offset - _MAX_COMPARED // 2, 0)
    before = string[floor:offset].split("\n")[-above - 1 :]
    after = string[offset : floor + _MAX_COMPARED].split("\n")[: below + 1]
    return Span(offset - len("\n".join(before)), offset + len("\n".join(after)))
