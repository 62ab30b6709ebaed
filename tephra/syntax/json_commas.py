"""Keeps JSON valid as its members come and go: one comma between two, and none at either end."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from tephra.syntax.addresses import beside
from tephra.syntax.languages import language_of
from tephra.syntax.languages.base import SLASH_COMMENT
from tephra.syntax.long_file_lookup import around_change, relocated
from tephra.syntax.partial_parse import Folded
from tephra.syntax.symbol_index import outline_of
from tephra.syntax.workers import isolated
from tephra.text.addressing.address import Place
from tephra.text.change import Change, Edit, Span
from tephra.text.clip import Clip
from tephra.text.placement.definition_layout import Layout, Spacing
from tephra.text.placement.splice import Splice
from tephra.text.text import Text

_STRING = r'"(?:\\.|[^"\\\n])*+"'
_SPACE = rf"(?:\s|{SLASH_COMMENT})*+"
_MEMBER = re.compile(rf"{_SPACE}{_STRING}\s*:", re.DOTALL)
_EMPTY = re.compile(rf"{_SPACE}(\{{\s*\}})?{_SPACE}", re.DOTALL)
# A comment that is never closed runs to the end.
_TOKEN = re.compile(rf"{SLASH_COMMENT}|/\*.*|({_STRING}|[\w.+-]+|\S)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|{SLASH_COMMENT}|(,){_SPACE}[}}\]]", re.DOTALL)


def inside_root(file: str, text: Text, place: Place, clips: Sequence[Clip]) -> Place:
    """When members are pasted at a file's start or end, puts them inside its outermost object."""
    if not place.at_edge or not all(_MEMBER.match(clip.text) for clip in clips):
        return place
    if empty := _EMPTY.fullmatch(str(text)):
        span = Span(*empty.span(1)) if empty[1] else Span(len(text), len(text))
        return replace(place, span=span, layout=Layout("  ", True, True, Spacing(0, 0, 0)))
    return relocated(file, text, place, partial(_beside_outer_key, file))


@isolated
def _beside_outer_key(file: str, text: Text, place: Place) -> Place:
    outline = outline_of(file, text)
    keys = [symbol for symbol in outline.symbols if symbol.parent is None and symbol.kind == "key"]
    if not keys:
        return place
    at_end = place.span.start > 0
    return beside(text, outline, [keys[-1] if at_end else keys[0]], after=at_end)


def as_members(place: Place, clips: Sequence[Clip]) -> Splice:
    """Shapes the clips like their new neighbours, which share a line or have their own."""
    assert place.layout
    margin = place.layout.margin
    if place.layout.inline:
        # A comment needs the end of its line.
        texts = (c.text.lstrip() if "//" in c.text else c.text.strip().rstrip(",") for c in clips)
        return Splice(place, [Clip(text) for text in texts])
    lines = [
        replace(c, text=f"{margin}{c.text}\n") if c.layout and not c.whole_lines else c
        for c in clips
    ]
    if not place.at_edge:
        return Splice(place, lines)
    ended = [replace(clip, whole_lines=True) for clip in lines]
    closer = "}" if place.span.start < place.span.end else "}\n"
    return Splice(
        replace(place, layout=replace(place.layout, inline=True)),
        [Clip("{\n"), *ended, Clip(closer)],
    )


def with_commas(file: str, text: Text, splices: Sequence[Splice], change: Change) -> Change:
    """The change, with the commas around its edits mended if it was addressed by symbol."""
    language = language_of(file)
    by_symbol = any(s.place.layout or any(clip.layout for clip in s.clips) for s in splices)
    if not (language and language.commas and by_symbol and change):
        return change
    # A comment that the change opens may end inside a fold.
    opens_comment = any("/*" in edit.new for edit in change.edits)
    old = (None if opens_comment else around_change(file, text, change)) or Folded(text, [])
    # A text with a trailing comma does not parse, so it has no folds that could hide one.
    trailing = any(found[1] for found in _TRAILING_COMMA.finditer(str(old.text)))
    new = old.after(change)
    spans = [new.from_whole(span) for _, span in change.placed()]
    mends = _mends(str(new.text), spans, trailing=trailing)
    return change.compose(Change.of(one.moved_to(new.to_whole(one.start)) for one in mends))


def _mends(text: str, edited: Sequence[Span], *, trailing: bool) -> Iterator[Edit]:
    """`trailing` says that the file has commas after last members, which may then stay."""
    ends = [span.end for span in edited]
    for left, commas, right in _gaps(text):
        index = bisect_left(ends, left.end())
        if index == len(ends):
            return
        if edited[index].start > right.start():
            continue
        after_value = left[1] not in "{[:"
        needed = after_value and right[1] not in "}]:"
        if needed and not commas:
            yield Edit(left.end(), "", ", " if left.end() == right.start() else ",")
        # Within a line a comma takes its spaces along, but not those that pad a closing bracket.
        limit = right.start()
        if after_value and not needed:
            limit = ends[max(bisect_right(ends, limit) - 1, index)]
        one_line = "\n" not in text[left.end() : right.start()]
        for comma in commas[needed or (trailing and after_value) :]:
            rest = text[comma + 1 : limit] if one_line else ""
            yield Edit(comma, "," + " " * (len(rest) - len(rest.lstrip(" "))), "")


def _gaps(text: str) -> Iterator[tuple[re.Match[str], list[int], re.Match[str]]]:
    """Each two tokens with only white space, comments and commas between them, and the commas."""
    left, commas = None, []
    for right in _TOKEN.finditer(text):
        if right[1] == ",":
            commas.append(right.start())
        elif right[1]:
            if left:
                yield left, commas, right
            left, commas = right, []
