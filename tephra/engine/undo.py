"""Undo: reverts one operation in all its files, and keeps everything done since."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

from tephra.engine.call import Call
from tephra.engine.history import Operation, Part
from tephra.engine.plan import Plan, Result, Views
from tephra.engine.slots import Slot
from tephra.engine.summaries import listed
from tephra.engine.together import together
from tephra.engine.view import Setback, View
from tephra.errors import TephraError
from tephra.text.addressing.address import target_for
from tephra.text.clip import Clip
from tephra.text.revert import Reversal, reversal
from tephra.text.text import Breaks
from tephra.workspace.commit import Write
from tephra.workspace.threads import LARGE_JOB

# A conflict describes this many regions; its targets cover them all.
_MAX_REGIONS_SHOWN = 50


async def undo(call: Call, operation: Operation, earlier: Operation | None = None) -> Result:
    """Undoing an undo is redo. After a redo, the operation can be undone again.

    An `earlier` operation is reverted with it, all or nothing.
    """
    target = _revertible(call, operation)
    targets = list(dict.fromkeys([_revertible(call, earlier) if earlier else target, target]))
    # Sources get their text back before destinations lose it.
    parts = [part for one in targets for part in one.parts[::-1]]

    def planner(views: Views) -> Plan:
        found = _by_file(parts, views, operation)
        if any(undoing.blocked or _gone(part, view, undoing) for part, view, undoing in found):
            raise _conflict(call, operation, [(view, undoing) for _, view, undoing in found])
        writes = [_write(part, view, undoing) for part, view, undoing in found]
        verb = "Redid what was undone by" if target.is_undo and target is operation else "Undid"
        which = f"op {operation.id} and op {earlier.id}" if earlier else f"op {operation.id}"
        summary = f"{verb} {which} in {listed([view.name for view in views.values()], 'file')}"
        notes = [
            f"In {view.name} {'some' if undoing.regions else 'all'} of it was already taken back"
            for _, view, undoing in found
            if undoing.taken_back
        ]
        return Plan(writes, lambda _: summary, notes=notes, undoes=targets)

    refs = [call.session.file_at(part.path, part.removed_in) for part in parts]
    return await call.edit(refs, planner, weight=LARGE_JOB)


def choose(call: Call, op: int | None, among: Sequence[Operation] | None = None) -> Operation:
    """The operation with this id, or else the newest edit that is neither undone nor an undo."""
    session, history = call.session, call.engine.history
    if op is None:
        for one in history.newest_first() if among is None else among:
            if _is_candidate(call, one):
                return one
        raise TephraError("nothing_to_undo", "There is no edit left to undo.")
    operation = history.get(op)
    if operation is None:
        raise TephraError(
            "nothing_to_undo",
            f"Operation {op} is unknown: it is too old, or from before the hub restarted.",
        )
    if not session.human and operation.session_id != session.id:
        raise TephraError(
            "permission_denied",
            f"Operation {op} belongs to another session. Only it or the user can undo it.",
        )
    return operation


def _is_candidate(call: Call, operation: Operation) -> bool:
    """What cannot be reverted counts too, or an undo meant for it would hit an older edit."""
    own = call.session.human or operation.session_id == call.session.id
    changed = bool(operation.parts or operation.in_doubt or operation.way_back)
    return own and changed and not (operation.is_undo or operation.undone)


def _irreversible(call: Call, operation: Operation) -> TephraError:
    message = (
        f"Operation {operation.id} ({operation.summary}) is not a text edit, so undo cannot "
        f"revert it. {operation.way_back}"
    )
    older = dropwhile(lambda one: one is not operation, call.engine.history.newest_first())
    edit = next((one for one in older if one.parts and _is_candidate(call, one)), None)
    if edit is None or call.session.human:
        return TephraError("nothing_to_undo", message)
    return TephraError(
        "nothing_to_undo", f"{message} The edit before it is op {edit.id}.", earlier_op=edit.id
    )


def _revertible(call: Call, operation: Operation) -> Operation:
    target = operation.in_force()
    if target is None:
        raise TephraError("nothing_to_undo", f"Operation {operation.id} is already undone.")
    if target.way_back:
        raise _irreversible(call, target)
    if target.in_doubt:
        raise TephraError(
            "conflict",
            f"The editor never confirmed all of operation {operation.id}, so undoing it could "
            "lose text. Read its files and correct them with paste.",
        )
    if not target.parts:
        raise TephraError("nothing_to_undo", f"Operation {operation.id} changed no file.")
    for part in target.parts:
        call.session.roots.resolve(str(part.path))
    if not call.engine.history.can_revert(target):
        raise _too_old(operation)
    return target


def _too_old(operation: Operation) -> TephraError:
    return TephraError(
        "nothing_to_undo",
        f"Operation {operation.id} is too old: its files' history no longer holds it.",
    )


def _by_file(
    parts: Sequence[Part], views: Views, operation: Operation
) -> list[tuple[Part, View, Reversal]]:
    """One reversal for each file, even where two operations changed it."""
    found: dict[Path, tuple[Part, View, Reversal]] = {}
    for part in parts:
        view = views[part.path]
        undoing = _reversal(part, view, operation)
        if part.path in found:
            earlier, _, of_earlier = found[part.path]
            undoing = together(view, (earlier, of_earlier), (part, undoing))
        found[part.path] = (part, view, undoing)
    return list(found.values())


def _reversal(part: Part, view: View, operation: Operation) -> Reversal:
    steps = view.snapshot.timeline.from_step(part.rev)
    if not steps:
        raise _too_old(operation)
    return reversal(steps, view.text)


def _gone(part: Part, view: View, undoing: Reversal) -> bool:
    """The file was deleted since, and undo does not bring back other people's deletions."""
    return bool(undoing.regions) and not view.snapshot.exists and part.removed_in is None


