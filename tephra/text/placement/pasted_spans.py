"""Finds pasted text in the change that was built from it."""

from __future__ import annotations

from collections.abc import Sequence

from tephra.text.change import Change, Span


def placed_spans(change: Change, texts: Sequence[str]) -> list[Span | None]:
    """Where each of `texts`, which `change` inserts in this order, stands afterwards.

    On the way in, a text may have lost blank lines at its ends and taken other line endings.
    """
    spans: list[Span | None] = []
    inserted = [(edit.new, span.start) for edit, span in change.placed()]
    index, position = 0, 0
    for text in texts:
        spans.append(None)
        for ahead in range(index, len(inserted)):
            new, start = inserted[ahead]
            if found := _find_lines(new, text, position if ahead == index else 0):
                spans[-1] = Span(start + found.start, start + found.end)
                index, position = ahead, found.end
                break
    return spans


def _find_lines(within: str, text: str, start: int) -> Span | None:
    plain = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
    margin = plain[: len(plain) - len(plain.lstrip())].rpartition("\n")[2]
    core = margin + plain.strip()
    for form in (plain, core):
        for wanted in (text, *(form.replace("\n", ending) for ending in ("\n", "\r\n", "\r"))):
            if (found := within.find(wanted, start)) >= 0:
                return Span(found, found + len(wanted))
    return None
