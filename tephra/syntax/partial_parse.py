"""Folds away the parts of a text that a syntax check or a symbol lookup need not parse again.

A fold is a run of whole siblings, from one seam to another. What remains is a short program with
the same structure, in which each fold has left a gap between two siblings that were kept:

    class Box:               | class Box:
        def a(self): ...     |     def a(self): ...
        def b(self): ...     |     def y(self): ...
        (many more)          |     def z(self):
        def y(self): ...     |         edited
        def z(self):         |
            edited           |

Only the parser decides where seams are. In what remains it must find each gap between siblings
again, in the same kind of node. If it does, and finds no error, the whole text has none, and the
definitions that remain are the whole text's.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

from tephra.cached_property import cached_property
from tephra.syntax.languages import language_of
from tephra.syntax.sibling_boundaries import Parent, Seams, seams_of
from tephra.syntax.trees import Recent
from tephra.text.change import Change, Edit, Span
from tephra.text.diff import diff
from tephra.text.text import Text

_MIN_FOLD = 100
# So many seams at the end of a stretch are searched before all of it is indexed.
_NEAR_THE_END = 200
# A file is first read a stretch at a time, as its whole tree would take 25 times its size.
_STRETCH = 2**16
_UNINDENTED = re.compile(r"\n(?=[\w@])")


class Folded:
    """A text with some spans left out. It converts offsets to and from the whole text."""

    def __init__(self, whole: Text, folds: Sequence[Span]) -> None:
        self.whole, self.folds = whole, folds
        self._starts = [fold.start for fold in folds]
        self._hidden = list(accumulate((end - start for start, end in folds), initial=0))
        self.gaps = [start - gone for start, gone in zip(self._starts, self._hidden, strict=False)]
        kept = pairwise([Span(0, 0), *folds, Span(len(whole), len(whole))])
        self.text = Text.joined(whole[a.end : b.start] for a, b in kept) if folds else whole

    def shows(self, span: Span) -> bool:
        """Whether no fold holds or borders any of this span of the whole text."""
        passed = bisect_right(self._starts, span.end)
        return not passed or self.folds[passed - 1].end < span.start

    def to_whole(self, offset: int) -> int:
        return offset + self._hidden[bisect_right(self.gaps, offset)]

    def whole_line(self, line: int) -> int:
        return self.whole.lines.at(self.to_whole(self.text.lines.start(line)))

    def from_whole(self, span: Span) -> Span:
        """For a span whose ends are in no fold."""
        return Span(*(end - self._hidden[bisect_right(self._starts, end)] for end in span))

    def narrowed(self, change: Change) -> Change:
        """A change of the whole text that touches no fold, as a change of the folded text."""
        return Change(tuple(one.moved_to(self.from_whole(one.span).start) for one in change.edits))

    def after(self, change: Change) -> Folded:
        """The same folds, after a change that touches none."""
        return Folded(self.whole.apply(change), list(map(change.map_span, self.folds)))


class Survey(NamedTuple):
    """A text that has no syntax error, and its seams. Prose with an error has no seams."""

    text: Text
    seams: Seams

    def folded_around(self, file: str, spans: Iterable[Span]) -> Folded | None:
        """None if a fold hides what its parent cannot do without, such as a class's name."""
        offsets, parents = self.seams
        folds = list(self._folds(spans))
        folded = Folded(self.text, [Span(offsets[a], offsets[b]) for a, b in folds])
        found = seams_of(file, folded.text, folded.gaps) if folds else None
        same = found and _matched(found, folded.gaps, [parents[a] for a, _ in folds])
        return folded if same else None

    def after(self, file: str, change: Change, new: Text) -> Survey | None:
        """None if `new` has an error, or if the change has put a fold in other surroundings."""
        folded, finish = self.begin(change, new)
        return finish(seams_of(file, folded.text, folded.gaps))

    def begin(
        self, change: Change, new: Text
    ) -> tuple[Folded, Callable[[Seams | None], Survey | None]]:
        """Splits `after` in two: returns the text to parse, and a function for its seams."""
        offsets = self.seams.offsets
        folds = list(self._folds(edit.span for edit in change.edits))
        spans = [change.map_span(Span(offsets[a], offsets[b])) for a, b in folds]
        folded = Folded(new, spans)
        return folded, partial(self._joined, folds, folded)

    def _joined(
        self, folds: Sequence[tuple[int, int]], folded: Folded, found: Seams | None
    ) -> Survey | None:
        offsets, parents = self.seams
        same = found and _matched(found, folded.gaps, [parents[a] for a, _ in folds])
        if found is None or same is None:
            return None
        shown = Seams(
            list(map(folded.to_whole, found.offsets)), [same.get(p, p) for p in found.parents]
        )
        merged, done = Seams([], []), 0
        for (first, last), span in zip(folds, folded.folds, strict=True):
            reach, shift = bisect_left(shown.offsets, span.start), span.start - offsets[first]
            inside = [one + shift for one in offsets[first:last]] if shift else offsets[first:last]
            merged.offsets.extend(shown.offsets[done:reach] + inside)
            merged.parents.extend(shown.parents[done:reach] + parents[first:last])
            done = reach
        merged.offsets.extend(shown.offsets[done:])
        merged.parents.extend(shown.parents[done:])
        return Survey(folded.whole, merged)

    def _folds(self, spans: Iterable[Span]) -> Iterator[tuple[int, int]]:
        """The indexes of the seams at both ends of each fold. The sorted `spans` stay unfolded."""
        offsets, parents = self.seams
        end = len(self.text)
        for above, below in pairwise([Span(-1, -1), *spans, Span(end, end)]):
            at, stop = bisect_right(offsets, above.end), bisect_left(offsets, below.start)
            backwards, met = _Backwards(parents[at:stop]), dict[Parent, int]()
            while at < stop:
                parent = parents[at]
                met[parent] = met.get(parent, 0) + 1
                # From the second seam to the last but one, so a whole sibling stays on each side.
                if met[parent] == 2 and at < stop - 1 - (last := backwards.first(parent)):
                    until = stop - 1 - backwards.parents.index(parent, last + 1)
                    if offsets[until] - offsets[at] >= _MIN_FOLD:
                        yield at, until
                        at = until
                at += 1


