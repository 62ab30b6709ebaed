"""Prepares text for where it lands: its indentation, and the blank lines around it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tephra.syntax.json_commas import as_members, inside_root
from tephra.syntax.languages import Language, language_of
from tephra.syntax.leading_comments import only_leads
from tephra.syntax.long_file_lookup import relocated, showing
from tephra.syntax.multiline_strings import lines_in_strings, lines_in_strings_of
from tephra.syntax.refusals import IndentInsideLine, SyntaxRefusal
from tephra.syntax.symbol_index import outline_of
from tephra.syntax.trees import MAX_SOURCE_BYTES
from tephra.syntax.workers import isolated
from tephra.text.addressing.address import Place
from tephra.text.change import Side, Span
from tephra.text.clip import Clip
from tephra.text.line_helpers import filled_line, is_blank, line_of, margin_of
from tephra.text.placement.definition_layout import Layout
from tephra.text.placement.indent import Indent, reindented
from tephra.text.placement.spacing import ends_block
from tephra.text.placement.splice import Splice
from tephra.text.text import Text

_MAKEFILE = re.compile(r"(^|/)(GNU)?makefile(\.\w+)?$|\.(mk|mak|make)$", re.IGNORECASE)
_RULE_OR_VARIABLE = re.compile(r"^[^\s#:=][^\s:=]* *(:|[?+!]?=)", re.MULTILINE)


def with_strings_from(file: str, text: Text, place: Place, clip: Clip) -> Clip:
    """Finds a clip's strings in the tree of the file that it was taken from."""
    if language_of(file, text) is None or text.width() > MAX_SOURCE_BYTES:
        return clip
    span = place.span
    if folded := showing(file, text, [span]):
        text, span = folded.text, folded.from_whole(span)
    found = _strings_within(file, text, span)
    return clip if found is None else replace(clip, in_strings=found)


@isolated
def _strings_within(file: str, text: Text, span: Span) -> frozenset[int] | None:
    parsed = outline_of(file, text).parsed
    start, end = map(text.width, span)
    if any(hole.start < end and start < hole.end for hole in parsed.holes):
        # The tree has nothing of those lines.
        return None
    return lines_in_strings(parsed, start, end)


def with_strings(clip: Clip, *files: str) -> Clip:
    """Finds a clip's strings in its own text, by the first of `files` that has a language."""
    return _with_strings(clip, next(filter(None, map(language_of, files)), None))


def _with_strings(clip: Clip, language: Language | None) -> Clip:
    if not (language and language.strings) or clip.in_strings is not None or clip.line_count < 2:
        return clip
    return replace(clip, in_strings=lines_in_strings_of(language, clip.text))


def fitted(
    file: str, text: Text, place: Place, clips: Sequence[Clip], indent: Indent | None
) -> Splice:
    """Indents the clips. If they need blank lines around them, the place gets a layout."""
    language = language_of(file, text)
    if language and language.commas:
        place = inside_root(file, text, place, clips)
    start, end = place.span
    at_line_start = place.new_line or text.lines.is_start(start)
    if indent is not None and not (place.layout and place.layout.inline):
        if not at_line_start and not place.layout:
            raise IndentInsideLine(file, text.lines.at(start))
        clips = [_indented(file, text, place, clip, indent) for clip in clips]
    if place.layout and language:
        if all(is_blank(clip.text) for clip in clips) and language.commas:
            return Splice(place)
        if all(is_blank(c.text) or (not c.layout and only_leads(language, c.text)) for c in clips):
            return Splice(replace(place, layout=None), [_as_lines(clip, text) for clip in clips])
    elif start == end and at_line_start:
        layout = next((clip.layout for clip in clips if clip.layout), None)
        place = _among_symbols(file, text, place, layout.margin) if layout else place
    if place.layout and language and language.commas:
        return as_members(place, clips)
    return Splice(place, clips)


def changes_block(file: str, text: Text, place: Place, clip: Clip) -> bool:
    """Whether the clip, pasted as it is, would not be in the block of the place's symbol."""
    language = language_of(file, text)
    if not (place.layout and language and language.indented_blocks):
        return False
    code = (line for line in clip.split() if not only_leads(language, line))
    return margin_of(next(code, place.layout.margin)) != place.layout.margin


def _indented(file: str, text: Text, place: Place, clip: Clip, indent: Indent) -> Clip:
    """Re-indents a clip.

    Its inner levels take the destination's indentation width only where that is known not to change
    the meaning.
    """
    language = language_of(file, text)
    if language:
        clip, rescale = _with_strings(clip, language), language.may_rescale(clip.text)
        return reindented(clip, indent, text, place, rescale=rescale, tabs=language.tabs)
    if _MAKEFILE.search(file):
        # In a makefile, a line is part of a recipe if it starts with a tab, and only then.
        recipes = frozenset(n for n, line in enumerate(clip.split()) if line.startswith("\t"))
        if indent == "auto" and (recipes or _RULE_OR_VARIABLE.search(clip.text)):
            return clip
        return reindented(
            replace(clip, in_strings=recipes),
            indent,
            text,
            place,
            rescale=False,
            tabs=indent == "auto",
        )
    return reindented(clip, indent, text, place, rescale=False)


def _as_lines(clip: Clip, text: Text) -> Clip:
    """Ends the clip's last line, so that the file keeps its final newline."""
    if clip.terminated or not clip.text:
        return clip
    ending = text[text.lines.end(1) : text.lines.start(2)] or "\n"
    return replace(clip, text=clip.text + ending)


def _among_symbols(file: str, text: Text, place: Place, margin: str) -> Place:
    """Gives a point between lines the layout of the definition beside it, for its blank lines."""
    if language_of(file, text) is None or text.width() > MAX_SOURCE_BYTES:
        return place
    try:
        return relocated(file, text, place, partial(_beside_neighbour, file, margin=margin))
    except SyntaxRefusal:
        # Line numbers are the way out when the parser fails. Only the spacing is lost.
        return place


@isolated
def _beside_neighbour(file: str, text: Text, place: Place, margin: str) -> Place:
    outline, lines = outline_of(file, text), text.lines
    offset = place.span.start
    line = lines.at(offset) + place.new_line
    upper, lower = filled_line(text, line - 1, -1), filled_line(text, line, 1)
    if lower is None:
        side, neighbour = Side.LEFT, outline.ending_at.get(upper or 0)
    elif upper and ends_block(margin, line_of(text, lower)):
        side, neighbour = Side.LEFT, outline.ending_at.get(upper)
        offset = lines.start(upper + 1)
        if line_of(text, upper).rstrip().endswith(("{", ":")):
            return replace(place, span=Span(offset, offset))
    else:
        side, neighbour = Side.RIGHT, outline.starting_at.get(lower)
        offset = lines.start(lower) if upper else offset
    value = neighbour is not None and neighbour.is_value
    layout = Layout(margin, value, value, outline.spacing(indented=bool(margin), among=neighbour))
    return replace(place, span=Span(offset, offset), side=side, layout=layout, at_edge=False)
