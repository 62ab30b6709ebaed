"""Move: a cut and a paste in one operation, or a rename. Imports may follow either."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tephra.engine.call import Call
from tephra.engine.history.operation import Kind, Role
from tephra.engine.notes import Reordered, Unresolved
from tephra.engine.operations.clipboard_common import Source, Target, spliced
from tephra.engine.operations.files import Renamed, renaming
from tephra.engine.operations.imports import ImportReport, Imports, worth_checking
from tephra.engine.refusals import BreaksImports
from tephra.engine.slots import Slot
from tephra.engine.transaction import checks
from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.file_views import Views
from tephra.engine.transaction.locate import locate
from tephra.engine.transaction.outcome import Outcome
from tephra.engine.transaction.plan import Plan, TextChange
from tephra.engine.transaction.transaction import Transaction
from tephra.imports.call_resolvers import Arrival, Taken
from tephra.imports.refusals import OutOfOrder, Unmendable
from tephra.syntax.fit_clip import with_strings
from tephra.text.addressing.address import Place
from tephra.text.change import Span
from tephra.text.placement.pasted_spans import placed_spans
from tephra.text.placement.splice import Splice
from tephra.workspace import path_io
from tephra.workspace.file_operations import Create


class Moved(NamedTuple):
    # Each range, and the name of its file.
    taken: Sequence[tuple[str, Slot]]
    destination: str
    imports: ImportReport | None = None
    # The first and last line of the moved text. It is set only if imports were mended in the
    # destination, where the moved text is then not the only new text.
    arrived: tuple[int, int] | None = None


class _Piece(NamedTuple):
    view: View
    place: Place
    slot: Slot


async def move(
    call: Call, source: Source, to: Target, *, keep_endings: bool = False, imports: bool = False
) -> Outcome[Moved]:
    mending = Imports(call)

    def planner(views: Views) -> Plan[Moved]:
        parts = source.in_parts(views)
        *places, point = locate([*parts.requests(views), to.request(views)])
        slots = parts.take(views, places, call.tool, to_indent=to.indent is not None)
        pieces = list(map(_Piece, parts.views(views), places, slots))
        try:
            plan = planned(views, pieces, point)
        except BreaksImports as refusal:
            if not isinstance(refusal.reason, OutOfOrder):
                raise
            plan = planned(views, _in_source_order(pieces), point)
            plan = replace(plan, notes=[*plan.notes, Reordered(to.ref.name, refusal.reason.name)])
        return replace(plan, slots=parts.named(slots))

    def planned(views: Views, pieces: Sequence[_Piece], point: Place) -> Plan[Moved]:
        destination = views[to.ref]
        clips = [slot.clip for _, _, slot in pieces]
        if to.indent is not None:
            clips = [with_strings(s.clip, view.name, destination.name) for view, _, s in pieces]
        insertion = to.splice(destination, point, clips)
        notes = to.about_level(destination, point, clips[0])
        changes = [
            spliced(*file, notes, keep_endings=keep_endings)
            for file in _by_file(pieces, destination, insertion)
        ]
        moved = Moved([(view.name, slot) for view, _, slot in pieces], destination.name)
        if imports:
            arrivals = _arrivals(pieces, changes[0], insertion)
            mended = mending.mend(views, changes, lambda mender: mender.move(arrivals))
            moved = moved._replace(imports=mending.report(mended, changes))
            own, changes = changes[0], mending.changes(views, changes, mended)
            if arrivals and (added := mended.changes.get(destination.path)):
                span = added.covering(Span(arrivals[0].placed.start, arrivals[-1].placed.end))
                text = destination.text.apply(own.change).apply(added)
                moved = moved._replace(arrived=text.lines.covering(*span))
        elif worth_checking(changes):
            names = mending.unresolved(changes, _arrivals(pieces, changes[0], insertion))
            notes += [Unresolved(destination.name, names)] if names else []
        return Plan(Kind.MOVE, moved, changes, notes=notes)

    with mending:
        return await Transaction(call, planner, [*source.refs, to.ref]).run()


async def move_entry(call: Call, old: Path, new: Path, *, imports: bool) -> Outcome[Renamed]:
    """Move or rename a whole file or folder."""
    roots, mending = call.session.roots, Imports(call)
    renamed = Renamed(roots.name(old), roots.name(new))

    def planner(views: Views) -> Plan[Renamed]:
        rename = checks.checked(renaming(call, views, old, new), roots)
        if not imports:
            return Plan(Kind.FILE, renamed, operations=[rename])
        if os.path.islink(old):
            raise BreaksImports(Unmendable(old, "is a link"), roots)
        files = {
            path: new / path.relative_to(old)
            for path in (old, *path_io.beneath(old))
            if os.path.isfile(path) and not os.path.islink(path)
        }
        mended = mending.mend(views, [], lambda mender: mender.rename(old, new, files))
        # Text is edited before the rename, and new files may belong in folders that it makes.
        formerly = {now: path for path, now in files.items()}
        edits = {formerly.get(path, path): change for path, change in mended.changes.items()}
        changes = mending.changes(views, [], replace(mended, changes=edits, created={}))
        made = [Create(path, text.encode(), None, 0o666) for path, text in mended.created.items()]
        facts = renamed._replace(imports=mending.report(mended))
        return Plan(Kind.FILE, facts, changes, [rename, *made])

    with mending:
        return await Transaction(call, planner, entries=[old, new]).run()


def _by_file(
    pieces: Sequence[_Piece], destination: View, insertion: Splice
) -> list[tuple[View, list[Splice], Role]]:
    """The destination comes first."""
    cuts: dict[View, list[Splice]] = {}
    for view, place, _ in pieces:
        cuts.setdefault(view, []).append(Splice(place))
    own = [*cuts.pop(destination, ()), insertion]
    sources = [(view, splices, Role.SOURCE) for view, splices in cuts.items()]
    return [(destination, own, Role.DESTINATION if sources else Role.OTHER), *sources]


def _arrivals(pieces: Sequence[_Piece], arriving: TextChange, insertion: Splice) -> list[Arrival]:
    spans = placed_spans(arriving.change, [clip.text for clip in insertion.clips])
    return [
        Arrival(Taken(view.path, view.text, place.span), arriving.view.path, span)
        for (view, place, _), span in zip(pieces, spans, strict=True)
        if span
    ]


def _in_source_order(pieces: Sequence[_Piece]) -> list[_Piece]:
    """Files keep the order in which they were first named."""
    ranks = {view: rank for rank, view in enumerate(dict.fromkeys(one.view for one in pieces))}
    return sorted(pieces, key=lambda one: (ranks[one.view], one.place.span))
