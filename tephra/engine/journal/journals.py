"""The journals that a hub has open. Several sessions may share one."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from tephra.engine.engine import Engine
from tephra.engine.journal.database import Database
from tephra.engine.journal.follow_renames import follow_conversion, follow_rename
from tephra.engine.journal.recorder import Recorder
from tephra.engine.journal.resuming import resume
from tephra.engine.journal.store import Store
from tephra.engine.session import Session

T = TypeVar("T")


class Journals:
    def __init__(self, engine: Engine, is_running: Callable[[str], bool] = lambda _: False) -> None:
        """`is_running` says whether the named relay is alive, connected to this hub or not."""
        self._engine = engine
        self._is_running = is_running
        self._by_path: dict[Path, _Journal] = {}

    async def attach(self, session: Session, path: Path) -> None:
        """Resume the session from a journal, and record it there from now on.

        Raises `JournalError` if the journal cannot be used.
        """
        if path not in self._by_path:
            self._by_path[path] = _Journal(self._engine, path, self._is_running)
        await self._by_path[path].attach(session)


class _Journal:
    """Its file is open, and locked against other hubs, only while a session uses it."""

    def __init__(self, engine: Engine, path: Path, is_running: Callable[[str], bool]) -> None:
        self._engine = engine
        self._is_running = is_running
        self._path = path
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="journal")
        self._database: Database | None = None
        self._connected: set[str] = set()
        # A session that arrives waits for one that is leaving, which it may want to resume.
        self._joining = asyncio.Lock()
        engine.workspace.on_rename.append(partial(self._follow, follow_rename))
        engine.workspace.on_convert.append(partial(self._follow, follow_conversion))

    async def attach(self, session: Session) -> None:
        async with self._joining:
            try:
                recorder = await self._resume(session)
                self._connected.add(session.id)
            finally:
                await self._close_if_unused()
            self._engine.watchers.append(recorder)
            session.journal = recorder

    async def _resume(self, session: Session) -> Recorder:
        engine = self._engine
        self._database = self._database or await self._run(partial(Database.to_write, self._path))

        def is_in_use(id: str, relay: str | None) -> bool:
            others = relay is not None and relay != session.options.relay
            return id in self._connected or (others and self._is_running(relay or ""))

        store, resumed = await self._run(
            partial(Store.open, self._database, session, is_in_use, engine.revisions)
        )
        session.id = store.session_id
        if renumbered := resume(engine, session, resumed):
            await self._run(partial(store.renumber, renumbered))
        adopted = [one.id for one in resumed.operations if one.session_id != session.id]
        return Recorder(session, store, self._thread, adopted, self._detach)

    async def _detach(self, session: Session, recorder: Recorder) -> None:
        async with self._joining:
            # A commit goes on after its agent has left, and must still be recorded.
            await self._engine.commits_ended()
            self._engine.watchers.remove(recorder)
            recorder.save()
            await recorder.flush()
            self._connected.remove(session.id)
            await self._close_if_unused()

    def _follow(self, update: Callable[..., None], *arguments: object) -> None:
        """Store a rename or conversion by any session. Writes land in the order asked for."""
        if self._database:
            self._thread.submit(update, self._database, *arguments)

    async def _close_if_unused(self) -> None:
        if self._database and not self._connected:
            database, self._database = self._database, None
            await self._run(database.close)

    async def _run(self, job: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, job)
