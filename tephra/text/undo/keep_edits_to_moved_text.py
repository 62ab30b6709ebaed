"""When a move is undone, takes later edits of the moved text back to its source with it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tephra.text.change import Edit, Side, Span
from tephra.text.diff import split_lines
from tephra.text.line_helpers import is_blank, line_of, margin_of
from tephra.text.placement.indented_block_extent import past_deeper_lines, rows
from tephra.text.timeline import Author
from tephra.text.undo.build_undo_change import ENDINGS, Region, ending_of
from tephra.text.undo.later_changes import LaterChanges
from tephra.text.undo.revert_step import Reverter
from tephra.text.undo.whole_lines import align, as_lines


class _Origin(NamedTuple):
    """Text that the move took out, and that can be put back."""

    reverter: Reverter
    position: int
    # The text's lines, and the slice of them that leaves out the blank lines at both ends.
    lines: list[str]
    body: slice

    @property
    def region(self) -> Region:
        return self.reverter.regions[self.position][0]

    def restore(self, text: str) -> None:
        self.reverter.regions[self.position] = [replace(self.region, restore=text)]


def carry_edits(reverters: Sequence[Reverter]) -> None:
    """Makes the undo of one move put back the moved text as it is now, not as it was."""
    origins = list(_origins(reverters))
    for reverter in reverters:
        later = reverter.later
        for position, edit in enumerate(later.edits):
            if later.since and reverter.regions[position] and not is_blank(edit.old):
                carry = _carry_lines if as_lines(edit, later.then) else _carry_characters
                if regions := carry(reverter, edit, origins):
                    reverter.regions[position], reverter.carries_edits = regions, True


def _origins(reverters: Sequence[Reverter]) -> Iterator[_Origin]:
    for reverter in reverters:
        for position, regions in enumerate(reverter.regions):
            if regions and not regions[0].disturbed:
                lines = split_lines(regions[0].restore)
                if filled := [index for index, line in enumerate(lines) if not is_blank(line)]:
                    yield _Origin(reverter, position, lines, slice(filled[0], filled[-1] + 1))


def _carry_characters(reverter: Reverter, edit: Edit, origins: list[_Origin]) -> list[Region]:
    later = reverter.later
    touched = later.since.touching(edit.span)
    if not touched or touched[0].start < edit.start or touched[-1].end > edit.end:
        return []
    origin = next((one for one in origins if one.region.restore == edit.old), None)
    if origin is None or not _only_typed_into(later, edit.span):
        return []
    origins.remove(origin)
    start, end = span = later.since.covering(edit.span)
    origin.restore(later.now[start:end])
    return [Region(span, edit.new)]


def _carry_lines(reverter: Reverter, whole: Edit, origins: list[_Origin]) -> list[Region]:
    """The edit is cut into the blocks that came from elsewhere, and the lines between them."""
    later, then = reverter.later, reverter.later.then
    edit, ended_line_above = as_lines(whole, then) or (whole, False)
    regions: list[Region] = []
    done = edit.start

    def revert_up_to(end: int) -> None:
        if done < end:
            regions.extend(reverter.revert(Edit(done, then[done:end], "", Side.LEFT)))

    for origin, block in _blocks(later, edit, origins):
        if edited := _edited(later, block):
            span, text = edited[0], _as_at_origin(origin, *edited[1:])
            revert_up_to(block.start)
            regions.append(Region(span, "", whole_lines=True))
            origin.restore(text)
            done = block.end
    if not regions:
        return []
    revert_up_to(edit.end)
    first = replace(regions[0], restore=edit.new, ended_line_above=ended_line_above)
    return [first, *regions[1:]]


def _blocks(
    later: LaterChanges, edit: Edit, origins: list[_Origin]
) -> Iterator[tuple[_Origin, Span]]:
    """Which origin each part of the edit came from. A move may re-indent, or add a keyword."""
    numbers = rows(later.then, edit.span)
    keys = [line_of(later.then, row).strip() for row in numbers]
    by_last_line: dict[str, list[_Origin]] = {}
    for origin in origins:
        by_last_line.setdefault(origin.lines[origin.body][-1].strip(), []).append(origin)
    floor, start_of = 0, later.then.lines.start
    for end, key in enumerate(keys, 1):
        for origin in by_last_line.get(key, ()):
            wanted = [line.strip() for line in origin.lines[origin.body]]
            if (start := end - len(wanted)) >= floor and all(
                ours.endswith(theirs) or theirs.endswith(ours)
                for ours, theirs in zip(keys[start:end], wanted, strict=True)
            ):
                by_last_line[key].remove(origin)
                yield origin, Span(start_of(numbers[start]), start_of(numbers[start] + end - start))
                floor = end
                break


def _edited(later: LaterChanges, block: Span) -> tuple[Span, list[str], list[str]] | None:
    """Where an edited block is now, with its lines then and now. None unless that is clear."""
    since, now, lines = later.since, later.now, later.now.lines
    touched = since.touching(block)
    if any(one.new and (one.start < block.start or one.end > block.end) for one in touched):
        return None
    start, end = since.covering(block)
    if touched and touched[0].start < block.start and not lines.is_start(start):
        # Its first line was deleted together with the ending before it.
        if start != lines.end(lines.at(start)):
            return None
        start = lines.start(lines.at(start) + 1)
    elif not lines.is_start(start):
        # What precedes it on its line must be typing, and not the line above joined to it.
        start, typed = lines.start(lines.at(start)), start
        point = Span(block.start, block.start)
        if since.touching(point) or since.map_span(point, Side.LEFT).start > start:
            return None
        end = max(end, typed)
    if later.then.lines.is_start(block.end) and not lines.is_start(end) and end < len(now):
        return None
    old = [line_of(later.then, row) for row in rows(later.then, block)]
    numbers = rows(now, Span(start, max(start, end)))
    found = align(old, [line_of(now, row) for row in numbers])
    if not numbers or (len(found) < len(old) and not _only_typed_into(later, block)):
        return None
    # New lines below the block belong to it only if they are indented deeper than its first line.
    last = numbers[found.get(len(old) - 1, -1)]
    below = since.covering(Span(block.end, block.end)).end
    end = past_deeper_lines(now, lines.start(last + 1), below, margin_of(old[0]))
    new = [line_of(now, row) for row in rows(now, Span(start, end))]
    return None if new == old or all(map(is_blank, new)) else (Span(start, end), old, new)


def _only_typed_into(later: LaterChanges, span: Span) -> bool:
    """Whether only the human's typing changed a span, and did not replace all of it."""
    removed = sum(len(edit.old) for edit in later.since.touching(span))
    kept = removed < len(later.then[span.start : span.end].strip())
    return kept and later.authors(span) <= {Author.TYPING}


