"""One agent's connection, or the human acting through an editor or a terminal."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
from uuid import uuid4

from tephra.engine.history.run_grouping import CurrentRun
from tephra.engine.parallel_calls import CallsInFlight
from tephra.engine.slots import SharedSlots, Slots
from tephra.engine.stale_line_guard import Guard
from tephra.workspace.roots import Roots, real_path
from tephra.workspace.snapshot import MAX_FILE_SIZE, FileRef
from tephra.workspace.trash import Trash

# The human only ever makes a file by redoing its creation.
_HUMAN_UMASK = 0o022


@dataclass(frozen=True, kw_only=True)
class SessionOptions:
    """All that a session takes from its relay. Nothing comes from the hub's own environment."""

    cwd: Path
    home: Path
    umask: int
    roots: tuple[Path, ...] = ()
    tools: tuple[str, ...] = ("core",)
    name: str | None = None
    read_only: bool = False
    max_file_size: int = MAX_FILE_SIZE
    # These folders are not roots, but the agent may add roots beneath them.
    allow_roots: tuple[Path, ...] = ()
    journal: Path | None = None
    instructions: Path | None = None
    # The relay's $XDG_DATA_HOME, which holds its trash.
    data_home: Path | None = None
    # With a journal: a random name for the relay, by which the next hub finds its session.
    relay: str | None = None
    # The relay's earlier hub went away, and with it any slots that no journal kept.
    restarted: bool = False
    # The agent read a file before that restart, so it may rely on text that this hub never showed
    # it.
    has_read: bool = True
    # The highest `op` that earlier hubs gave the relay's agent.
    last_op: int = 0
    # The key under which the hub keeps the session, for later connections to go on with.
    lasting: str | None = None

    def effective_roots(self) -> tuple[Path, ...]:
        """Some clients start servers in / or the home folder, which nobody means as a root."""
        cwd = real_path(self.cwd)
        too_wide = cwd in (cwd.parent, real_path(self.home))
        return self.roots or (() if too_wide else (cwd,))


class SessionJournal(Protocol):
    async def flush(self) -> str | None:
        """Wait until all that the session has done is on disk. If it is not, returns why."""

    async def close(self) -> None: ...


class Session:
    def __init__(
        self, options: SessionOptions, shared: SharedSlots, *, human: bool = False
    ) -> None:
        self.id = uuid4().hex
        self.options = options
        self.name = options.name or "agent"
        # The human may undo anyone's operation, and is neither paused nor reviewed.
        self.human = human
        self.roots = Roots(options.effective_roots())
        self.slots = Slots(shared, self.roots, restarted=options.restarted)
        self.in_flight = CallsInFlight()
        self.guard = Guard(forgot_all=options.restarted and options.has_read)
        self.journal: SessionJournal | None = None
        # The process that started the relay. The client's hooks descend from it too.
        self.parent_pid: int | None = None
        self.run = CurrentRun()

    @classmethod
    def of_human(
        cls, name: str, folders: Iterable[Path], paths: Iterable[Path], shared: SharedSlots
    ) -> Session:
        """The human reaches the folders that they work in, and any file that they act on."""
        reach = Roots(folders)
        roots = (
            *reach.folders,
            *dict.fromkeys(one.parent for one in paths if one.parent not in reach),
        )
        top = Path("/")
        options = SessionOptions(cwd=top, home=top, umask=_HUMAN_UMASK, roots=roots, name=name)
        return cls(options, shared, human=True)

    def continued(self, options: SessionOptions) -> Session:
        """This session under a later call's options. A call in flight keeps its own."""
        later = copy(self)
        later.options = options
        # Under the same flags, it keeps the roots that the agent has added.
        given = options.effective_roots(), options.allow_roots
        if given != (self.options.effective_roots(), self.options.allow_roots):
            later.roots = Roots(options.effective_roots())
            later.slots = self.slots.within(later.roots)
        return later

    @property
    def trash(self) -> Trash:
        home = self.options.home
        return Trash(home, self.options.data_home or home / ".local" / "share")

    def file(self, name: str, encoding: str | None = None) -> FileRef:
        return self.file_at(self.roots.resolve(name), encoding)

    def file_at(self, path: Path, encoding: str | None = None) -> FileRef:
        return FileRef(path, self.roots.name(path), encoding, self.options.max_file_size)
