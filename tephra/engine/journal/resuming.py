"""Gives a session what an earlier one left in the journal."""

from __future__ import annotations

from dataclasses import replace

from tephra.engine.engine import Engine
from tephra.engine.history.operation import Operation, Part
from tephra.engine.journal.store import Resumed
from tephra.engine.session import Session
from tephra.workspace.documents import Documents


def resume(engine: Engine, session: Session, resumed: Resumed) -> dict[int, int]:
    """Give the session its stored operations, file logs and slots.

    If this hub has used a stored operation's number for another one, the stored operation is
    renumbered. The result maps those old numbers to the new ones.
    """
    engine.op_numbers.skip_past(resumed.last_op)
    documents = engine.workspace.documents
    renumbered: dict[int, int] = {}
    # The operations that this hub still remembers. Its own record is the more exact one.
    live: dict[Operation | None, Operation] = {}
    for stored in resumed.operations:
        stored.parts = [_adopted(documents, part) for part in stored.parts]
        stored.file_parts = [_adopted(documents, part) for part in stored.file_parts]
        holder = engine.numbered(stored.id)
        if holder and (holder.time, holder.tool) == (stored.time, stored.tool):
            live[stored] = holder
            if not all(part.rev > 0 and part.document.holds(part.rev) for part in holder.all_parts):
                holder.parts, holder.file_parts = stored.parts, stored.file_parts
        elif holder:
            stored.id = renumbered[holder.id] = next(engine.op_numbers)

    operations = [live.get(stored, stored) for stored in resumed.operations]
    for stored, operation in zip(resumed.operations, operations, strict=True):
        operation.fed_by = live.get(stored.fed_by, stored.fed_by)
        operation.undoes = operation.undoes and [live.get(one, one) for one in operation.undoes]
        if stored.undone_by:
            operation.undone_by = live.get(stored.undone_by, stored.undone_by)
    engine.history.restore(operations)
    engine.runs.restore([one for one in resumed.operations if one not in live])

    needed = {part.path for operation in operations for part in operation.parts if part.rev < 0}
    for path in needed & resumed.pasts.keys():
        with documents.using(path) as document:
            document.recall(session.id, resumed.pasts[path])
    session.slots.restore(
        {
            name: replace(slot, filled_by=live.get(slot.filled_by, slot.filled_by))
            for name, slot in resumed.slots.items()
        }
    )
    return renumbered


def _adopted(documents: Documents, part: Part) -> Part:
    """A copy of the part that points to the hub's own document instead of the loaded stand-in."""
    with documents.using(part.path) as document:
        document.in_trash |= part.document.in_trash
        if inverse := part.document.inverses.get(part.rev):
            document.inverses[part.rev] = inverse
    return replace(part, document=document)
