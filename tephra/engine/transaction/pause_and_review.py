"""The human's say over agents' edits: pause and review."""

import asyncio
from collections.abc import Sequence
from typing import Any

from tephra.engine.refusals import NotApproved, Paused
from tephra.engine.transaction.plan import Plan
from tephra.workspace.editor import Editor, Proposal
from tephra.workspace.workspace import Workspace

REVIEW_SECONDS = 45.0


def reviewers(workspace: Workspace, plan: Plan[Any]) -> list[Editor]:
    """The editors that want to be asked first. Refuses the plan if any has paused agents."""
    paths = [write.snapshot.ref.path for write in plan.writes]
    if entries := [path for operation in plan.operations for path in operation.paths]:
        folders = [folder for editor in workspace.editors for folder in editor.folders]
        paths += [*entries, *(buffer.path for buffer in workspace.buffers_within(entries))]
        paths += [folder for folder in folders if any(map(folder.is_relative_to, entries))]
    editors = workspace.editors_over(paths)
    refuse_if_paused(editors)
    return [editor for editor in editors if editor.settings.review]


def refuse_if_paused(editors: Sequence[Editor]) -> None:
    if paused := next((editor for editor in editors if editor.paused), None):
        raise Paused(paused.name)


async def require_approval(
    editors: Sequence[Editor], agent: str, summary: str, plan: Plan[Any]
) -> None:
    """There is one human: the first answer, from whichever editor, decides."""
    proposals = [Proposal(w.snapshot.ref.path, w.snapshot.text, w.change) for w in plan.writes]
    questions = [asyncio.create_task(one.review(agent, summary, proposals)) for one in editors]
    try:
        answered, _ = await asyncio.wait(
            questions, timeout=REVIEW_SECONDS, return_when=asyncio.FIRST_COMPLETED
        )
    finally:
        for question in questions:
            question.cancel()
    if not answered or not all(answer.result() for answer in answered):
        raise NotApproved(None if answered else REVIEW_SECONDS)
