"""Notices an undo that reached a cut but not its paste, or a paste but not its cut."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from tephra.engine.call import Call
from tephra.engine.history.current_places import FileHistory
from tephra.engine.history.operation import Kind, Operation, Part, Role
from tephra.engine.notes import OtherHalf, StillCut, StillPasted
from tephra.workspace.threads import blocking


async def other_halves(call: Call, undone: Sequence[Operation]) -> list[OtherHalf]:
    """Notes on each cut or paste left without its other half by undoing or redoing `undone`."""
    reached = _beginnings(undone)
    fillers = {one.fed_by or one for one in reached}
    if not (cuts := {one for one in fillers if one.kind is Kind.CUT}):
        return []
    pastes: dict[Operation, list[Operation]] = {}
    unmet = set(cuts)
    for one in takewhile(lambda _: unmet, call.engine.history.newest_first()):
        unmet.discard(one)
        if one.fed_by and one.fed_by in cuts:
            pastes.setdefault(one.fed_by, []).append(one)

    notes: list[OtherHalf] = []
    for cut, own in pastes.items():
        for operation, part in _left_alone(cut, own, reached):
            if not await _is_taken_back(part):
                note = StillCut if operation is cut else StillPasted
                notes.append(note(call.session.roots.name(part.path), operation.id))
    return notes


def _beginnings(operations: Sequence[Operation]) -> set[Operation]:
    """These operations, with each undo or redo replaced by the original operations behind it."""
    seen: set[Operation] = set()
    due = [*operations]
    while due:
        if (one := due.pop()) not in seen:
            seen.add(one)
            due += one.reverted
    return {one for one in seen if not one.reverted}


def _left_alone(
    cut: Operation, pastes: Sequence[Operation], reached: set[Operation]
) -> Iterator[tuple[Operation, Part]]:
    # Pastes of one cut may hold different text, so one that is still in force does not make up for
    # one that was undone.
    lacks_a_paste = any(one in reached and not _is_whole(one) for one in pastes)
    if lacks_a_paste or all(one.undone for one in pastes):
        yield from _standing_parts(cut, Role.SOURCE)
    elif not _is_whole(cut):
        for paste in pastes:
            yield from _standing_parts(paste, Role.DESTINATION)


def _is_whole(operation: Operation) -> bool:
    return (standing := operation.standing()) is not None and not standing.taken_back


def _standing_parts(operation: Operation, role: Role) -> Iterator[tuple[Operation, Part]]:
    if standing := operation.standing():
        gone = standing.taken_back
        parts = standing.parts_as(role)
        yield from ((operation, part) for part in parts if not gone.issuperset(part.edits))


async def _is_taken_back(part: Part) -> bool:
    history = FileHistory.of(part)
    return history is not None and await blocking(lambda: history.taken_back(part.rev))
