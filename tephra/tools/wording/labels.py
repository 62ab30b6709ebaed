"""A few words on each operation, for the human: what it did to which symbol, and where that went.

An editor's rows are narrow, so labels name files without their folders. The operation's summary has
the details.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any

from tephra.engine.history.operation import Kind, Label, Operation, Part, Role
from tephra.engine.history.undo import Undone
from tephra.engine.operations.clipboard import Pasted, Taken
from tephra.engine.operations.encoding import Converted
from tephra.engine.operations.files import Copied, Deleted, MadeFolder, Renamed
from tephra.engine.operations.move import Moved
from tephra.engine.operations.replace import Replaced
from tephra.engine.operations.write import Wrote
from tephra.engine.slots import Slot
from tephra.engine.transaction.plan import Plan, TextChange
from tephra.text.change import Change
from tephra.text.preview import counted, shortened
from tephra.workspace.document import Document

_MAX_NAMED = 2
_IRREGULAR = {"copy": "copied", "cut": "cut", "redo": "redid", "undo": "undid", "write": "wrote"}
_WRITES = {"created": "create", "appended": "append to", "overwrote": "write"}
# For operations that have no label: those that a hook reported, or that a journal gave back.
_BY_KIND = {
    Kind.MOVE: "move text to",
    Kind.CUT: "cut text from",
    Kind.PASTE: "edit",
    Kind.REPLACE: "edit",
}


def label(plan: Plan[Any]) -> Label:
    changes = [one for one in plan.changes if one.role is not Role.IMPORTER]
    match plan.facts:
        case Taken(ranges):
            verb = "cut" if plan.kind is Kind.CUT else "copy"
            to_do = f"{verb} {_taken(ranges)} from {_files(file for file, _ in ranges)}"
            return Label(to_do, (*_lines_taken(changes, ranges).items(),))
        case Moved(ranges, destination):
            way = "within" if {file for file, _ in ranges} == {destination} else "to"
            lines = _lines_taken(changes, ranges)
            lines[changes[0].view.first.document] = sum(lines.values())
            to_do = f"move {_taken(ranges)} {way} {_files([destination])}"
            return Label(to_do, (*lines.items(),))
        case Pasted():
            return Label(_pasted(plan.facts, changes))
        case Replaced(_, files):
            return Label(f"replace text in {_files(files)}")
        case Wrote(file, how):
            return Label(f"{_WRITES[how]} {_files([file])}")
        case Copied(source, destination):
            return Label(f"copy {_from_to(source, destination)}")
        case Renamed(old, new):
            verb = "rename" if PurePath(old).parent == PurePath(new).parent else "move"
            return Label(f"{verb} {_from_to(old, new)}")
        case Deleted(name):
            return Label(f"delete {_files([name])}")
        case MadeFolder(name):
            return Label(f"create {_files([name])}/")
        case Converted(file, _, target):
            return Label(f"convert {_files([file])} to {target}")
        case Undone(run=int(run), whole=whole):
            return Label(f"undo {'' if whole else 'part of '}run {run}")
        case Undone(operations, redo):
            which = _some([f"#{one.first.id}" for one in operations], "operation")
            return Label(f"{'redo' if redo else 'undo'} {which}")
    raise TypeError(plan.facts)


def edit_label(paths: Sequence[PurePath]) -> str:
    """For a client's own tool, of which only the files are known."""
    return f"edit {_files(map(str, paths))}"


def row_label(operation: Operation) -> str:
    """Such as "Moved parse to util.py"."""
    if operation.label:
        to_do = operation.label.to_do
    elif operation.parts and operation.kind in _BY_KIND:
        parts = operation.parts_as(Role.DESTINATION) or operation.parts
        to_do = f"{_BY_KIND[operation.kind]} {_files(part.path.name for part in parts)}"
    else:
        return operation.summary
    verb, _, rest = to_do.partition(" ")
    past = _IRREGULAR.get(verb, f"{verb.removesuffix('e')}ed")
    return f"{'Unconfirmed: ' if operation.in_doubt else ''}{past.capitalize()} {rest}"


def mark_label(operation: Operation, part: Part, change: Change) -> str:
    """For one file's part, such as "claude-code moved 12 lines from util.py"."""
    added, removed = _lines(e.new for e in change.edits), _lines(e.old for e in change.edits)
    taken = dict(operation.label.lines).get(part.document) if operation.label else None
    if part.role is Role.IMPORTER:
        action = "mended imports"
    elif operation.kind is Kind.MOVE:
        # Count the lines taken, because the change also includes blank lines and imports.
        action = f"moved {counted(taken, 'line') if taken else 'text'}"
        if part.role is not Role.OTHER and (others := operation.parts_as(part.role.opposite)):
            way = "from" if part.role is Role.DESTINATION else "to"
            action += f" {way} {_files(one.path.name for one in others)}"
    elif taken:
        action = f"cut {counted(taken, 'line')}"
    elif added and removed:
        action = f"replaced {counted(removed, 'line')} with {added:,}"
    else:
        action = f"{'pasted' if added else 'cut'} {counted(added or removed, 'line')}"
    return f"{author(operation)} {action}"


def author(operation: Operation) -> str:
    return "you" if operation.human else operation.agent


def _taken(ranges: Sequence[tuple[str, Slot]]) -> str:
    slots = [slot for _, slot in ranges]
    if all(slot.symbol for slot in slots):
        return _symbols(slot.symbol or "" for slot in slots)
    return counted(sum(slot.clip.line_count for slot in slots), "line")


def _lines_taken(
    changes: Sequence[TextChange], ranges: Sequence[tuple[str, Slot]]
) -> dict[Document, int]:
    by_file: Counter[str] = Counter()
    for file, slot in ranges:
        by_file[file] += slot.clip.line_count
    return {one.view.first.document: by_file[one.view.name] for one in changes}


def _pasted(facts: Pasted, changes: Sequence[TextChange]) -> str:
    files = _files(one.view.name for one in changes)
    new = [edit.new for one in changes for edit in one.change.edits]
    symbols = _symbols(facts.symbols)
    if not facts.removed:
        return f"paste {symbols or counted(_lines(new), 'line')} into {files}"
    if facts.only_removes:
        return f"remove {symbols or 'text'} from {files}"
    return f"replace {symbols or 'text'} in {files}"


def _from_to(old: str, new: str) -> str:
    name, to = PurePath(old).name, PurePath(new)
    return f"{name} to {f'{to.parent.as_posix()}/' if to.name == name else to.name}"


def _symbols(names: Iterable[str]) -> str:
    """Without the `@line` that tells namesakes apart."""
    return _some([shortened(re.sub(r"@\d+\b", "", name)) for name in names], "symbol")


def _files(names: Iterable[str]) -> str:
    files = [os.path.basename(name) for name in dict.fromkeys(names)]
    return " and ".join(files) if len(files) <= _MAX_NAMED else counted(len(files), "file")


def _some(names: Sequence[str], noun: str) -> str:
    names = list(dict.fromkeys(names))
    if len(names) <= _MAX_NAMED:
        return " and ".join(names)
    return f"{names[0]} and {counted(len(names) - 1, f'more {noun}')}"


def _lines(texts: Iterable[str]) -> int:
    """Text that is added below an unended line starts with that line's ending."""
    unended = (text if text.endswith("\n") else text.lstrip("\r\n") for text in texts)
    return sum(text.count("\n", 0, -1) + 1 for text in unended if text)
