"""Resolves each target of a paste to the places where its text goes.

A target with `all` has a place for every match, and any other target has one place.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from tephra.engine.notes import LeadFate, LeadsHandled, MatchesLeft, Note
from tephra.engine.operations.clipboard_common import Target, refuse_long_search
from tephra.engine.refusals import OverLimit
from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.file_views import Views
from tephra.engine.transaction.locate import Drift, Drifted, Missed, Request, locate
from tephra.errors import Refusal
from tephra.syntax.addresses import SymbolRange
from tephra.syntax.leading_comments import starts_with_lead
from tephra.text.addressing.address import Address, Miss, Place
from tephra.text.addressing.by_text import Find
from tephra.text.addressing.matching import MAX_MATCHES
from tephra.text.clip import Clip
from tephra.text.line_helpers import is_blank


class Located(NamedTuple):
    target: Target
    clip: Clip
    view: View
    places: Sequence[Place]


def locate_targets(
    views: Views, targets: Sequence[Target], clips: Sequence[Clip]
) -> tuple[list[Located], list[Note]]:
    given = [target.request(views) for target in targets]
    refuse_long_search(given)
    groups: list[list[Request]] = []
    total = 0
    for request, clip in zip(given, clips, strict=True):
        groups.append([request._replace(address=one) for one in _addresses(request, clip)])
        if (total := total + len(groups[-1])) > MAX_MATCHES:
            raise OverLimit("replacements", total, MAX_MATCHES)
    places = iter(locate([request for group in groups for request in group]))
    located = [
        Located(target, clip, group[0].view, [next(places) for _ in group])
        for target, clip, group in zip(targets, clips, groups, strict=True)
    ]
    if drifts := [drift for one in located for drift in _unseen_changes(one)]:
        raise Drifted(drifts)
    return located, [*_about_leads(located), *_about_new_matches(located)]


def _addresses(request: Request, clip: Clip) -> Sequence[Address]:
    view, address = request.view, request.address
    if isinstance(address, SymbolRange):
        return [replace(address, bare=_lead_fate(view, clip) == "kept")]
    if isinstance(address, Find) and address.every:
        text = view.at(request.rev).text
        try:
            return address.matches(text)
        except Miss as miss:
            raise Missed([(view.name, text, miss)]) from None
    return [address]


def _lead_fate(view: View, clip: Clip) -> LeadFate:
    if is_blank(clip.text):
        # Left behind, a decorator would attach to the next definition.
        return "removed"
    return "replaced" if starts_with_lead(view.name, view.text, clip.text) else "kept"


def _about_leads(located: Sequence[Located]) -> list[Note]:
    symbols: dict[tuple[str, LeadFate], list[str]] = {}
    for target, clip, view, _ in located:
        if isinstance(address := target.address, SymbolRange):
            text = view.at(target.rev).text
            if address.resolve(text).span != replace(address, bare=True).resolve(text).span:
                symbols.setdefault((view.name, _lead_fate(view, clip)), []).append(address.name)
    return [LeadsHandled(file, fate, names) for (file, fate), names in symbols.items()]


def _about_new_matches(located: Sequence[Located]) -> Iterator[Note]:
    """`all` covers the matches in the text that the call addressed. Note any added since."""
    for target, _, view, places in located:
        address = target.address
        if isinstance(address, Find) and address.every and view.at(target.rev).since:
            with suppress(Miss, Refusal):
                if (more := len(address.matches(view.text)) - len(places)) > 0:
                    yield MatchesLeft(view.name, more)


def _unseen_changes(located: Located) -> Iterator[Drift]:
    """Find the places that have changed in a buffer since the agent read them.

    The agent wrote its new text with the old in mind, so it must not overwrite later typing.
    """
    target, _, view, places = located
    if target.rev or not target.replaces_unquoted or not view.snapshot.buffer:
        return
    to_first = view.at(None).since.invert()
    beliefs = [(belief, belief.unseen.invert()) for belief in view.beliefs]
    for place in places:
        span = to_first.covering(place.span)
        for belief, unseen in beliefs:
            if unseen.touching(span):
                yield Drift(view, place.span, place.span)
            if unseen.touching(span) or belief.has_shown(span):
                break
