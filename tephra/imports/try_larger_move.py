"""Builds a trial move with more definitions, to see whether that avoids a refusal."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from tephra.imports.resolver import Move, Piece
from tephra.text.change import Span


def along(move: Move, spans: Iterable[Span]) -> Move:
    """The move with these whole lines of the source as well, all in the source's order."""
    source = move.before.text(move.source) or ""
    destination = move.after.text(move.destination) or ""
    start = min(piece.placed.start for piece in move.pieces)
    end = max(piece.placed.end for piece in move.pieces)
    arrived, remaining, kept = destination[:start], "", 0
    pieces = []
    for taken in sorted({*spans, *(piece.taken for piece in move.pieces)}):
        text = source[taken.start : taken.end]
        pieces.append(Piece(taken, Span(len(arrived), len(arrived) + len(text))))
        arrived += text + "\n"
        remaining += source[kept : taken.start]
        kept = taken.end
    texts = {move.source: remaining + source[kept:], move.destination: arrived + destination[end:]}
    return replace(move, after=move.after.with_texts(texts), pieces=pieces)
