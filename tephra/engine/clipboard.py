"""Copy, cut, paste and move: each is a pure plan, handed to the one edit path."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from tephra.engine import summaries
from tephra.engine.call import ADDRESS_WEIGHT, Call
from tephra.engine.plan import Outcome, Plan, Result, Views
from tephra.engine.slots import DEFAULT_SLOT, MAX_SLOT_BYTES, Slot, refuse_overflow
from tephra.engine.view import Request, View, locate
from tephra.errors import TephraError
from tephra.syntax.addresses import BesideSymbol, SymbolRange
from tephra.syntax.fitting import fitted, with_strings, with_strings_from
from tephra.text.addressing.address import Address, Place
from tephra.text.addressing.whole_lines import on_its_line
from tephra.text.clip import Clip
from tephra.text.placement.indent import Indent
from tephra.text.placement.spacing import spaced
from tephra.text.placement.splice import Splice, Splicer
from tephra.text.preview import first_and_last_line
from tephra.workspace.commit import Write
from tephra.workspace.disk import refuse_oversize
from tephra.workspace.snapshot import FileRef
from tephra.workspace.threads import LARGE_JOB

# Removed text beyond this is handed back in a slot rather than in the reply.
MAX_REMOVED_SHOWN = 4_000


@dataclass(frozen=True)
class Source:
    """Ranges of one file, each with the slot that it goes into, if any."""

    ref: FileRef
    ranges: Sequence[tuple[Address, str | None]]
    rev: str | None = None

    @property
    def slot_names(self) -> list[str]:
        return [name for _, name in self.ranges if name is not None]

    @property
    def weight(self) -> int:
        return sum(_weight(address, self.rev) for address, _ in self.ranges)

    def requests(self, views: Views) -> list[Request]:
        view = views[self.ref.path].require_file()
        return [Request(view, address, self.rev) for address, _ in self.ranges]


@dataclass(frozen=True)
class Target:
    ref: FileRef
    address: Address
    rev: str | None = None
    # A slot's name, or literal text.
    content: str | Clip = DEFAULT_SLOT
    indent: Indent | None = None

    @property
    def weight(self) -> int:
        return _weight(self.address, self.rev) + LARGE_JOB * (self.indent is not None)

    def splice(self, view: View, place: Place, clips: Sequence[Clip]) -> Splice:
        if place.displaced and clips[-1].terminated:
            place = replace(place, span=on_its_line(place.span, view.text))
        return fitted(view.name, view.text, place, clips, self.indent)


@dataclass(frozen=True)
class Manner:
    create: bool = False
    keep_endings: bool = False
    dry_run: bool = False

    def request(self, target: Target, views: Views) -> Request:
        view = views[target.ref.path]
        if not self.create:
            view.require_file("Check the path, or add create: true to make it.")
        return Request(view, target.address, target.rev)


async def copy(call: Call, source: Source) -> Result:
    def planner(views: Views) -> Plan:
        return _taking(call, source, views, "Copied")[0]

    _require_distinct_slots(source)
    return await call.take(source.ref, planner, fills=source.slot_names, weight=source.weight)


async def cut(call: Call, source: Source, manner: Manner) -> Result:
    def planner(views: Views) -> Plan:
        plan, places = _taking(call, source, views, "Cut")
        splices = [Splice(place) for place in places]
        plan.writes = [_write(views[source.ref.path], splices, manner, plan.notes)]
        return plan

    _require_distinct_slots(source)
    return await call.edit(
        [source.ref], planner, dry_run=manner.dry_run, fills=source.slot_names, weight=source.weight
    )


async def paste(call: Call, targets: Sequence[Target], manner: Manner) -> Result:
    slots = call.session.slots
    names = {target.content for target in targets if isinstance(target.content, str)}
    await slots.settled(names)
    held = {name: slots.get(name) for name in names}
    fillers = {slot.filled_by for slot in held.values()}
    fed_by = fillers.pop() if len(fillers) == 1 else None
    clips = [held[t.content].clip if isinstance(t.content, str) else t.content for t in targets]
    volume = sum(len(clip.text) for clip in clips)
    if volume > MAX_SLOT_BYTES:
        raise TephraError(
            "too_large", f"One call may paste {MAX_SLOT_BYTES:,} characters in all, not {volume:,}."
        )

    def planner(views: Views) -> Plan:
        places = locate([manner.request(target, views) for target in targets])
        knowing_strings = cache(with_strings)
        by_file: dict[Path, list[Splice]] = {}
        for target, place, clip in zip(targets, places, clips, strict=True):
            view = views[target.ref.path]
            if target.indent is not None:
                origin = held[target.content].source.name if isinstance(target.content, str) else ""
                clip = knowing_strings(clip, origin, view.name)
            by_file.setdefault(view.path, []).append(target.splice(view, place, [clip]))
        plan = Plan([], summaries.pasted, fed_by=fed_by)
        writes = [
            _write(views[path], splices, manner, plan.notes) for path, splices in by_file.items()
        ]
        # Files that only gain text go first, in case the call carries text from one to another.
        plan.writes = sorted(writes, key=lambda write: any(e.old for e in write.change.edits))
        removed = [
            _removed(call, plan, views[target.ref.path], place, manner)
            for target, place in zip(targets, places, strict=True)
            if place.span.start < place.span.end
        ]
        plan.fields = {"removed": removed} if removed else {}
        return plan

    weight = volume + sum(target.weight for target in targets)
    weight += LARGE_JOB * any(clip.layout for clip in clips)
    return await call.edit([t.ref for t in targets], planner, dry_run=manner.dry_run, weight=weight)


async def move(call: Call, source: Source, to: Target, manner: Manner) -> Result:
    def planner(views: Views) -> Plan:
        origin, destination = views[source.ref.path], views[to.ref.path]
        *places, point = locate([*source.requests(views), manner.request(to, views)])
        taken = _slots(call, origin, places, to_indent=to.indent is not None)
        cuts = [Splice(place) for place in places]
        clips = [slot.clip for slot in taken]
        if to.indent is not None:
            clips = [with_strings(clip, origin.name, destination.name) for clip in clips]
        insertion = to.splice(destination, point, clips)

        def summary(outcomes: Mapping[Path, Outcome]) -> str:
            return summaries.moved(origin.name, taken, outcomes[destination.path])

        plan = Plan([], summary, _named(source, taken), moves_text=True)
        if destination is origin:
            plan.writes = [_write(origin, [*cuts, insertion], manner, plan.notes)]
        else:
            removal = _write(origin, cuts, manner, plan.notes)
            plan.writes = [_write(destination, [insertion], manner, plan.notes), removal]
        plan.fields = {"moved": [_preview(slot) for slot in taken]} | _listed(plan.slots)
        return plan

    _require_distinct_slots(source)
    refs, weight = [source.ref, to.ref], source.weight + to.weight
    return await call.edit(
        refs, planner, dry_run=manner.dry_run, fills=source.slot_names, weight=weight
    )


def _taking(call: Call, source: Source, views: Views, verb: str) -> tuple[Plan, list[Place]]:
    view = views[source.ref.path]
    places = locate(source.requests(views))
    taken = _slots(call, view, places)
    slots = _named(source, taken)
    summary = summaries.taken(verb, view.name, taken)
    return Plan([], lambda _: summary, slots, fields=_listed(slots)), places


def _weight(address: Address, rev: str | None) -> int:
    """Parsing a file, or going back through its log, is work for a thread."""
    return LARGE_JOB if rev or isinstance(address, SymbolRange | BesideSymbol) else ADDRESS_WEIGHT


def _slots(
    call: Call,
    view: View,
    places: Sequence[Place],
    automatic: bool = False,
    to_indent: bool = False,
) -> list[Slot]:
    def clip(place: Place) -> Clip:
        taken = Clip.taken(view.text, place)
        if to_indent or place.layout:
            return with_strings_from(view.name, view.text, place, taken)
        return taken

    refuse_overflow(sum(end - start for start, end in (place.span for place in places)))
    lines = view.text.lines
    return [
        Slot(
            clip(place),
            view.path,
            *lines.covering(*place.span),
            call.tool,
            automatic,
        )
        for place in places
    ]


def _named(source: Source, taken: Sequence[Slot]) -> dict[str, Slot]:
    return {name: slot for (_, name), slot in zip(source.ranges, taken, strict=True) if name}


def _listed(slots: Mapping[str, Slot]) -> Result:
    return {"slots": [slot.to_json(name) for name, slot in slots.items()]} if slots else {}


def _preview(slot: Slot) -> Result:
    return {"lines": slot.clip.line_count, "preview": first_and_last_line(slot.clip.text)}


def _removed(call: Call, plan: Plan, view: View, place: Place, manner: Manner) -> Result:
    start, end = place.span
    entry: Result = {
        "file": view.name,
        "text": view.text[start : min(end, start + MAX_REMOVED_SHOWN)],
    }
    if end - start > MAX_REMOVED_SHOWN:
        entry["truncated"] = True
    if end - start > MAX_REMOVED_SHOWN and not manner.dry_run:
        name = entry["slot"] = call.session.slots.unused_name("removed")
        (plan.slots[name],) = _slots(call, view, [place], automatic=True)
    return entry


def _write(view: View, splices: Sequence[Splice], manner: Manner, notes: list[str]) -> Write:
    added = sum(len(clip.text) for splice in splices for clip in splice.clips)
    removed = sum(end - start for start, end in (splice.place.span for splice in splices))
    # Even with each CRLF shrunk to LF, this much cannot fit: refuse it before building it.
    least = len(view.text) - removed + added // 2
    if least > view.snapshot.ref.size_limit:
        refuse_oversize(
            f"After this edit {view.name}", least + added // 2, view.snapshot.ref.size_limit
        )
    splicer = Splicer(view.name, view.text, _ending(view, manner))
    write = Write(view.snapshot, splicer.change(spaced(view.text, splices)))
    notes += sorted(splicer.notes) if write.change else []
    return write


def _ending(view: View, manner: Manner) -> str | None:
    """The line ending that pasted text takes here. An editor would convert it regardless."""
    keep = manner.keep_endings and view.snapshot.buffer is None
    return next(iter(view.text.endings)) if len(view.text.endings) == 1 and not keep else None


def _require_distinct_slots(source: Source) -> None:
    for name, uses in Counter(source.slot_names).items():
        if uses > 1:
            raise TephraError(
                "invalid_argument",
                f"{uses} ranges go into slot {name!r}. Give each range a slot of its own. "
                'To gather text in one place, use move; to delete it, paste text "" over it.',
            )
