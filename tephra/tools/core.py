"""The `core` tools. Each handler's docstring is written for the model that calls it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Literal

from tephra.engine import clipboard, reading, undo
from tephra.engine.call import Call
from tephra.engine.clipboard import Manner, Source, Target
from tephra.engine.slots import DEFAULT_SLOT
from tephra.errors import TephraError
from tephra.text.clip import Clip
from tephra.tools.addresses import PointArguments, RangeArguments, SlotName, TargetArguments
from tephra.tools.arguments import Arguments, Items, Name, Positive
from tephra.tools.tool import Effect, Reply, ToolSet

TOOLS = ToolSet(
    instructions="""\
Tephra moves, copies and deletes existing text without your retyping it: exact to the byte, \
comments included, for a few tokens. Use it whenever more than a line or two would otherwise \
pass through your output: moving or reordering code, splitting a file, repeating a block. \
It also sees and edits the unsaved text in the user's editor, which other tools miss.

Name code by symbol where you can: it needs no read first, and brings its comments, decorators \
and blank lines along. Move a method to the end of lexer.py:
move {"file":"a.py","ranges":[{"symbol":"Parser.tokenize"}],\
"to":{"file":"lexer.py","at":"end","indent":"auto"}}
Symbols work in Python, JS, TS, Rust, Go, Java, C, C++ and Markdown (headings). \
read with outline:true lists them.

Otherwise use lines. Move lines 10-21 of a.py to just above line 4 of b.py:
move {"file":"a.py","ranges":[{"start_line":10,"end_line":21,"whole_lines":true,\
"expect":"def parse(","expect_end":"return tree"}],\
"to":{"file":"b.py","line":4,"expect":"def main("}}

Lines and characters count from 1, and ranges include both ends. Each such range or target needs \
expect, the first few characters at that position; add expect_end, the range's last few, to a \
long range. All coordinates in a call refer to the text before it, so batch freely. Pass the rev \
from read to keep using that read's line numbers over later calls and other people's edits. \
A refused call changes nothing and says what to send instead.

