"""Passes a call's moves, pastes or rename to the resolvers, and gathers their edits.

A move from several files is mended one source file at a time, and each of those is a stage. The
resolver is shown the project with only the text of this and earlier stages moved. Its edits are
then mapped onto the final text.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tephra.imports.line_endings import Plain
from tephra.imports.project import Project
from tephra.imports.refusals import Unmendable
from tephra.imports.registry import all_resolvers, resolver_between
from tephra.imports.resolver import Left, Mending, Move, Paste, Piece, Rename
from tephra.text.change import Change, Edit, Side, Span
from tephra.text.text import Text


class Taken(NamedTuple):
    """Where text came from: its file, that file's whole text at the time, and its span there."""

    source: Path
    text: Text
    span: Span


class Arrival(NamedTuple):
    """Text that the call puts in `destination`, at `placed` in the file as changed."""

    taken: Taken
    destination: Path
    placed: Span


class Loose(NamedTuple):
    """Something left to mend, at its line in the finished file."""

    path: Path
    line: int
    why: str


@dataclass
class Mended:
    # These apply after the call's own changes, and are keyed by the files' new paths.
    changes: dict[Path, Change] = field(default_factory=dict)
    created: dict[Path, str] = field(default_factory=dict)
    left: list[Loose] = field(default_factory=list)


