"""The reply to an operation. It says where text went, and does not repeat it."""

from typing import Any

from tephra.engine.history.operation import Kind, Role
from tephra.engine.operations.clipboard import Pasted, Removed
from tephra.engine.operations.files import Renamed
from tephra.engine.operations.move import Moved
from tephra.engine.transaction.outcome import FileOutcome, Outcome
from tephra.text.preview import first_and_last_line
from tephra.tools.wording.imports import import_fields, import_notes
from tephra.tools.wording.notes import worded
from tephra.tools.wording.records import Json, slot_json


def result(outcome: Outcome[Any], *, has_paste: bool = True) -> Json:
    plan = outcome.plan
    reply: Json = {} if outcome.op is None else {"op": outcome.op}
    files = [_file(one) for one in outcome.files if one.role is not Role.IMPORTER]
    reply |= {"summary": outcome.summary, "files": files}
    match outcome.facts:
        case Pasted(removed) if removed:
            reply["removed"] = [_removed(one) for one in removed]
        case Moved(taken=taken):
            reply["moved"] = [
                {"lines": slot.clip.line_count, "preview": first_and_last_line(slot.clip.text)}
                for _, slot in taken
            ]
    if plan.slots and plan.kind is not Kind.PASTE:
        reply["slots"] = [slot_json(name, slot) for name, slot in plan.slots.items()]
    imports = outcome.facts.imports if isinstance(outcome.facts, Pasted | Moved | Renamed) else None
    reply |= import_fields(imports) if imports else {}
    if outcome.diff is not None:
        reply["diff"] = outcome.diff
    notes = notes_of(outcome, has_paste=has_paste)
    return reply | {"notes": notes + (import_notes(imports) if imports else [])}


def notes_of(outcome: Outcome[Any], *, has_paste: bool) -> list[str]:
    cautions = [note for one in outcome.files for note in one.view.snapshot.notes]
    return [*cautions, *worded(outcome.notes, has_paste=has_paste)]


def _removed(removed: Removed) -> Json:
    return {field: value for field, value in removed._asdict().items() if value}


def _file(file: FileOutcome) -> Json:
    entry: Json = {
        "file": file.view.name,
        "rev": file.rev,
        "line_count": file.text.lines.count,
        "via": "buffer" if file.in_buffer else "disk",
        "saved": file.saved,
        "shifts": [{"from_line": line, "delta": delta} for line, delta in file.shifts],
    }
    if file.inserted:
        entry["inserted"] = [{"start_line": top, "end_line": end} for top, end in file.inserted]
    if encoding := file.view.snapshot.unusual_encoding:
        entry["encoding"] = encoding
    if file.written and (file.written.made is not None or file.written.removed):
        entry["deleted" if file.written.removed else "created"] = True
    return entry
