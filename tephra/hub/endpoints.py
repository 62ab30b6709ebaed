"""Loads the MCP and LSP endpoints, each when its first client arrives, and sets up sessions."""

import asyncio
import dataclasses
import gc
import os
from collections.abc import Awaitable, Callable
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from tephra import __version__
from tephra.catalog import TOOL_SETS
from tephra.engine.engine import Engine
from tephra.engine.session import Session, SessionOptions
from tephra.hub.lasting_sessions import LastingSessions
from tephra.hub.message_limit import LimitedReader
from tephra.relay import wire
from tephra.relay.runtime_folder import Runtime, agent_lock
from tephra.relay.wire import HubError

if TYPE_CHECKING:
    from tephra.engine.journal.journals import Journals

Serve = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

RESTART_ADVICE = (
    "Run `tephra stop`, and restart any editor or agent that still runs another version."
)


class Endpoints:
    def __init__(self, engine: Engine, runtime: Runtime) -> None:
        self._runtime = runtime
        self._engine = engine
        self._modules: dict[str, ModuleType] = {}
        self._importing = asyncio.Lock()
        self._journals: Journals | None = None
        self.lasting_sessions = LastingSessions(engine)

    async def for_editor(self) -> Serve:
        endpoint = await self._load("lsp.endpoint")
        return partial(endpoint.serve, self._engine, limit=wire.MAX_MESSAGE)

    async def for_terminal(self, greeting: dict[str, Any]) -> dict[str, Any]:
        return dict(await (await self._load("hub.history_requests")).answer(self._engine, greeting))

    async def for_agent(self, greeting: dict[str, Any]) -> Serve:
        endpoint = await self._load("mcp.endpoint")
        wanted = _session_options(greeting["options"])
        for name in wanted.tools:
            await self._load(f"tools.{name}")
        if wanted.lasting and not wanted.journal:
            session = self.lasting_sessions.resume(wanted.lasting, wanted)
        else:
            session = Session(wanted, self._engine.shared_slots)
        session.parent_pid = pid if isinstance(pid := greeting.get("parent"), int) else None
        self._engine.op_numbers.skip_past(session.options.last_op)
        if session.options.journal:
            await self._attach_journal(session, session.options.journal)
        limit = wire.client_limit(wanted.max_file_size)
        return lambda reader, writer: endpoint.serve(
            self._engine, session, LimitedReader(reader, writer, limit), writer
        )

    async def _attach_journal(self, session: Session, path: Path) -> None:
        """This runs before the greeting is answered, so an error reaches the relay's stderr."""
        await self._load("engine.journal.journals")
        from tephra.engine.journal.database import JournalError
        from tephra.engine.journal.journals import Journals

        self._journals = self._journals or Journals(self._engine, self._is_running)
        try:
            await self._journals.attach(session, path)
        except JournalError as error:
            raise HubError(str(error)) from None

    def _is_running(self, relay: str) -> bool:
        return relay.isalnum() and self._runtime.is_held(agent_lock(relay))

    async def _load(self, name: str) -> ModuleType:
        if name not in self._modules:
            async with self._importing:
                # Each takes up to a second, and other clients are served meanwhile.
                self._modules[name] = await asyncio.to_thread(import_module, f"tephra.{name}")
                # What an import allocates is there for good, so collections need not look at it.
                gc.freeze()
        return self._modules[name]


def _session_options(options: Any) -> SessionOptions:
    from pydantic import ValidationError

    if not isinstance(options, dict):
        raise HubError("The greeting has no session options.")
    if unknown := options.keys() - {field.name for field in dataclasses.fields(SessionOptions)}:
        raise HubError(
            f"The running hub (version {__version__}) does not know the option {min(unknown)!r}. "
            + RESTART_ADVICE
        )
    try:
        session = _options_validator()(options)
    except ValidationError as error:
        raise HubError(f"The session option {error.errors()[0]['loc'][0]!r} is wrong.") from None
    optional = filter(None, (session.journal, session.instructions, session.data_home))
    paths = (session.cwd, session.home, *session.roots, *session.allow_roots, *optional)
    if not all(map(_is_absolute_path, paths)):
        raise HubError("A session's folders must be absolute paths.")
    for name in session.tools:
        if name not in TOOL_SETS:
            raise HubError(
                f"The running hub (version {__version__}) has no tool set {name!r}. "
                + RESTART_ADVICE
            )
    return session


@cache
def _options_validator() -> Callable[[object], SessionOptions]:
    from pydantic import TypeAdapter

    return TypeAdapter(SessionOptions).validate_python


def _is_absolute_path(path: Path) -> bool:
    try:
        return path.is_absolute() and b"\0" not in os.fsencode(path)
    except UnicodeError:
        return False
