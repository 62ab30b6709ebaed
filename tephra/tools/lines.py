"""The `lines` tools: the names and arguments of cut-copy-paste-mcp, over Tephra's clipboard."""

from __future__ import annotations

from collections.abc import Awaitable
from typing import Annotated

from pydantic import Field

from tephra.engine import clipboard, lines
from tephra.engine.call import Call
from tephra.engine.clipboard import Manner, Source, Target
from tephra.engine.plan import Result
from tephra.engine.slots import DEFAULT_SLOT
from tephra.errors import TephraError
from tephra.text.addressing.address import Range
from tephra.tools.addresses import Expect
from tephra.tools.advice import notes_without_core
from tephra.tools.arguments import Arguments, Integer, Items, Name, Positive
from tephra.tools.tool import Effect, Reply, ToolSet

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
        return Source(call.session.file(self.file_path), [(address, DEFAULT_SLOT)])


class LineTarget(Arguments):
    file_path: Name
    target_line: Annotated[Integer, Field(ge=0)]
    expect: Expect | None = None

    def address(self) -> lines.LineStart:
        return lines.LineStart(max(self.target_line, 1), expect=self.expect, anchor_required=False)


class PasteLines(Arguments):
    targets: Items[LineTarget]


class UndoLastPaste(Arguments):
    restore_cut: bool = False


class OperationHistory(Arguments):
    limit: Positive = 10


@TOOLS.tool("copy_lines", LineRange, Effect.READS)
async def copy_lines(call: Call, given: LineRange) -> Reply:
    """Copy whole lines, both ends included, to the clipboard."""
    return await _reply(call, lines.with_content(call, clipboard.copy(call, given.source(call))))


@TOOLS.tool("cut_lines", LineRange, Effect.WRITES)
async def cut_lines(call: Call, given: LineRange) -> Reply:
    """Remove whole lines, both ends included, keeping them in the clipboard."""
    cutting = clipboard.cut(call, given.source(call), Manner())
    return await _reply(call, lines.with_content(call, cutting))


@TOOLS.tool("paste_lines", PasteLines, Effect.WRITES)
async def paste_lines(call: Call, given: PasteLines) -> Reply:
    """Insert the clipboard at each target, all or nothing. The text starts at target_line; one
    past the last line appends. Line numbers refer to the text before the call."""
    names = dict.fromkeys(target.file_path for target in given.targets)
    refs = {name: call.session.file(name) for name in names}
    targets = [Target(refs[target.file_path], target.address()) for target in given.targets]
    return await _reply(call, clipboard.paste(call, targets, Manner()))


@TOOLS.tool("show_clipboard", Arguments, Effect.READS)
async def show_clipboard(call: Call, given: Arguments) -> Reply:
    """The clipboard's text and where it came from."""
    return await lines.show(call)


@TOOLS.tool("undo_last_paste", UndoLastPaste, Effect.WRITES)
async def undo_last_paste(call: Call, given: UndoLastPaste) -> Reply:
    """Revert your newest paste in all its targets, keeping later changes. restore_cut also puts
    back the lines whose cut fed it."""
    await call.after_earlier_edits()
    return await _reply(call, lines.undo_last_paste(call, restore_cut=given.restore_cut))


@TOOLS.tool("get_operation_history", OperationHistory, Effect.READS)
async def get_operation_history(call: Call, given: OperationHistory) -> Reply:
    """Your copies, cuts, pastes and undos, newest first."""
    return {"operations": [one.to_json() for one in lines.own_operations(call, given.limit)]}


async def _reply(call: Call, operation: Awaitable[Result]) -> Result:
    """The engine's advice names `core`'s tools and arguments, which are not this set's."""
    has_core = "core" in call.session.options.tools
    try:
        result = await operation
    except TephraError as error:
        if error.code == "not_found" and (file := error.details.get("file")):
            error.message = f"{file} does not exist. Check the path."
        elif error.code == "empty_slot":
            why = call.session.slots.why_empty
            error.message = f"The clipboard is empty{why}. Fill it with copy_lines or cut_lines."
        elif not has_core and error.details.pop("targets", None) is not None:
            error.message = (
                "The text has changed since, so nothing was undone. regions shows where its parts "
                "are now: remove what you pasted with cut_lines, or ask the user."
            )
        raise
    return result if has_core else result | {"notes": notes_without_core(result)}
