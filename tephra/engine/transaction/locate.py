"""Resolves addresses to places in the present text.

One rule carries an address forward, whether a `rev`, typing or a review has put it in the past:
resolve it in the text that it was meant for, then check that it still means the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tephra.engine.stale_line_guard import Belief
from tephra.engine.transaction.file_view import View
from tephra.errors import Refusal
from tephra.text.addressing.address import Address, Miss, Named, Place, Range
from tephra.text.change import Collision, Span
from tephra.text.placement.indented_block_extent import has_grown
from tephra.text.text import Text
from tephra.workspace.commit import ChangedInFlight


class Request(NamedTuple):
    view: View
    address: Address
    rev: str | None = None


class Drift(NamedTuple):
    view: View
    # What the address holds now, and where the text that the session saw there has gone.
    addressed: Span
    seen: Span | None


@dataclass
class Missed(Refusal):
    # Each miss with its file's name, and the text that the address did not fit.
    misses: Sequence[tuple[str, Text, Miss]]


@dataclass
class Drifted(Refusal):
    """The addresses fit, but meant other text when the session last saw the file, or may have."""

    drifts: Sequence[Drift]

    def shown(self) -> dict[View, list[Span]]:
        """The lines that the reply tells of, so that the call can be corrected or repeated."""
        spans: dict[View, list[Span]] = {}
        for view, *places in self.drifts:
            lines = view.text.lines
            for first, last in (lines.covering(*span) for span in places if span):
                spans.setdefault(view, []).append(Span(lines.start(first), lines.start(last + 1)))
        return spans


@dataclass
class ChangedSinceRev(Refusal):
    view: View
    rev: str
    lines_then: tuple[int, int]
    now: Span


def locate(requests: Sequence[Request]) -> list[Place]:
    """Every failing anchor is reported at once."""
    places, misses = [], []
    for view, address, rev in requests:
        text = view.at(rev).text
        try:
            places.append(address.resolve(text))
        except Miss as miss:
            misses.append((view.name, text, miss.with_traceback(None)))
    if misses:
        raise Missed(misses)
    if drifts := list(filter(None, map(_drift, requests, places))):
        raise Drifted(drifts)
    return list(map(_carried, requests, places))


def _drift(request: Request, place: Place) -> Drift | None:
    view, address, rev = request
    if rev or not address.positional:
        return None
    on_trust = isinstance(address, Range) and not address.is_anchored_throughout
    for belief in view.beliefs:
        try:
            meant = address.resolve(belief.text) if belief.unseen else place
        except (Miss, Refusal):
            # The start is not from this reading, but the range's length may still be.
            if on_trust and _differs_inside(belief, place, view):
                return Drift(view, place.span, None)
            continue
        if _is_elsewhere(meant, belief, place, view):
            return Drift(view, place.span, belief.unseen.covering(meant.span))
        if belief.has_shown(place.span):
            return None
    return Drift(view, place.span, None) if on_trust and view.may_be_misremembered else None


def _is_elsewhere(meant: Place, belief: Belief, place: Place, view: View) -> bool:
    if not belief.unseen:
        return False
    if belief.unseen.touching(meant.span) or meant.map(belief.unseen).span != place.span:
        return True
    return meant.whole_lines and has_grown(meant.span, belief.text, belief.unseen, view.first.text)


def _differs_inside(belief: Belief, place: Place, view: View) -> bool:
    """Whether a range starts in text that the agent has read, and goes on into some it has not."""
    back, start = belief.unseen.invert(), place.span.start
    if back.touching(Span(start, start + 1)):
        return False
    if back.touching(place.span):
        return True
    read = back.map_span(place.span)
    return place.whole_lines and has_grown(read, belief.text, belief.unseen, view.first.text)


def _carried(request: Request, place: Place) -> Place:
    view, address, rev = request
    old, since = view.at(rev)
    try:
        if since and isinstance(address, Named):
            return address.followed(old, since, view.text)
        return place.carried_into(old, since, view.text)
    except Collision:
        if rev is None:
            raise ChangedInFlight(view.name) from None
        lines = old.lines.covering(*place.span)
        raise ChangedSinceRev(view, rev, lines, since.covering(place.span)) from None
