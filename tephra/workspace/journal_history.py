"""Joins a file's steps from a journal to its present log, so that they can still be undone."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from tephra.cached_property import cached_property
from tephra.text.diff import diff
from tephra.text.text import Text
from tephra.text.timeline import Author, Step, Timeline
from tephra.workspace.encoded_content import Content


@dataclass(frozen=True)
class Past:
    """One session's steps in a file, read from a journal.

    Two sessions may have edited the file over the same period, so their steps are never merged.
    """

    # Its revisions are negative: they come before every state that this hub has seen.
    timeline: Timeline
    # The text after the last step.
    text: Text
    # The file's present content, if it is known to be still in an encoding other than UTF-8.
    content: Content | None = None

    def holds_step(self, rev: int) -> bool:
        return rev != self.timeline.origin and self.timeline.knows(rev)


@dataclass(frozen=True)
class Junction:
    """A `Past`, and the first state of the file that this hub saw after reading the journal."""

    past: Past
    rev: int
    text: Text

    def continued(self, steps: Sequence[Step]) -> Timeline:
        """One timeline from the journal's steps to the present.

        It has the journal's steps, one step for any changes between those and `self.rev`, and then
        those of `steps` that follow `self.rev`.
        """
        later = steps[bisect_right(steps, self.rev, key=attrgetter("rev")) :]
        earlier = self.past.timeline
        # An undo of a step that this timeline lacks, such as one from another session's journal,
        # counts as a change by an unknown author.
        later = [
            Step(step.rev, step.change, Author.UNKNOWN)
            if step.reverts and step.reverts <= self.rev and not self.past.holds_step(step.reverts)
            else step
            for step in later
        ]
        return Timeline(earlier.origin, (*earlier.steps, *self._unseen, *later))

    @cached_property
    def _unseen(self) -> list[Step]:
        change = diff(self.past.text, self.text)
        return [Step(self.rev, change, Author.UNKNOWN)] if change else []


@dataclass(frozen=True)
class JoinedTimeline(Timeline):
    """A file's log that also finds steps from journals, so that those can be undone too."""

    junctions: Sequence[Junction]

    def holding(self, rev: int) -> Timeline | None:
        junction = self._junction_of(rev)
        return junction.continued(self.steps) if junction else super().holding(rev)

    def from_step(self, rev: int, text: Text) -> list[Step] | None:
        junction = self._junction_of(rev)
        return (
            junction.continued(self.steps).from_step(rev, text)
            if junction
            else super().from_step(rev, text)
        )

    def step(self, rev: int) -> Step | None:
        junction = self._junction_of(rev)
        return junction.past.timeline.step(rev) if junction else super().step(rev)

    def _junction_of(self, rev: int) -> Junction | None:
        junctions = (junction for junction in self.junctions if junction.past.holds_step(rev))
        return next((junction for junction in junctions if self.knows(junction.rev)), None)
