"""Answers `tephra diff` and `tephra undo`, with which the human acts from a terminal."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tephra.engine.call import Call
from tephra.engine.engine import Engine
from tephra.engine.history import undo
from tephra.engine.history.current_places import changes_made
from tephra.engine.history.operation import Operation
from tephra.engine.history.run_grouping import Run
from tephra.engine.runs import keep_or_undo
from tephra.engine.runs.net_change import net_change
from tephra.engine.session import Session
from tephra.errors import Refusal
from tephra.relay.wire import HubError
from tephra.text.unified_diff import unified_diff
from tephra.tools.wording import runs as wording
from tephra.tools.wording.labels import label
from tephra.tools.wording.refusals import explain
from tephra.tools.wording.results import result
from tephra.tools.wording.summaries import summarize
from tephra.workspace.roots import Roots
from tephra.workspace.threads import blocking

Json = dict[str, Any]


async def answer(engine: Engine, greeting: Json) -> Json:
    """Answer a `diff` or `undo` greeting.

    Its `number` names an operation or a run. With no number, the newest in its `folder` is used.
    """
    match greeting:
        case {"folder": str(folder), "number": int() | None as number, "run": bool(of_run)}:
            terminal = _Terminal(engine, Path(folder))
        case _:
            raise HubError("The request is not understood. Run `tephra stop` after an upgrade.")
    try:
        if greeting["kind"] == "diff":
            return await (terminal.diff_run if of_run else terminal.diff)(number)
        if of_run:
            return await terminal.undo_run(number, rest=greeting.get("rest") is True)
        return await terminal.undo(number)
    except Refusal as refusal:
        raise HubError(explain(refusal).message) from None


class _Terminal:
    def __init__(self, engine: Engine, folder: Path) -> None:
        self._engine = engine
        self._names = Roots([folder])

    async def diff(self, op: int | None) -> Json:
        operation = self._operation(op)
        changes = await changes_made(self._engine.workspace, operation)

        def diff() -> str:
            return "".join(
                unified_diff(self._names.name(path), before, change, before.apply(change))
                for path, before, change in changes
            )

        summary = f"Op {operation.id} by {operation.agent}: {operation.summary}"
        return {"summary": summary, "diff": await blocking(diff)}

    async def diff_run(self, number: int | None) -> Json:
        net = await net_change(self._call([]), await self._run(number))
        diff = await blocking(partial(wording.patch, net, self._names))
        return {"summary": wording.heading(net), "diff": diff}

    async def undo(self, op: int | None) -> Json:
        operation = self._operation(op)
        outcome = await undo.undo(self._call(operation.all_paths), operation)
        return result(outcome, has_paste=False)

    async def undo_run(self, number: int | None, *, rest: bool) -> Json:
        run = await self._run(number)
        call = self._call(run.paths)
        try:
            outcome, verdict = await keep_or_undo.take_back(
                call, run, keep_or_undo.Scope(), rest=rest
            )
        except keep_or_undo.RunConflict as conflict:
            way_out = f"\nTo take back the rest: tephra undo --run {run.number} --rest"
            message = wording.run_conflict(conflict, self._names).message
            raise HubError(message + way_out * conflict.has_rest) from None
        reply, notes = (
            result(outcome, has_paste=False),
            wording.verdict_notes(verdict, self._names, kept=False),
        )
        return reply | {"notes": notes + reply["notes"]}

    def _operation(self, op: int | None) -> Operation:
        here = self._engine.history.recent(
            None, lambda one: not op and self._is_here(one.all_paths)
        )
        return undo.choose(self._call([]), op, here)

    async def _run(self, number: int | None) -> Run:
        return await keep_or_undo.choose(
            self._call([]), number, lambda run: self._is_here(run.paths)
        )

    def _is_here(self, paths: Sequence[Path]) -> bool:
        return any(path in self._names for path in paths)

    def _call(self, paths: Sequence[Path]) -> Call:
        human = Session.of_human("terminal", self._names.folders, paths, self._engine.shared_slots)
        return Call(self._engine, human, "undo", summarize, label=label)
