"""Reverts two operations in one file as one change: a paste, and the cut that fed it."""

from tephra.engine.history.operation import Part
from tephra.engine.transaction.view import View
from tephra.text.revert import Region, Reversal, reversal
from tephra.text.timeline import Step, without_pairs


def together(view: View, earlier: tuple[Part, Reversal], later: tuple[Part, Reversal]) -> Reversal:
    """Each part comes with its reversal alone, in which the later one may obstruct the earlier."""
    (cut, of_cut), (paste, of_paste) = earlier, later
    steps = view.snapshot.timeline.from_step(cut.rev)
    if steps and not of_paste.blocked:
        first = of_paste.change(view.text)
        between = view.text.apply(first)
        undone = Step(view.snapshot.rev + 1, first, by_tephra=True, reverts=paste.rev)
        rest = reversal(without_pairs([*steps, undone], keep=cut.rev), between)
        if not rest.blocked:
            edits = first.compose(rest.change(between)).edits
            regions = [Region(edit.span, edit.new, disturbed=False) for edit in edits]
            return Reversal(regions, [*rest.taken_back, *of_paste.taken_back])
    regions = sorted([*of_cut.regions, *of_paste.regions], key=lambda region: region.span)
    return Reversal(regions, [*of_cut.taken_back, *of_paste.taken_back])
