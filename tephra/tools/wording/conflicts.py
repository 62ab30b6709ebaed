"""Errors for conflicts. They show the text as it is now, so the agent's next call can succeed."""

from dataclasses import asdict

from tephra.engine.history.text_undo import Overwrite, UndoConflict
from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.locate import ChangedSinceRev, Drifted
from tephra.errors import TephraError
from tephra.text.change import Span
from tephra.text.preview import line_label
from tephra.tools.wording.listings import Json
from tephra.tools.wording.summaries import listed

_MAX_RANGES, _MAX_REGIONS, _MAX_SHOWN_LENGTH = 5, 50, 2_000
_TARGET_FIELDS = {"start_line": "line", "start_char": "char"} | {
    name: name for name in ("line", "char", "end_line", "end_char", "whole_lines", "expect")
}


def changed_since_rev(refusal: ChangedSinceRev) -> TephraError:
    return TephraError(
        "conflict",
        f"{refusal.view.name}:{line_label(*refusal.lines_then)} has changed since rev "
        f"{refusal.rev}, or its place is in doubt. ranges shows that part now: address it again "
        "with the new rev.",
        ranges=[_shown(refusal.view, refusal.now)],
    )


def drifted(refusal: Drifted) -> TephraError:
    ranges = [
        _shown(view, addressed) | ({"seen_text_at": _lines(view, seen)} if seen else {})
        for view, addressed, seen in refusal.drifts[:_MAX_RANGES]
    ]
    view, _, seen = refusal.drifts[0]
    problem = "may have changed since you last saw it, and nothing anchors the range's end"
    if seen:
        problem = (
            "has changed since you last saw it: what you saw at that place is now at line "
            f"{line_label(*view.text.lines.covering(*seen))}, and may differ"
        )
    return TephraError(
        "conflict",
        f"{view.name} {problem}. ranges shows what your coordinates hold now. Correct them or, "
        "if you mean that, repeat the call.",
        ranges=ranges,
    )


def undo_conflict(refusal: UndoConflict) -> TephraError:
    cause = f"its text in {listed(refusal.changed, 'file')} has changed or moved since"
    if refusal.gone:
        where = (
            f"{refusal.found_in} seems to have it" if refusal.found_in else "it is not known where"
        )
        cause = f"its text has gone from {listed(refusal.gone, 'file')}, and {where}"
    problem = f"Operation {refusal.op} cannot be undone: {cause}."
    if not refusal.overwrites:
        return TephraError("conflict", f"{problem} Undo the later changes first.")
    return TephraError(
        "conflict",
        f"{problem} No file was changed. regions shows where its parts are now, and the slots "
        "hold what it removed. If the regions are right, call paste with targets as given; that "
        "overwrites the later changes within them.",
        regions=regions(refusal),
        targets=[_target(one) for one in refusal.overwrites],
    )


def regions(refusal: UndoConflict) -> list[Json]:
    found = []
    for view, region, _, slot in refusal.overwrites[:_MAX_REGIONS]:
        shown = _shown(view, region.span) | _lines(view, region.span)
        if not region.disturbed:
            del shown["text"]
        found.append(shown | {"changed": region.disturbed} | ({"slot": slot} if slot else {}))
    return found


def _target(overwrite: Overwrite) -> Json:
    view, _, address, slot = overwrite
    given = asdict(address).items()
    place = {
        _TARGET_FIELDS[name]: value for name, value in given if value and name in _TARGET_FIELDS
    }
    return {"file": view.name, "rev": view.rev, **place} | (
        {"slot": slot} if slot else {"text": ""}
    )


def _lines(view: View, span: Span) -> Json:
    first, last = view.text.lines.covering(*span)
    return {"start_line": first, "end_line": last}


def _shown(view: View, span: Span) -> Json:
    """A range as it is now; for a point, its line and the one above."""
    text, lines = view.text, view.text.lines
    first, last = lines.covering(*span)
    first -= span.start == span.end and first > 1
    start, end, half = lines.start(first), lines.start(last + 1), _MAX_SHOWN_LENGTH // 2
    long = end - start > _MAX_SHOWN_LENGTH
    shown = f"{text[start : start + half]} … {text[end - half : end]}" if long else text[start:end]
    return {
        "file": view.name,
        "rev": view.rev,
        "start_line": first,
        "end_line": last,
        "text": shown,
    }
