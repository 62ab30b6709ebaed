"""Move: a cut and a paste in one operation."""

from collections.abc import Sequence
from typing import NamedTuple

from tephra.engine.call import Call
from tephra.engine.history.operation import Kind, Role
from tephra.engine.notes import Note
from tephra.engine.operations.edits import Source, Target, spliced, take
from tephra.engine.slots import Slot
from tephra.engine.transaction.locate import locate
from tephra.engine.transaction.outcome import Outcome
from tephra.engine.transaction.plan import Plan
from tephra.engine.transaction.transaction import Transaction
from tephra.engine.transaction.views import Views
from tephra.syntax.fitting import with_strings
from tephra.text.placement.splice import Splice


class Moved(NamedTuple):
    source: str
    taken: Sequence[Slot]
    destination: str


async def move(
    call: Call, source: Source, to: Target, *, keep_endings: bool = False
) -> Outcome[Moved]:
    def planner(views: Views) -> Plan[Moved]:
        origin, destination = views[source.ref], views[to.ref]
        *places, point = locate([*source.requests(views), to.request(views)])
        taken = take(origin, places, call.tool, to_indent=to.indent is not None)
        clips = [slot.clip for slot in taken]
        if to.indent is not None:
            clips = [with_strings(clip, origin.name, destination.name) for clip in clips]
        cuts, insertion = [Splice(place) for place in places], to.splice(destination, point, clips)
        files = [(destination, [insertion], Role.DESTINATION), (origin, cuts, Role.SOURCE)]
        if destination is origin:
            files = [(origin, [*cuts, insertion], Role.OTHER)]
        notes: list[Note] = []
        changes = [spliced(*file, notes, keep_endings=keep_endings) for file in files]
        moved = Moved(origin.name, taken, destination.name)
        return Plan(Kind.MOVE, moved, changes, slots=source.named(taken), notes=notes)

    return await Transaction(call, planner, [source.ref, to.ref], fills=source.slot_names).run()
