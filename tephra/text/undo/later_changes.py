"""Works out how later steps have changed one step's text, and who made them."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from tephra.cached_property import cached_property
from tephra.text.change import Change, Edit, Side, Span
from tephra.text.text import Text
from tephra.text.timeline import Author, Step, net


class LaterChanges:
    """Its spans are in `then`, the text just after the step."""

    def __init__(self, steps: Sequence[Step], now: Text) -> None:
        """`now` is the result of all of `steps`. The first is the one to undo."""
        self.step, *self.steps = steps
        self.now = now
        self.since = net(self.steps)
        self.then = now.apply(self.since.invert())

    @cached_property
    def edits(self) -> list[Edit]:
        """The step's inverse: the edits that would have undone it in `then`."""
        inverse = self.step.change.invert()
        edits = list(inverse.edits)
        if edits and edits[-1].end == len(self.then):
            # Lines that were put below an unterminated one share the ending that it was given.
            *_, run = inverse.runs()
            if not self.then.lines.is_start(run[0].start):
                old, new = "".join(one.old for one in run), "".join(one.new for one in run)
                edits[-len(run) :] = [Edit(run[0].start, old, new, Side.LEFT)]
        return edits

    def authors(self, span: Span) -> set[Author]:
        """Who has changed a span or, if it is empty, put text there."""
        found, is_gap = set(), span.start == span.end
        for author, change in self.turns:
            if change.touching(span) or (is_gap and inserted_beside(change, span)):
                found.add(author)
            covered = change.covering(span)
            if span.start == span.end and not change.touching(span):
                covered = Span(change.map_span(span, Side.LEFT).start, covered.end)
            span = covered
        return found

    @cached_property
    def all_authors(self) -> set[Author]:
        return {step.author for step in self.steps}

    @cached_property
    def turns(self) -> list[tuple[Author, Change]]:
        """The net change of each run of steps by one author."""
        turns = groupby(self.steps, attrgetter("author"))
        return [(author, net(list(steps))) for author, steps in turns]


def inserted_beside(change: Change, span: Span) -> list[Edit]:
    """The edits that put text in, or right next to, a span."""
    near = change.around(span)
    return [edit for edit in near if edit.new and edit.start <= span.end and span.start <= edit.end]
