"""The clipboard as the `lines` tools see it: one slot, whole lines, and the last paste."""

from __future__ import annotations

from collections.abc import Awaitable
from dataclasses import dataclass, replace

from tephra.engine import undo
from tephra.engine.call import Call
from tephra.engine.history import Operation
from tephra.engine.plan import Result
from tephra.engine.slots import DEFAULT_SLOT, Slot
from tephra.engine.transfers import CUTS
from tephra.errors import TephraError
from tephra.text.addressing.address import Place, Point
from tephra.text.text import Text

MAX_CONTENT = 1_000_000
_PASTES = ("paste", "paste_lines")
_COPIES = ("copy", "copy_lines")


@dataclass(frozen=True)
class LineStart(Point):
    """The start of a line. An agent may or may not count the empty line after a final newline."""

    def resolve(self, text: Text) -> Place:
        if self.line == text.lines.count + 1 and text.lines.is_start(len(text)):
            return replace(self, line=text.lines.count).resolve(text)
        return super().resolve(text)


async def with_content(call: Call, taking: Awaitable[Result]) -> Result:
    """The result of a copy or cut with what it took, even if a parallel call has replaced that."""
    with call.session.slots.watching() as filled:
        result = await taking
    slot = next(one for one in filled if one.filled_by and one.filled_by.id == result["op"])
    return result | _content(slot)


async def show(call: Call) -> Result:
    await call.session.slots.settled([DEFAULT_SLOT])
    slot = call.session.slots.private.get(DEFAULT_SLOT)
    if slot is None:
        return dict.fromkeys(
            ("content", "source_file", "start_line", "end_line", "operation_type", "copied_at")
        )
    return _content(slot) | {
        "source_file": call.session.roots.name(slot.source),
        "start_line": slot.start_line,
        "end_line": slot.end_line,
        "operation_type": "copy" if slot.tool in _COPIES else "cut",
        "copied_at": slot.time.isoformat(timespec="seconds"),
    }


async def undo_last_paste(call: Call, *, restore_cut: bool) -> Result:
    pastes = (one for one in own_operations(call) if one.tool in _PASTES)
    paste = next((one for one in pastes if (one.parts or one.in_doubt) and not one.undone), None)
    if paste is None:
        raise TephraError("nothing_to_undo", "This session has no paste left to undo.")
    cut = _cut_behind(paste)
    result = await undo.undo(call, paste, cut if restore_cut else None)
    if restore_cut and not cut:
        result["notes"].append("No cut was restored: none that is still in force fed this paste")
    elif cut and not cut.undone:
        note = f"The cut that fed this paste, op {cut.id}, still stands"
        if not any(slot.filled_by is cut for slot in call.session.slots.all().values()):
            note += ". Its text is no longer in the clipboard: undoing that op brings it back"
        result["notes"].append(note)
    return result


def own_operations(call: Call, limit: int | None = None) -> list[Operation]:
    """Newest first."""
    return call.engine.history.recent(limit, lambda one: one.session_id == call.session.id)


def _cut_behind(paste: Operation) -> Operation | None:
    source = paste.fed_by
    if source and source.tool in CUTS and source.session_id == paste.session_id:
        return None if source.undone else source
    return None


def _content(slot: Slot) -> Result:
    text = slot.clip.text
    if len(text) > MAX_CONTENT:
        return {"content": text[:MAX_CONTENT], "truncated": True}
    return {"content": text}
