"""Edits a list between braces, and keeps its layout and comments."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tephra.text.change import Span

_UP_TO_COMMA = re.compile(r"(?:\s|//.*|/\*(?s:.*?)\*/)*+,")


@dataclass
class _Entry:
    # The text between the entry and the line or comma before it.
    lead: str
    text: str
    # `pause` is the text before the entry's comma, and `trail` is the rest of the line after it.
    pause: str = ""
    trail: str = ""


def edited(
    text: str,
    braces: Span,
    items: Sequence[Span],
    dropped: Collection[Span],
    added: Sequence[str],
    sort: bool,
) -> str:
    """The braces and their content. With `sort`, a list that is in order stays so."""
    entries, trailing_comma, tail = _entries(text, braces, items)
    first = _space(entries[0].lead) if entries else " "
    later = _space(entries[-1].lead) if len(entries) > 1 or "\n" in first else " "
    sort = sort and in_order([entry.text for entry in entries])
    kept: list[_Entry] = []
    opening = None
    for item, entry in zip(items, entries, strict=True):
        if opening is not None and "\n" not in entry.lead:
            entry.lead = opening
        opens = item in dropped and (not kept or "\n" in entry.lead)
        opening = _space(entry.lead) if opens else None
        if item not in dropped:
            kept.append(entry)
    for new in added:
        index = sum(order(entry.text) <= order(new) for entry in kept) if sort else len(kept)
        if index == 0 and kept and "\n" not in kept[0].lead:
            kept[0].lead = later
        kept.insert(index, _Entry(later if index else first, new))
    parts = [
        entry.lead + entry.text + (f"{entry.pause}," if comma else "") + entry.trail
        for entry in kept
        for comma in [trailing_comma or entry is not kept[-1]]
    ]
    return "{" + "".join(parts) + (tail if entries or "\n" in tail else " ") + "}"


def order(entry: str) -> str:
    return entry.removeprefix("type ").lower()


def in_order(entries: Sequence[str]) -> bool:
    return list(entries) == sorted(entries, key=order)


def _entries(text: str, braces: Span, items: Sequence[Span]) -> tuple[list[_Entry], bool, str]:
    """The entries, whether the last has a comma, and what follows it."""
    ends = [item.start for item in items] + [braces.end - 1]
    entries, comma, rest = [], None, text[braces.start + 1 : ends[0]]
    for item, end in zip(items, ends[1:], strict=True):
        entry = _Entry(rest, text[item.start : item.end])
        comma = _UP_TO_COMMA.match(text, item.end, end)
        entry.pause = comma[0][:-1] if comma else ""
        rest = text[comma.end() if comma else item.end : end]
        if (line_end := rest.find("\n")) >= 0:
            entry.trail, rest = rest[:line_end], rest[line_end:]
        entries.append(entry)
    return entries, bool(comma), rest


def _space(lead: str) -> str:
    """A lead without its comments and blank lines."""
    _, newline, last = lead.rpartition("\n")
    return newline + last[: len(last) - len(last.lstrip())]
