"""The human's say over agents' edits: pause and review.

Both belong to an editor's folders, and stay in force if the editor briefly disconnects.
"""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tephra.engine.refusals import NotApproved, Paused, ReviewerAway
from tephra.engine.transaction.plan import Plan
from tephra.workspace.away_editors import AwayEditor
from tephra.workspace.editor_interface import Editor, Proposal, Review
from tephra.workspace.workspace import Workspace

REVIEW_SECONDS = 45.0
# How often a waiting review looks for editors that have come or gone.
_LOOK_SECONDS = 0.1


def affected_paths(workspace: Workspace, plan: Plan[Any]) -> list[Path]:
    """The paths that the plan touches.

    They include the open files and editors' folders inside any folder that it acts on.
    """
    paths = [write.snapshot.ref.path for write in plan.writes]
    if entries := [path for operation in plan.operations for path in operation.paths]:
        editors: list[Editor | AwayEditor] = [*workspace.editors, *workspace.away.all()]
        folders = [folder for editor in editors for folder in editor.folders]
        paths += [*entries, *(buffer.path for buffer in workspace.buffers_within(entries))]
        paths += [folder for folder in folders if any(map(folder.is_relative_to, entries))]
    return paths


def refuse_if_paused(workspace: Workspace, paths: Sequence[Path]) -> None:
    editors: list[Editor | AwayEditor] = [
        *workspace.editors_over(paths),
        *workspace.away.over(paths),
    ]
    if paused := next((editor for editor in editors if editor.paused), None):
        raise Paused(paused.name)


def reviewers(workspace: Workspace, paths: Sequence[Path]) -> list[Editor | AwayEditor]:
    present = [one for one in workspace.editors_over(paths) if one.settings.review]
    return [*present, *(one for one in workspace.away.over(paths) if one.reviews)]


def review_of(plan: Plan[Any], agent: str, summary: str, label: str) -> Review:
    proposals = [Proposal(w.snapshot.ref.path, w.snapshot.text, w.change) for w in plan.writes]
    return Review(agent, summary, label, proposals, time.time() + REVIEW_SECONDS)


async def ask_reviewers(workspace: Workspace, paths: Sequence[Path], review: Review) -> bool:
    """True if the human accepts; False if reviewing ended before anyone could be asked.

    There is one human: the first answer, from whichever editor, decides. An editor that connects
    meanwhile is asked too, which carries a review over a reload.
    """
    questions: dict[Editor, asyncio.Task[bool | None]] = {}
    deadline = time.monotonic() + REVIEW_SECONDS
    try:
        while True:
            answers = {one.result() for one in questions.values() if one.done()} - {None}
            if answers:
                review.ending = "answered"
                if False in answers:
                    raise NotApproved(None)
                return True
            wanted = reviewers(workspace, paths)
            present = [one for one in wanted if isinstance(one, Editor)]
            suspended = [one for one in present if one.suspended]
            for editor in present:
                if editor.initialized and editor not in questions and editor not in suspended:
                    questions[editor] = asyncio.create_task(editor.review(review))
            waiting = [one for one in questions.values() if not one.done()]
            seconds = min(_LOOK_SECONDS, deadline - time.monotonic())
            if waiting and seconds > 0:
                await asyncio.wait(waiting, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            elif waiting:
                review.ending = "timeout"
                raise NotApproved(REVIEW_SECONDS)
            elif len(suspended) < len(wanted) and seconds > 0:
                await asyncio.sleep(seconds)
            elif wanted or questions:
                # An edit that was shown and never answered does not land by default.
                raise ReviewerAway((wanted or list(questions))[0].name, bool(suspended))
            else:
                return False
    finally:
        for question in questions.values():
            question.cancel()
