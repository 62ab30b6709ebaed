"""Finds the hunks between which text has moved, whichever tool moved it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from tephra.engine.history.operation import EditId
from tephra.engine.runs.file_changes import FileChange
from tephra.text.undo.already_undone import telling_lines
from tephra.text.undo.hunks import Hunk

# A line that comes or goes in more hunks than this says nothing of where it went.
_MAX_PLACES = 3
# These sizes count letters and digits. `_LEAST_MOVED` is the least that git shows as moved.
_LEAST_MOVED, _SURELY_MOVED = 20, 100


class Place(NamedTuple):
    file: FileChange
    hunk: Hunk[EditId]


class Move(NamedTuple):
    source: Place
    destination: Place


def moves(places: Sequence[Place], known: Iterable[set[EditId]]) -> list[Move]:
    """The moves found by comparing lines, largest first, and then the `known` ones.

    Each known move is given as the set of its edits.
    """
    removed = [set(telling_lines("".join(one.hunk.removed))) for one in places]
    added = [set(telling_lines("".join(one.hunk.added))) for one in places]
    shared: dict[tuple[int, int], list[str]] = {}
    arrivals = _index(added)
    for line, sources in _index(removed).items():
        for pair in product(sources, arrivals.get(line, ())):
            shared.setdefault(pair, []).append(line)

    def is_move(source: int, destination: int, lines: Sequence[str]) -> bool:
        size = sum(map(str.isalnum, "".join(lines)))
        gone, come = len(removed[source]), len(added[destination])
        is_most = size >= _LEAST_MOVED and 3 * len(lines) >= 2 * min(gone, come)
        is_all = len(lines) == gone == come and not (added[source] or removed[destination])
        return source != destination and (is_all or is_most or size >= _SURELY_MOVED)

    largest_first = sorted(shared.items(), key=lambda one: (-len(one[1]), one[0]))
    found = [Move(places[a], places[b]) for (a, b), lines in largest_first if is_move(a, b, lines)]
    return [*found, *_known(places, known)]


def _index(lines_by_place: Sequence[set[str]]) -> dict[str, list[int]]:
    index: dict[str, list[int]] = {}
    for place, lines in enumerate(lines_by_place):
        for line in lines:
            index.setdefault(line, []).append(place)
    return {line: places for line, places in index.items() if len(places) <= _MAX_PLACES}


def _known(places: Sequence[Place], known: Iterable[set[EditId]]) -> Iterator[Move]:
    """Comparing lines misses short text and text within a line, so operations supply those."""
    by_edit = {edit: index for index, one in enumerate(places) for edit in one.hunk.keys}
    for edits in known:
        ends = [places[index] for index in {by_edit[edit] for edit in edits if edit in by_edit}]
        if len(ends) == 2:
            yield Move(*sorted(ends, key=lambda one: sum(edit.growth for edit in one.hunk.edits)))
