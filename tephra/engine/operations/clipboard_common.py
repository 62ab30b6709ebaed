"""What copy, cut, paste and move share: sources, targets, and building each file's change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tephra.engine.history.operation import Role
from tephra.engine.notes import (
    BeforeIndentation,
    EndingAdded,
    EndingsConverted,
    LeftBehind,
    Note,
    OtherLevel,
)
from tephra.engine.refusals import OverLimit, SlotUsedTwice
from tephra.engine.slots import DEFAULT_SLOT, Slot, refuse_overflow
from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.file_views import Views
from tephra.engine.transaction.locate import Request
from tephra.engine.transaction.plan import TextChange
from tephra.imports.call_resolvers import Taken
from tephra.syntax.addresses import BesideSymbol, SymbolRange
from tephra.syntax.detached_members import left_behind
from tephra.syntax.fit_clip import changes_block, fitted, with_strings_from
from tephra.syntax.json_commas import with_commas
from tephra.syntax.key_reparenting import refuse_renesting
from tephra.text.addressing.address import Address, Place
from tephra.text.addressing.by_text import Find
from tephra.text.addressing.rebase_whole_lines import on_its_line
from tephra.text.change import Change
from tephra.text.clip import Clip
from tephra.text.line_helpers import is_blank, line_of
from tephra.text.placement.indent import Indent
from tephra.text.placement.spacing import spaced
from tephra.text.placement.splice import Splice, Splicer
from tephra.workspace.refusals import TooLarge
from tephra.workspace.snapshot import FileRef

# Each address by text scans its whole file, so a call costs its addresses times the file's length.
MAX_SCANNED = 4_000_000_000
_MAX_INDENTATION_NOTES = 3
_SHORT_CLIP = 2**13
# A slot does not hold on to a longer source than this.
_MAX_ORIGIN_LENGTH = 1_000_000


class SourceRange(NamedTuple):
    ref: FileRef
    address: Address
    # The slot that it goes into, if any.
    slot: str | None
    rev: str | None = None
    # True if this is a further piece of the previous range, whose slot it shares.
    continues: bool = False


@dataclass(frozen=True)
class Source:
    """The ranges that a call takes, from one file or several."""

    ranges: Sequence[SourceRange]

    def __post_init__(self) -> None:
        for name, uses in Counter(self.slot_names).items():
            if uses > 1:
                raise SlotUsedTwice(name, uses)

    @property
    def refs(self) -> list[FileRef]:
        return list(dict.fromkeys(one.ref for one in self.ranges))

    @property
    def slot_names(self) -> list[str]:
        return [one.slot for one in self.ranges if one.slot is not None]

    def in_parts(self, views: Views) -> Source:
        """This source with one range for each stretch of text, since a symbol can have several."""
        ranges: list[SourceRange] = []
        for one in self.ranges:
            if isinstance(one.address, SymbolRange):
                first, *rest = one.address.parts(views[one.ref].require_file().at(one.rev).text)
                ranges.append(one._replace(address=first))
                ranges += [one._replace(address=part, slot=None, continues=True) for part in rest]
            else:
                ranges.append(one)
        return Source(ranges)

    def views(self, views: Views) -> list[View]:
        """The file of each range."""
        return [views[one.ref] for one in self.ranges]

    def requests(self, views: Views) -> list[Request]:
        found = [Request(views[r.ref].require_file(), r.address, r.rev) for r in self.ranges]
        refuse_long_search(found)
        return found

    def take(
        self, views: Views, places: Sequence[Place], tool: str, *, to_indent: bool = False
    ) -> list[Slot]:
        refuse_overflow(sum(end - start for start, end in (place.span for place in places)))
        return [
            take(views[one.ref], place, tool, to_indent=to_indent, symbol=symbol_of(one.address))
            for one, place in zip(self.ranges, places, strict=True)
        ]

    def named(self, taken: Sequence[Slot]) -> dict[str, Slot]:
        groups: list[tuple[str | None, list[Slot]]] = []
        for one, slot in zip(self.ranges, taken, strict=True):
            if not one.continues:
                groups.append((one.slot, []))
            groups[-1][1].append(slot)
        return {name: _joined(parts) for name, parts in groups if name}


@dataclass(frozen=True)
class Target:
    ref: FileRef
    address: Address
    rev: str | None = None
    # A slot's name, or literal text.
    content: str | Clip = DEFAULT_SLOT
    indent: Indent | None = None
    # Make the file if it is missing.
    create: bool = False

    @property
    def replaces_unquoted(self) -> bool:
        """Whether it overwrites text that the call neither quotes nor gives the lines of."""
        if isinstance(address := self.address, Find):
            return address.extent == "lines" or address.end is not None
        return isinstance(address, SymbolRange)

    def is_plain(self, clip: Clip) -> bool:
        """Whether the clip is short and is pasted unchanged at a single place.

        Finding that place must need neither a syntax tree nor the file's log.
        """
        one_match = isinstance(found := self.address, Find) and not (found.every or found.within)
        as_it_is = self.indent is None and clip.layout is None and len(clip.text) <= _SHORT_CLIP
        return (self.address.positional or one_match) and self.rev is None and as_it_is

    def request(self, views: Views) -> Request:
        view = views[self.ref]
        if not self.create:
            view.require_file(creatable=True)
        return Request(view, self.address, self.rev)

    def about_level(self, view: View, place: Place, clip: Clip) -> list[Note]:
        if self.indent is not None or not isinstance(self.address, SymbolRange | BesideSymbol):
            return []
        astray = changes_block(view.name, view.text, place, clip)
        return [OtherLevel(view.name, self.address.name)] if astray else []

    def splice(self, view: View, place: Place, clips: Sequence[Clip]) -> Splice:
        if place.displaced and clips[-1].terminated:
            place = replace(place, span=on_its_line(place.span, view.text))
        if not isinstance(self.address, SymbolRange):
            return fitted(view.name, view.text, place, clips, self.indent)
        if all(is_blank(clip.text) for clip in clips):
            return Splice(place)
        splice = fitted(view.name, view.text, place, clips, self.indent)
        # A new definition sits just where the old one did, so no blank lines are adjusted.
        layout = splice.place.layout and replace(splice.place.layout, inline=True)
        first, *rest = (clip.trimmed() for clip in splice.clips)
        if place.whole_lines and not view.text.lines.is_start(place.span.start):
            # The new text follows decorators that stay on the same line, so it needs no
            # indentation.
            first = replace(first, text=first.text.lstrip(" \t"))
        return Splice(replace(splice.place, layout=layout), [first, *rest])


def refuse_long_search(requests: Sequence[Request]) -> None:
    scanned = sum(len(one.view.text) for one in requests if isinstance(one.address, Find))
    if scanned > MAX_SCANNED:
        raise OverLimit("find", scanned, MAX_SCANNED)


def symbol_of(address: Address) -> str | None:
    if not isinstance(address, SymbolRange):
        return None
    return f"{address.name}…{address.end_name}" if address.end_name else address.name


def take(
    view: View, place: Place, tool: str, *, to_indent: bool = False, symbol: str | None = None
) -> Slot:
    text, clip = view.text, Clip.taken(view.text, place)
    if to_indent or place.layout:
        clip = with_strings_from(view.name, text, place, clip)
    origin = Taken(view.path, text, place.span) if len(text) <= _MAX_ORIGIN_LENGTH else None
    lines = text.lines.covering(*place.span)
    return Slot(clip, view.path, *lines, tool, origin=origin, symbol=symbol)


def _joined(parts: Sequence[Slot]) -> Slot:
    if len(parts) == 1:
        return parts[0]
    clip = Clip.joined([part.clip for part in parts])
    return replace(parts[0], clip=clip, end_line=parts[-1].end_line, origin=None)


def spliced(
    view: View,
    splices: Sequence[Splice],
    role: Role,
    notes: list[Note],
    *,
    keep_endings: bool = False,
) -> TextChange:
    """One file's change. What it adjusted is added to `notes`."""
    added = sum(len(clip.text) for splice in splices for clip in splice.clips)
    removed = sum(end - start for start, end in (splice.place.span for splice in splices))
    # Even with each CRLF shrunk to LF, this much cannot fit: refuse it before building it.
    least, limit = len(view.text) - removed + added // 2, view.snapshot.ref.size_limit
    if least > limit:
        raise TooLarge(view.name, least + added // 2, limit, edited=True)
    # An editor converts line endings whatever the call asks for.
    convert = len(view.text.endings) == 1 and not (keep_endings and view.snapshot.buffer is None)
    splicer = Splicer(view.name, view.text, next(iter(view.text.endings)) if convert else None)
    change = splicer.change(spaced(view.text, splices))
    refuse_renesting(view.name, view.text, splices, change)
    if role is Role.SOURCE:
        left = left_behind(view.name, view.text, [splice.place for splice in splices])
        notes += [LeftBehind(view.name, *one) for one in left.items()]
    if change:
        notes += [EndingAdded(view.name)] * splicer.added_ending
        notes += [EndingsConverted(view.name, splicer.ending)] * splicer.converted
        notes += _before_indentation(view, splices, change)
    return TextChange(view, with_commas(view.name, view.text, splices, change), role)


def _before_indentation(view: View, splices: Sequence[Splice], change: Change) -> Iterator[Note]:
    """Text that lands ahead of a line's indentation was probably meant to follow it."""

    def is_suspect(splice: Splice) -> bool:
        if not (splice.place.skipped_indent and splice.clips and (text := splice.clips[-1].text)):
            return False
        replaces = splice.place.span.start < splice.place.span.end
        return not is_blank(text[0] if replaces else text.rpartition("\n")[2])

    if places := [splice.place for splice in splices if is_suspect(splice)]:
        text = view.text.apply(change)
        for place in places[:_MAX_INDENTATION_NOTES]:
            line = text.lines.at(change.covering(place.span).start)
            yield BeforeIndentation(view.name, line, line_of(text, line), place.skipped_indent + 1)
