"""What an operation wants done: text changes and file operations, as one inert value."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from tephra.engine.history.operation import EditId, Kind, Operation, Role
from tephra.engine.notes import Note
from tephra.engine.slots import Slot
from tephra.engine.transaction.file_view import View
from tephra.engine.transaction.file_views import Views
from tephra.text.change import Change
from tephra.text.timeline import Step
from tephra.workspace.file_operations import FileOperation
from tephra.workspace.write_buffer_or_disk import Write

Facts = TypeVar("Facts", covariant=True)


@dataclass(frozen=True)
class TextChange:
    view: View
    # Against the view's present text.
    change: Change
    role: Role = Role.OTHER
    # As in `Write`.
    reverts: int | None = None
    unmake: Sequence[Path] | None = None
    # As in `Step`.
    pieces: tuple[Step, ...] = ()

    def write(self) -> Write:
        return Write(self.view.snapshot, self.change, self.reverts, self.unmake)


@dataclass(frozen=True)
class Plan(Generic[Facts]):
    kind: Kind
    # What the summary and the reply are made from. Each operation has a type of its own.
    facts: Facts
    # At most one for each file, destinations before sources. They precede the file operations.
    changes: Sequence[TextChange] = ()
    operations: Sequence[FileOperation] = ()
    # The file operations rely on what comes before them, so each is checked as its turn comes.
    in_turn: bool = False
    slots: Mapping[str, Slot] = field(default_factory=dict)
    notes: Sequence[Note] = ()
    undoes: Sequence[Operation] = ()
    # Set instead of `undoes` if some operation is not undone in full. It has the edits to undo.
    undoes_in_part: Mapping[Operation, frozenset[EditId]] = field(default_factory=dict)
    # As in `Operation`.
    partial: bool = False
    # For a paste: the operation that filled its slots, if one filled them all.
    fed_by: Operation | None = None
    # It takes every occurrence of some text, or undoes several operations in turn, so it may have
    # far more places than the call names.
    sweeping: bool = False

    @property
    def writes(self) -> list[Write]:
        """The writes, built from the views' newest snapshots, which may change during a review."""
        return [write for one in self.changes if (write := one.write()).has_effect]


# It runs in a thread and changes nothing. It runs again whenever one of its files has changed.
Planner = Callable[[Views], Plan[Facts]]
