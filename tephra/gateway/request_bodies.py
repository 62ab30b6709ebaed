"""Reads each request's body: within the size limit, and in the order in which a session sent it."""

import asyncio
from weakref import WeakValueDictionary

from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tephra.relay import error_results, framing, wire


class RequestBodies:
    def __init__(self, app: ASGIApp, limit: int) -> None:
        self._app = app
        self._limit = limit
        self._lines: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if int(request.headers.get("content-length", 0)) > wire.MAX_MESSAGE:
            refusal = PlainTextResponse(framing.too_large(self._limit), 413)
            return await refusal(scope, receive, send)
        try:
            body = await self._read(request)
        except ClientDisconnect:
            return None
        if isinstance(body, framing.Unreadable):
            status = 413 if body.request_id() is None else 200
            answer = error_results.refusal(body, has_handshake=True)
            return await Response(answer, status, media_type="application/json")(
                scope, receive, send
            )
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)

    async def _read(self, request: Request) -> bytes | framing.Unreadable:
        """Read one body at a time in each session.

        Parallel calls have a connection each, so a short body would otherwise overtake a long one.
        """
        session = request.headers.get(MCP_SESSION_ID_HEADER)
        line = self._lines.setdefault(session, asyncio.Lock()) if session else asyncio.Lock()
        body = framing.Collector(self._limit)
        async with line:
            async for chunk in request.stream():
                body.add(chunk)
        return body.finish()
