"""Moves a definition's declaration from its module's stub to the destination's."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from tephra.imports.project import Project
from tephra.imports.python.existing_imports import without_lines
from tephra.imports.python.import_statement_text import line_around
from tephra.imports.python.moving import Attempt
from tephra.imports.python.program import whole
from tephra.imports.refusals import ImportRefusal
from tephra.imports.resolver import Mending, Move, Piece
from tephra.text.change import Change, Span
from tephra.text.diff import diff
from tephra.text.text import Text


def follow_in_stubs(move: Move, names: Collection[str], mending: Mending) -> None:
    source, destination = (file.with_suffix(".pyi") for file in (move.source, move.destination))
    if move.source == source or move.destination == destination:
        return
    facts = whole(move.after.text(source) or "")
    declared = [one for name in names for one in facts.globals.get(name, []) if not one.alias]
    if not declared:
        return
    # A new stub for an old module would hide the rest of that module from type checkers.
    can_follow = move.after.is_file(destination) or not move.before.is_file(move.destination)
    done = mending.applied_to(move.after)
    both = can_follow and _moved(done, source, destination, names)
    if not both:
        for binding in declared:
            why = f"declares {binding.name}, which has gone to {move.destination.name}"
            mending.leave(source, binding.start, why)
        return
    for file in (source, destination):
        old, new = move.after.text(file), both.text(file) or ""
        if old is None:
            mending.created[file] = new
        else:
            edits = diff(Text.of(old), Text.of(new)).edits
            mending.edits[file] = [(edit.span, edit.new) for edit in edits]


def _moved(
    project: Project, source: Path, destination: Path, names: Collection[str]
) -> Project | None:
    """The project after the same move between the stubs, if that is a plain one."""
    facts = whole(project.text(source) or "")
    found = {facts.statement_at(one.start) for name in names for one in facts.globals.get(name, [])}
    if any(statement.kind not in ("definition", "assignment") for statement in found):
        return None
    spans = sorted(statement.span for statement in found)
    arrived = (project.text(destination) or "").rstrip("\n")
    arrived += "\n\n" if arrived else ""
    pieces = []
    for span in (line_around(facts.text, one) for one in spans):
        pieces.append(Piece(span, Span(len(arrived), len(arrived) + span.end - span.start)))
        arrived += facts.text[span.start : span.end].rstrip("\n") + "\n"
    remaining = str(Text.of(facts.text).apply(Change.of(without_lines(facts.text, spans))))
    after = project.with_texts({source: remaining, destination: arrived})
    try:
        attempt = Attempt(Move(project, after, source, destination, pieces), defer=False)
        attempt.run()
    except ImportRefusal:
        return None
    return attempt.mending.applied_to(after)
