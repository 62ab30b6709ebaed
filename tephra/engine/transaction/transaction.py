"""Runs a plan: lock, snapshot, plan, check, review, commit, record.

The planner runs again whenever one of its files has changed: after a review, after the locks were
let go to take more of them, and when the human types just before a write lands.
"""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Generic

from tephra.engine.call import Call
from tephra.engine.history.operation import Kind, Operation, Part, Role
from tephra.engine.notes import StillOpen
from tephra.engine.paused_or_rejected_edits import BlockedEdit, Reason
from tephra.engine.refusals import HubStopping
from tephra.engine.transaction import checks, pause_and_review
from tephra.engine.transaction.file_views import Views
from tephra.engine.transaction.locate import Drifted
from tephra.engine.transaction.outcome import Outcome, Status, file_outcomes
from tephra.engine.transaction.plan import Facts, Plan, Planner
from tephra.engine.transaction.precomputed_reply import PrecomputedReply
from tephra.errors import Refusal
from tephra.workspace.commit import ChangedInFlight, Commit, Performed, Unfinished, refuse_unsaved
from tephra.workspace.snapshot import FileRef
from tephra.workspace.threads import analysing, blocking
from tephra.workspace.write_buffer_or_disk import Write, Written


class Transaction(Generic[Facts]):
    _plan: Plan[Facts]

    def __init__(
        self,
        call: Call,
        planner: Planner[Facts],
        files: Sequence[FileRef] = (),
        entries: Sequence[Path] = (),
        *,
        quick: bool = False,
    ) -> None:
        """`files` are read as text, and `entries` only locked.

        A `quick` planner parses nothing, asks for no other file, and has little to do in a short
        one. Handing it to a thread and back would take longer than running it.
        """
        self._call = call
        self._engine, self._session = call.engine, call.session
        self._workspace = call.engine.workspace
        self._planner = planner
        self._files = files
        self._entries = entries
        self._quick = quick
        self._views = Views(call.view)
        self._locked = {*(ref.path for ref in files), *entries}
        self._cancelled = self._accepted = False
        self._precomputed: PrecomputedReply | None = None
        self._recorded: Operation | None = None

    async def run_read_only(self) -> Outcome[Facts]:
        """For a dry run, or a plan that only fills slots. It waits for no lock."""
        await self._views.open(self._files, to_edit=False)
        await self._make_plan()
        if self._call.dry_run:
            outcome = await self._outcome("dry_run")
            diff = await blocking(lambda: "".join(one.diff() for one in outcome.files))
            return replace(outcome, diff=diff)
        return await self._record(self._begin(), "done", [], [])

    async def run(self) -> Outcome[Facts]:
        if self._call.dry_run:
            return await self.run_read_only()
        checks.require_write_access(self._call)
        try:
            return await self._edit()
        except Refusal as refusal:
            self._note_refused(refusal)
            raise

    async def _edit(self) -> Outcome[Facts]:
        async with AsyncExitStack() as held:
            if turn := self._call.turn:
                held.enter_context(turn.held())
            locks = await held.enter_async_context(AsyncExitStack())
            await self._lock(locks)
            await self._views.open(self._files, to_edit=True)
            await self._make_plan()
            if turn and self._workspace.editors_over(self._locked):
                turn.goes_to_an_editor()
            await self._clear_for_commit(locks)
            if self._engine.stopping:
                raise HubStopping
            try:
                return await self._engine.run_shielded(self._commit(held.pop_all()))
            except asyncio.CancelledError:
                self._cancelled = True
                if self._recorded:
                    self._session.guard.reply_lost(self._recorded)
                raise

    async def _lock(self, locks: AsyncExitStack) -> None:
        await locks.enter_async_context(self._workspace.documents.locked(self._locked))

    async def _clear_for_commit(self, locks: AsyncExitStack) -> None:
        """Go on until all that the plan touches is locked and, if need be, approved."""
        approved: set[Path] = set()
        while True:
            touched = self._touched()
            to_review = self._needs_review() and not touched <= approved
            for write in self._plan.writes:
                if write.snapshot.buffer and write.alters_file:
                    write.snapshot.buffer.refuse_if_suspended(write.snapshot.ref.name)
            if touched <= self._locked and not to_review:
                return
            # The locks are released because a review can take long, and because more locks can only
            # be taken all at once.
            await locks.aclose()
            if to_review and await self._review():
                self._accepted, approved = True, approved | touched
            self._locked |= touched
            await self._lock(locks)
            locked = [view for view in self._views if view.path in self._locked]
            is_undo = self._plan.kind is Kind.UNDO
            if await self._views.refresh(locked) or self._plan.operations or is_undo:
                await self._make_plan()

    def _needs_review(self) -> bool:
        """Refuses the plan if the human has paused agents."""
        if self._session.human:
            return False
        paths = pause_and_review.affected_paths(self._workspace, self._plan)
        pause_and_review.refuse_if_paused(self._workspace, paths)
        return bool(pause_and_review.reviewers(self._workspace, paths))

    async def _review(self) -> bool:
        summary = (await self._outcome("proposed")).summary
        review = pause_and_review.review_of(self._plan, self._session.name, summary, self._to_do())
        paths = pause_and_review.affected_paths(self._workspace, self._plan)
        return await pause_and_review.ask_reviewers(self._workspace, paths, review)

    def _note_refused(self, refusal: Refusal) -> None:
        reason = Reason.of(refusal, accepted=self._accepted)
        if reason and not self._session.human:
            paths = pause_and_review.affected_paths(self._workspace, self._plan)
            refused = BlockedEdit(self._session.name, self._to_do(), paths, reason)
            self._engine.blocked_edits.add(refused, refusal)

    def _to_do(self) -> str:
        return self._call.label(self._plan).to_do if self._call.label else self._call.tool

    def _touched(self) -> set[Path]:
        paths = {one.view.path for one in self._plan.changes}
        for path in (path for operation in self._plan.operations for path in operation.paths):
            paths |= {path, *self._workspace.documents.within(path)}
        return paths

    def _is_quick(self) -> bool:
        return self._quick and all(view.is_quick_to_address for view in self._views)

    async def _make_plan(self) -> None:
        roots = self._session.roots

        def checked_plan() -> Plan[Facts]:
            plan = self._planner(self._views)
            for one in plan.changes:
                checks.require_writable(one.write())
            if not plan.operations:
                return plan
            checked = partial(checks.checked, roots=roots, in_turn=plan.in_turn)
            return replace(plan, operations=list(map(checked, plan.operations)))

        await self._call.unsaved_text_restored()
        try:
            self._plan = checked_plan() if self._is_quick() else await analysing(checked_plan)
        except Drifted as drifted:
            for view, spans in drifted.shown().items():
                self._call.saw(view, spans)
            raise
        except Refusal:
            for view in self._views:
                self._workspace.forget_encoding(view.first)
            raise
        self._session.slots.require_room(self._plan.slots)
        for operation in self._plan.operations:
            await self._workspace.editors_ready()
            for buffer in self._workspace.buffers_within(operation.paths):
                # Only a snapshot notices that a buffer equals the disk again.
                with suppress(Refusal):
                    await self._workspace.snapshot(self._session.file_at(buffer.path))
            refuse_unsaved(self._workspace, operation, roots)

    async def _replan(self, outrun: Write) -> list[Write]:
        if precomputed := self._precomputed:
            # The reply's thread must be done with the views before they get newer snapshots.
            self._precomputed = None
            await precomputed.outcomes()
        await self._views.refresh([self._views[outrun.snapshot.ref]])
        await self._make_plan()
        if not self._touched() <= self._locked:
            raise ChangedInFlight(outrun.snapshot.ref.name)
        return self._plan.writes

    async def _commit(self, held: AsyncExitStack) -> Outcome[Facts]:
        operation, session = self._begin(), self._session

        def landed_late(written: Written) -> None:
            operation.parts += self._parts([written])
            operation.in_doubt = False
            if len(operation.parts) == len(self._plan.writes) and not self._plan.operations:
                operation.mark_undone(self._plan.undoes, self._plan.undoes_in_part)
            self._engine.record(operation, [written])

        plan, writes, quick = self._plan, self._plan.writes, self._is_quick()
        reply = self._precomputed = PrecomputedReply(plan, self._views.named, writes, quick=quick)
        held.callback(reply.drop)
        umask = session.options.umask
        commit = Commit(self._workspace, session.roots, umask, landed_late, reply.work_on_loop)
        async with held:
            try:
                await commit.run(writes, plan.operations, self._replan, in_turn=plan.in_turn)
            except Unfinished as unfinished:
                unfinished.op, operation.in_doubt = operation.id, bool(unfinished.in_doubt)
                await self._record(operation, "unconfirmed", commit.written, commit.performed)
                raise
            return await self._record(operation, "done", commit.written, commit.performed)

    def _begin(self) -> Operation:
        plan = self._plan
        paths = [*(view.path for view in self._views.named), *self._entries]
        paths += [one.view.path for one in plan.changes]
        paths += [path for one in plan.operations for path in one.paths]
        distinct = list(dict.fromkeys(paths))
        operation = self._engine.new_operation(self._session, self._call.tool, plan.kind, distinct)
        if self._call.turn:
            operation.sent = self._call.turn.number
        operation.label = self._call.label and self._call.label(plan)
        operation.fed_by, operation.partial = plan.fed_by, plan.partial
        operation.sweeping = plan.sweeping or any(one.sweeping for one in plan.undoes)
        return operation

    def _parts(self, written: Sequence[Written]) -> Iterator[Part]:
        by_view = {one.view: one for one in self._plan.changes}
        for one in written:
            planned = by_view[self._views[one.write.snapshot.ref]]
            if planned.pieces and one.step.change == planned.change:
                one.document.split(one.step, planned.pieces, planned.view.snapshot.rev)
            yield Part.of(one, planned.role)

    async def _record(
        self,
        operation: Operation,
        status: Status,
        written: Sequence[Written],
        performed: Sequence[Performed],
    ) -> Outcome[Facts]:
        # Even an unconfirmed cut may have landed, so its text must be in the slot.
        self._session.slots.fill(self._plan.slots, operation)
        operation.parts += self._parts(written)
        operation.file_parts += [Part(one.document, one.rev) for one in performed]
        operation.summary = operation.label.to_do if operation.label else operation.tool
        try:
            outcome = await self._outcome(status, written)
            operation.summary = outcome.summary
        finally:
            # What has landed can be undone, even if its reply cannot be worked out.
            if status == "done":
                operation.mark_undone(self._plan.undoes, self._plan.undoes_in_part)
            self._engine.record(operation, written)
        self._recorded = operation
        if self._cancelled:
            self._session.guard.reply_lost(operation)
        vacated = [one.path for one in self._plan.operations]
        left_open = [
            StillOpen(self._session.roots.name(buffer.path), buffer.editor.name)
            for buffer in (self._workspace.buffers_within(vacated) if vacated else ())
        ]
        return replace(outcome, op=operation.id, notes=[*outcome.notes, *left_open])

    async def _outcome(self, status: Status, written: Sequence[Written] = ()) -> Outcome[Facts]:
        as_planned = len(written) == len(self._plan.writes) and all(
            one.step.change == one.write.change and not one.meanwhile for one in written
        )
        if self._precomputed and as_planned:
            files = await self._precomputed.outcomes()
        else:
            files = await analysing(
                partial(file_outcomes, self._plan, self._views.named, (), written)
            )
        outcome = Outcome.of(self._plan, status, files, written)
        for file in outcome.files if status == "done" else ():
            # A read may have finished meanwhile. If this call did not change the file, that reading
            # is the better one and must not be overwritten.
            if file.role is not Role.IMPORTER and (file.written or not file.view.seen.readings):
                self._session.guard.remember(file.view.first, file.seen)
        return replace(outcome, summary=self._call.summarize(outcome))
