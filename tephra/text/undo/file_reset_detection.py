"""Notices that a file was put back all at once, as by `git checkout` or by closing it unsaved.

That is one change, which need not line up with any of the steps that it took back.
"""

from collections.abc import Collection, Sequence
from itertools import accumulate

from tephra.text.diff import split_lines
from tephra.text.text import Text
from tephra.text.timeline import Step, Timeline, net
from tephra.text.undo.already_undone import telling_lines


def reset_steps(timeline: Timeline, revs: Collection[int], now: Text) -> set[int]:
    """Which of `revs` were taken back when the file returned to its text before the oldest one."""
    if not revs or all(step.by_tephra for step in timeline.onwards(min(revs))):
        return set()
    steps = timeline.from_step(min(revs), now) or []
    growths = accumulate(step.change.growth for step in steps)
    ends = [
        end
        for end, (step, growth) in enumerate(zip(steps, growths, strict=True), 1)
        if not (growth or step.by_tephra)
    ]
    # Typing often restores the length, and each check reads the whole text, so only two are made.
    for end in dict.fromkeys([*ends[-1:], *ends[:1]]):
        if _ends_in_reset(steps, end, revs, now):
            return {rev for rev in revs if rev < steps[end - 1].rev}
    return set()


def _ends_in_reset(steps: Sequence[Step], end: int, revs: Collection[int], now: Text) -> bool:
    def before(index: int) -> Text:
        return now.apply(net(steps[index:]).invert())

    own = [index for index in range(end) if steps[index].rev in revs]
    first, last = before(0), before(own[-1] + 1)
    if first == last or first != before(end):
        return False
    edits = [edit for index in own for edit in steps[index].change.edits]
    # If one of the steps removed text that someone else wrote meanwhile, the reset did not bring
    # that text back.
    known = {*telling_lines(str(first)), *(one for e in edits for one in telling_lines(e.new))}
    taken = (edit.old for edit in edits if not edit.new.strip() or "\n" in edit.old.strip())
    if not all(known.issuperset(telling_lines(text)) for text in taken):
        return False
    # The reset itself may have been undone since.
    old, edited, live = (set(split_lines(str(one))) for one in (first, last, now))
    return live.isdisjoint(edited - old) and old - edited <= live
