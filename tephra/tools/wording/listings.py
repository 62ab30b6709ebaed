"""Operations and slots as the lists of agents, editors and the command line show them."""

from typing import Any

from tephra.engine.history.operation import Operation
from tephra.engine.slots import Slot
from tephra.text.preview import first_and_last_line

Json = dict[str, Any]


def operation_json(operation: Operation) -> Json:
    return {
        "op": operation.id,
        "tool": operation.tool,
        "agent": operation.agent,
        "time": operation.time.isoformat(timespec="seconds"),
        "summary": operation.summary,
        "undone": operation.undone,
    } | ({"run": operation.run} if operation.run else {})


def undo_json(operation: Operation) -> Json:
    """What an editor needs to fold an undo into the row of what it undid, and to offer redo."""
    redo = operation.last_undo if operation.undone else None
    fields = {
        "human": operation.human,
        "kept": operation.kept,
        "undoes": [one.id for one in operation.undoes],
        "redo": redo and redo.id,
    }
    return {name: value for name, value in fields.items() if value}


def slot_json(name: str, slot: Slot) -> Json:
    clip = slot.clip
    preview = first_and_last_line(clip.text)
    return {"slot": name, "lines": clip.line_count, "bytes": clip.size, "preview": preview}
