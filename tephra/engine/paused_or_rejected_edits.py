"""Lists the edits that the human or an editor blocked, but not those that the agent got wrong."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Enum, auto
from pathlib import Path

from tephra.engine.refusals import NotApproved, Paused, ReviewerAway
from tephra.errors import Refusal
from tephra.workspace.refusals import Suspended

_KEPT = 200


class Reason(Enum):
    PAUSED = auto()
    REJECTED = auto()
    TIMED_OUT = auto()
    EDITOR_AWAY = auto()
    SUSPENDED = auto()
    # The human accepted it, and then it failed.
    NOT_LANDED = auto()

    @classmethod
    def of(cls, refusal: Refusal, *, accepted: bool) -> "Reason | None":
        match refusal:
            case NotApproved(waited):
                return cls.REJECTED if waited is None else cls.TIMED_OUT
            case _ if accepted:
                return cls.NOT_LANDED
            case Paused():
                return cls.PAUSED
            case ReviewerAway(suspended=False):
                return cls.EDITOR_AWAY
            case ReviewerAway() | Suspended():
                return cls.SUSPENDED
        return None


@dataclass(frozen=True)
class BlockedEdit:
    agent: str
    # What it would have done, in the present tense.
    label: str
    paths: Sequence[Path]
    reason: Reason
    time: datetime = field(default_factory=lambda: datetime.now(UTC))


class BlockedEditLog:
    def __init__(self) -> None:
        self.newest_first: deque[BlockedEdit] = deque(maxlen=_KEPT)
        # The refusal may hold whole files, so it is passed to these listeners but never stored.
        self.listeners: list[Callable[[BlockedEdit, Refusal], None]] = []

    def add(self, edit: BlockedEdit, refusal: Refusal) -> None:
        self.newest_first.appendleft(edit)
        for listener in self.listeners:
            listener(edit, refusal)
