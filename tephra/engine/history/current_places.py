"""Where past operations are in the current text, and what became of them."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from tephra.engine.history.operation import Operation, Part
from tephra.engine.refusals import TooOldToShow
from tephra.errors import Refusal
from tephra.text.change import Change, Span
from tephra.text.text import Text
from tephra.text.timeline import Timeline, net
from tephra.text.undo.revert_step import reversal
from tephra.workspace.editor_interface import Proposal
from tephra.workspace.snapshot import FileRef
from tephra.workspace.threads import blocking
from tephra.workspace.workspace import Workspace


@dataclass(frozen=True)
class FileHistory:
    """One file's text and timeline. Immutable, so its methods may run in a thread."""

    text: Text
    timeline: Timeline

    @classmethod
    def of(cls, part: Part) -> FileHistory | None:
        timeline = part.document.timeline().holding(part.rev)
        return cls(part.document.text, timeline) if timeline else None

    def as_made(self, rev: int) -> tuple[Text, Change]:
        """The text before a step, and the step's change."""
        step, since = self.timeline.step(rev), self.timeline.since(rev)
        assert step is not None and since is not None
        return self.text.apply(since.invert()).apply(step.change.invert()), step.change

    def spans_now(self, revs: Collection[int], most: int) -> dict[int, list[tuple[bool, Span]]]:
        """For each step, its first `most` edits: whether each put text in, and where it is now."""
        found: dict[int, list[tuple[bool, Span]]] = {}
        between = []
        for step in self.timeline.onwards(min(revs)):
            if found:
                between.append(step)
            if step.rev in revs or step is self.timeline.steps[-1]:
                since, between = net(between), []
                found = {
                    rev: [(pasted, since.covering(span)) for pasted, span in spans]
                    for rev, spans in found.items()
                }
            if step.rev in revs:
                placed = zip(range(most), step.change.placed(), strict=False)
                found[step.rev] = [(bool(edit.new), span) for _, (edit, span) in placed]
        return found

    def taken_back(self, rev: int) -> bool:
        """Whether the human has reverted all of a step, by undo or by discarding changes."""
        steps = self.timeline.from_step(rev, self.text)
        return bool(steps and not reversal(steps, self.text).regions)


async def changes_made(workspace: Workspace, operation: Operation) -> list[Proposal]:
    """An operation's changes of text, each with the text that it was made to."""
    for part in operation.parts:
        # An operation from a journal joins its file's log when the file is next looked at.
        with suppress(Refusal):
            await workspace.snapshot(FileRef(part.path, part.path.name))
    found = [(part, history) for part in operation.parts if (history := FileHistory.of(part))]
    if len(found) < len(operation.parts):
        raise TooOldToShow(operation.id)
    return await blocking(
        lambda: [Proposal(part.path, *history.as_made(part.rev)) for part, history in found]
    )
