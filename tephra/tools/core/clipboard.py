"""The tools that copy, cut, paste and move text."""

import os
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import model_validator

from tephra.engine.call import Call
from tephra.engine.operations import clipboard
from tephra.engine.operations.edits import Source, SourceRange, Target
from tephra.engine.operations.move import move as move_text
from tephra.engine.operations.move import move_entry
from tephra.engine.slots import DEFAULT_SLOT
from tephra.errors import TephraError
from tephra.text.clip import Clip
from tephra.tools.addresses import (
    DestinationArguments,
    PointArguments,
    RangeArguments,
    SlotName,
    TargetArguments,
)
from tephra.tools.arguments import DEFAULT_MAX_CHARS, Arguments, Items, Name, Positive
from tephra.tools.tool import Effect, Reply, ToolSet
from tephra.tools.wording.records import slot_json
from tephra.tools.wording.results import result

TOOLS = ToolSet()


class Taking(Arguments):
    file: Name | None = None
    encoding: Name | None = None
    rev: Name | None = None


class Copy(Taking):
    ranges: Items[RangeArguments]


class Cut(Copy):
    dry_run: bool = False


class Placing(Arguments):
    create: bool = False
    eol: Literal["match", "keep"] = "match"
    imports: bool = False
    dry_run: bool = False


class Move(Placing, Taking):
    ranges: Items[RangeArguments] | None = None
    to: DestinationArguments

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.ranges and self.to.only_file:
            raise ValueError("to needs exactly one of before_symbol, after_symbol, at and line")
        if not self.ranges and not (self.file and self.to.only_file):
            raise ValueError("send ranges or, to move a whole file, file and a to with only file")
        if not self.ranges and (self.rev or self.encoding):
            raise ValueError("a whole file moves as it is now, so leave out rev and encoding")
        return self


class Paste(Placing):
    file: Name | None = None
    targets: Items[TargetArguments]
    rev: Name | None = None
    encoding: Name | None = None


class Peek(Arguments):
    slot: SlotName | None = None
    max_chars: Positive = DEFAULT_MAX_CHARS


@TOOLS.tool("copy", Copy, Effect.READS)
async def copy(call: Call, given: Copy) -> Reply:
    """Copy ranges into slots, to paste without retyping. Ranges are as in move. One needs no slot
    name; several need one each. Slots named @x are shared with the user and other agents."""
    return result(await clipboard.copy(call, _source(call, given, given.ranges, DEFAULT_SLOT)))


@TOOLS.tool("cut", Cut, Effect.WRITES)
async def cut(call: Call, given: Cut) -> Reply:
    """Remove ranges, keeping them in slots. Ranges are as in move; several need a slot each.
    To put the text in one other place, use move. To just delete, paste text:"" over it."""
    return result(await clipboard.cut(call, _source(call, given, given.ranges, DEFAULT_SLOT)))


@TOOLS.tool("paste", Paste, Effect.WRITES)
async def paste(call: Call, given: Paste) -> Reply:
    """Insert a slot, or literal text, at targets in one or more files; all or nothing. A target
    is before_symbol, after_symbol or at, and may have indent, as in move. Or it
    inserts before (line, char); with end_line, end_char or whole_lines it replaces that range.
    expect (required with line) is the first few characters there, or the last few before; on an
    empty line, a newline. With neither slot nor text, it pastes the last unnamed copy or cut.
    Targets at one place land in the order listed. At line or at, only symbols get blank lines
    around them. Coordinates refer to the text before the call. create makes missing files.
    imports:true brings a slot's imports along."""
    targets = _targets(call, given, given.targets)
    keep = given.eol == "keep"
    return result(await clipboard.paste(call, targets, keep_endings=keep, imports=given.imports))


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
    diff. Send imports:true for code: it mends imports in the whole project. With no ranges, and
    only file in `to`, a whole file or folder moves."""
    if given.ranges is None:
        assert given.file and given.to.file
        old, new = map(call.session.roots.entry, (given.file, given.to.file))
        if given.to.file.endswith(("/", os.sep)) and not os.path.isdir(old):
            raise _names_a_folder(given.to.file)
        return result(await move_entry(call, old, new, imports=given.imports))
    (to,) = _targets(call, given, [given.to])
    source, keep = _source(call, given, given.ranges, None), given.eol == "keep"
    return result(await move_text(call, source, to, keep_endings=keep, imports=given.imports))


@TOOLS.tool("peek", Peek, Effect.READS)
async def peek(call: Call, given: Peek) -> Reply:
    """List slots, or show one. @selection is text that the user shared from the editor."""
    slots = call.session.slots
    if given.slot is None:
        return {"slots": [slot_json(name, slot) for name, slot in slots.all().items()]}
    await call.session.in_flight.slots_filled([given.slot])
    clip = slots.get(given.slot).clip
    return {
        "slot": given.slot,
        "lines": clip.line_count,
        "bytes": clip.size,
        "text": clip.text[: given.max_chars],
        "truncated": len(clip.text) > given.max_chars,
    }


def _source(
    call: Call, given: Taking, ranges: Sequence[RangeArguments], default_slot: str | None
) -> Source:
    """The call's own `rev` and `encoding` are for its `file`; with no `file`, for every range."""
    names = {one.file or given.file for one in ranges} | {given.file}
    paths = {name: call.session.roots.resolve(name) for name in names if name}
    files = {}
    for name, path in paths.items():
        inherits = given.file is None or path == paths[given.file]
        ref = call.session.file_at(path, given.encoding if inherits else None)
        files[name] = ref, given.rev if inherits else None
    taken = []
    for one in ranges:
        if not (file := one.file or given.file):
            raise TephraError("invalid_argument", "Name a file, on the call or on each range.")
        ref, rev = files[file]
        taken.append(SourceRange(ref, one.address(ref.name), one.slot or default_slot, rev))
    return Source(taken)


def _names_a_folder(name: str) -> TephraError:
    return TephraError("invalid_argument", f"{name} names a folder. Add the file's name.")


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
            raise _names_a_folder(name)
        inherits = given.file is None or paths[name] == paths[given.file]
        key = (paths[name], point.encoding or (given.encoding if inherits else None))
        if key not in refs:
            refs[key] = call.session.file_at(*key)
        content: str | Clip = DEFAULT_SLOT
        if isinstance(point, TargetArguments):
            content = point.slot or DEFAULT_SLOT if point.text is None else Clip(point.text)
        rev = point.rev or (given.rev if inherits else None)
        address = point.address(refs[key].name)
        targets.append(Target(refs[key], address, rev, content, point.indent, given.create))
    return targets
