"""The `lines` tools: the names and arguments of cut-copy-paste-mcp, over Tephra's clipboard."""

from collections.abc import Awaitable
from dataclasses import replace
from typing import Annotated, TypeVar

from pydantic import Field

from tephra.engine.call import Call
from tephra.engine.history import undo_last_paste as last_paste
from tephra.engine.history.operation import Operation
from tephra.engine.history.text_undo import UndoConflict
from tephra.engine.operations import clipboard
from tephra.engine.operations.clipboard import Taken
from tephra.engine.operations.clipboard_common import Source, SourceRange, Target
from tephra.engine.parallel_calls import Claims
from tephra.engine.refusals import EmptySlot
from tephra.engine.session import Session
from tephra.engine.slots import DEFAULT_SLOT, Slot
from tephra.engine.transaction.outcome import Outcome
from tephra.errors import TephraError
from tephra.text.addressing.address import LineStart, Range
from tephra.tools.addresses import Expect
from tephra.tools.arguments import Arguments, Integer, Items, Name, Positive
from tephra.tools.tool import Effect, Reply, ToolSet
from tephra.tools.wording import conflicts
from tephra.tools.wording.listings import Json, operation_json
from tephra.tools.wording.refusals import why_empty
from tephra.tools.wording.results import result
from tephra.workspace.refusals import FileMissing

T = TypeVar("T")
MAX_CONTENT = 1_000_000
TOOLS = ToolSet(
    instructions="copy_lines, cut_lines and paste_lines move whole lines without your retyping "
    "them, exact to the byte, and see the unsaved text in the user's editor. Lines count from 1. "
    "Add expect, the first few characters of a line, to be refused if its number is wrong."
)


class LineRange(Arguments):
    file_path: Name
    start_line: Positive
    end_line: Positive
    expect: Expect | None = None

    def source(self, call: Call) -> Source:
        address = Range(
            self.start_line,
            self.end_line,
            whole_lines=True,
            expect=self.expect,
            anchor_required=False,
        )
        return Source([SourceRange(call.session.file(self.file_path), address, DEFAULT_SLOT)])


class CopyLines(LineRange):
    def claims(self, session: Session) -> Claims:
        return Claims(reads=[self.file_path], fills=[DEFAULT_SLOT])


class CutLines(LineRange):
    def claims(self, session: Session) -> Claims:
        return Claims(writes=[self.file_path], fills=[DEFAULT_SLOT])


class LineTarget(Arguments):
    file_path: Name
    target_line: Annotated[Integer, Field(ge=0)]
    expect: Expect | None = None

    def address(self) -> LineStart:
        return LineStart(max(self.target_line, 1), expect=self.expect, anchor_required=False)


class PasteLines(Arguments):
    targets: Items[LineTarget]

    def claims(self, session: Session) -> Claims:
        return Claims(writes=[one.file_path for one in self.targets], takes=[DEFAULT_SLOT])


class ShowClipboard(Arguments):
    def claims(self, session: Session) -> Claims:
        return Claims(takes=[DEFAULT_SLOT])


class UndoLastPaste(Arguments):
    restore_cut: bool = False


class OperationHistory(Arguments):
    limit: Positive = 10


@TOOLS.tool("copy_lines", CopyLines, Effect.READS)
async def copy_lines(call: Call, given: CopyLines) -> Reply:
    """Copy whole lines, both ends included, to the clipboard."""
    return _with_content(call, await clipboard.copy(call, given.source(call)))


@TOOLS.tool("cut_lines", CutLines, Effect.WRITES)
async def cut_lines(call: Call, given: CutLines) -> Reply:
    """Remove whole lines, both ends included, keeping them in the clipboard."""
    return _with_content(call, await clipboard.cut(call, given.source(call)))


@TOOLS.tool("paste_lines", PasteLines, Effect.WRITES)
async def paste_lines(call: Call, given: PasteLines) -> Reply:
    """Insert the clipboard at each target, all or nothing. The text starts at target_line; one
    past the last line appends. Line numbers refer to the text before the call."""
    names = dict.fromkeys(target.file_path for target in given.targets)
    refs = {name: call.session.file(name) for name in names}
    targets = [Target(refs[target.file_path], target.address()) for target in given.targets]
    outcome = await _in_own_terms(call, clipboard.paste(call, targets))
    return result(outcome, has_paste=_has_core(call))


@TOOLS.tool("show_clipboard", ShowClipboard, Effect.READS)
async def show_clipboard(call: Call, given: ShowClipboard) -> Reply:
    """The clipboard's text and where it came from."""
    if (slot := call.session.slots.private.get(DEFAULT_SLOT)) is None:
        return dict.fromkeys(
            ("content", "source_file", "start_line", "end_line", "operation_type", "copied_at")
        )
    return _content(slot) | {
        "source_file": call.session.roots.name(slot.source),
        "start_line": slot.start_line,
        "end_line": slot.end_line,
        "operation_type": "copy" if slot.tool in ("copy", "copy_lines") else "cut",
        "copied_at": slot.time.isoformat(timespec="seconds"),
    }


@TOOLS.tool("undo_last_paste", UndoLastPaste, Effect.WRITES)
async def undo_last_paste(call: Call, given: UndoLastPaste) -> Reply:
    """Revert your newest paste in all its targets, keeping later changes. restore_cut also puts
    back the lines whose cut fed it."""
    undoing = last_paste.undo_last_paste(call, restore_cut=given.restore_cut)
    outcome, cut, still_in_a_slot = await _in_own_terms(call, undoing)
    reply = result(outcome, has_paste=_has_core(call))
    if given.restore_cut and not cut:
        reply["notes"].append("No cut was restored: none that is still in force fed this paste")
    elif cut and not cut.undone:
        note = f"The cut that fed this paste, op {cut.id}, still stands"
        if not still_in_a_slot:
            note += ". Its text is no longer in the clipboard: undoing that op brings it back"
        reply["notes"].append(note)
    return reply


@TOOLS.tool("get_operation_history", OperationHistory, Effect.READS)
async def get_operation_history(call: Call, given: OperationHistory) -> Reply:
    """Your copies, cuts, pastes and undos, newest first."""

    def is_own(operation: Operation) -> bool:
        return operation.session_id == call.session.id

    return {
        "operations": list(map(operation_json, call.engine.history.recent(given.limit, is_own)))
    }


def _has_core(call: Call) -> bool:
    return "core" in call.session.options.tools


def _with_content(call: Call, outcome: Outcome[Taken]) -> Json:
    [(_, slot)] = outcome.facts.ranges
    return result(outcome, has_paste=_has_core(call)) | _content(slot)


def _content(slot: Slot) -> Json:
    text = slot.clip.text
    return {"content": text[:MAX_CONTENT]} | ({"truncated": True} if text[MAX_CONTENT:] else {})


async def _in_own_terms(call: Call, operation: Awaitable[T]) -> T:
    """Run `operation`, and reword refusals that would name tools or arguments only `core` has."""
    try:
        return await operation
    except FileMissing as refusal:
        raise replace(refusal, creatable=False) from None
    except EmptySlot as refusal:
        problem = f"The clipboard is empty{why_empty(refusal)}."
        raise TephraError(
            "empty_slot", f"{problem} Fill it with copy_lines or cut_lines."
        ) from None
    except UndoConflict as refusal:
        if _has_core(call):
            raise
        raise TephraError(
            "conflict",
            "The text has changed since, so nothing was undone. regions shows where its parts "
            "are now: remove what you pasted with cut_lines, or ask the user.",
            regions=conflicts.regions(refusal),
        ) from None
