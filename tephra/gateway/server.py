"""The listening socket, and the checks that a request must pass to reach a session."""

import asyncio
import hmac
import os
import secrets
import socket
from typing import Any

import uvicorn
from mcp.server.transport_security import (
    TransportSecurityMiddleware,
    TransportSecuritySettings,
)
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from tephra.gateway.request_bodies import RequestBodies
from tephra.gateway.sessions import Sessions
from tephra.relay import wire
from tephra.relay.runtime_folder import Runtime

_PATH = "/mcp"
_LOOPBACK = "127.0.0.1"
_NAMES = (_LOOPBACK, "localhost")
_LAST_ANSWERS_SECONDS = 10


def serve(port: int, runtime: Runtime, options: dict[str, Any]) -> int:
    """Serve until interrupted. Every session gets `options`."""
    runtime.exists()  # An unsafe folder is better refused now than at each call.
    given = os.environ.get("TEPHRA_TOKEN", "").strip()
    if not all("!" <= char <= "~" for char in given):
        raise wire.HubError("TEPHRA_TOKEN must be ASCII with no spaces, as it goes in a header.")
    token = given or secrets.token_urlsafe(32)
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise wire.HubError(f"Cannot listen on port {port}: {reason}.") from None
    with listener:
        # Inherited by each connection. Without it, a reply's body waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        credential = "Bearer token: as in TEPHRA_TOKEN" if given else f"Bearer token: {token}"
        print(f"Serving MCP at http://{_LOOPBACK}:{port}{_PATH}\n{credential}", flush=True)
        limit = wire.client_limit(options.get("max_file_size"))
        app = _Gate(RequestBodies(Sessions(runtime, options), limit), port, token)
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            log_level="warning",
            timeout_graceful_shutdown=_LAST_ANSWERS_SECONDS,
        )
        asyncio.run(uvicorn.Server(config).serve([listener]))
    return 0


class _Gate:
    """Judges a request by its headers, so a stranger's body is never read."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app = app
        self._token = token.encode()
        # Host may name any port, because port forwarding changes it. Origin must name ours, because
        # a page from another port is another site.
        settings = TransportSecuritySettings(
            allowed_hosts=[*_NAMES, *(f"{name}:*" for name in _NAMES)],
            allowed_origins=[f"http://{name}:{port}" for name in _NAMES],
        )
        self._security = TransportSecurityMiddleware(settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = await self._refusal(Request(scope))
        await (refusal or self._app)(scope, receive, send)

    async def _refusal(self, request: Request) -> Response | None:
        if foreign := await self._security.validate_request(request):
            return foreign
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        is_ours = hmac.compare_digest(token.strip().encode(), self._token)
        if scheme.lower() != "bearer" or not is_ours:
            advice = "Send the header `Authorization: Bearer TOKEN`, with this server's token."
            return PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
        if request.scope["path"].removesuffix("/") != _PATH:
            return PlainTextResponse(f"MCP is served at {_PATH}.", 404)
        return None
