"""Notices moved text that is now in neither file, or in both.

A move between files is two edits. An editor's own undo knows only one of them, and so does closing
a buffer without saving it. A warning stands until the text is in one place again, or the human
dismisses it. If the same thing happens again afterwards, that is a new warning.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from tephra.engine.history.current_places import FileHistory
from tephra.engine.history.find_text_transfers import Transfer, may_transfer, transfer_of
from tephra.engine.history.log import History
from tephra.engine.history.move_half_status import MoveHalf
from tephra.engine.history.operation import Operation, Part
from tephra.errors import Refusal
from tephra.text.change import Change
from tephra.workspace.snapshot import FileRef
from tephra.workspace.threads import blocking
from tephra.workspace.workspace import Workspace
from tephra.workspace.write_buffer_or_disk import Written

RECENT_MOVES = 20
# Changes are gathered for this long, so that a burst of them costs one check.
_GATHER_SECONDS = 0.1
# After a slow check the next one waits longer, so that steady typing cannot keep the hub busy.
_REST_FACTOR, _MAX_REST_SECONDS = 4, 5
_KEYSTROKE_LENGTH = 2


@dataclass(eq=False)
class MoveWarning:
    # The move, or a paste of the cut text.
    operation: Operation
    transfer: Transfer
    kind: Literal["lost", "doubled"]
    departure: Part
    arrival: Part
    # The line of the warning, in the file of `part`.
    line: int
    # The longest line of the moved text.
    sample: str
    # The human has since inserted or removed the `sample` line, as an editor's redo does.
    outdated: bool = False
    dismissed: bool = False
    # Some editor has put it to its human as a question.
    asked: bool = False

    @property
    def op(self) -> int:
        return _number(self.operation)

    @property
    def part(self) -> Part:
        """The part whose file would be changed by repairing the move."""
        return self.departure if self.kind == "lost" else self.arrival

    @property
    def paths(self) -> list[Path]:
        return [part.path for part in (*self.transfer.departures, *self.transfer.arrivals)]


class LostMoves:
    def __init__(self, workspace: Workspace, history: History) -> None:
        self._workspace = workspace
        self._history = history
        # Each is called when the warnings have been checked, or one is dismissed.
        self.listeners: list[Callable[[], None]] = []
        self._warnings: dict[int, MoveWarning] = {}
        # Recent warnings that an undo ended. They are remembered because a redo brings the problem
        # back.
        self._undone: dict[int, MoveWarning] = {}
        # By the `rev` of a recent part in an unsaved buffer: a hash of what the disk held.
        self._disk_marks: dict[int, int] = {}
        self._suspect_paths: set[Path] = set()
        self._checking: asyncio.Task[None] | None = None

    @property
    def warnings(self) -> list[MoveWarning]:
        """Oldest first."""
        return [one for one in self._warnings.values() if not one.dismissed]

    def dismiss(self, warning: MoveWarning) -> None:
        warning.dismissed = True
        self.announce()

    def announce(self) -> None:
        for listener in self.listeners:
            listener()

    def note(self, operation: Operation, written: Sequence[Written]) -> None:
        for one in written if may_transfer(operation) else ():
            if not one.saved:
                self._disk_marks[one.step.rev] = hash(one.write.snapshot.content.data)
            if len(self._disk_marks) > 2 * RECENT_MOVES:
                del self._disk_marks[next(iter(self._disk_marks))]
        if operation.is_undo and operation.has_first_effect:
            # A redo brings back whatever its undo had put right.
            self.suspect(operation.all_paths)
        elif warned := {path for warning in self.warnings for path in warning.paths}:
            self.suspect(warned.intersection(operation.all_paths))

    def typed(self, path: Path, change: Change) -> None:
        """A plain keystroke takes no move back, so it costs no check."""
        texts = [edit.old + edit.new for edit in change.edits]
        if any(len(text) > _KEYSTROKE_LENGTH or "\n" in text for text in texts):
            self.suspect([path])
            # A redo and the next undo may both come before the check.
            for one in self._warnings.values():
                if one.sample and path in one.paths and any(one.sample in text for text in texts):
                    one.outdated = True

    def suspect(self, paths: Iterable[Path]) -> None:
        """Soon, check the recent moves that involve these files."""
        self._suspect_paths.update(paths)
        if self._suspect_paths and (self._checking is None or self._checking.done()):
            self._checking = asyncio.create_task(self._check_suspects())

    async def _check_suspects(self) -> None:
        clock, took = asyncio.get_running_loop().time, 0.0
        while self._suspect_paths:
            await asyncio.sleep(_GATHER_SECONDS + min(_REST_FACTOR * took, _MAX_REST_SECONDS))
            paths, self._suspect_paths, began = self._suspect_paths, set(), clock()
            if moves := self._moves_involving(paths):
                for operation in moves:
                    await self.check(operation)
                self.announce()
            took = clock() - began

    def _moves_involving(self, paths: set[Path]) -> list[Operation]:
        """One operation for each move in these files that is recent or has a warning.

        The oldest comes first.
        """

        def involved(one: Operation) -> bool:
            if not may_transfer(one):
                return False
            return not paths.isdisjoint([*one.all_paths, *(one.first.fed_by or one).all_paths])

        warned = [one for one in self._warnings.values() if not paths.isdisjoint(one.paths)]
        recent = self._history.recent(RECENT_MOVES, involved)
        moves = [*(one.operation for one in warned), *reversed(recent)]
        return list({_number(one): one for one in moves}.values())

    async def check(self, operation: Operation) -> MoveWarning | None:
        """Bring the warning about this move up to date."""
        while True:
            transfer = transfer_of(self._history, operation)
            found = await self._judge(operation, transfer) if transfer else None
            if transfer_of(self._history, operation) == transfer:
                break
        known = self._warnings.get(number := _number(operation))
        same = found and known and (known.kind, known.transfer) == (found.kind, found.transfer)
        if found and known and same and not known.outdated:
            known.departure, known.arrival, known.line = found.departure, found.arrival, found.line
            return known
        self._warnings.pop(number, None)
        if known and known.transfer != transfer:
            self._undone[number] = known
            if len(self._undone) > RECENT_MOVES:
                del self._undone[next(iter(self._undone))]
        elif number in self._undone and self._undone[number].transfer == transfer:
            del self._undone[number]
        if found:
            self._warnings[number] = found
        return found

    async def _judge(self, operation: Operation, transfer: Transfer) -> MoveWarning | None:
        departures = {one: await self._text(one, arrived=False) for one in transfer.departures}
        arrivals = {one: await self._text(one, arrived=True) for one in transfer.arrivals}

        known = self._warnings.get(number := _number(operation)) or self._undone.get(number)
        # Later edits can hide that the human took a half back. If there was a warning already, the
        # file's text is used to tell whether that warning still applies.
        was = known.kind if known and known.transfer == transfer else None

        def is_gone(text: MoveHalf | None) -> bool:
            return bool(text and (text.taken_back or (was == "lost" and not text.present)))

        def is_back(text: MoveHalf | None) -> bool:
            return bool(text and (text.taken_back or (was == "doubled" and text.retyped)))

        def judge() -> MoveWarning | None:
            warning = partial(MoveWarning, operation, transfer)
            if all(map(is_gone, arrivals.values())):
                for part, text in departures.items():
                    if text and not (text.taken_back or text.retyped):
                        return warning("lost", part, transfer.arrivals[0], text.line, text.sample)
            elif back := [part for part, text in departures.items() if is_back(text)]:
                for part, text in arrivals.items():
                    if text and text.present and not text.taken_back:
                        return warning("doubled", back[0], part, text.line, text.sample)
            return None

        return await blocking(judge)

    async def _text(self, part: Part, *, arrived: bool) -> MoveHalf | None:
        """What became of this half of the move, or None if that cannot be determined."""
        discarded = False
        with suppress(Refusal):
            now = await self._workspace.snapshot(FileRef(part.path, part.path.name))
            same_disk = hash(now.content.data) == self._disk_marks.get(part.rev)
            discarded = same_disk and now.text.same_lines(now.content.text)
            if arrived and not (now.exists or discarded):
                # Another program may have renamed it, with the text in it.
                return None
        history = FileHistory.of(part)
        return MoveHalf(history, part.rev, arrived, discarded) if history else None


def _number(operation: Operation) -> int:
    """The key of a warning. A move shares it with its undos, and a cut with all its pastes."""
    return (operation.first.fed_by or operation.first).id