def _as_at_origin(origin: _Origin, old: list[str], new: list[str]) -> str:
    """The edited lines, given the indentation and line endings that they had before the move."""
    own, ending = origin.lines[origin.body], ending_of(origin.reverter.later.now)
    ending = own[0][len(own[0].rstrip("\r\n")) :] or ending
    pairs = [(a, b) for a, b in zip(old, own, strict=True) if not is_blank(a)]
    margins = {margin_of(ours): margin_of(theirs) for ours, theirs in reversed(pairs)}
    for ours, theirs in pairs:
        # The move may have put a keyword such as `export` in front of a line. It is removed.
        if ours.strip() != theirs.strip() and ours.rstrip().endswith(theirs.strip()):
            margins[ours.rstrip().removesuffix(theirs.strip())] = margin_of(theirs)
    unchanged = {now: own[then] for then, now in align(old, new).items()}

    def converted(index: int, line: str) -> str:
        if index in unchanged:
            return unchanged[index] + ending * (not unchanged[index].endswith(ENDINGS))
        margin = max(filter(line.startswith, margins), key=len, default="")
        return margins.get(margin, "") * (not is_blank(line)) + line.removeprefix(margin) + ending

    body = "".join(converted(index, line) for index, line in enumerate(new))
    body = body if own[-1].endswith(ENDINGS) else body.removesuffix(ending)
    return "".join([*origin.lines[: origin.body.start], body, *origin.lines[origin.body.stop :]])
