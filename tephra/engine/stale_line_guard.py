"""The guard: what a session has been shown of each file, so that stale line numbers are noticed.

An agent goes by what it has read, plus its own edits. It may have read different parts of a file
at different times, so each reading is kept until a reading of the whole file replaces them all.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tephra.engine.history.operation import Operation
from tephra.text.change import Change, Span
from tephra.text.text import Text
from tephra.workspace.document import Document
from tephra.workspace.snapshot import Snapshot

# These limits bound the cost of an edit. Beyond them a reading is dropped, and the guard then asks
# for an anchor at both ends of a range.
MAX_READINGS, MAX_UNSEEN_EDITS = 8, 1_000


@dataclass(frozen=True)
class Reading:
    rev: int
    # What it showed, in the text of `rev`. None means all.
    shown: Sequence[Span] | None
    # From the text that the agent has in mind to that of `rev`: what others had done by then.
    unseen: Change = field(default_factory=Change)


class Belief(NamedTuple):
    """A reading, brought up to a snapshot."""

    text: Text
    # From `text` to the snapshot's.
    unseen: Change
    shown: Sequence[Span] | None

    def has_shown(self, span: Span) -> bool:
        shown = [span] if self.shown is None else self.shown
        return any(one.start <= span.start and span.end <= one.end for one in shown)


@dataclass(frozen=True)
class LastSeen:
    """One session's readings of one file, newest first."""

    readings: Sequence[Reading] = ()
    # True if the agent may also rely on a reading that the hub has forgotten.
    incomplete: bool = False

    def beliefs(self, snapshot: Snapshot) -> list[Belief]:
        return [
            Belief(snapshot.text.apply(one.unseen.invert()), one.unseen, one.shown)
            for one in self.at(snapshot).readings
        ]

    def at(self, snapshot: Snapshot) -> LastSeen:
        """The same readings, in terms of a later state."""
        readings = []
        for one in self.readings:
            if (since := snapshot.timeline.since(one.rev)) is not None:
                readings.append(
                    Reading(snapshot.rev, _mapped(one, since), one.unseen.compose(since))
                )
        return LastSeen(readings, self.incomplete or len(readings) < len(self.readings))

    def after_reading(self, snapshot: Snapshot, spans: Iterable[Span] | None) -> LastSeen:
        earlier, shown = list(self.readings), None if spans is None else list(spans)
        if (
            shown is not None
            and earlier
            and earlier[0].rev == snapshot.rev
            and not earlier[0].unseen
        ):
            more = earlier.pop(0).shown
            shown = None if more is None else [*shown, *more]
        if shown is None or (shown := _merged(shown)) == [Span(0, len(snapshot.text))]:
            return LastSeen([Reading(snapshot.rev, None)])
        return replace(self, readings=earlier).with_newest(Reading(snapshot.rev, shown))

    def with_newest(self, reading: Reading) -> LastSeen:
        readings = [reading, *self.readings]
        return LastSeen(readings[:MAX_READINGS], self.incomplete or len(readings) > MAX_READINGS)

    def after_use(self, snapshot: Snapshot) -> LastSeen:
        """An agent that addresses a file without reading it has its numbers from this state."""
        if self.readings:
            return self
        # The agent's built-in tools can have shown it only the text on disk.
        unknown = self.incomplete or snapshot.unsaved
        return self.with_newest(Reading(snapshot.rev, () if unknown else None))

    def after_edit(self, snapshot: Snapshot, meanwhile: Change, edit: Change) -> LastSeen:
        """The readings after the agent's own edit, which the reply tells it about.

        Unseen changes that the edit overwrote no longer matter. The edit has no revision until it
        has landed, so `as_of` sets the readings' revision then.
        """
        before, readings = self.at(snapshot), []
        for one in before.readings:
            back = one.unseen.compose(meanwhile).invert()
            if len(back.edits) <= MAX_UNSEEN_EDITS:
                unseen = back.without_overlaps(edit).map(edit).invert()
                readings.append(
                    Reading(snapshot.rev, _mapped(one, meanwhile.compose(edit)), unseen)
                )
        return LastSeen(readings, before.incomplete or len(readings) < len(before.readings))

    def as_of(self, rev: int) -> LastSeen:
        return replace(self, readings=[replace(one, rev=rev) for one in self.readings])


class Guard:
    def __init__(self, *, forgot_all: bool) -> None:
        # Operations whose replies never reached the agent, and which it has yet to be told of.
        self._unanswered: list[Operation] = []
        self._forgot_all = forgot_all
        self._files: WeakKeyDictionary[Document, LastSeen] = WeakKeyDictionary()
        # These outlast the documents, which the hub forgets when memory is short.
        self._paths: set[Path] = set()

    def __getitem__(self, document: Document) -> LastSeen:
        forgotten = self._forgot_all or document.path in self._paths
        return self._files.get(document) or LastSeen(incomplete=forgotten)

    def remember(self, snapshot: Snapshot, seen: LastSeen) -> None:
        self._files[snapshot.document] = seen
        # The two differ for a hard link, which gets a new document if the link ends.
        self._paths |= {snapshot.document.path, snapshot.ref.path}

    def reply_lost(self, operation: Operation) -> None:
        """The call was cancelled and landed all the same, so the agent goes by the old text."""
        self._unanswered += [operation] * bool(operation.all_parts)
        for part in operation.parts:
            before = Reading(part.document.timeline().before(part.rev), shown=())
            self._files[part.document] = self[part.document].with_newest(before)
            self._paths.add(part.path)

    def take_unanswered(self) -> list[Operation]:
        taken, self._unanswered = self._unanswered, []
        return taken


def _mapped(reading: Reading, change: Change) -> Sequence[Span] | None:
    return reading.shown and [change.covering(span) for span in reading.shown]


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1].end:
            start, end = merged[-1].start, max(merged.pop().end, end)
        merged.append(Span(start, end))
    return merged
