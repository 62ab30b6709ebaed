"""Copy, cut and paste."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple, Self

from tephra.engine.call import Call
from tephra.engine.history.operation import Kind, Role
from tephra.engine.notes import Note
from tephra.engine.operations.clipboard_common import Source, Target, spliced, symbol_of, take
from tephra.engine.operations.imports import ImportReport, Imports
from tephra.engine.operations.paste_targets import Located, locate_targets
from tephra.engine.operations.slot_imports import PastedText, bring_imports
from tephra.engine.refusals import OverLimit
from tephra.engine.slots import MAX_SLOT_BYTES, Slot
from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.file_views import Views
from tephra.engine.transaction.locate import locate
from tephra.engine.transaction.outcome import Outcome
from tephra.engine.transaction.plan import Plan
from tephra.engine.transaction.transaction import Transaction
from tephra.syntax.fit_clip import with_strings
from tephra.text.addressing.by_text import Find
from tephra.text.placement.splice import Splice

# Removed text beyond this is handed back in a slot rather than in the reply.
MAX_REMOVED_SHOWN = 4_000
# Removed text that was addressed by a symbol or a quotation is shortened sooner, because its two
# ends are enough to show that it was the right text.
_MAX_NAMED_SHOWN, _END_LENGTH = 300, 60
_MAX_REMOVED_MATCHES = 3
_FEW_TARGETS = 4


class Taken(NamedTuple):
    # Each range, and the name of its file.
    ranges: Sequence[tuple[str, Slot]]

    @classmethod
    def of(cls, files: Sequence[View], slots: Sequence[Slot]) -> Self:
        return cls([(view.name, slot) for view, slot in zip(files, slots, strict=True)])


class Removed(NamedTuple):
    file: str
    text: str
    truncated: bool
    # The slot that has all of it.
    slot: str | None


class Pasted(NamedTuple):
    removed: Sequence[Removed]
    places: int
    # Whether every target replaced text that it found by `find`.
    substituted: bool
    imports: ImportReport | None = None
    # The name of the symbol that each target replaced, or pasted if the call removed nothing. It is
    # empty unless every target has such a name.
    symbols: Sequence[str] = ()
    only_removes: bool = False


async def copy(call: Call, source: Source) -> Outcome[Taken]:
    def planner(views: Views) -> Plan[Taken]:
        parts = source.in_parts(views)
        slots = parts.take(views, locate(parts.requests(views)), call.tool)
        return Plan(Kind.COPY, Taken.of(parts.views(views), slots), slots=parts.named(slots))

    return await Transaction(call, planner, source.refs).run_read_only()


async def cut(call: Call, source: Source) -> Outcome[Taken]:
    def planner(views: Views) -> Plan[Taken]:
        parts = source.in_parts(views)
        files, places = parts.views(views), locate(parts.requests(views))
        slots = parts.take(views, places, call.tool)
        splices: dict[View, list[Splice]] = {}
        for view, place in zip(files, places, strict=True):
            splices.setdefault(view, []).append(Splice(place))
        notes: list[Note] = []
        changes = [spliced(view, in_file, Role.SOURCE, notes) for view, in_file in splices.items()]
        return Plan(
            Kind.CUT, Taken.of(files, slots), changes, slots=parts.named(slots), notes=notes
        )

    return await Transaction(call, planner, source.refs).run()


async def paste(
    call: Call, targets: Sequence[Target], *, keep_endings: bool = False, imports: bool = False
) -> Outcome[Pasted]:
    names = {target.content for target in targets if isinstance(target.content, str)}
    held = {name: call.session.slots.get(name) for name in names}
    fillers = {slot.filled_by for slot in held.values()}
    fed_by = fillers.pop() if len(fillers) == 1 else None
    clips = [held[t.content].clip if isinstance(t.content, str) else t.content for t in targets]
    _refuse_volume(sum(len(clip.text) for clip in clips))
    sweeping = any(isinstance(t.address, Find) and t.address.every for t in targets)
    substituted = all(isinstance(t.address, Find) and t.address.is_range for t in targets)
    only_removes = not any(clip.text for clip in clips)
    mending = Imports(call)

    def planner(views: Views) -> Plan[Pasted]:
        located, notes = locate_targets(views, targets, clips)
        _refuse_volume(sum(len(one.clip.text) * len(one.places) for one in located))
        knowing_strings = cache(with_strings)
        splices: dict[View, list[Splice]] = {}
        pasted: list[PastedText] = []
        removed: list[Removed] = []
        slots: dict[str, Slot] = {}
        for one in located:
            target, clip, view, places = one
            slot = held[target.content] if isinstance(target.content, str) else None
            if target.indent is not None:
                clip = knowing_strings(clip, slot.source.name if slot else "", view.name)
            made = [target.splice(view, place, [clip]) for place in places]
            notes += target.about_level(view, places[0], clip)
            splices.setdefault(view, []).extend(made)
            pasted += [PastedText(view, splice, slot) for splice in made if splice.clips]
            removed += _removed(call, one, slots)
        role = Role.DESTINATION if fed_by else Role.OTHER
        changes = [
            spliced(view, in_file, role, notes, keep_endings=keep_endings)
            for view, in_file in splices.items()
        ]
        # Files that only gain text go first, in case the call carries text from one to another.
        changes.sort(key=lambda one: any(edit.old for edit in one.change.edits))
        symbols = [symbol_of(t.address) if removed else _symbol_in(t, held) for t in targets]
        named = [symbol for symbol in symbols if symbol] if all(symbols) else []
        count = sum(len(one.places) for one in located)
        facts = Pasted(removed, count, substituted, None, named, only_removes)
        if imports:
            mended = mending.mend(views, changes, partial(bring_imports, pasted, changes))
            facts = facts._replace(imports=mending.report(mended, changes))
            changes = mending.changes(views, changes, mended)
        return Plan(
            Kind.PASTE, facts, changes, slots=slots, notes=notes, fed_by=fed_by, sweeping=sweeping
        )

    quick = (
        not imports and len(targets) <= _FEW_TARGETS and all(map(Target.is_plain, targets, clips))
    )
    with mending:
        return await Transaction(call, planner, [one.ref for one in targets], quick=quick).run()


def _symbol_in(target: Target, held: Mapping[str, Slot]) -> str | None:
    return held[target.content].symbol if isinstance(target.content, str) else None


def _refuse_volume(characters: int) -> None:
    if characters > MAX_SLOT_BYTES:
        raise OverLimit("paste", characters, MAX_SLOT_BYTES)


def _removed(call: Call, located: Located, slots: dict[str, Slot]) -> Iterator[Removed]:
    """What a target replaces: with `all`, only the first few texts that differ."""
    target, _, view, places = located
    first = {view.text[slice(*place.span)]: place for place in places[:_MAX_REMOVED_MATCHES]}
    for text, place in first.items():
        shown, name = text[:MAX_REMOVED_SHOWN], None
        if not target.address.positional and len(text) > _MAX_NAMED_SHOWN:
            shown = f"{text[:_END_LENGTH]} … {text[-_END_LENGTH:]}"
        if shown != text and not call.dry_run:
            name = call.session.slots.unused_name("removed")
            slots[name] = replace(take(view, place, call.tool), automatic=True)
        if text:
            yield Removed(view.name, shown, shown != text, name)
