"""What came of a plan, or would come of it. Working that out may take long: use a thread."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Literal

from tephra.engine.history.operation import Kind, Role
from tephra.engine.notes import BrokeSyntax, Note, Unsaved
from tephra.engine.transaction.plan import Facts, Plan, TextChange
from tephra.engine.transaction.view import View
from tephra.syntax.check import new_error_line
from tephra.text.change import Change
from tephra.text.report import inserted_lines, shifts, unified_diff
from tephra.text.text import Text
from tephra.workspace.writer import Written

Status = Literal["proposed", "dry_run", "unconfirmed", "done"]


@dataclass(frozen=True)
class FileOutcome:
    view: View
    role: Role
    change: Change
    text: Text
    written: Written | None
    # The first and last line of each piece of new text.
    inserted: Sequence[tuple[int, int]]
    # From each of these old lines on, lines have moved by so many.
    shifts: Sequence[tuple[int, int]]

    @classmethod
    def of(cls, planned: TextChange, written: Written | None) -> FileOutcome:
        view = planned.view
        old, since = view.addressed
        if written:
            change, text, since = (
                written.step.change,
                written.text,
                since.compose(written.meanwhile),
            )
        else:
            change, text = planned.change, view.text.apply(planned.change)
        moved = shifts(old, since.compose(change), text)
        return cls(view, planned.role, change, text, written, inserted_lines(change, text), moved)

    @property
    def rev(self) -> str:
        return self.view.revisions.token(self.written.step.rev) if self.written else self.view.rev

    @property
    def saved(self) -> bool:
        return self.written.saved if self.written else not self.view.snapshot.unsaved

    @property
    def in_buffer(self) -> bool:
        return (self.written or self.view.snapshot).buffer is not None


@dataclass(frozen=True)
class Outcome(Generic[Facts]):
    plan: Plan[Facts]
    status: Status
    # Those that the call named, in its order, and then any others that the plan changed.
    files: Sequence[FileOutcome]
    notes: Sequence[Note]
    # Of a dry run.
    diff: str | None
    summary: str = ""
    op: int | None = None

    @classmethod
    def of(
        cls, plan: Plan[Facts], status: Status, named: Sequence[View], written: Sequence[Written]
    ) -> Outcome[Facts]:
        planned = {view: TextChange(view, Change()) for view in named}
        planned |= {one.view: one for one in plan.changes}
        done = {one.document: one for one in written}
        files = [FileOutcome.of(one, done.get(v.snapshot.document)) for v, one in planned.items()]
        notes = list(plan.notes)
        for file in files:
            name = file.view.name
            if not file.saved:
                received = plan.kind is Kind.MOVE and file.role is Role.DESTINATION
                notes.append(Unsaved(name, only_copy=received and len(written) > 1))
            if file.role is Role.IMPORTER:
                continue
            if line := new_error_line(name, file.change, file.text):
                notes.append(BrokeSyntax(name, line))
        diffs = (unified_diff(one.view.name, one.view.text, one.change, one.text) for one in files)
        return cls(plan, status, files, notes, "".join(diffs) if status == "dry_run" else None)

    @property
    def facts(self) -> Facts:
        return self.plan.facts
