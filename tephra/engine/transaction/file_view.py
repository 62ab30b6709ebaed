"""The text in which a call's addresses are resolved: the file as first read, or an older `rev`."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from tephra.cached_property import cached_property
from tephra.engine.stale_line_guard import Belief, LastSeen
from tephra.text.addressing.rebase_whole_lines import map_whole_lines
from tephra.text.change import Change, Collision
from tephra.text.text import Text
from tephra.text.timeline import Author, net
from tephra.workspace.commit import ChangedInFlight
from tephra.workspace.document import Revisions, StaleRev
from tephra.workspace.refusals import FileMissing
from tephra.workspace.snapshot import Snapshot

_SHORT = 2**16


class State(NamedTuple):
    """An earlier text of the file, and the change from it to the present."""

    text: Text
    since: Change


class View:
    def __init__(self, snapshot: Snapshot, seen: LastSeen, revisions: Revisions) -> None:
        # Addresses always refer to the first snapshot, even after typing has led to a newer one.
        self.first = self.snapshot = snapshot
        self.revisions = revisions
        self.seen = seen
        self._states: dict[str | None, State] = {}
        # Each state as it was last worked out, and the revision that was then the present.
        self._earlier: dict[str | None, tuple[State, int]] = {}

    @property
    def path(self) -> Path:
        return self.snapshot.ref.path

    @property
    def name(self) -> str:
        return self.snapshot.ref.name

    @property
    def text(self) -> Text:
        return self.snapshot.text

    @property
    def rev(self) -> str:
        return self.revisions.token(self.snapshot.rev)

    def require_file(self, *, creatable: bool = False) -> View:
        if not self.snapshot.exists:
            raise FileMissing(self.name, creatable)
        return self

    def advance(self, snapshot: Snapshot) -> bool:
        """Go on to a newer snapshot. Returns whether a plan made from the last one is outdated."""
        last, self.snapshot = self.snapshot, snapshot
        if snapshot.document is not last.document or snapshot.exists != last.exists:
            raise ChangedInFlight(self.name)
        if snapshot.rev != last.rev:
            self._earlier |= {rev: (state, last.rev) for rev, state in self._states.items()}
            self._states = {}
        return snapshot.rev != last.rev or snapshot.buffer is not last.buffer

    def at(self, rev: str | None) -> State:
        """The state that a `rev` names or, with none, the one that the call first found."""
        if rev not in self._states and (state := self._after_typing(rev)):
            self._states[rev] = state
        elif rev not in self._states:
            number = self.revisions.parse(rev, self.name) if rev else self.first.rev
            if (since := self.snapshot.timeline.since(number)) is None:
                raise StaleRev(rev, self.name) if rev else ChangedInFlight(self.name)
            text = self.text.apply(since.invert()) if rev else self.first.text
            self._states[rev] = State(text, since)
        return self._states[rev]

    def _after_typing(self, rev: str | None) -> State | None:
        """Extend an earlier state with the keystrokes since, or None if more than typing happened.

        A retry must be quick, or the next keystroke would make it outdated too.
        """
        if rev not in self._earlier:
            return None
        (text, since), then = self._earlier[rev]
        timeline = self.snapshot.timeline
        typed = timeline.onwards(then + 1)
        if not timeline.knows(then) or any(step.author is not Author.TYPING for step in typed):
            return None
        return State(text, since.compose(net(typed)))

    def carried(self, change: Change) -> Change:
        """A change to the first text, made to fit the present one."""
        old, since = self.at(None)
        try:
            return map_whole_lines(change, old, since, self.text) if since else change
        except Collision:
            raise ChangedInFlight(self.name) from None

    @property
    def addressed(self) -> State:
        """The state that shift reports start from: that of the first `rev` used, if any."""
        return self.at(next(filter(None, self._states), None))

    @property
    def is_quick_to_address(self) -> bool:
        """Whether the text is short, and no address in it has to be carried over other changes."""
        rev, readings = self.snapshot.rev, self.seen.readings
        as_seen = all(one.rev == rev and not one.unseen for one in readings)
        return as_seen and self.first.rev == rev and len(self.text) <= _SHORT

    @cached_property
    def beliefs(self) -> list[Belief]:
        """The texts that the session may have in mind, newest first, up to the first snapshot."""
        return self.seen.beliefs(self.first)

    @property
    def may_be_misremembered(self) -> bool:
        """Whether the session may go by a state that the hub has forgotten."""
        return self.seen.incomplete or len(self.beliefs) < len(self.seen.readings)
