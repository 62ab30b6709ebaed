"""One use of a tool by one session."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from dataclasses import dataclass
from typing import Any

from tephra.engine.engine import Engine
from tephra.engine.history.operation import Label
from tephra.engine.parallel_calls import Turn
from tephra.engine.refusals import HubStopping
from tephra.engine.session import Session
from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.outcome import Outcome
from tephra.engine.transaction.plan import Plan
from tephra.text.change import Span
from tephra.workspace.snapshot import FileRef

# How often a waiting call looks whether an editor is back.
_LOOK_SECONDS = 0.05

# Tells the agent's client how many files a long search has looked at.
Progress = Callable[[int], Coroutine[None, None, None]]


async def no_progress(_: int) -> None:
    pass


@dataclass(frozen=True)
class Call:
    engine: Engine
    session: Session
    tool: str
    # Gives the sentence that review and history show. The engine itself words nothing.
    summarize: Callable[[Outcome[Any]], str]
    dry_run: bool = False
    progress: Progress = no_progress
    # The call's position among the agent's parallel calls. The human's calls have none.
    turn: Turn | None = None
    label: Callable[[Plan[Any]], Label] | None = None

    async def view(self, ref: FileRef, *, to_edit: bool = False) -> View:
        await self.unsaved_text_restored()
        snapshot = await self.engine.workspace.snapshot(ref, to_edit=to_edit)
        return View(snapshot, self.session.guard[snapshot.document], self.engine.revisions)

    async def unsaved_text_restored(self) -> None:
        """Waits while an editor that is reloading has unsaved text within the session's roots.

        Such a file matters even if the call does not name it: it may import what moves.
        """
        away, roots = self.engine.workspace.away, self.session.roots
        while any(path in roots for path in away.unsaved_files()):
            if not self.engine.admits_editors:
                raise HubStopping
            await asyncio.sleep(_LOOK_SECONDS)

    def saw(self, view: View, spans: Iterable[Span] | None = None) -> None:
        """Record that the session has been shown these spans of the view's text, or all of it."""
        guard, snapshot = self.session.guard, view.snapshot
        guard.remember(snapshot, guard[snapshot.document].after_reading(snapshot, spans))
