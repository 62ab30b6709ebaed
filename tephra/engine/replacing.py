"""Edits addressed by content: search and replace, and a file's whole text."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tephra.engine import checks
from tephra.engine.call import Call
from tephra.engine.plan import Plan, Result, Views
from tephra.engine.summaries import listed
from tephra.engine.view import View
from tephra.errors import TephraError
from tephra.text.addressing.normalized import Normalized
from tephra.text.addressing.substitution import Location, Substitution, locations
from tephra.text.change import Change, Span
from tephra.text.preview import counted
from tephra.text.text import Text
from tephra.workspace.commit import Write
from tephra.workspace.content import Content
from tephra.workspace.disk import refuse_oversize
from tephra.workspace.snapshot import FileRef

MAX_REPLACEMENTS = 100_000
# Each block reads its whole file, so a batch costs the product of the two.
MAX_SEARCHED = 1_000_000_000
# Looking for a near miss costs far more than a search, so only a batch's first failures get one.
_MAX_SUGGESTIONS = 10
# Enough to send every search to a thread: its cost is not known before it has failed.
_SEARCH_WEIGHT = 200_000

Policy = Literal["fail-fast", "continue", "rollback"]
# Where one block's old text was, or why it failed.
Verdict = list[Location] | TephraError


@dataclass(frozen=True)
class Block:
    file: str
    substitution: Substitution
    encoding: str | None = None
    expected_mtime: float | None = None


@dataclass
class _Draft:
    """One file, as the blocks so far have left it."""

    view: View
    text: Text
    steps: list[Change] = field(default_factory=list)

    def apply(self, block: Block, *, suggest: bool) -> list[Location]:
        view, substitution = self.view.require_file(), block.substitution
        _require_mtime(view, block.expected_mtime)
        normalized = Normalized(self.text)
        spans = substitution.find(view.name, normalized, suggest=suggest)
        kept = len(normalized.string) - sum(end - start for start, end in spans)
        _refuse_oversize(view, kept + len(spans) * len(normalized.normalize(substitution.new)))
        change = substitution.change(normalized, spans)
        checks.require_writable(Write(view.snapshot, change))
        self.text = self.text.apply(change)
        self.steps.append(change)
        return locations(normalized, spans)

    def notes(self) -> list[str]:
        if all(self.steps):
            return []
        return [
            f"A replacement in {self.view.name} changed nothing: the old and new text are the "
            "same, or differ only in line endings, which stay the file's own"
        ]


class _NothingToWrite(Exception):
    """Leaves the edit path without an entry in the history."""


async def replace(
    call: Call, blocks: Sequence[Block], policy: Policy, *, batch: bool = True
) -> tuple[list[Verdict], Result | None]:
    """A verdict for each block that was tried, and the result of the one edit, if any was made.

    Blocks are tried in memory, so a rollback has nothing to put back.
    """
    checks.require_write_access(call.session)
    if (total := sum(block.substitution.count for block in blocks)) > MAX_REPLACEMENTS:
        raise TephraError(
            "too_large",
            f"The call makes {total:,} replacements; the limit is {MAX_REPLACEMENTS:,}. Split it.",
        )
    files = await _files(call, blocks, try_reading=batch)
    refs = [file for file in files if isinstance(file, FileRef)]
    verdicts: list[Verdict] = []
    drafts: dict[Path, _Draft] = {}

    def planner(views: Views) -> Plan:
        _refuse_long_search(sum(len(views[ref.path].text) for ref in refs))
        drafts.update({path: _Draft(view, view.text) for path, view in views.items()})
        verdicts[:] = _attempt(blocks, files, drafts, policy)
        failed = any(isinstance(verdict, TephraError) for verdict in verdicts)
        edited = [draft for draft in drafts.values() if draft.steps]
        if not edited or (failed and policy == "rollback"):
            raise _NothingToWrite
        writes = [Write(draft.view.snapshot, Change.compose_all(draft.steps)) for draft in edited]
        # A batch may carry text between files, so those that gain the most go first.
        writes.sort(key=lambda write: -write.change.growth)
        places = counted(sum(len(one) for one in verdicts if isinstance(one, list)), "place")
        summary = f"Replaced text at {places} in {listed([d.view.name for d in edited], 'file')}"
        return Plan(writes, lambda _: summary, notes=[n for d in edited for n in d.notes()])

    result = None
    with suppress(_NothingToWrite):
        result = await call.edit(refs, planner, weight=_SEARCH_WEIGHT)
    for draft in drafts.values():
        if not (result and draft.steps):
            call.engine.workspace.retract(draft.view.snapshot)
    return verdicts, result


def _refuse_long_search(characters: int) -> None:
    if characters > MAX_SEARCHED:
        raise TephraError(
            "too_large",
            f"Each edit searches its whole file, {characters:,} characters in all; the limit is "
            f"{MAX_SEARCHED:,}. Split the call.",
        )


async def _files(
    call: Call, blocks: Sequence[Block], *, try_reading: bool
) -> list[FileRef | TephraError]:
    """Each block's file. One that cannot be read must fail its own blocks, not the batch."""
    names = [(block.file, block.encoding) for block in blocks]
    found: dict[tuple[str, str | None], FileRef | TephraError] = {}
    for name in dict.fromkeys(names):
        try:
            ref = found[name] = call.session.file(*name)
            if try_reading:
                # Only an edit that is made shows its encoding to be right.
                call.engine.workspace.retract((await call.view(ref)).snapshot)
        except TephraError as error:
            found[name] = error
    return [found[name] for name in names]


