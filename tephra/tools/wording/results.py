"""The reply to an operation. It says where text went, and does not repeat it."""

from collections.abc import Sequence
from typing import Any, TypeVar

from tephra.engine.history.operation import Kind, Role
from tephra.engine.operations.clipboard import Pasted, Removed, Taken
from tephra.engine.operations.files import Renamed
from tephra.engine.operations.move import Moved
from tephra.engine.transaction.outcome import FileOutcome, Outcome
from tephra.text.preview import first_and_last_line
from tephra.tools.wording.imports import import_fields, import_notes
from tephra.tools.wording.listings import Json, slot_json
from tephra.tools.wording.notes import cautions, worded

# In a brief reply, a list that is longer than the first of these is cut to the second.
_MAX_WHOLE, _FEW = 6, 3
_MAX_BRIEF_DIFF = 20_000
T = TypeVar("T")


def result(outcome: Outcome[Any], *, has_paste: bool = True, brief: bool = False) -> Json:
    """The reply to an operation. With `brief`, its size does not grow with the number of places."""
    plan, facts = outcome.plan, outcome.facts
    is_undo = plan.kind is Kind.UNDO
    brief = brief or (is_undo and plan.sweeping) or any(one.sweeping for one in plan.undoes)
    reply: Json = {} if outcome.op is None else {"op": outcome.op}
    files = [one for one in outcome.files if one.role is not Role.IMPORTER]
    reply |= {"summary": outcome.summary, "files": [_file(f, brief) for f in _few(files, brief)]}
    if more_files := len(files) - len(reply["files"]):
        reply["more_files"] = more_files
    if brief and not is_undo:
        reply["count"] = _count(facts)
    match facts:
        case Pasted(removed) if removed:
            reply["removed"] = [_removed(one) for one in _few(removed, brief)]
        case Moved(taken=taken):
            reply["moved"] = [
                {"lines": slot.clip.line_count, "preview": first_and_last_line(slot.clip.text)}
                for _, slot in _few(taken, brief)
            ]
    if plan.slots and plan.kind is not Kind.PASTE:
        reply["slots"] = [slot_json(*one) for one in _few(list(plan.slots.items()), brief)]
    imports = facts.imports if isinstance(facts, Pasted | Moved | Renamed) else None
    reply |= import_fields(imports) if imports else {}
    notes = notes_of(outcome, has_paste=has_paste)
    if brief and len(notes) > _MAX_WHOLE + 1:
        notes[_MAX_WHOLE:] = [f"And {len(notes) - _MAX_WHOLE:,} more notes"]
    if (diff := outcome.diff) is not None:
        if brief and len(diff) > _MAX_BRIEF_DIFF and not imports:
            notes.append(f"diff is only the start of {len(diff):,} characters")
            diff = diff[: diff.rfind("\n", 0, _MAX_BRIEF_DIFF) + 1]
        reply["diff"] = diff
    return reply | {"notes": notes + (import_notes(imports) if imports else [])}


def notes_of(outcome: Outcome[Any], *, has_paste: bool) -> list[str]:
    of_files = [note for one in outcome.files for note in cautions(one.view.snapshot)]
    return [*of_files, *worded(outcome.notes, has_paste=has_paste)]


def _removed(removed: Removed) -> Json:
    return {field: value for field, value in removed._asdict().items() if value}


def _count(facts: Pasted | Moved | Taken) -> int:
    if isinstance(facts, Pasted):
        return facts.places
    return len(facts.taken if isinstance(facts, Moved) else facts.ranges)


def _few(items: Sequence[T], brief: bool) -> Sequence[T]:
    return items[:_FEW] if brief and len(items) > _MAX_WHOLE else items


def _file(file: FileOutcome, brief: bool) -> Json:
    shifts, inserted = _few(file.shifts, brief), _few(file.inserted, brief)
    entry: Json = {
        "file": file.view.name,
        "rev": file.rev,
        "line_count": file.text.lines.count,
        "via": "buffer" if file.in_buffer else "disk",
        "saved": file.saved,
        "shifts": [{"from_line": line, "delta": delta} for line, delta in shifts],
    }
    if len(shifts) < len(file.shifts):
        entry["shifts_end_at"] = file.shifts[len(shifts)][0]
    if inserted:
        entry["inserted"] = [{"start_line": top, "end_line": end} for top, end in inserted]
    if encoding := file.view.snapshot.unusual_encoding:
        entry["encoding"] = encoding
    if file.written and (file.written.made is not None or file.written.removed):
        entry["deleted" if file.written.removed else "created"] = True
    return entry
