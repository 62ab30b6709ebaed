"""Finds where each slot of a paste came from, so that it can bring its imports."""

from collections.abc import Sequence
from typing import NamedTuple

from tephra.engine.slots import Slot
from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.plan import TextChange
from tephra.imports.call_resolvers import Arrival, Mended, Mender, Taken
from tephra.text.change import Change, Edit, Span
from tephra.text.placement.pasted_spans import placed_spans
from tephra.text.placement.splice import Splice
from tephra.text.text import Text


class PastedText(NamedTuple):
    view: View
    splice: Splice
    # None for literal text.
    slot: Slot | None


def bring_imports(
    pasted: Sequence[PastedText], changes: Sequence[TextChange], mender: Mender
) -> Mended:
    by_file: dict[View, list[PastedText]] = {}
    for one in sorted(pasted, key=lambda one: one.splice.place.order):
        by_file.setdefault(one.view, []).append(one)
    arrivals = []
    for change in changes:
        to, in_file = change.view.path, by_file.get(change.view, [])
        spans = placed_spans(change.change, [one.splice.clips[0].text for one in in_file])
        for (_, _, slot), span in zip(in_file, spans, strict=True):
            if slot is None or span is None:
                continue
            if origin := slot.origin or _reconstructed(slot, mender.project.text(slot.source)):
                arrivals.append(Arrival(origin, to, span))
            else:
                mender.leave(to, span, f"came from {slot.source.name}, which cannot be read now")
    return mender.paste(arrivals)


def _reconstructed(slot: Slot, source: str | None) -> Taken | None:
    """The source as it is now, with the slot's text put back at its line if it has gone."""
    if source is None:
        return None
    text, wanted = Text.of(source), slot.clip.with_endings("\n").text
    line_start = text.lines.start(slot.start_line)
    start = next(
        (at for at in (source.find(wanted, line_start), source.find(wanted)) if at >= 0), None
    )
    if start is None:
        # Other code may have moved up to the slot's old line, so unindented text goes at the end of
        # the file, the only point that is sure to lie between statements.
        start = line_start if wanted[0].isspace() else len(text)
        gap = "" if text.lines.is_start(start) else "\n"
        text = text.apply(Change.of([Edit(start, "", f"{gap}{wanted}\n")]))
        start += len(gap)
    return Taken(slot.source, text, Span(start, start + len(wanted)))