Only text moves: mend imports yourself, all in one paste. In a reply, shifts says where old lines \
went: add the delta of the last entry with from_line <= the line. saved:false means that the disk \
lacks the edit, so ask the user to save before you run tests."""
)


class FileArguments(Arguments):
    file: Name
    encoding: Name | None = None


class Read(FileArguments):
    outline: bool = False
    start_line: Positive = 1
    start_char: Positive = 1
    end_line: Positive | None = None
    max_chars: Positive = reading.DEFAULT_MAX_CHARS


class Copy(FileArguments):
    ranges: Items[RangeArguments]
    rev: Name | None = None

    def source(self, call: Call, default_slot: str | None) -> Source:
        ref = call.session.file(self.file, self.encoding)
        ranges = [(one.address(ref.name), one.slot or default_slot) for one in self.ranges]
        return Source(ref, ranges, self.rev)


class Cut(Copy):
    dry_run: bool = False


class Placing(Arguments):
    create: bool = False
    eol: Literal["match", "keep"] = "match"
    dry_run: bool = False

    def manner(self) -> Manner:
        return Manner(self.create, self.eol == "keep", self.dry_run)


class Move(Placing, Copy):
    to: PointArguments


class Paste(Placing):
    file: Name | None = None
    targets: Items[TargetArguments]
    rev: Name | None = None
    encoding: Name | None = None


class Peek(Arguments):
    slot: SlotName | None = None
    max_chars: Positive = reading.DEFAULT_MAX_CHARS


class Undo(Arguments):
    op: Positive | None = None


class History(Arguments):
    limit: Positive = 20
    file: Name | None = None


@TOOLS.tool("read", Read, Effect.READS)
async def read(call: Call, given: Read) -> Reply:
    """Numbered lines of a file, with the user's unsaved changes; with outline, only its symbols
    and their lines. Pass the header's rev to later calls, and these line numbers stay valid
    whatever changes meanwhile."""
    ref = call.session.file(given.file, given.encoding)
    if given.outline:
        return await reading.outline(call, ref, given.start_line, given.end_line, given.max_chars)
    start = (given.start_line, given.start_char)
    return await reading.read(call, ref, start, given.end_line, given.max_chars)


@TOOLS.tool("copy", Copy, Effect.READS)
async def copy(call: Call, given: Copy) -> Reply:
    """Copy ranges into slots, to paste without retyping. Ranges are as in move. One needs no slot
    name; several need one each. Slots named @x are shared with the user and other agents."""
    return await clipboard.copy(call, given.source(call, DEFAULT_SLOT))


@TOOLS.tool("cut", Cut, Effect.WRITES)
async def cut(call: Call, given: Cut) -> Reply:
    """Remove ranges, keeping them in slots. Ranges are as in move; several need a slot each.
    To put the text in one other place, use move. To just delete, paste text:"" over it."""
    return await clipboard.cut(
        call, given.source(call, DEFAULT_SLOT), Manner(dry_run=given.dry_run)
    )


@TOOLS.tool("paste", Paste, Effect.WRITES)
async def paste(call: Call, given: Paste) -> Reply:
    """Insert a slot, or literal text, at targets in one or more files; all or nothing. A target
    is before_symbol, after_symbol or at, and may have indent, as in move. Or it
    inserts before (line, char); with end_line, end_char or whole_lines it replaces that range.
    expect (required with line) is the first few characters there, or the last few before; on an
    empty line, a newline. With neither slot nor text, it pastes the last unnamed copy or cut.
    Targets at one place land in the order listed. At line or at, only symbols get blank lines
    around them. Coordinates refer to the text before the call. create makes missing files."""
    return await clipboard.paste(call, _targets(call, given, given.targets), given.manner())


@TOOLS.tool("move", Move, Effect.WRITES)
async def move(call: Call, given: Move) -> Reply:
    """Move code or text, in this file or to another, instead of retyping it. Prefer symbols, which
    need no read: a range {symbol:"Class.method"} (a bare name if unique, or a Markdown heading)
    takes the definition with its comments and decorators, and end_symbol extends it through a
    later one. Among overloads, "name@42" is the one at line 42. `to` is before_symbol,
    after_symbol or at; blank lines around symbols are kept tidy. indent:"auto" re-indents for the
    new place. Otherwise give both start_line and end_line, and text lands before `to`. Lines
    and chars count from 1, ends included; whole_lines takes the line endings too. expect
    (required with lines) is the first few characters at a range or at `to`.
    Add expect_end, its last few characters, to a long range. Coordinates
    refer to the text before the call, or to rev. create makes a missing file; dry_run gives a
    diff."""
    (to,) = _targets(call, given, [given.to])
    return await clipboard.move(call, given.source(call, None), to, given.manner())


@TOOLS.tool("peek", Peek, Effect.READS)
async def peek(call: Call, given: Peek) -> Reply:
    """List slots, or show one. @selection is text that the user shared from the editor."""
    return await reading.peek(call, given.slot, given.max_chars)


@TOOLS.tool("undo", Undo, Effect.WRITES)
async def undo_operation(call: Call, given: Undo) -> Reply:
    """Revert your last edit, or any op of yours, keeping all later changes. Undo an undo's op
    to redo."""
    await call.after_earlier_edits()
    return await undo.undo(call, undo.choose(call, given.op))


@TOOLS.tool("history", History, Effect.READS)
async def history(call: Call, given: History) -> Reply:
    """Recent operations by all agents, newest first."""
    ref = call.session.file(given.file) if given.file else None
    return {"operations": reading.history(call, given.limit, ref)}


def _targets(call: Call, given: Move | Paste, points: Sequence[PointArguments]) -> list[Target]:
    """The call's own `rev` and `encoding` are for its `file`; with no `file`, for every target."""
    names = {point.file or given.file for point in points} | {given.file}
    paths = {name: call.session.roots.resolve(name) for name in names if name}
    refs = {}
    targets = []
    for point in points:
        if not (name := point.file or given.file):
            raise TephraError("invalid_argument", "Name a file, on the call or on each target.")
        if given.create and name.endswith(("/", os.sep)):
            raise TephraError("invalid_argument", f"{name} names a folder. Add the file's name.")
        inherits = given.file is None or paths[name] == paths[given.file]
        key = (paths[name], point.encoding or (given.encoding if inherits else None))
        if key not in refs:
            refs[key] = call.session.file_at(*key)
        content: str | Clip = DEFAULT_SLOT
        if isinstance(point, TargetArguments):
            content = point.slot or DEFAULT_SLOT if point.text is None else Clip(point.text)
        rev = point.rev or (given.rev if inherits else None)
        address = point.address(refs[key].name)
        targets.append(Target(refs[key], address, rev, content, point.indent))
    return targets