class Mender:
    """`text_of` gives a file as it was before the call, and `changes` is what the call does."""

    def __init__(
        self, project: Project, text_of: Callable[[Path], Text], changes: Mapping[Path, Change]
    ) -> None:
        self.project, self._text_of, self._changes = project, text_of, changes
        self._plain = {path: Plain(text_of(path).apply(one)) for path, one in changes.items()}
        self._after = project.with_texts({path: one.text for path, one in self._plain.items()})
        self._mended: dict[Path, Change] = {}
        self._created: dict[Path, str] = {}
        self._left: list[Left] = []

    def move(self, arrivals: Sequence[Arrival]) -> Mended:
        stages, promoted = _by_source(arrivals), set()
        while tangled := self._try_in_order(stages):
            # This source refers to an earlier stage's code, so its text has to move first and be
            # mended in the destination.
            if tangled in promoted:
                why = "and another source refer to each other's code: move them in separate calls"
                raise Unmendable(tangled, why)
            promoted.add(tangled)
            stages.sort(key=lambda stage: stage[0].taken.source != tangled)
        return self._result()

    def unresolved(self, arrivals: Sequence[Arrival]) -> list[str]:
        names: list[str] = []
        for stage in _by_source(arrivals):
            move, _ = self._move(stage, [], first=True)
            names += resolver_between(move.source, move.destination).unresolved(move)
        return list(dict.fromkeys(names))

    def paste(self, arrivals: Sequence[Arrival]) -> Mended:
        by_file: dict[Path, dict[tuple[Path, int, Span], Arrival]] = {}
        for arrival in arrivals:
            # The same text needs the same imports, however often it goes into a file.
            source, text, span = arrival.taken
            by_file.setdefault(arrival.destination, {}).setdefault(
                (source, id(text), span), arrival
            )
        for distinct in by_file.values():
            stages = list(distinct.values())
            for index in range(len(stages)):
                self._paste(stages[index:], first=index == 0)
        return self._result()

    def rename(self, old: Path, new: Path, files: Mapping[Path, Path]) -> Mended:
        self._after = self.project.renamed(old, files)
        for resolver in all_resolvers():
            after = self._showing({})
            self._take(resolver.rename(Rename(self.project, after, old, new, files)), {})
        return self._result({to: path for path, to in files.items()})

    def leave(self, path: Path, placed: Span, why: str) -> None:
        """Add to `left`, before any mending."""
        self._left.append(Left(path, self._plain[path].span(placed).start, why))

    def _try_in_order(self, stages: list[list[Arrival]]) -> Path | None:
        """Returns a source whose text would need an edit before its own stage, if there is one."""
        self._mended, self._created, self._left = {}, {}, []
        for index, stage in enumerate(stages):
            move, hidden = self._move(stage, stages[index + 1 :], first=index == 0)
            mending = resolver_between(move.source, move.destination).move(move)
            for path, change in hidden.items():
                onward = change.invert()
                if any(onward.touching(span) for span, _ in mending.edits.get(path, ())):
                    return path
            self._take(mending, hidden)
        return None

    def _paste(self, pending: list[Arrival], *, first: bool) -> None:
        """Mends the first of `pending`, the arrivals in one file that are not yet mended."""
        source, text, span = pending[0].taken
        to, origin, hidden = pending[0].destination, Plain(text), self._without(pending[1:])
        before, after = (
            self._after.with_texts({to: str(self._current(to).apply(change))})
            for change in (self._without(pending), hidden)
        )
        piece = Piece(origin.span(span), hidden.covering(self._placed(pending[0])))
        paste = Paste(self.project if first else before, after, source, origin.text, to, piece)
        self._take(resolver_between(source, to).paste(paste), {to: hidden})

    def _move(
        self, stage: list[Arrival], later: list[list[Arrival]], *, first: bool
    ) -> tuple[Move, dict[Path, Change]]:
        source, text, _ = stage[0].taken
        to, origin = stage[0].destination, Plain(text)
        waiting = [arrival for one in later for arrival in one]
        hidden = {one[0].taken.source: self._restoring(one[0].taken.source) for one in later}
        earlier = hidden | {source: self._restoring(source), to: self._without(stage + waiting)}
        hidden[to] = self._without(waiting)
        mended = self._mended.get(source, Change()).map(self._cut_undone(source), Side.LEFT)
        pieces = [
            Piece(mended.covering(origin.span(a.taken.span)), hidden[to].covering(self._placed(a)))
            for a in stage
        ]
        before = self.project if first else self._showing(earlier)
        return Move(before, self._showing(hidden), source, to, pieces), hidden

    def _cut_undone(self, source: Path) -> Change:
        plain = self._plain[source]
        return Change.of(
            Edit(plain.span(edit.span).start, plain.of(edit.old), plain.of(edit.new))
            for edit in self._changes[source].invert().edits
        )

    def _restoring(self, source: Path) -> Change:
        return self._cut_undone(source).map(self._mended.get(source, Change()), Side.RIGHT)

    def _placed(self, arrival: Arrival) -> Span:
        to = arrival.destination
        return self._mended.get(to, Change()).covering(self._plain[to].span(arrival.placed))

    def _without(self, arrivals: Sequence[Arrival]) -> Change:
        """The change that takes these out of their one destination again."""
        text = self._current(arrivals[0].destination) if arrivals else Text()
        return Change.of(
            Edit(start, text[start:end], "") for start, end in map(self._placed, arrivals)
        )

    def _current(self, path: Path) -> Text:
        text = Text.of(self._after.text(path) or "")
        return text.apply(self._mended.get(path, Change()))

    def _showing(self, hidden: Mapping[Path, Change]) -> Project:
        """The project as mended so far, with `hidden` taking back the later stages."""
        texts = {
            path: str(self._current(path).apply(hidden.get(path, Change())))
            for path in self._mended.keys() | hidden.keys()
        }
        return self._after.with_texts(self._created | texts)

    def _take(self, mending: Mending, hidden: Mapping[Path, Change]) -> None:
        """Carry a resolver's answer from the text that it was shown to the current one."""
        forward = {path: change.invert() for path, change in hidden.items()}
        for path, offset, why in mending.left:
            offset = forward.get(path, Change()).covering(Span(offset, offset)).start
            self._left.append(Left(path, offset, why))
        for path, edits in mending.edits.items():
            shown = self._current(path).apply(hidden.get(path, Change()))
            change = Change.of(Edit(start, shown[start:end], new) for (start, end), new in edits)
            change = change.map(forward.get(path, Change()), Side.LEFT)
            self._mended[path] = self._mended.get(path, Change()).compose(change)
            self._left = [_carried(one, change) if one.path == path else one for one in self._left]
        self._created |= mending.created

    def _result(self, formerly: Mapping[Path, Path] = {}) -> Mended:
        result = Mended(created=self._created)
        for path, change in self._mended.items():
            if change:
                text = self._text_of(formerly.get(path, path))
                plain = self._plain.get(path) or Plain(text)
                result.changes[path] = plain.real_change(change, text)
        lines = {path: self._current(path).lines for path in {one.path for one in self._left}}
        left = (Loose(path, lines[path].at(offset), why) for path, offset, why in self._left)
        result.left = list(dict.fromkeys(left))
        return result


def _by_source(arrivals: Sequence[Arrival]) -> list[list[Arrival]]:
    """Groups arrivals by source. Text that stays in its file needs no mending, and is left out."""
    stages: dict[Path, list[Arrival]] = {}
    for arrival in arrivals:
        if arrival.taken.source != arrival.destination:
            stages.setdefault(arrival.taken.source, []).append(arrival)
    return list(stages.values())


def _carried(left: Left, change: Change) -> Left:
    return left._replace(offset=change.covering(Span(left.offset, left.offset)).start)
