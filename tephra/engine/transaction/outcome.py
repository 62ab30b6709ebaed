"""What came of a plan, or would come of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, Literal

from tephra.engine.history.operation import Kind, Role
from tephra.engine.notes import BrokeSyntax, Note, Unsaved
from tephra.engine.stale_line_guard import LastSeen
from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.plan import Facts, Plan, TextChange
from tephra.syntax.check import new_error_line
from tephra.text.change import Change
from tephra.text.new_line_numbers import inserted_lines, shifts
from tephra.text.text import Text
from tephra.text.unified_diff import unified_diff
from tephra.workspace.write_buffer_or_disk import Write, Written

Status = Literal["proposed", "dry_run", "unconfirmed", "done"]


@dataclass(frozen=True)
class FileOutcome:
    view: View
    role: Role
    change: Change
    text: Text
    # The first and last line of each piece of new text.
    inserted: Sequence[tuple[int, int]]
    # Each pair is an old line number, and how far the lines from there on have moved.
    shifts: Sequence[tuple[int, int]]
    # The line of a syntax error that the change introduced.
    error_line: int | None
    # What the session will have in mind of the file once it has the reply.
    seen: LastSeen
    written: Written | None = None

    @classmethod
    def of(
        cls, planned: TextChange, write: Write | None, written: Written | None, *, check: bool
    ) -> FileOutcome:
        view, meanwhile = planned.view, written.meanwhile if written else Change()
        change = written.step.change if written else planned.change
        text = written.text if written else (write or planned.write()).text
        # A reply says nothing of an importer's lines.
        shown = planned.role is not Role.IMPORTER
        # The syntax check comes first, so that the parser's process works while the hub writes.
        before = None if meanwhile else view.text
        error_line = new_error_line(view.name, change, text, before) if shown and check else None
        old, since = view.addressed
        moved = shifts(old, since.compose(meanwhile).compose(change), text)
        seen = view.seen
        if shown:
            seen = seen.after_use(view.first).after_edit(view.snapshot, meanwhile, change)
        return cls(
            view, planned.role, change, text, inserted_lines(change, text), moved, error_line, seen
        )

    def as_written(self, written: Written | None) -> FileOutcome:
        if written is None:
            return self
        return replace(self, written=written, seen=self.seen.as_of(written.step.rev))

    def diff(self) -> str:
        return unified_diff(self.view.name, self.view.text, self.change, self.text)

    @property
    def rev(self) -> str:
        return self.view.revisions.token(self.written.step.rev) if self.written else self.view.rev

    @property
    def saved(self) -> bool:
        return self.written.saved if self.written else not self.view.snapshot.unsaved

    @property
    def in_buffer(self) -> bool:
        return (self.written or self.view.snapshot).buffer is not None


def file_outcomes(
    plan: Plan[object],
    named: Sequence[View],
    writes: Sequence[Write],
    written: Sequence[Written] = (),
    *,
    check: bool = True,
) -> list[FileOutcome]:
    """The outcome of each file that the call named, and then of any others.

    `writes` are those that are being made meanwhile, whose texts need not be built twice.
    Without `check`, the syntax is assumed to be sound. This may take long, so use a thread.
    """
    planned = {view: TextChange(view, Change()) for view in named}
    planned |= {one.view: one for one in plan.changes}
    done = {one.document: one for one in written}
    making = {one.snapshot.document: one for one in writes}
    return [
        FileOutcome.of(
            one, making.get(view.first.document), done.get(view.first.document), check=check
        )
        for view, one in planned.items()
    ]


@dataclass(frozen=True)
class Outcome(Generic[Facts]):
    plan: Plan[Facts]
    status: Status
    files: Sequence[FileOutcome]
    notes: Sequence[Note]
    # Only a dry run has a diff.
    diff: str | None = None
    summary: str = ""
    op: int | None = None

    @classmethod
    def of(
        cls,
        plan: Plan[Facts],
        status: Status,
        files: Sequence[FileOutcome],
        written: Sequence[Written],
    ) -> Outcome[Facts]:
        done = {one.document: one for one in written}
        files = [one.as_written(done.get(one.view.first.document)) for one in files]
        notes = list(plan.notes)
        for file in files:
            name = file.view.name
            if not file.saved:
                received = plan.kind is Kind.MOVE and file.role is Role.DESTINATION
                notes.append(Unsaved(name, only_copy=received and len(written) > 1))
            if file.error_line:
                notes.append(BrokeSyntax(name, file.error_line))
        return cls(plan, status, files, notes)

    @property
    def facts(self) -> Facts:
        return self.plan.facts