def _write(part: Part, view: View, undoing: Reversal) -> Write:
    change = undoing.change(view.text)
    remake = part.removed_in is not None
    # A file that is open stays, empty; so does one that others have written to.
    unmake = part.made is not None and not view.snapshot.buffer and len(view.text) == -change.growth
    leave_missing = not view.snapshot.exists and not remake
    return Write(
        view.snapshot, change, part.rev, (part.made or ()) if unmake or leave_missing else None
    )


def _conflict(
    call: Call, operation: Operation, files: Sequence[tuple[View, Reversal]]
) -> TephraError:
    disturbed = listed(
        [view.name for view, undoing in files if undoing.blocked or not view.snapshot.exists],
        "file",
    )
    problem = (
        f"Operation {operation.id} cannot be undone: its text in {disturbed} has changed since."
    )
    if call.session.human:
        return TephraError("conflict", f"{problem} Undo the later changes first.")
    regions, targets, slots = [], [], {}
    for view, undoing in files:
        for region in undoing.regions:
            if not view.snapshot.exists and not region.restore:
                continue
            shown = view.show(region.span)
            first, last = view.text.lines.covering(*region.span)
            shown |= {"start_line": first, "end_line": last, "changed": region.disturbed}
            address, restore = target_for(view.text, region.span, region.restore)
            content = {"text": ""}
            if restore:
                content = {"slot": call.session.slots.unused_name("undo")}
                clip = Clip(restore, cr_lines=view.text.lines.breaks is Breaks.CR)
                slots[content["slot"]] = Slot(
                    clip, view.path, first, last, call.tool, automatic=True
                )
                shown |= content
            if not region.disturbed:
                del shown["text"]
            regions.append(shown)
            targets.append({"file": view.name, "rev": view.rev, **address, **content})
    return Setback(
        f"{problem} No file was changed. regions shows where its parts are now, and the slots "
        "hold what it removed. If the regions are right, call paste with targets as given; that "
        "overwrites the later changes within them.",
        slots=slots,
        regions=regions[:_MAX_REGIONS_SHOWN],
        targets=targets,
    )
