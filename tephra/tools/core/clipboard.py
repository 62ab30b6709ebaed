"""The tools that copy, cut, paste and move text."""

import os
from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import model_validator

from tephra.engine.call import Call
from tephra.engine.operations import clipboard
from tephra.engine.operations.clipboard_common import Source, SourceRange, Target
from tephra.engine.operations.move import move as move_text
from tephra.engine.operations.move import move_entry
from tephra.engine.parallel_calls import Claims
from tephra.engine.session import Session
from tephra.engine.slots import DEFAULT_SLOT
from tephra.engine.transaction.outcome import Outcome
from tephra.errors import TephraError
from tephra.text.clip import Clip
from tephra.tools.addresses import (
    AddressArguments,
    DestinationArguments,
    PointArguments,
    RangeArguments,
    SlotName,
    TargetArguments,
)
from tephra.tools.arguments import DEFAULT_MAX_CHARS, Arguments, Items, Name, Positive
from tephra.tools.tool import Effect, Reply, ToolSet
from tephra.tools.wording.listings import slot_json
from tephra.tools.wording.results import result

TOOLS = ToolSet()


class Taking(Arguments):
    file: Name | None = None
    encoding: Name | None = None
    rev: Name | None = None


class Copy(Taking):
    ranges: Items[RangeArguments]

    def claims(self, session: Session) -> Claims:
        return Claims(reads=_files(self, self.ranges), fills=self._slots())

    def _slots(self) -> list[str]:
        return [one.slot or DEFAULT_SLOT for one in self.ranges]


class Cut(Copy):
    dry_run: bool = False

    def claims(self, session: Session) -> Claims:
        return Claims(writes=_files(self, self.ranges), fills=self._slots())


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
            raise ValueError(f"to needs exactly one of {', '.join(self.to.ways)}")
        if not self.ranges and not (self.file and self.to.only_file):
            raise ValueError("send ranges or, to move a whole file, file and a to with only file")
        if not self.ranges and (self.rev or self.encoding):
            raise ValueError("a whole file moves as it is now, so leave out rev and encoding")
        return self

    def claims(self, session: Session) -> Claims:
        ranges = self.ranges or []
        files, slots = _files(self, [*ranges, self.to]), [one.slot for one in ranges if one.slot]
        return Claims(writes=files, fills=slots, writes_all=self.imports or not ranges)


class Paste(Placing):
    file: Name | None = None
    targets: Items[TargetArguments]
    rev: Name | None = None
    encoding: Name | None = None

    def claims(self, session: Session) -> Claims:
        slots = [one.slot or DEFAULT_SLOT for one in self.targets if one.text is None]
        return Claims(writes=_files(self, self.targets), takes=slots, writes_all=self.imports)


class Peek(Arguments):
    slot: SlotName | None = None
    max_chars: Positive = DEFAULT_MAX_CHARS

    def claims(self, session: Session) -> Claims | None:
        return Claims(takes=[self.slot]) if self.slot else None


@TOOLS.tool("copy", Copy, Effect.READS)
async def copy(call: Call, given: Copy) -> Reply:
    """Copy ranges, as in move, into slots to paste. Several need a slot name each. Slots named @x
    are shared with the user and other agents."""
    source = _source(call, given, given.ranges, DEFAULT_SLOT)
    return _result(await clipboard.copy(call, source), given.ranges)


@TOOLS.tool("cut", Cut, Effect.WRITES)
async def cut(call: Call, given: Cut) -> Reply:
    """As copy, but removes the ranges. To put them in one other place, use move."""
    source = _source(call, given, given.ranges, DEFAULT_SLOT)
    return _result(await clipboard.cut(call, source), given.ranges)


@TOOLS.tool("paste", Paste, Effect.WRITES)
async def paste(call: Call, given: Paste) -> Reply:
    """Edit files, all or nothing: put text, or a slot (by default the last unnamed one), at each
    target. text:"" deletes. symbol replaces a definition; comments and decorators above it stay
    unless the text starts with its own. find replaces that text, as a range in move; all:true,
    every occurrence. To insert, use a place as in move's `to`. line with end_line, end_char or
    whole_lines replaces that range. Addresses refer to the text before the call, or to rev, and
    targets at one place land in the order listed. imports:true brings a slot's imports."""
    targets, keep = _targets(call, given, given.targets), given.eol == "keep"
    outcome = await clipboard.paste(call, targets, keep_endings=keep, imports=given.imports)
    return _result(outcome, given.targets)


@TOOLS.tool("move", Move, Effect.WRITES)
async def move(call: Call, given: Move) -> Reply:
    """Move code or text instead of retyping it. A range is one of: symbol ("Class.method", a
    heading or a key path; "name@42" is the one at line 42), with its comments and decorators,
    through end_symbol; find, literal text that occurs once in the file or in the symbol `within`,
    through the next find_end; start_line to end_line, from 1, inclusive. whole_lines takes the
    whole lines. `to` is before_symbol, after_symbol, before_text or after_text (the line that
    holds it), at, or before line and char. Line numbers need expect, the first few characters
    there; add expect_end, the last few, to a long range. indent is "auto" or columns. create makes
    a missing file; dry_run gives a diff. Send imports:true for code: it mends imports in the whole
    project. With no ranges, and only file in `to`, a whole file or folder moves."""
    if given.ranges is None:
        assert given.file and given.to.file
        old, new = map(call.session.roots.entry, (given.file, given.to.file))
        if given.to.file.endswith(("/", os.sep)) and not os.path.isdir(old):
            raise _names_a_folder(given.to.file)
        return result(await move_entry(call, old, new, imports=given.imports))
    (to,) = _targets(call, given, [given.to])
    source, keep = _source(call, given, given.ranges, None), given.eol == "keep"
    outcome = await move_text(call, source, to, keep_endings=keep, imports=given.imports)
    return _result(outcome, given.ranges)


@TOOLS.tool("peek", Peek, Effect.READS)
async def peek(call: Call, given: Peek) -> Reply:
    """List slots, or show one. @selection is text that the user shared from the editor."""
    slots = call.session.slots
    if given.slot is None:
        return {"slots": [slot_json(name, slot) for name, slot in slots.all().items()]}
    clip = slots.get(given.slot).clip
    return {
        "slot": given.slot,
        "lines": clip.line_count,
        "bytes": clip.size,
        "text": clip.text[: given.max_chars],
        "truncated": len(clip.text) > given.max_chars,
    }


def _files(given: Taking | Paste, addresses: Sequence[AddressArguments]) -> list[str]:
    return [name for name in (given.file, *(one.file for one in addresses)) if name]


def _result(outcome: Outcome[Any], addresses: Sequence[AddressArguments]) -> Reply:
    return result(outcome, brief=any(one.searches for one in addresses))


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
