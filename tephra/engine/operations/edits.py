"""What copy, cut, paste and move share: sources, targets, and the change that splices make."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tephra.engine.history.operation import Role
from tephra.engine.notes import BeforeIndentation, EndingAdded, EndingsConverted, Note
from tephra.engine.refusals import SlotUsedTwice
from tephra.engine.slots import DEFAULT_SLOT, Slot, refuse_overflow
from tephra.engine.transaction.locate import Request
from tephra.engine.transaction.plan import TextChange
from tephra.engine.transaction.view import View
from tephra.engine.transaction.views import Views
from tephra.syntax.fitting import fitted, with_strings_from
from tephra.text.addressing.address import Address, Place
from tephra.text.addressing.whole_lines import on_its_line
from tephra.text.change import Change
from tephra.text.clip import Clip
from tephra.text.placement.indent import Indent
from tephra.text.placement.layout import is_blank, line_of
from tephra.text.placement.spacing import spaced
from tephra.text.placement.splice import Splice, Splicer
from tephra.workspace.disk import refuse_oversize
from tephra.workspace.snapshot import FileRef

_MAX_INDENTATION_NOTES = 3


@dataclass(frozen=True)
class Source:
    """Ranges of one file, each with the slot that it goes into, if any."""

    ref: FileRef
    ranges: Sequence[tuple[Address, str | None]]
    rev: str | None = None

    def __post_init__(self) -> None:
        for name, uses in Counter(self.slot_names).items():
            if uses > 1:
                raise SlotUsedTwice(name, uses)

    @property
    def slot_names(self) -> list[str]:
        return [name for _, name in self.ranges if name is not None]

    def requests(self, views: Views) -> list[Request]:
        view = views[self.ref].require_file()
        return [Request(view, address, self.rev) for address, _ in self.ranges]

    def named(self, taken: Sequence[Slot]) -> dict[str, Slot]:
        return {name: slot for (_, name), slot in zip(self.ranges, taken, strict=True) if name}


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

    def request(self, views: Views) -> Request:
        view = views[self.ref]
        if not self.create:
            view.require_file(creatable=True)
        return Request(view, self.address, self.rev)

    def splice(self, view: View, place: Place, clips: Sequence[Clip]) -> Splice:
        if place.displaced and clips[-1].terminated:
            place = replace(place, span=on_its_line(place.span, view.text))
        return fitted(view.name, view.text, place, clips, self.indent)


def take(view: View, places: Sequence[Place], tool: str, *, to_indent: bool = False) -> list[Slot]:
    def slot(place: Place) -> Slot:
        clip = Clip.taken(view.text, place)
        if to_indent or place.layout:
            clip = with_strings_from(view.name, view.text, place, clip)
        return Slot(clip, view.path, *view.text.lines.covering(*place.span), tool)

    refuse_overflow(sum(end - start for start, end in (place.span for place in places)))
    return [slot(place) for place in places]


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
        refuse_oversize(f"After this edit {view.name}", least + added // 2, limit)
    # An editor converts line endings whatever the call asks for.
    convert = len(view.text.endings) == 1 and not (keep_endings and view.snapshot.buffer is None)
    splicer = Splicer(view.name, view.text, next(iter(view.text.endings)) if convert else None)
    if change := splicer.change(spaced(view.text, splices)):
        notes += [EndingAdded(view.name)] * splicer.added_ending
        notes += [EndingsConverted(view.name, splicer.ending)] * splicer.converted
        notes += _before_indentation(view, splices, change)
    return TextChange(view, change, role)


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
