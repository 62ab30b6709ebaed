"""Answers `initialize`, `tools/list` and the like while the hub is still starting.

Codex waits one second for them, which is less than a hub takes to start. Their content comes from
the catalog, as the hub's does. Any request that is not plainly well formed is left to the hub.
"""

from __future__ import annotations

from tephra import __version__
from tephra.catalog import SERVER_NAME, Catalog
from tephra.relay import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tephra.relay.wire import Message

_HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_SERVER_INFO = {"name": SERVER_NAME, "version": __version__}
_ENVELOPE = {
    "resultType": "complete",
    "cacheScope": "private",
    "ttlMs": 0,
    "_meta": {"io.modelcontextprotocol/serverInfo": _SERVER_INFO},
}


class EarlyAnswers:
    def __init__(self, catalog: Catalog) -> None:
        self._lists = {"tools/list": {"tools": catalog.tools}}
        capabilities = {"tools": {"listChanged": False}}
        if catalog.prompts:
            self._lists["prompts/list"] = {"prompts": catalog.prompts}
            capabilities["prompts"] = {"listChanged": False}
        self._about: Message = {"capabilities": capabilities}
        if catalog.instructions:
            self._about["instructions"] = catalog.instructions
        # The first request that was answered here. It decides whether the session uses MCP with or
        # without a handshake, so a hub must receive it too.
        self.opening: Message | None = None

    def answer(self, request: Message) -> Message | None:
        """The result, or None if only a hub can say."""
        method, params = request["method"], request.get("params") or {}
        if not isinstance(method, str) or not isinstance(params, dict):
            return None
        if method == "initialize":
            return None if self.opening else self._initialize(request, params)
        meta = params.get("_meta", {})
        if not isinstance(meta, dict) or params.get("cursor") is not None:
            return None
        if self.opening and self.opening["method"] == "initialize":
            if wire.VERSION_KEY in meta:
                return None
            return {} if method == "ping" else self._lists.get(method)
        if meta.get(wire.VERSION_KEY) == wire.MCP_VERSION and wire.CAPABILITIES_KEY in meta:
            return self._without_handshake(request)
        return None

    def _initialize(self, request: Message, params: Message) -> Message | None:
        match params:
            case {
                "protocolVersion": str(wanted),
                "capabilities": {},
                "clientInfo": {"name": str(), "version": str()},
            }:
                version = wanted if wanted in _HANDSHAKE_VERSIONS else _HANDSHAKE_VERSIONS[-1]
                # A hub on a newer SDK may know more versions, and must keep to the one agreed here.
                self.opening = {**request, "params": {**params, "protocolVersion": version}}
                return {**self._about, "protocolVersion": version, "serverInfo": _SERVER_INFO}
        return None

    def _without_handshake(self, request: Message) -> Message | None:
        discovery = {**self._about, "supportedVersions": [wire.MCP_VERSION]}
        result = {**self._lists, "server/discover": discovery}.get(request["method"])
        if result is None:
            return None
        self.opening = self.opening or request
        return {**result, **_ENVELOPE}
