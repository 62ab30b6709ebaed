"""A snapshot as one session addresses it: at an older `rev`, or by what it last saw."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from tephra.engine.sight import Sighting
from tephra.engine.slots import Slot
from tephra.errors import TephraError
from tephra.text.addressing.address import Address, Miss, Named, Place
from tephra.text.addressing.misses import explain
from tephra.text.change import Change, Collision, Span
from tephra.text.preview import line_label
from tephra.text.text import Text
from tephra.workspace.document import Revisions, stale_rev
from tephra.workspace.snapshot import Snapshot

# A conflict shows this many ranges, each cut to this many characters.
_MAX_SHOWN, _MAX_SHOWN_LENGTH = 5, 2_000


class State(NamedTuple):
    """An earlier text of the file, and the change from it to the present."""

    text: Text
    since: Change


class View:
    def __init__(self, snapshot: Snapshot, sighting: Sighting | None, revisions: Revisions) -> None:
        self.snapshot = snapshot
        self.path = snapshot.ref.path
        self.name = snapshot.ref.name
        self.text = snapshot.text
        self.rev = revisions.token(snapshot.rev)
        self._sighting = sighting
        self._revisions = revisions
        self._states: dict[str, State] = {}

    def require_file(self, way_out: str = "Check the path.") -> View:
        if not self.snapshot.exists:
            raise TephraError("not_found", f"{self.name} does not exist. {way_out}", file=self.name)
        return self

    def at(self, rev: str | None) -> State:
        if rev is None:
            return State(self.text, Change())
        if rev not in self._states:
            since = self.snapshot.timeline.since(self._revisions.parse(rev, self.name))
            if since is None:
                raise stale_rev(rev, self.name)
            self._states[rev] = self._before(since)
        return self._states[rev]

    @property
    def addressed(self) -> State:
        """The state that shift reports start from: that of the first `rev` used, if any."""
        return self.at(next(iter(self._states), None))

    @property
    def steps_unseen(self) -> int:
        return len(self.snapshot.timeline.onwards(self._sighting.rev)) if self._sighting else 0

    @cached_property
    def unseen(self) -> Change:
        return self._sighting.missed(self.snapshot) if self._sighting else Change()

    def drifted(self, address: Address, place: Place) -> Place | None:
        """If the address also fits what the session last saw, but meant other text there: that."""
        if not self.unseen or not address.positional:
            return None
        try:
            meant = address.resolve(self._believed.text)
        except (Miss, TephraError):
            return None
        try:
            return None if meant.map(self.unseen).span == place.span else meant
        except Collision:
            return meant

    def show(self, span: Span) -> dict[str, Any]:
        """A range as it is now; for a point, its line and the one above."""
        lines = self.text.lines
        first, last = lines.covering(*span)
        first -= span.start == span.end and first > 1
        start, end = lines.start(first), lines.start(last + 1)
        half = _MAX_SHOWN_LENGTH // 2
        text = self.text[start : min(end, start + _MAX_SHOWN_LENGTH)]
        if end - start > _MAX_SHOWN_LENGTH:
            text = f"{text[:half]} … {self.text[end - half : end]}"
        return {"file": self.name, "rev": self.rev, "start_line": first, "end_line": last} | {
            "text": text
        }

    @cached_property
    def _believed(self) -> State:
        return self._before(self.unseen)

    def _before(self, change: Change) -> State:
        return State(self.text.apply(change.invert()), change)


class Setback(TephraError):
    """A `conflict` that leaves the session better placed for its next call."""

    def __init__(
        self,
        message: str,
        *,
        shown: Iterable[View] = (),
        slots: Mapping[str, Slot] | None = None,
        **details: Any,
    ) -> None:
        super().__init__("conflict", message, **details)
        self.shown = shown
        self.slots = slots or {}


class Request(NamedTuple):
    view: View
    address: Address
    rev: str | None


def locate(requests: Sequence[Request]) -> list[Place]:
    """Where each address is in the present text. Every failing anchor is reported at once."""
    places, misses = [], []
    for view, address, rev in requests:
        text = view.at(rev).text
        try:
            places.append(address.resolve(text))
        except Miss as miss:
            misses.append((view.name, text, miss.with_traceback(None)))
    if misses:
        raise explain(misses)
    _refuse_drift(requests, places)
    return [_carry(request, place) for request, place in zip(requests, places, strict=True)]


def _carry(request: Request, place: Place) -> Place:
    view, state = request.view, request.view.at(request.rev)
    try:
        if state.since and isinstance(request.address, Named):
            return request.address.followed(state.text, state.since, view.text)
        return place.carried_into(state.text, state.since, view.text)
    except Collision:
        label = line_label(*state.text.lines.covering(*place.span))
        raise TephraError(
            "conflict",
            f"{view.name}:{label} has changed since rev {request.rev}, or its place is in doubt. "
            "ranges shows that part now: address it again with the new rev.",
            ranges=[view.show(state.since.covering(place.span))],
        ) from None


def _refuse_drift(requests: Sequence[Request], places: Sequence[Place]) -> None:
    drifted = [
        (view, place, meant)
        for (view, address, rev), place in zip(requests, places, strict=True)
        if rev is None and (meant := view.drifted(address, place))
    ]
    if not drifted:
        return
    ranges = []
    for view, place, meant in drifted[:_MAX_SHOWN]:
        first, last = view.text.lines.covering(*view.unseen.covering(meant.span))
        ranges.append(
            view.show(place.span) | {"seen_text_at": {"start_line": first, "end_line": last}}
        )
    now, seen = ranges[0], ranges[0]["seen_text_at"]
    raise Setback(
        f"{now['file']} has changed since you last saw it: what you saw at that place is now at "
        f"line {line_label(seen['start_line'], seen['end_line'])}, and may differ. ranges shows "
        "what your coordinates hold now. Correct them or, if you mean that, repeat the call.",
        shown=[view for view, _, _ in drifted],
        ranges=ranges,
    )
