"""What the workspace needs of an editor and its buffers. The LSP endpoint provides it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple
from weakref import ref

from tephra.text.change import Change
from tephra.text.text import Text
from tephra.text.timeline import Step
from tephra.workspace.encoded_content import Content
from tephra.workspace.refusals import Suspended


@dataclass(frozen=True)
class Settings:
    save: Literal["clean", "always", "never"] = "clean"
    follow: bool = False
    review: bool = False


class Proposal(NamedTuple):
    """One file's part of an edit that awaits review."""

    path: Path
    text: Text
    change: Change


@dataclass(eq=False)
class Review:
    """An edit that is put to the human."""

    agent: str
    summary: str
    label: str
    proposals: Sequence[Proposal]
    # In seconds since the epoch.
    deadline: float
    # Why it is over, for the editors that are still showing it then.
    ending: Literal["answered", "timeout", "withdrawn"] = "withdrawn"


class Landing(NamedTuple):
    """An edit that has been made, and the text just after it."""

    step: Step
    text: Text


class Editor(ABC):
    def __init__(self) -> None:
        self.name = "editor"
        self.folders: list[Path] = []
        self.settings = Settings()
        self.paused = False
        self.has_plugin = False
        # Whether unsaved text comes back when the editor does, as after VS Code's Reload Window.
        self.restores_unsaved = False
        # Whether its handshake is over, so that it can be asked things.
        self.initialized = False

    @property
    def suspended(self) -> bool:
        """Whether it is stopped, as by Ctrl-Z, and so can take no edit and answer nothing."""
        return False

    def follow_links(self) -> None:  # noqa: B027
        """Tie each buffer that was opened through a symlink to the link's present target."""

    def can_rename(self, *, unsaved: bool) -> bool:
        """Whether `rename` is worth asking for, if the file is open with or without changes."""
        return False

    async def rename(self, old: Path, new: Path) -> bool:
        """Rename a file or folder on disk, and its buffers with it. False if nothing was moved."""
        return False

    @abstractmethod
    def warn_disk_changed(self, file: str) -> None:
        """Tell the human, without waiting, that a file changed beneath its unsaved buffer."""

    @abstractmethod
    async def review(self, review: Review) -> bool | None:
        """Ask the human. None if the editor leaves first. The caller cancels this in the end."""


class Comparison(NamedTuple):
    """Whether a buffer's text was what its file held. It keeps neither in memory."""

    text: ref[Text]
    content: ref[Content]
    same: bool


class Buffer(ABC):
    """A file open in an editor."""

    def __init__(self, editor: Editor, path: Path, text: Text) -> None:
        self.editor = editor
        self.path = path
        self.text = text
        # False once `text` may differ from what the editor holds. It is then never used.
        self.in_step = True
        # Whether the present text is unsaved, if a plugin or the disk has told us.
        self.reported_unsaved: bool | None = None
        # This buffer's text when it last equalled the disk.
        self.clean_text: Text | None = None
        # A hash of the disk's bytes when this buffer was last loaded from it or saved to it.
        self.disk_mark: int | None = None
        # The `disk_mark` of the outside change that the human has already been warned of.
        self.warned_mark: int | None = None
        # The file's size and times, and its content then. It spares each keystroke a read.
        self.last_read: tuple[object, Content | None] = None, None
        self.last_comparison: Comparison | None = None

    @property
    def unsaved(self) -> bool:
        """LSP has no flag for this. Unless a plugin reports it, a doubtful buffer is unsaved."""
        if self.reported_unsaved is not None:
            return self.reported_unsaved
        return self.clean_text is not self.text or not self.in_step

    def refuse_if_suspended(self, file: str) -> None:
        """Unsaved text can be edited neither in a stopped editor nor beneath it."""
        if self.unsaved and self.editor.suspended:
            raise Suspended(file, self.editor.name)

    @abstractmethod
    async def attempt(
        self, change: Change, reverts: int | None, deadline: float, late: Callable[[Landing], None]
    ) -> Landing | None:
        """Try once to make `change`, which is against `text`, and record it in the document.

        None means that the human typed first and this attempt can no longer land. After
        `EditNotShown`, `late` is called should the edit land after all.
        """

    @abstractmethod
    async def prepare(self, *, stale: bool) -> bool:
        """Before editing a clean buffer: reload it if `stale`. False asks for a disk edit."""

    @abstractmethod
    async def save(self, text: Text | None) -> bool:
        """Save with no formatter; if `text` is given, only while the buffer holds just that."""

    @abstractmethod
    def disk_written(self) -> None:
        """Tephra has changed this clean buffer's file by another route."""

    @abstractmethod
    def found_clean(self) -> None:
        """This buffer's present text has been seen to equal the disk."""
