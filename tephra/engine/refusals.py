"""Why the engine refuses a call. `tools.wording.refusals` words each one.

Refusals that carry some of a file's text are defined beside the code that raises them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tephra.errors import Refusal
from tephra.imports.refusals import ImportRefusal
from tephra.workspace.roots import Roots


class ReadOnlySession(Refusal):
    pass


class HubStopping(Refusal):
    pass


@dataclass
class Paused(Refusal):
    editor: str


@dataclass
class NotApproved(Refusal):
    # How long the human was silent. None if they declined.
    waited: float | None


@dataclass
class ReviewerAway(Refusal):
    """The editor that reviews edits is suspended, or else has left."""

    editor: str
    suspended: bool


@dataclass
class OverLimit(Refusal):
    what: Literal["slots", "paste", "replacements", "search", "find"]
    amount: int
    limit: int


@dataclass
class EmptySlot(Refusal):
    name: str
    filled: Sequence[str]
    hub_restarted: bool


@dataclass
class SlotUsedTwice(Refusal):
    name: str
    uses: int


@dataclass
class BreaksImports(Refusal):
    reason: ImportRefusal
    # For naming the reason's paths.
    roots: Roots


@dataclass
class MtimeMismatch(Refusal):
    file: str
    # None if the file is not on disk.
    modified: float | None


@dataclass
class TypedSinceRead(Refusal):
    file: str


@dataclass
class HoldsGit(Refusal):
    folder: str
    git: str


@dataclass
class IsRoot(Refusal):
    root: Path


@dataclass
class WrongEntry(Refusal):
    name: str
    problem: Literal["is_folder", "not_folder", "not_empty", "into_itself"]


@dataclass
class LacksBom(Refusal):
    file: str
    encoding: str


@dataclass
class NotInEncoding(Refusal):
    file: str
    encoding: str
    forced: bool


@dataclass
class CannotEncode(Refusal):
    file: str
    encoding: str
    character: str
    line: int


@dataclass
class CannotUndo(Refusal):
    op: int | None
    why: Literal[
        "none_left",
        "unknown",
        "not_yours",
        "undone",
        "no_change",
        "partial",
        "unconfirmed",
        "too_old",
    ]


@dataclass
class NoSuchChange(Refusal):
    run: int | None
    what: Literal["any_run", "run", "pending", "file", "hunk"]


@dataclass
class TooOldToShow(Refusal):
    op: int


class NoPasteToUndo(Refusal):
    pass


@dataclass
class FileMovedOn(Refusal):
    """A later operation deleted, replaced or renamed the file that an undo needs."""

    op: int
    file: str


@dataclass
class FileReplaced(Refusal):
    """Another program has put unrelated text under the name that a rename gave."""

    op: int
    file: str