def _attempt(
    blocks: Sequence[Block],
    files: Sequence[FileRef | TephraError],
    drafts: dict[Path, _Draft],
    policy: Policy,
) -> list[Verdict]:
    verdicts: list[Verdict] = []
    failures = 0
    for block, file in zip(blocks, files, strict=True):
        try:
            if isinstance(file, TephraError):
                raise file
            verdicts.append(drafts[file.path].apply(block, suggest=failures < _MAX_SUGGESTIONS))
        except TephraError as error:
            # A traceback would keep a copy of the file's text for each failure.
            verdicts.append(error.with_traceback(None))
            failures += 1
            if policy != "continue":
                break
    return verdicts


async def write(
    call: Call, ref: FileRef, content: str, expected_mtime: float | None, *, append: bool = False
) -> Result:
    """Make `content` the file's text, or its end, by the least change. A missing file is made."""

    def planner(views: Views) -> Plan:
        view = views[ref.path]
        snapshot, normalized = view.snapshot, Normalized(view.text)
        _require_mtime(view, expected_mtime)
        _refuse_new_bom(view)
        start = len(normalized.string) if append else 0
        new = content.removeprefix("\ufeff") if snapshot.content.bom and not start else content
        _refuse_oversize(view, start + len(normalized.normalize(new)))
        # Spelled-out CRLFs are meant, where the text is all the agent's or the file mixes endings.
        chosen = "\r\n" in new and (not append or len(view.text.endings) > 1)
        keep = chosen and snapshot.buffer is None
        change = normalized.replaced([Span(start, len(normalized.string))], new, keep_endings=keep)
        notes = []
        if view.text.apply(change)[len(view.text) if append else 0 :] != new:
            notes.append(f"The text took the line endings of {view.name}")
        if change and not append:
            notes += _overwriting(view, guarded=expected_mtime is not None)
        verb = "Created" if not snapshot.exists else "Appended to" if append else "Wrote"
        return Plan([Write(snapshot, change)], lambda _: f"{verb} {view.name}", notes=notes)

    return await call.edit([ref], planner, weight=len(content))


def _overwriting(view: View, *, guarded: bool) -> list[str]:
    """Typing does not move a file's time, yet it is what `expected_mtime` is meant to protect."""
    if not view.unseen:
        return []
    if guarded and view.snapshot.unsaved:
        raise TephraError(
            "conflict",
            f"{view.name} has changed in the editor since you read it. Read it again.",
            file=view.name,
        )
    return [f"{view.name} had changes that you had not read, and this write replaced them"]


def _require_mtime(view: View, expected: float | None) -> None:
    file = view.snapshot.file
    checks.require_mtime(view.name, file.status if file else None, expected)


def _refuse_oversize(view: View, characters: int) -> None:
    """No character takes less than a byte, so this much can be refused before it is built."""
    refuse_oversize(f"After this edit {view.name}", characters, view.snapshot.ref.size_limit)


def _refuse_new_bom(view: View) -> None:
    encoding = view.snapshot.ref.encoding
    if Content.empty(encoding).bom and not view.snapshot.content.bom:
        raise TephraError(
            "encoding",
            f"{view.name} has no byte order mark, so it is not in {encoding}, and a write keeps "
            "a file's encoding. Leave out encoding, or use convert_file_encoding first.",
        )