class _Backwards:
    """The parents of a stretch of seams, from its end."""

    def __init__(self, parents: list[Parent]) -> None:
        self._forwards, self.parents = parents, parents[::-1]

    def first(self, parent: Parent) -> int:
        """The parent's first index. Searching all the list for each parent would be quadratic."""
        with suppress(ValueError):
            return self.parents.index(parent, 0, _NEAR_THE_END)
        return self._firsts[parent]

    @cached_property
    def _firsts(self) -> dict[Parent, int]:
        return dict(zip(self._forwards, reversed(range(len(self.parents))), strict=True))


def _matched(
    found: Seams, gaps: Sequence[int], former: Sequence[Parent]
) -> dict[Parent, Parent] | None:
    """Maps the parent at each gap to the parent that its fold had. None unless one to one."""
    parent_at = dict(zip(found.offsets, found.parents, strict=True))
    same: dict[Parent, Parent] = {}
    for gap, old in zip(gaps, former, strict=True):
        new = parent_at.get(gap)
        if new is None or new.kind != old.kind or same.setdefault(new, old) is not old:
            return None
    return same if len(set(same.values())) == len(same) else None


# Each file's last survey. Most of its text is shared with the file's document.
SURVEYS = Recent[Survey](64, 16 * 2**20)
# The files whose last survey failed. Another would be wasted until they are known to be sound.
FAILED_SURVEYS = Recent[bool](256)
# The last edit of each surveyed file: the change, between its two texts.
_LAST_EDITS = Recent[tuple[Text, Change, Text]](8)


def note_edit(file: str, old: Text, change: Change, new: Text) -> None:
    """Spares the file's next survey a comparison of the two texts."""
    if change and len(old) + change.growth == len(new) and SURVEYS.get(file):
        _LAST_EDITS.put(file, (old, change, new), len(new))


def survey_of(file: str, text: Text) -> Survey | None:
    """None if the text may have an error, unless it is prose."""
    if FAILED_SURVEYS.get(file):
        return None
    known = SURVEYS.get(file)
    if known is None:
        survey = _first_survey(file, text)
    elif known.text == text:
        survey = known._replace(text=text)
    else:
        survey = known.after(file, _change_between(file, known.text, text), text)
    if survey is None and (language := language_of(file, text)) and language.prose:
        # Only a syntax check takes a file out of `FAILED_SURVEYS`, and prose gets no check.
        anew = _first_survey(file, text) if known and known.seams.offsets else None
        survey = anew or Survey(text, Seams([], []))
    if survey is None:
        FAILED_SURVEYS.put(file, True, 0)
        return None
    return SURVEYS.put(file, survey, len(text))


def _change_between(file: str, old: Text, new: Text) -> Change:
    before, change, after = _LAST_EDITS.get(file) or (None, Change(), None)
    return change if (before, after) == (old, new) else diff(old, new)


def _first_survey(file: str, text: Text) -> Survey | None:
    """Surveys the text a stretch at a time. A stretch that does not parse is tried longer."""
    survey, length = Survey(Text(), Seams([], [])), _STRETCH
    while (start := len(survey.text)) < len(text):
        line = _UNINDENTED.search(text[start + length : start + length + _STRETCH])
        end = start + length + line.end() if line else len(text)
        change = Change((Edit(start, "", text[start:end]),))
        folded, finish = survey.begin(change, survey.text.apply(change))
        longer = finish(seams_of(file, folded.text, folded.gaps))
        if longer is None and end == len(text):
            return None
        # What cannot be folded is parsed again with each stretch, so the stretches grow with it.
        reparsed = len(folded.text) - (end - start)
        survey, length = (longer, max(_STRETCH, 4 * reparsed)) if longer else (survey, 4 * length)
    return survey._replace(text=text)
