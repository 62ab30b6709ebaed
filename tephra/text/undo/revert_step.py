"""How to revert a step, edit by edit."""

from collections.abc import Container, Sequence
from itertools import chain

from tephra.text.change import Edit, Side
from tephra.text.text import Text
from tephra.text.timeline import Author, Step, without_pairs
from tephra.text.undo.already_undone import Evidence
from tephra.text.undo.build_undo_change import Region, Reversal, arranged
from tephra.text.undo.conflict_spans import Estimates
from tephra.text.undo.later_changes import LaterChanges
from tephra.text.undo.whole_lines import as_lines, revert_lines


class Reverter:
    """Works out the regions to rewrite to revert one step. The undo of a move may revise them."""

    def __init__(
        self,
        steps: Sequence[Step],
        text: Text,
        spared: Container[int] = (),
        *,
        taken_back: bool = False,
    ) -> None:
        """`text` is the result of all of `steps`. The first is the one to revert.

        The step's edits at the `spared` positions are not reverted. `taken_back` says that the
        human has already taken back all of its edits.
        """
        self._spared = spared
        self.later = LaterChanges(steps, text)
        self.carries_edits = False
        self._evidence = Evidence(self.later)
        self._estimates = Estimates(self.later.since, text)
        # The regions for each of `later.edits`. An edit that is spared or taken back has none.
        self.regions = [
            [] if taken_back or position in spared else self.revert(edit)
            for position, edit in enumerate(self.later.edits)
        ]

    def revert(self, edit: Edit) -> list[Region]:
        later, evidence = self.later, self._evidence
        regions = None
        if not later.steps:
            regions = [Region(edit.span, edit.new)]
        elif evidence.looks_done(edit):
            regions = [] if evidence.is_taken_back(edit) else None
        elif evidence.came_back_otherwise(edit):
            regions = None
        elif lines := as_lines(edit, later.then):
            regions = revert_lines(later, lines)
        elif not later.since.touching(edit.span):
            regions = [Region(later.since.map_span(edit.span, Side.LEFT), edit.new)]
        if regions is None:
            return [Region(self._estimates.span(edit), edit.new, disturbed=True)]
        return regions

    def reversal(self) -> Reversal:
        taken_back = [
            edit
            for position, edit in enumerate(self.later.edits)
            if not self.regions[position] and position not in self._spared
        ]
        regions = arranged(chain.from_iterable(self.regions), self.later.now)
        return Reversal(regions, taken_back, self.carries_edits)


def reversal(steps: Sequence[Step], text: Text) -> Reversal:
    return Reverter(steps, text).reversal()


def reversal_of_both(earlier: Sequence[Step], later: Sequence[Step], text: Text) -> Reversal:
    """Reverts a cut and its paste in one file.

    `earlier` and `later` each start with one of those two steps, followed by the steps after it.
    """
    of_later = reversal(later, text)
    if not of_later.blocked:
        first = of_later.change(text)
        between = text.apply(first)
        undone = Step(earlier[-1].rev + 1, first, Author.TEPHRA, later[0].rev)
        rest = reversal(without_pairs([*earlier, undone], keep=earlier[0].rev), between)
        if not rest.blocked:
            edits = first.compose(rest.change(between)).edits
            regions = [Region(edit.span, edit.new) for edit in edits]
            return Reversal(regions, [*rest.taken_back, *of_later.taken_back])
    of_earlier = reversal(earlier, text)
    regions = sorted([*of_earlier.regions, *of_later.regions], key=lambda region: region.span)
    return Reversal(arranged(regions, text), [*of_earlier.taken_back, *of_later.taken_back])
