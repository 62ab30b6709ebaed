"""Serves each HTTP session by joining the SDK's transport to a relay of its own.

A session therefore has its own slots and outlives the hub, exactly as an agent on stdio does.
"""

import asyncio
import secrets
import socket
import threading
from collections.abc import AsyncIterable, Awaitable, Callable
from contextlib import suppress

import anyio
import mcp_types as types
from mcp.server.streamable_http import (
    MCP_SESSION_ID_HEADER,
    REQUEST_CANCELLED,
    StreamableHTTPServerTransport,
)
from mcp.shared.inbound import MCP_PROTOCOL_VERSION_HEADER
from mcp.shared.message import SessionMessage
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from tephra.relay import wire
from tephra.relay.mcp_relay import McpRelay
from tephra.relay.runtime_folder import Runtime

# A session ends after this long with no request and no open stream, because a client that crashes
# never says that it has left.
_IDLE_SECONDS = 3600

_Reply = Callable[[SessionMessage], Awaitable[None]]


class Sessions:
    def __init__(self, runtime: Runtime, options: dict[str, object]) -> None:
        self._runtime = runtime
        self._options = options
        self._transports: dict[str, StreamableHTTPServerTransport] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._handler(Headers(scope=scope))(scope, receive, send)

    def _handler(self, headers: Headers) -> ASGIApp:
        version = headers.get(MCP_PROTOCOL_VERSION_HEADER)
        if version is not None and version not in HANDSHAKE_PROTOCOL_VERSIONS:
            # Later versions have no sessions over HTTP, so two agents would share their slots.
            data = {"supported": HANDSHAKE_PROTOCOL_VERSIONS, "requested": version}
            advice = "Slots need a session. Open one with initialize."
            return _error(400, types.UNSUPPORTED_PROTOCOL_VERSION, advice, data=data)
        if (session_id := headers.get(MCP_SESSION_ID_HEADER)) is None:
            return self._open
        if session_id not in self._transports:
            return _error(404, types.INVALID_REQUEST, "No such session. Open one with initialize.")
        return self._transports[session_id].handle_request

    async def _open(self, scope: Scope, receive: Receive, send: Send) -> None:
        session_id = secrets.token_hex(16)
        # Plain JSON replies, since clients limit the size of a streamed event.
        transport = StreamableHTTPServerTransport(session_id, True, idle_timeout=_IDLE_SECONDS)
        connected = asyncio.Event()
        self._tasks.add(task := asyncio.create_task(self._serve(session_id, transport, connected)))
        task.add_done_callback(self._tasks.discard)
        await connected.wait()
        try:
            await transport.handle_request(scope, receive, send)
        finally:
            if session_id not in self._transports:
                await transport.terminate()

    async def _serve(
        self, session_id: str, transport: StreamableHTTPServerTransport, connected: asyncio.Event
    ) -> None:
        async with transport.connect() as (incoming, outgoing):
            connected.set()
            assert transport.idle_scope
            try:
                with transport.idle_scope, suppress(anyio.ClosedResourceError, anyio.EndOfStream):
                    # With no session id, the transport lets nothing through but `initialize`.
                    opening = await incoming.receive()
                    self._transports[session_id] = transport
                    await self._bridge(opening, incoming, outgoing.send)
            finally:
                self._transports.pop(session_id, None)
                await transport.terminate()

    async def _bridge(
        self,
        opening: SessionMessage | Exception,
        incoming: AsyncIterable[SessionMessage | Exception],
        reply: _Reply,
    ) -> None:
        ours, theirs = socket.socketpair()
        threading.Thread(target=self._run_relay, args=[theirs], daemon=True).start()
        reader, writer = await asyncio.open_connection(sock=ours, limit=wire.MAX_MESSAGE)
        replies = asyncio.create_task(_pass_replies(reader, reply))
        try:
            await _pass_on(opening, writer, reply)
            async for item in incoming:
                await _pass_on(item, writer, reply)
        finally:
            replies.cancel()
            writer.close()

    def _run_relay(self, link: socket.socket) -> None:
        with link, link.makefile("rb") as incoming, link.makefile("wb", 0) as outgoing:
            McpRelay(self._runtime, self._options, (incoming, outgoing)).run()


async def _pass_on(
    item: SessionMessage | Exception, writer: asyncio.StreamWriter, reply: _Reply
) -> None:
    if isinstance(item, Exception):  # The transport has told the client already.
        return
    writer.write(item.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")
    await writer.drain()
    match item.message:
        # A cancelled call gets no answer on stdio, but its HTTP request is waiting for one.
        case types.JSONRPCNotification(
            method="notifications/cancelled", params={"requestId": int() | str() as request_id}
        ):
            await reply(_message(wire.error(request_id, REQUEST_CANCELLED, "Request cancelled")))


async def _pass_replies(reader: asyncio.StreamReader, reply: _Reply) -> None:
    with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):  # The session has ended.
        while line := await reader.readline():
            await reply(_message(line))


def _message(line: bytes) -> SessionMessage:
    return SessionMessage(types.jsonrpc_message_adapter.validate_json(line, by_name=False))


def _error(status: int, code: int, message: str, **more: object) -> JSONResponse:
    error = {"code": code, "message": message, **more}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status)
