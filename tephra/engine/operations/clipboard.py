"""Copy, cut and paste."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from tephra.engine.call import Call
from tephra.engine.history.operation import Kind, Role
from tephra.engine.notes import Note
from tephra.engine.operations.edits import Source, Target, spliced, take
from tephra.engine.refusals import OverLimit
from tephra.engine.slots import MAX_SLOT_BYTES, Slot
from tephra.engine.transaction.locate import locate
from tephra.engine.transaction.outcome import Outcome
from tephra.engine.transaction.plan import Plan
from tephra.engine.transaction.transaction import Transaction
from tephra.engine.transaction.view import View
from tephra.engine.transaction.views import Views
from tephra.syntax.fitting import with_strings
from tephra.text.addressing.address import Place
from tephra.text.placement.splice import Splice

# Removed text beyond this is handed back in a slot rather than in the reply.
MAX_REMOVED_SHOWN = 4_000


class Taken(NamedTuple):
    file: str
    slots: Sequence[Slot]


class Removed(NamedTuple):
    file: str
    text: str
    truncated: bool
    # The slot that has all of it.
    slot: str | None


class Pasted(NamedTuple):
    removed: Sequence[Removed]


async def copy(call: Call, source: Source) -> Outcome[Taken]:
    def planner(views: Views) -> Plan[Taken]:
        view = views[source.ref]
        taken = take(view, locate(source.requests(views)), call.tool)
        return Plan(Kind.COPY, Taken(view.name, taken), slots=source.named(taken))

    return await Transaction(call, planner, [source.ref], fills=source.slot_names).run_read_only()


async def cut(call: Call, source: Source) -> Outcome[Taken]:
    def planner(views: Views) -> Plan[Taken]:
        view, places = views[source.ref], locate(source.requests(views))
        taken = take(view, places, call.tool)
        change = spliced(view, [Splice(place) for place in places], Role.SOURCE, [])
        return Plan(Kind.CUT, Taken(view.name, taken), [change], slots=source.named(taken))

    return await Transaction(call, planner, [source.ref], fills=source.slot_names).run()


async def paste(
    call: Call, targets: Sequence[Target], *, keep_endings: bool = False
) -> Outcome[Pasted]:
    names = {target.content for target in targets if isinstance(target.content, str)}
    await call.session.in_flight.slots_filled(names)
    held = {name: call.session.slots.get(name) for name in names}
    fillers = {slot.filled_by for slot in held.values()}
    fed_by = fillers.pop() if len(fillers) == 1 else None
    clips = [held[t.content].clip if isinstance(t.content, str) else t.content for t in targets]
    if (volume := sum(len(clip.text) for clip in clips)) > MAX_SLOT_BYTES:
        raise OverLimit("paste", volume, MAX_SLOT_BYTES)

    def planner(views: Views) -> Plan[Pasted]:
        places = locate([target.request(views) for target in targets])
        knowing_strings = cache(with_strings)
        splices: dict[View, list[Splice]] = {}
        removed: list[Removed] = []
        slots: dict[str, Slot] = {}
        for target, place, clip in zip(targets, places, clips, strict=True):
            view = views[target.ref]
            if target.indent is not None:
                origin = held[target.content].source.name if isinstance(target.content, str) else ""
                clip = knowing_strings(clip, origin, view.name)
            splices.setdefault(view, []).append(target.splice(view, place, [clip]))
            if place.span.start < place.span.end:
                removed.append(_removed(call, view, place, slots))
        notes: list[Note] = []
        role = Role.DESTINATION if fed_by else Role.OTHER
        changes = [
            spliced(view, in_file, role, notes, keep_endings=keep_endings)
            for view, in_file in splices.items()
        ]
        # Files that only gain text go first, in case the call carries text from one to another.
        changes.sort(key=lambda one: any(edit.old for edit in one.change.edits))
        return Plan(Kind.PASTE, Pasted(removed), changes, slots=slots, notes=notes, fed_by=fed_by)

    return await Transaction(call, planner, [target.ref for target in targets]).run()


def _removed(call: Call, view: View, place: Place, slots: dict[str, Slot]) -> Removed:
    start, end = place.span
    truncated, name = end - start > MAX_REMOVED_SHOWN, None
    if truncated and not call.dry_run:
        name = call.session.slots.unused_name("removed")
        slots[name] = replace(take(view, [place], call.tool)[0], automatic=True)
    return Removed(
        view.name, view.text[start : min(end, start + MAX_REMOVED_SHOWN)], truncated, name
    )
