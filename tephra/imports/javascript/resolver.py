"""The JavaScript resolver's entry points, and the checks that they share."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from tephra.imports.cycle_check import Failure
from tephra.imports.javascript.cycles import new_failure
from tephra.imports.javascript.facts import within
from tephra.imports.javascript.import_style import Habits
from tephra.imports.javascript.moving import Moving
from tephra.imports.javascript.must_move_along import companions, symbols
from tephra.imports.javascript.pasting import pasted
from tephra.imports.javascript.program import Program
from tephra.imports.javascript.reading import read
from tephra.imports.javascript.renaming import Renaming
from tephra.imports.javascript.specifier_lookup import SUFFIXES
from tephra.imports.refusals import (
    ImportCycle,
    ImportRefusal,
    OutOfOrder,
    TooHardToParse,
    Unmendable,
)
from tephra.imports.resolver import Mending, Move, Paste, Rename
from tephra.imports.try_larger_move import along


class JavaScript:
    suffixes = SUFFIXES

    def move(self, move: Move) -> Mending:
        before = Program(move.before)
        _check_parses(before, move.source, move.destination)
        if all(_is_ambient(before, path) for path in (move.source, move.destination)):
            return Mending()
        mending = Moving(move, before).plan()
        if failure := _load_failure(before, move, mending):
            raise _cycle(failure, _way_out(before, move, failure))
        return _with_settings(before, mending)

    def paste(self, paste: Paste) -> Mending:
        before = Program(paste.before)
        _check_parses(before, paste.destination)
        mending = pasted(paste, before)
        if failure := _load_failure(before, paste, mending):
            raise _cycle(failure, ())
        return _with_settings(before, mending)

    def rename(self, rename: Rename) -> Mending:
        before = Program(rename.before)
        return _with_settings(before, Renaming(rename, before).plan())

    def unresolved(self, move: Move) -> Sequence[str]:
        old = read(move.before.text(move.source) or "", move.source.suffix)
        source, destination = (
            read(move.after.text(path) or "", path.suffix)
            for path in (move.source, move.destination)
        )
        placed = [piece.placed for piece in move.pieces]
        arrived = [one for one in destination.references if within(one.span, placed)]
        names = [
            one.name
            for module, references in ((destination, arrived), (source, source.references))
            for one in references
            if old.binds(one.name, one.meaning) and not (module.binds(one.name) or one.documentary)
        ]
        return list(dict.fromkeys(names))


def _check_parses(program: Program, *paths: Path) -> None:
    for path in paths:
        module = program.module(path)
        if module.beyond_parser:
            raise TooHardToParse(path, module.beyond_parser)
        if module.error is not None:
            raise Unmendable(path, f"does not parse at line {module.line(module.error)}")


def _is_ambient(program: Program, path: Path) -> bool:
    """Whether the file is a `.d.ts` with no import or export, whose declarations are global."""
    return path.name.endswith(".d.ts") and not program.module(path).has_esm_syntax


def _with_settings(program: Program, mending: Mending) -> Mending:
    for file in sorted(program.settings.unreadable):
        if any(file.parent in path.parents for path in mending.edits):
            mending.leave(file, 0, "is not JSON, so imports that depend on it were not followed")
    return mending


def _load_failure(before: Program, call: Move | Paste, mending: Mending) -> Failure | None:
    """The load failure that a new cycle causes, if any.

    A failure within one file is not returned: it is refused here, or added to `left`.
    """
    after = Program(mending.applied_to(call.after))
    failure = new_failure(before, after, call.source, call.destination, sorted(mending.edits))
    if not failure or len(set(failure.chain)) > 1:
        return failure
    path, name = Path(failure.read.module), failure.read.name
    if isinstance(call, Move) and _is_used_early(call, name):
        raise OutOfOrder(name)
    if failure.read.certain:
        raise Unmendable(path, f"would use {name} above its definition; choose another place")
    mending.leave(path, 0, f"may use {name} above its definition")
    return None


def _is_used_early(move: Move, name: str) -> bool:
    """Whether the name is declared in a moved piece, and the pieces are not in source order."""
    old = read(move.before.text(move.source) or "", move.source.suffix)
    taken = [piece.taken for piece in move.pieces]
    moved = any(within(one.statement, taken) for one in old.declared.get(name, ()))
    return moved and taken != sorted(taken)


def _cycle(failure: Failure, also_move: Sequence[str]) -> ImportCycle:
    name = failure.read.name.removeprefix("exports.")
    return ImportCycle(name, [Path(one) for one in failure.chain], also_move)


def _way_out(before: Program, move: Move, failure: Failure) -> list[str]:
    """The symbols that break the cycle if they move too.

    It tries the name that was read too early, and then all that the moved code needs.
    """
    old, taken = before.module(move.source), [piece.taken for piece in move.pieces]
    commonjs = Habits(before, move.source, []).commonjs
    for names in ([failure.read.name.removeprefix("exports.")], None):
        statements = companions(old, taken, commonjs, names)
        if also_move := symbols(old, statements):
            trial = along(move, statements)
            try:
                if not _load_failure(before, trial, Moving(trial, before).plan()):
                    return also_move
            except ImportRefusal:
                continue
    return []
