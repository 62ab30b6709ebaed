"""Gives pasted code the imports that it had at its source."""

from __future__ import annotations

from tephra.imports.python import side_effects, unmendable_moves, unmended_references
from tephra.imports.python.cycles import find_cycle
from tephra.imports.python.destination_imports import Needs
from tephra.imports.python.file_edits import Draft
from tephra.imports.python.import_style import Habits
from tephra.imports.python.program import Program, parsed
from tephra.imports.refusals import ImportCycle
from tephra.imports.resolver import Mending, Paste


def mend_paste(paste: Paste) -> Mending:
    try:
        return _attempt(paste, defer=False)
    except ImportCycle:
        return _attempt(paste, defer=True)


def _attempt(paste: Paste, *, defer: bool) -> Mending:
    source, destination, taken = paste.source, paste.destination, [paste.piece.taken]
    before, after = (Program(one, (source, destination)) for one in (paste.before, paste.after))
    home = parsed(source, paste.source_text, "did not parse when the slot was filled,")
    facts = parsed(destination, after.text(destination), "would not parse")
    models = [(destination, facts), (source, home)]
    habits = Habits(after, destination, models, [top for one in models for top in after.tops(*one)])
    draft, mending = Draft(destination, facts, habits, [paste.piece.placed]), Mending()
    if source != destination:
        unmendable_moves.refuse_copying(home, taken)
    Needs(before, source, home, taken, draft, mending, defer).supply()
    unmendable_moves.check_order(draft, (), mending)
    unmended_references.note_ties(after, source, draft, mending)
    unmended_references.note_outer_names(home, taken, draft, mending)
    side_effects.note_search_path(home, taken, draft, mending)
    draft.write_to(mending)
    done = Program(mending.applied_to(paste.after), (source, destination))
    if cycle := find_cycle(before, done, [destination], {}):
        raise cycle
    return mending
