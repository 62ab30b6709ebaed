"""The hub: one engine, and a task for each connection."""

import asyncio
import logging
import os
import time
from asyncio import StreamReader, StreamWriter
from contextlib import suppress
from itertools import takewhile
from typing import Any

from tephra import __version__
from tephra.engine.engine import Engine
from tephra.hub import IDLE_SECONDS, UNKEPT_SECONDS
from tephra.hub.endpoints import RESTART_ADVICE, Endpoints
from tephra.hub.hooks import Hooks
from tephra.hub.listener import Listener
from tephra.hub.op_ids import OpIds
from tephra.hub.status import status
from tephra.hub.unconnected_editors import UnconnectedEditors, is_editor_name
from tephra.relay import wire
from tephra.relay.runtime_folder import Lock, Runtime
from tephra.relay.wire import HubError
from tephra.tools.wording.listings import operation_json

Json = dict[str, Any]
log = logging.getLogger(__name__)

_GREETING_SECONDS = 10
_READ_AHEAD = 1 << 20  # Bytes. A longer message is read piece by piece.
_FAREWELL_SECONDS = 3  # For a client to take its last replies.
_LAST_CALLS_SECONDS = 60  # Enough for a review, and less than the next hub waits.
# Less than a hub takes to start, so editors hear of a lost folder before a second hub can write.
_WATCH_SECONDS = 0.25


