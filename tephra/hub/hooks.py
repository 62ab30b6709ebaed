"""Answers `tephra hook`: a denial or a note for the model, or most often nothing."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from tephra.engine.client_tools import unsaved_check
from tephra.engine.client_tools.recording import BuiltinEdits
from tephra.engine.engine import Engine
from tephra.engine.paused_or_rejected_edits import BlockedEdit, Reason
from tephra.engine.refusals import Paused
from tephra.engine.session import Session, SessionOptions
from tephra.engine.transaction.pause_and_review import refuse_if_paused
from tephra.errors import Refusal
from tephra.hub.hook_session_lookup import nearest_relatives
from tephra.relay.wire import HubError
from tephra.tools.wording import hooks as wording
from tephra.tools.wording.labels import edit_label
from tephra.tools.wording.refusals import explain
from tephra.workspace.roots import real_path

_MAX_STAND_INS = 64


@dataclass(frozen=True, kw_only=True)
class Event:
    """One hook event, in the form that `tephra.relay.hook_dialects` gives it."""

    client: str
    conversation: str
    home: str
    cwd: str
    # When the hook stops waiting and lets the tool run, in seconds since the epoch.
    deadline: float
    phase: Literal["before", "after", "prompt"]
    action: Literal["edit", "read", "shell"] | None = None
    tool: str = ""
    # The client's id for this use of the tool, if it has one.
    call: str = ""
    # What `files` and the names in `command` are relative to.
    folder: str = ""
    files: Sequence[str] = ()
    command: str = ""
    # Whether to warn the model, in this phase, that a file has unsaved changes that the disk lacks.
    warn: bool = False

    @property
    def paths(self) -> list[Path]:
        return [real_path(Path(self.folder, file)) for file in self.files]

    @property
    def key(self) -> tuple[str, ...]:
        """Identifies one use of a tool, so that its "before" and "after" events can be paired."""
        call = (self.call,) if self.call else (self.tool, self.command, *self.files)
        return (self.client, self.conversation, *call)


class Hooks:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._workspace = engine.workspace
        self._edits = BuiltinEdits(engine)
        # For conversations that have no connection of their own to Tephra.
        self._stand_ins: dict[tuple[str, str], Session] = {}

    async def answer(self, fields: dict[str, object], parent_pid: int) -> dict[str, str]:
        try:
            event = Event(**fields)  # type: ignore[arg-type]
            paths = event.paths
            session = self._connected(event, parent_pid) or self._stand_in(event)
        except (TypeError, ValueError) as error:
            raise HubError(f"The hook's event is not understood: {error}") from None
        if event.phase == "prompt":
            session.run.follows_prompts = True
            self._engine.end_run(session)
            return {}
        try:
            await self._workspace.editors_ready()
        except Refusal:
            return {}
        about_to_edit = event.action == "edit" and event.phase == "before"
        if about_to_edit and (reason := await self._reason_to_deny(session, paths)):
            return {"deny": reason}
        note = await self._follow(event, session, paths) or await self._warning(event, session)
        return {"note": note} if note else {}

    async def _reason_to_deny(self, session: Session, paths: Sequence[Path]) -> str | None:
        try:
            refuse_if_paused(self._workspace, paths)
        except Paused as paused:
            refused = BlockedEdit(session.name, edit_label(paths), paths, Reason.PAUSED)
            self._engine.blocked_edits.add(refused, paused)
            return explain(paused).message
        if unsaved := await unsaved_check.unsaved_buffers(self._workspace, paths):
            return wording.denial(session, unsaved, connected=session in self._engine.sessions)
        return None

    async def _follow(self, event: Event, session: Session, paths: Sequence[Path]) -> str | None:
        """Note the files before a tool that may write, and record the changes after it."""
        if event.action == "read":
            return None
        if event.phase == "before":
            self._edits.begin(event.key, map(session.file_at, self._watched(event, session, paths)))
            if time.time() > event.deadline:
                # The tool may be running already. Undo must not bring back a half-written file.
                self._edits.forget(event.key)
            return None
        summarize = partial(wording.summary, event.tool)
        found = await self._edits.end(event.key, session, event.tool, summarize)
        if found.clashes:
            return wording.clash(session, found.clashes, connected=session in self._engine.sessions)
        return None

    def _watched(self, event: Event, session: Session, paths: Sequence[Path]) -> list[Path]:
        if event.action == "shell":
            paths = [one.path for one in self._workspace.all_buffers() if one.path in session.roots]
        return [
            path
            for path in dict.fromkeys(paths)
            if ".git" not in path.parts
            and (path in session.roots or self._workspace.editors_over([path]))
        ]

    async def _warning(self, event: Event, session: Session) -> str | None:
        if not event.warn or event.action == "edit" or event.command.startswith("tephra "):
            return None
        named = unsaved_check.open_files_named(self._workspace, event.command, Path(event.folder))
        if unsaved := await unsaved_check.unsaved_buffers(self._workspace, [*event.paths, *named]):
            connected = session in self._engine.sessions
            return wording.disk_is_behind(session, unsaved, connected=connected)
        return None

    def _connected(self, event: Event, parent_pid: int) -> Session | None:
        """The connected session that this event belongs to, or None if that is in doubt.

        A wrong guess would let one agent's `undo` revert another agent's edit.
        """
        sessions = nearest_relatives(self._engine.sessions, parent_pid)
        cwd, brand = real_path(event.cwd), event.client.partition("-")[0]
        sessions = [one for one in sessions if cwd in one.roots] or sessions
        sessions = [one for one in sessions if brand in one.name.lower()] or sessions
        return sessions[0] if len(sessions) == 1 else None

    def _stand_in(self, event: Event) -> Session:
        key, cwd = (event.client, event.conversation), real_path(event.cwd)
        if (session := self._stand_ins.pop(key, None)) is None:
            options = SessionOptions(cwd=cwd, home=Path(event.home), umask=0o077, name=event.client)
            session = Session(options, self._engine.shared_slots)
        self._stand_ins[key] = session
        if len(self._stand_ins) > _MAX_STAND_INS:
            del self._stand_ins[next(iter(self._stand_ins))]
        return session
