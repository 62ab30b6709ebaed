"""Finds a text's seams: the lines that start a section, or a statement or item of a long block."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tephra.syntax.error_locations import Verdict, verdict_on
from tephra.syntax.languages import language_of
from tephra.syntax.refusals import BeyondParser
from tephra.syntax.symbol_index import Outline, outline_of
from tephra.syntax.trees import Parsed, Unparsable, tree_of
from tephra.syntax.workers import isolated
from tephra.text.text import Text

# A node of fewer lines is quicker to parse again than to keep track of.
_MIN_LINES = 12
_MAX_MARGIN = 200
_OPENS_FRONT_MATTER = re.compile(rb" *(---|\+\+\+)")


@dataclass(frozen=True, eq=False, slots=True)
class Parent:
    """Stands for one node. The seams that share it are those of siblings."""

    kind: str


class Seams(NamedTuple):
    # Each is the start of a line, in order.
    offsets: list[int]
    parents: list[Parent]


@isolated
def seams_of(file: str, text: Text, wanted: Sequence[int]) -> Seams | None:
    """The text's seams, or None if it has an error.

    Short nodes are not searched for seams, unless they hold one of the `wanted` offsets.
    """
    language, lines = language_of(file, text), text.lines
    if language is None:
        return None
    try:
        if language.prose:
            outline = outline_of(file, text)
            by_row = _headings(outline) if is_sound(outline.parsed) else None
        else:
            # A text with folds in it must not push the whole file's tree out of the cache.
            parsed = tree_of(f"{file}, folded" if wanted else file, language, text)
            rows = [lines.at(offset) - 1 for offset in wanted]
            by_row = _by_row(parsed, rows) if is_sound(parsed) else None
    except (BeyondParser, Unparsable):
        return None
    if by_row is None:
        return None
    found = sorted(by_row.items())
    return Seams([lines.start(row + 1) for row, _ in found], [parent for _, parent in found])


def is_sound(parsed: Parsed) -> bool:
    return verdict_on(parsed) is Verdict.SOUND


def _headings(outline: Outline) -> dict[int, Parent]:
    """Sections are siblings if they have one level under one heading.

    An underlined or indented heading is no seam, as it could become part of the text above it.
    """
    source, root = outline.parsed.source, outline.parsed.root
    if _OPENS_FRONT_MATTER.match(source) and not root.children[0].type.endswith("_metadata"):
        # A line in a fold could close it.
        return {}
    found: dict[int, Parent] = {}
    parents: dict[object, Parent] = {}
    for section in outline.symbols:
        heading, row = source[slice(*section.span)], section.first_line - 1
        if heading.startswith(b"#") and b"\n" not in heading.rstrip():
            found[row] = parents.setdefault((section.parent, section.kind), Parent(section.kind))
    return found


def _by_row(parsed: Parsed, wanted: Sequence[int]) -> dict[int, Parent]:
    """Where several nodes start on one line, the outermost counts."""
    found: dict[int, Parent] = {}
    source, pending = parsed.source, [parsed.root]
    while pending:
        node = pending.pop()
        parent, led = Parent(node.type), False
        for child in node.named_children:
            if child.is_extra:
                continue
            (row, column), start = child.start_point, child.start_byte
            # A node that takes in its line ending, as a TOML table does, ends on the line before.
            last = child.end_point[0] - (child.end_point[1] == 0)
            if not led and column <= _MAX_MARGIN and not source[start - column : start].strip():
                found.setdefault(row, parent)
            # No seam parts a definition from its attributes.
            led = child.type in parsed.language.attributes
            holds_wanted = bisect_left(wanted, row + 1) < bisect_left(wanted, last + 1)
            is_long = last - row >= _MIN_LINES
            if (is_long or holds_wanted) and child.type not in parsed.language.strings:
                pending.append(child)
    return found
