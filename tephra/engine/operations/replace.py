"""Search and replace, in any number of files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tephra.engine.call import Call
from tephra.engine.history.operation import Kind
from tephra.engine.notes import ReplacedNothing
from tephra.engine.refusals import OverLimit
from tephra.engine.transaction import checks
from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.file_views import Views
from tephra.engine.transaction.outcome import Outcome
from tephra.engine.transaction.plan import Plan, TextChange
from tephra.engine.transaction.transaction import Transaction
from tephra.errors import Refusal
from tephra.text.addressing.lf_text import Normalized
from tephra.text.addressing.matching import MAX_MATCHES, Absent, Miscounted
from tephra.text.addressing.substitution import Substitution
from tephra.text.change import Change, Span
from tephra.text.text import Text
from tephra.workspace.commit import ChangedInFlight
from tephra.workspace.snapshot import FileRef
from tephra.workspace.write_buffer_or_disk import Write

# Each block scans its whole file, so a batch costs its blocks times the file's length.
MAX_SEARCHED = 1_000_000_000
# Looking for a near miss costs far more than a search, so only a batch's first failures get one.
_MAX_SUGGESTIONS = 10

Policy = Literal["fail-fast", "continue", "rollback"]


class Location(NamedTuple):
    """Lines and columns count from 1. The end is just past the last character."""

    start_line: int
    end_line: int
    start_col: int
    end_col: int


# Where one block's old text was, or why it failed.
Verdict = list[Location] | Refusal


@dataclass(frozen=True)
class Block:
    file: str
    substitution: Substitution
    encoding: str | None = None
    expected_mtime: float | None = None


class Replaced(NamedTuple):
    # One for each block that was tried.
    verdicts: Sequence[Verdict]
    files: Sequence[str]


@dataclass
class NothingReplaced(Refusal):
    verdicts: Sequence[Verdict]


@dataclass
class BlockMissed(Refusal):
    file: str
    # The file's text as the earlier blocks had left it.
    text: Text
    miss: Absent | Miscounted
    nearest: Span | None


def location(text: Text, span: Span) -> Location:
    (start_line, start_col), (end_line, end_col) = map(text.lines.position, span)
    return Location(start_line, end_line, start_col, end_col)


@dataclass
class _Draft:
    """One file, as the blocks so far have left it."""

    view: View
    text: Text
    steps: list[Change] = field(default_factory=list)

    def apply(self, block: Block, *, suggest: bool) -> list[Location]:
        view, substitution = self.view.require_file(), block.substitution
        checks.require_mtime(view.name, view.first.status, block.expected_mtime)
        normalized = Normalized(self.text)
        try:
            spans = substitution.find(normalized)
        except (Absent, Miscounted) as miss:
            near = miss.nearest(self.text) if suggest and isinstance(miss, Absent) else None
            raise BlockMissed(view.name, self.text, miss.with_traceback(None), near) from None
        kept = len(normalized.string) - sum(end - start for start, end in spans)
        checks.require_room(view, kept + len(spans) * len(normalized.normalize(substitution.new)))
        change = substitution.change(normalized, spans)
        checks.require_writable(Write(view.snapshot, change))
        self.text = self.text.apply(change)
        self.steps.append(change)
        return [location(normalized.text, span) for span in normalized.real(spans)]


async def replace(
    call: Call, blocks: Sequence[Block], policy: Policy, *, batch: bool
) -> Outcome[Replaced]:
    """Blocks are tried in memory, so a rollback has nothing to put back."""
    checks.require_write_access(call)
    if (total := sum(block.substitution.count for block in blocks)) > MAX_MATCHES:
        raise OverLimit("replacements", total, MAX_MATCHES)
    files = await _files(call, blocks, try_reading=batch)
    refs = [file for file in files if isinstance(file, FileRef)]
    first_run: list[bool] = []

    def planner(views: Views) -> Plan[Replaced]:
        if (searched := sum(len(views[ref].text) for ref in refs)) > MAX_SEARCHED:
            raise OverLimit("search", searched, MAX_SEARCHED)
        drafts = {view: _Draft(view, view.text) for view in views}
        attempts = [file if isinstance(file, Refusal) else drafts[views[file]] for file in files]
        verdicts = _attempt(blocks, attempts, policy)
        # A search is its own check: after typing or a review, the same blocks must still match.
        succeeded = [isinstance(verdict, list) for verdict in verdicts]
        first_run[:] = first_run or succeeded
        for block, then, now in zip(blocks, first_run, succeeded, strict=False):
            if then != now:
                raise ChangedInFlight(block.file)
        edited = [draft for draft in drafts.values() if draft.steps]
        if not edited or (policy == "rollback" and not all(succeeded)):
            raise NothingReplaced(verdicts)
        changes = [TextChange(one.view, Change.compose_all(one.steps)) for one in edited]
        # A batch may carry text between files, so those that gain the most go first.
        changes.sort(key=lambda one: -one.change.growth)
        notes = [ReplacedNothing(one.view.name) for one in edited if not all(one.steps)]
        facts = Replaced(verdicts, [one.view.name for one in edited])
        return Plan(Kind.REPLACE, facts, changes, notes=notes)

    outcome = await Transaction(call, planner, refs).run()
    for view in {file.view for file in outcome.files} - {one.view for one in outcome.plan.changes}:
        call.engine.workspace.forget_encoding(view.first)
    return outcome


async def _files(
    call: Call, blocks: Sequence[Block], *, try_reading: bool
) -> list[FileRef | Refusal]:
    """Each block's file. One that cannot be read must fail its own blocks, not the batch."""
    names = [(block.file, block.encoding) for block in blocks]
    found: dict[tuple[str, str | None], FileRef | Refusal] = {}
    for name in dict.fromkeys(names):
        try:
            ref = found[name] = call.session.file(*name)
            if try_reading:
                # The block's encoding must not be remembered yet. Only a successful edit shows that
                # it is right.
                call.engine.workspace.forget_encoding((await call.view(ref)).snapshot)
        except Refusal as refusal:
            found[name] = refusal
    return [found[name] for name in names]


def _attempt(
    blocks: Sequence[Block], drafts: Sequence[_Draft | Refusal], policy: Policy
) -> list[Verdict]:
    verdicts: list[Verdict] = []
    failures = 0
    for block, draft in zip(blocks, drafts, strict=True):
        try:
            if isinstance(draft, Refusal):
                raise draft
            verdicts.append(draft.apply(block, suggest=failures < _MAX_SUGGESTIONS))
        except Refusal as refusal:
            # A traceback would keep a copy of the file's text for each failure.
            verdicts.append(refusal.with_traceback(None))
            failures += 1
            if policy != "continue":
                break
    return verdicts
