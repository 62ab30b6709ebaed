"""The clipboard: a session's private slots, and the `@` slots that the hub shares."""

from __future__ import annotations

from collections.abc import Container, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path

from tephra.engine.history.operation import Operation
from tephra.engine.refusals import EmptySlot, OverLimit
from tephra.imports.call_resolvers import Taken
from tephra.text.clip import Clip

DEFAULT_SLOT = "default"
MAX_SLOT_BYTES = 256 * 2**20


@dataclass(frozen=True, slots=True)
class Slot:
    clip: Clip
    source: Path
    start_line: int
    end_line: int
    # The tool that filled it.
    tool: str
    # Filled unasked, to hand back removed text. Such slots give way when room is short.
    automatic: bool = False
    time: datetime = field(default_factory=partial(datetime.now, UTC))
    filled_by: Operation | None = None
    # The source file's whole text when the slot was filled, for a paste with imports. It shares
    # memory with that text.
    origin: Taken | None = field(default=None, compare=False)
    # The name by which it was taken, for labels.
    symbol: str | None = field(default=None, compare=False)


def is_shared(name: str) -> bool:
    return name.startswith("@")


def refuse_overflow(size: int) -> None:
    if size > MAX_SLOT_BYTES:
        raise OverLimit("slots", size, MAX_SLOT_BYTES)


class SharedSlots:
    """The `@` slots. A session sees one only if its roots hold the slot's source file.

    That lets two projects use the same slot name.
    """

    def __init__(self) -> None:
        self._slots: dict[str, list[Slot]] = {}

    def visible(self, reach: Container[Path]) -> dict[str, Slot]:
        return {
            name: slot
            for name, slots in self._slots.items()
            for slot in slots
            if slot.source in reach
        }

    def size_with(self, new: Mapping[str, Slot], reach: Container[Path]) -> int:
        kept = [
            slot
            for name, slots in self._slots.items()
            for slot in slots
            if name not in new or slot.source not in reach
        ]
        return sum(slot.clip.size for slot in (*kept, *new.values()))

    def put(self, name: str, slot: Slot, reach: Container[Path]) -> None:
        others = [old for old in self._slots.get(name, ()) if old.source not in reach]
        self._slots[name] = [*(old for old in others if old.source != slot.source), slot]


@dataclass
class _Tally:
    """The bytes in a session's private slots."""

    size: int = 0


class Slots:
    """The slots that one session can reach."""

    def __init__(self, shared: SharedSlots, reach: Container[Path], *, restarted: bool) -> None:
        self.private: dict[str, Slot] = {}
        self._used = _Tally()
        self._shared = shared
        self._reach = reach
        self.hub_restarted = restarted
        self._numbers = count(1)

    def within(self, reach: Container[Path]) -> Slots:
        """The very same private slots, beside the shared ones that other roots can see."""
        other = copy(self)
        other._reach = reach
        return other

    def all(self) -> dict[str, Slot]:
        return self.private | self._shared.visible(self._reach)

    def get(self, name: str) -> Slot:
        slots = self._shared.visible(self._reach) if is_shared(name) else self.private
        if name not in slots:
            raise EmptySlot(name, list(self.all()), self.hub_restarted)
        return slots[name]

    def unused_name(self, prefix: str) -> str:
        return next(name for n in self._numbers if (name := f"{prefix}-{n}") not in self.private)

    def require_room(self, new: Mapping[str, Slot]) -> None:
        if shared := {name: slot for name, slot in new.items() if is_shared(name)}:
            refuse_overflow(self._shared.size_with(shared, self._reach))
        added = sum(slot.clip.size for name, slot in new.items() if not is_shared(name))
        if self._used.size + added > MAX_SLOT_BYTES:
            kept = [s for name, s in self.private.items() if name not in new and not s.automatic]
            refuse_overflow(added + sum(slot.clip.size for slot in kept))

    def fill(self, new: Mapping[str, Slot], by: Operation | None = None) -> None:
        for name, given in new.items():
            slot = replace(given, filled_by=by) if by else given
            if is_shared(name):
                self._shared.put(name, slot, self._reach)
            else:
                self._drop(name)
                self.private[name] = slot
                self._used.size += slot.clip.size
        if self._used.size > MAX_SLOT_BYTES:
            for name in [name for name, slot in self.private.items() if slot.automatic]:
                if self._used.size > MAX_SLOT_BYTES and name not in new:
                    self._drop(name)

    def restore(self, slots: Mapping[str, Slot]) -> None:
        """Take over an earlier session's slots, so that no empty slot is blamed on a restart."""
        self.hub_restarted = False
        self.fill(slots)

    def _drop(self, name: str) -> None:
        if old := self.private.pop(name, None):
            self._used.size -= old.clip.size
