"""Builds one file's `Change` from what a call removes and what it puts where.

Pasted text is exact but for two things, both reported: it takes the destination's line ending,
and it gains an ending where whole lines would otherwise be joined.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from tephra.errors import Refusal
from tephra.text.addressing.address import Place
from tephra.text.change import Change, Edit
from tephra.text.clip import Clip
from tephra.text.text import Text


@dataclass
class Overlap(Refusal):
    """A place on `line` is inside a range that the same call addresses."""

    name: str
    line: int
    first_line: int
    last_line: int


@dataclass(frozen=True, slots=True)
class Splice:
    """Puts `clips`, joined, in the stead of `place`. With no clips it only removes."""

    place: Place
    clips: Sequence[Clip] = ()


@dataclass
class Splicer:
    file: str
    text: Text
    # The ending that pasted text takes; None leaves it its own.
    ending: str | None
    converted: bool = False
    added_ending: bool = False
    _converted: dict[int, Clip] = field(default_factory=dict)

    def change(self, splices: Sequence[Splice]) -> Change:
        ordered = sorted(splices, key=lambda splice: splice.place.order)
        self._refuse_overlap(ordered)
        # From the end, since whether a piece needs an ending depends on what follows it.
        edits: list[Edit] = []
        followed, boundary = False, len(self.text)
        for splice in reversed(ordered):
            start, end = splice.place.span
            new = self._joined(splice, followed or end < boundary)
            edits.append(Edit(start, self.text[start:end], new, splice.place.side))
            followed, boundary = followed or end < boundary or bool(new), start
        edits.reverse()
        return Change.of(self._on_new_lines(ordered, edits))

    def _refuse_overlap(self, ordered: Sequence[Splice]) -> None:
        for left, right in pairwise(splice.place.span for splice in ordered):
            if left.end > right.start:
                first, last = self.text.lines.covering(*left)
                raise Overlap(self.file, self.text.lines.at(right.start), first, last)

    def _joined(self, splice: Splice, followed: bool) -> str:
        clips = [self._convert(clip) for clip in splice.clips if clip.text]
        place, (start, end) = splice.place, splice.place.span
        if place.between_lines:
            as_lines = followed or not place.new_line
        else:
            as_lines = place.whole_lines and start < end and self.text.lines.is_start(end)
        parts = []
        for index, clip in enumerate(clips, 1):
            last = index == len(clips)
            would_join = (clip.whole_lines and (followed or not last)) or (last and as_lines)
            parts.append(clip.text)
            if would_join and not clip.terminated:
                parts.append(self._added_ending(start))
        return "".join(parts)

    def _on_new_lines(self, ordered: Sequence[Splice], edits: list[Edit]) -> list[Edit]:
        """End the last line before the first text that is put below it."""
        for index, (splice, edit) in enumerate(zip(ordered, edits, strict=True)):
            if splice.place.new_line and edit.new:
                if self._last_character(edits[:index], edit.start) not in ("", "\n", "\r"):
                    edits[index] = edit._replace(new=self._added_ending(edit.start) + edit.new)
                break
        return edits

    def _last_character(self, edits: Sequence[Edit], offset: int) -> str:
        """What will stand before `offset` once `edits` are made."""
        for edit in reversed(edits):
            if edit.end < offset:
                break
            if edit.new:
                return edit.new[-1]
            offset = edit.start
        return self.text[offset - 1 : offset]

    def _convert(self, clip: Clip) -> Clip:
        if self.ending is None:
            return clip
        if id(clip) not in self._converted:
            converted = self._converted[id(clip)] = clip.with_endings(self.ending)
            self.converted |= converted.text != clip.text
        return self._converted[id(clip)]

    def _added_ending(self, near: int) -> str:
        self.added_ending = True
        lines = self.text.lines
        line = max(min(lines.at(near), lines.count - 1), 1)
        return self.ending or self.text[lines.end(line) : lines.start(line + 1)] or "\n"
