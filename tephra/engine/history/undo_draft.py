"""The in-memory draft of one file during an undo, revised for each operation that is reverted."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from tephra.engine.history.operation import Part, Role
from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.plan import TextChange
from tephra.text.change import Change
from tephra.text.timeline import Author, Step, Timeline, net, steps_between
from tephra.text.undo.file_reset_detection import reset_steps


class _Condensed(NamedTuple):
    """The file's log plus the draft's first `piece_count` pieces, as one shortened timeline.

    The steps later than revision `after` have been merged into a few.
    """

    timeline: Timeline
    after: int
    piece_count: int


class Draft:
    def __init__(self, view: View, revs: Collection[int] = ()) -> None:
        """`revs` are the steps to revert, given only when the undo has several turns.

        If the whole file has been reset since, as by a checkout, they count as taken back.
        """
        self.view = view
        self.reset = reset_steps(view.snapshot.timeline, revs, view.text)
        self.text = view.text
        self.exists = view.snapshot.exists
        # The undos so far, as they would be in the file's log if each were made by itself.
        self.pieces: list[Step] = []
        self._reverted: list[int] = []
        self._roles: set[Role] = set()
        self._has_many_turns = bool(revs)
        self._condensed: _Condensed | None = None

    def steps_from(self, part: Part) -> list[Step] | None:
        """As `Timeline.from_step`."""
        timeline = self._timeline(part)
        # Without condensing, each turn would walk all the steps that earlier turns have walked.
        if timeline and self._has_many_turns and part.rev > 0:
            shorter = timeline.condensed(part.rev)
            if shorter is not timeline:
                timeline, self._condensed = shorter, _Condensed(shorter, part.rev, len(self.pieces))
        return timeline.from_step(part.rev, self.text) if timeline else None

    def revert(self, part: Part, change: Change, *, whole: bool) -> None:
        rev = self.view.revisions.next()
        piece = Step(rev, change, Author.PARTIAL_UNDO)
        if whole and (timeline := self._timeline(part)):
            piece = Step(rev, change, Author.TEPHRA, part.rev)
            piece = piece._replace(between=steps_between(timeline.steps, piece))
        self.pieces.append(piece)
        self._reverted.append(part.rev)
        self.text = self.text.apply(change)

    def play(self, role: Role) -> None:
        self._roles.add(role)

    @property
    def role(self) -> Role:
        """The file's role in the whole undo. One that both gives and receives text has neither."""
        roles = (self._roles - {Role.OTHER, Role.IMPORTER}) or self._roles
        return next(iter(roles)) if len(roles) == 1 else Role.OTHER

    @property
    def turn_to_write(self) -> tuple[bool, bool]:
        """A file that loses moved text comes last, so that a crash cannot lose it."""
        return Role.SOURCE in self._roles, self.role is Role.SOURCE

    def planned(self, unmake: Sequence[Path] | None = None) -> TextChange:
        is_plain = len(self.pieces) == 1 and self.pieces[0].reverts is not None
        pieces, reverts = () if is_plain else tuple(self.pieces), min(self._reverted, default=None)
        return TextChange(self.view, net(self.pieces), self.role, reverts, unmake, pieces)

    def _timeline(self, part: Part) -> Timeline | None:
        timeline, pieces = self.view.snapshot.timeline.holding(part.rev), self.pieces
        if timeline and self._condensed and 0 < part.rev <= self._condensed.after:
            timeline, pieces = self._condensed.timeline, pieces[self._condensed.piece_count :]
        if timeline and pieces:
            return Timeline(timeline.origin, (*timeline.steps, *pieces))
        return timeline
