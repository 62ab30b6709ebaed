"""Sets a file's whole text, or adds to its end, by the least change."""

from typing import Literal, NamedTuple

from tephra.engine.call import Call
from tephra.engine.history.operation import Kind
from tephra.engine.notes import EndingsConverted, Note, OverwroteUnread
from tephra.engine.refusals import LacksBom, TypedSinceRead
from tephra.engine.transaction import checks
from tephra.engine.transaction.file_views import Views
from tephra.engine.transaction.outcome import Outcome
from tephra.engine.transaction.plan import Plan, TextChange
from tephra.engine.transaction.transaction import Transaction
from tephra.text.addressing.lf_text import Normalized
from tephra.text.change import Span
from tephra.workspace.encoded_content import Content
from tephra.workspace.snapshot import FileRef


class Wrote(NamedTuple):
    file: str
    how: Literal["created", "appended", "overwrote"]


async def write(
    call: Call, ref: FileRef, content: str, expected_mtime: float | None, *, append: bool = False
) -> Outcome[Wrote]:
    """A missing file is made."""

    def planner(views: Views) -> Plan[Wrote]:
        view = views[ref]
        found, normalized = view.first, Normalized(view.first.text)
        checks.require_mtime(view.name, found.status, expected_mtime)
        if ref.encoding and Content.empty(ref.encoding).bom and not found.content.bom:
            raise LacksBom(view.name, ref.encoding)
        start = len(normalized.string) if append else 0
        new = content.removeprefix("\ufeff") if found.content.bom and not start else content
        checks.require_room(view, start + len(normalized.normalize(new)))
        # CRLFs in the content count as deliberate if it replaces the whole file, or if the file
        # already mixes line endings.
        chosen = "\r\n" in new and (not append or len(found.text.endings) > 1)
        keep = chosen and found.buffer is None
        change = normalized.replaced([Span(start, len(normalized.string))], new, keep_endings=keep)
        notes: list[Note] = []
        if found.text.apply(change)[len(found.text) if append else 0 :] != new:
            notes.append(EndingsConverted(view.name))
        if change and not append:
            missed = any(belief.unseen for belief in view.beliefs)
            in_part = view.beliefs and all(belief.shown is not None for belief in view.beliefs)
            # Typing does not change a file's mtime, yet `expected_mtime` should protect typed text.
            guarded = expected_mtime is not None and found.unsaved
            if guarded and (missed or in_part or view.may_be_misremembered):
                raise TypedSinceRead(view.name)
            notes += [OverwroteUnread(view.name)] * missed
        facts = Wrote(
            view.name, ("appended" if append else "overwrote") if found.exists else "created"
        )
        return Plan(Kind.REPLACE, facts, [TextChange(view, view.carried(change))], notes=notes)

    return await Transaction(call, planner, [ref]).run()
