"""Re-indents whole lines for the place where they land."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

from tephra.text.addressing.address import Place
from tephra.text.change import Side
from tephra.text.clip import Clip
from tephra.text.line_helpers import filled_line, is_blank, line_of, margin_of
from tephra.text.text import Text

Indent = Literal["auto"] | int

TAB_COLUMNS = 4
MAX_COLUMNS = 200
_MAX_ITEM_LINES = 200
# A file's style is judged from this many characters on each side of a place.
_SAMPLE = 8_000
_OPENS = re.compile(r"[:{(\[]\s*(\s(#|//).*)?$")
_CLOSES = re.compile(r"\s*([})\]]|</|(else|elif|except|finally|end|fi|done)\b)")
_DEFINES = re.compile(r"\s*(@|(async +)?def |class )")
_ITEM = re.compile(r"\s*- ")
_COMMENT = re.compile(r"\s*(#|//|/?\*)")


def reindented(
    clip: Clip, indent: Indent, text: Text, place: Place, *, rescale: bool, tabs: bool = True
) -> Clip:
    """Without `rescale`, all lines shift equally and keep their relative indentation."""
    lines = clip.split()
    code = {
        number: line
        for number, line in enumerate(lines)
        if not is_blank(line) and number not in (clip.in_strings or ())
    }
    if not code:
        return clip
    base = clip.layout.margin if clip.layout else _base(code.values())
    own = _step(list(code.values()))
    wanted = _step_near(text, place.span.start) or own or " " * TAB_COLUMNS
    if wanted == "\t" and not tabs:
        wanted = "  "
    if indent == "auto":
        margin = _landing_margin(text, place, clip, wanted)
    else:
        margin = _spelled(indent, tabs=wanted == "\t")
        if own and "\t" not in (own, wanted):
            wanted = own
    olds = {margin_of(line) for line in code.values()}
    margins = _margins(olds, base, own, margin, wanted)
    if not rescale:
        margins |= {old: margin + old[len(base) :] for old in olds if old.startswith(base)}
    for number, line in code.items():
        old = margin_of(line)
        lines[number] = margins[old] + line[len(old) :]
    layout = clip.layout and replace(clip.layout, margin=margin)
    if layout and bool(margin) != bool(base):
        # The gap between definitions at the old level does not apply at the new one.
        layout = replace(layout, spacing=replace(layout.spacing, between_blocks=None))
    return replace(clip, text="".join(lines), layout=layout)


def _columns(margin: str) -> int:
    return len(margin.expandtabs(TAB_COLUMNS))


def _spelled(columns: int, *, tabs: bool) -> str:
    levels, rest = divmod(columns, TAB_COLUMNS) if tabs else (0, columns)
    return "\t" * levels + " " * rest


def _base(lines: Iterable[str]) -> str:
    """The least margin. Comments and directives are often flush left, whatever is around them."""
    margins = [(line.startswith(("#", "//")), margin_of(line)) for line in lines]
    return min(margins, key=lambda pair: (pair[0], _columns(pair[1])))[1]


def _margins(
    olds: set[str], base: str, own: str | None, margin: str, wanted: str
) -> dict[str, str]:
    """Maps each old margin to a new one. Each level becomes `wanted`; alignment stays as spaces."""
    depths = {old: _columns(old) - _columns(base) for old in olds}
    step = _columns(own or wanted)
    levels = 0
    while (levels + 1) * step in depths.values():
        levels += 1

    def new(old: str) -> str:
        depth = depths[old]
        if depth < 0:
            return old and _spelled(max(_columns(margin) + depth, 0), tabs=wanted == "\t")
        rest = old[len(base) :]
        same_style = own == wanted or (own is None and ("\t" in rest) == (wanted == "\t"))
        if same_style and old.startswith(base):
            return margin + rest
        level = rest.count("\t") if "\t" in rest else min(depth // step, levels)
        return margin + wanted * level + " " * (depth - level * step)

    return {old: new(old) for old in olds}


def _step(lines: Sequence[str], *, guess: bool = False) -> str | None:
    """One level of indentation, as lines that open a block show it."""
    sure: Counter[str] = Counter()
    likely: Counter[str] = Counter()
    for above, line in pairwise(lines):
        outer, inner = margin_of(above), margin_of(line)
        if len(inner) > len(outer) and inner.startswith(outer):
            step = "\t" if inner[len(outer)] == "\t" else " " * _columns(inner[len(outer) :])
            if step == "\t" or above.rstrip().endswith((":", "{")):
                sure[step] += 1
            elif _OPENS.search(above[-200:]) or (guess and len(step) > 1):
                likely[step] += 1
    return next((step for step, _ in (sure or likely).most_common(1)), None)


def _step_near(text: Text, offset: int) -> str | None:
    # Rounded, so that neighbouring targets get the same step.
    middle = offset - offset % (_SAMPLE // 2)
    sample = text[middle - _SAMPLE : middle + _SAMPLE].splitlines()
    # A sample that starts in the middle of a line loses that line.
    lines = [line for line in sample[middle > _SAMPLE :] if not is_blank(line)]
    return _step(lines, guess=True)


def _landing_margin(text: Text, place: Place, clip: Clip, step: str) -> str:
    if place.layout:
        return place.layout.margin
    if place.at_edge:
        return ""
    start, end = place.span
    line = text.lines.at(start) + place.new_line
    upper, lower = filled_line(text, line - 1, -1), filled_line(text, line, 1)
    above, below = (line_of(text, number) if number else "" for number in (upper, lower))
    outer, inner = margin_of(above), margin_of(below)
    if lower and text.lines.start(lower) < end:
        return inner
    if _OPENS.search(above[-200:]) and not _COMMENT.match(above):
        return inner if _columns(inner) > _columns(outer) else outer + step
    if _ITEM.match(clip.text) and not _ITEM.match(below) and (item := _item_around(text, upper)):
        return margin_of(item)
    if _columns(outer) <= _columns(inner):
        return inner
    if _CLOSES.match(below):
        return inner + step
    # At the end of a block: statements that touch it continue it, and a definition follows it.
    touches = upper == line - 1 and not is_blank(clip.split()[0])
    continues = touches and (lower != line or place.side is Side.LEFT)
    return outer if continues and not (clip.layout or _DEFINES.match(clip.text)) else inner


def _item_around(text: Text, last: int | None) -> str | None:
    """The first line of the list item that holds a line. A new item goes beside it, not inside."""
    depth = MAX_COLUMNS
    for number in range(last or 0, 0, -1)[:_MAX_ITEM_LINES]:
        if not is_blank(line := line_of(text, number)) and len(margin_of(line)) < depth:
            if _ITEM.match(line):
                return line
            depth = len(margin_of(line))
    return None