class Hub:
    def __init__(self, runtime: Runtime, lock: Lock, idle_seconds: float | None) -> None:
        """With no `idle_seconds`, an idle hub stays longer while it holds pending edits."""
        self._lock = lock
        self._idle_seconds = idle_seconds or IDLE_SECONDS
        self._waits_for_review = idle_seconds is None
        self._unconnected_editors = UnconnectedEditors(runtime)
        self._op_ids, self._run_ids = OpIds(runtime), OpIds(runtime, "last-run")
        self._engine = Engine(self._op_ids, self._unconnected_editors.wait, self._run_ids)
        self._endpoints = Endpoints(self._engine, runtime)
        self._hooks = Hooks(self._engine)
        self._listener = Listener(runtime)
        self._connections: set[StreamWriter] = set()
        self._agents: dict[StreamWriter, asyncio.Task[Any]] = {}
        self._sessions = 0
        self._idle_since = time.monotonic()
        self._last_left = time.time()
        self._stopping = asyncio.Event()
        self._stopped = asyncio.Event()

    def stop(self) -> None:
        if not self._stopping.is_set():
            self._stopping.set()
            self._engine.admits_editors = False
            if self._lock.is_in_place():  # Otherwise the address may be another hub's by now.
                self._listener.withdraw()

    async def run(self) -> None:
        server = await asyncio.start_server(
            self._accept, sock=self._listener.socket, limit=_READ_AHEAD, backlog=1024
        )
        log.debug("hub %d listens", os.getpid())
        await self._watch()
        server.close()
        await self._finish_calls()
        # Whoever stopped the hub may now remove its folder, and Windows removes no open file.
        self._op_ids.close()
        self._run_ids.close()
        self._lock.release()
        self._stopped.set()
        await asyncio.gather(*map(_close, list(self._connections)))
        log.debug("hub %d has stopped", os.getpid())

    async def _watch(self) -> None:
        """Return when told to stop, when idle for long enough, or when nobody can find us."""
        while not self._stopping.is_set():
            idle_for = 0 if self._sessions else time.monotonic() - self._idle_since
            if idle_for >= self._idle_seconds and self._holds_work():
                self._idle_since, idle_for = time.monotonic(), 0
            is_lost = not (self._lock.is_in_place() and self._listener.is_reachable())
            if is_lost or idle_for >= self._idle_seconds:
                self.stop()
            with suppress(TimeoutError):
                async with asyncio.timeout(min(_WATCH_SECONDS, self._idle_seconds - idle_for)):
                    await self._stopping.wait()

    def _holds_work(self) -> bool:
        if self._waits_for_review and (edit := self._engine.runs.newest_pending()):
            # The edit can be newer than the last connection, since hooks record edits without one.
            last_use = max(self._last_left, edit.time.timestamp())
            if time.time() - last_use < UNKEPT_SECONDS:
                return True
        return self._endpoints.lasting_sessions.hold_work()

    async def _finish_calls(self) -> None:
        """Each relay hangs up when it has its replies. Editors stay, to confirm the last edits."""
        for writer in self._agents:
            writer.write(wire.STOPPING)
        # Before `drain`, which would refuse a call already sent, such as the paste after a cut.
        await self._wait_for_agents()
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_CALLS_SECONDS):
                for session in list(self._engine.sessions):
                    await session.in_flight.wait_for_all()
        await self._engine.drain()
        await self._wait_for_agents()

    async def _wait_for_agents(self) -> None:
        if self._agents:
            await asyncio.wait(self._agents.values(), timeout=_FAREWELL_SECONDS)

    async def _accept(self, reader: StreamReader, writer: StreamWriter) -> None:
        self._connections.add(writer)
        try:
            greeting = await _read_greeting(reader)
            if self._listener.admits(greeting):
                await self._serve(greeting, reader, writer)
        except HubError as error:
            self._answer(writer, error=str(error))
        except (ConnectionError, TimeoutError):
            log.debug("a client vanished or stalled")
        except Exception:
            log.exception("a connection failed")
        finally:
            await _close(writer)
            self._connections.discard(writer)

    async def _serve(self, greeting: Json, reader: StreamReader, writer: StreamWriter) -> None:
        match greeting:
            case {"kind": "stop"}:
                self._answer(writer)
                self.stop()
                await self._stopped.wait()
            case _ if self._stopping.is_set():
                self._answer(writer, retry=True)
            case {"kind": "status"}:
                self._answer(writer, **status(self._engine))
            case {"kind": "log"}:
                newest_first, since = self._engine.history.newest_first(), greeting.get("since")
                news = takewhile(lambda operation: operation.id != since, newest_first)
                self._answer(writer, operations=list(map(operation_json, news)))
            case {"kind": "ready", "editor": str(name), "pid": pid}:
                if pid == os.getpid():  # Otherwise the buffers went to a hub that has since died.
                    self._unconnected_editors.returned(name)
                self._answer(writer)
            case {"kind": "hook", "event": dict(event), "parent": int(parent_pid)}:
                self._answer(writer, **await self._hooks.answer(event, parent_pid))
            case {"kind": "diff" | "undo"}:
                self._idle_since = time.monotonic()
                self._answer(writer, **await self._endpoints.for_terminal(greeting))
            case {"kind": "mcp" | "lsp"} if self._should_make_way(greeting):
                self.stop()
                self._answer(writer, retry=True)
            case {"kind": "mcp" | "lsp"} if greeting.get("protocol") != wire.PROTOCOL:
                raise HubError(
                    f"The running hub (version {__version__}, pid {os.getpid()}) is in use and "
                    f"cannot serve this version of Tephra. {RESTART_ADVICE}"
                )
            case {"kind": "mcp", "options": _}:
                await self._serve_session(None, greeting, reader, writer)
            case {"kind": "lsp", "editor": name} if is_editor_name(name):
                await self._serve_session(name, greeting, reader, writer)
            case _:
                raise HubError("This is Tephra's hub. Reach it with `tephra mcp` or `tephra lsp`.")

    def _should_make_way(self, greeting: Json) -> bool:
        is_other_version = greeting.get("version") != __version__
        return greeting.get("replace") is True and is_other_version and not self._sessions

    async def _serve_session(
        self, editor: str | None, greeting: Json, reader: StreamReader, writer: StreamWriter
    ) -> None:
        """Serve the editor of that name, or else the agent that sent this greeting."""
        who, endpoints = "editor" if editor else "agent", self._endpoints
        log.debug("an %s connected", who)
        self._sessions += 1
        try:
            serve = await (endpoints.for_editor() if editor else endpoints.for_agent(greeting))
            # A stop may have come while the endpoint was being imported.
            self._answer(writer, retry=self._stopping.is_set())
            if not self._stopping.is_set():
                if not editor and (task := asyncio.current_task()):
                    self._agents[writer] = task
                await serve(reader, writer)
        finally:
            self._agents.pop(writer, None)
            if editor:
                self._unconnected_editors.left(editor)
            self._sessions -= 1
            self._idle_since, self._last_left = time.monotonic(), time.time()
            log.debug("an %s left", who)

    def _answer(self, writer: StreamWriter, **fields: object) -> None:
        identity = {"pid": os.getpid(), "version": __version__, "proof": self._listener.proof}
        writer.write(wire.encode({**identity, **fields}))


async def _read_greeting(reader: StreamReader) -> Json:
    """Read the greeting without `readline`, so a caller not yet admitted gets a smaller limit."""
    line = bytearray()
    async with asyncio.timeout(_GREETING_SECONDS):
        while chunk := await reader.read(wire.MAX_GREETING - len(line)):
            line += chunk
            if b"\n" in chunk:
                return wire.decode(bytes(line))
    return {}


async def _close(writer: StreamWriter) -> None:
    writer.close()
    try:
        async with asyncio.timeout(_FAREWELL_SECONDS):
            # Shielded, because `run` may be awaiting the same close while the hub stops.
            await asyncio.shield(writer.wait_closed())
    except OSError:
        writer.transport.abort()
