"""What a relay and a hub say to each other before MCP or LSP begins.

The caller sends one line of JSON, the greeting, and waits for one line in answer:

    {"kind": "mcp", "protocol": 1, "version": "0.1.0", "options": {...}}
    {"pid": 4242, "version": "0.1.0"}

An answer may instead hold `error`, or `retry` if the hub is on its way out. After the kinds `mcp`
and `lsp` the connection carries that protocol. For all other kinds it closes after the answer:
`status`, `log`, `stop` and `ready`, which must work between any two versions, and `hook`, `diff`
and `undo`. A greeting's `parent` is the caller's parent process, by which the hub matches a hook
with its agent.
"""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Message = dict[str, Any]

# Increase this only when relays and hubs of different versions can no longer work together.
PROTOCOL = 1
MAX_GREETING = 1 << 20
# JSON spends up to six bytes on one byte of text, so this holds any file of the usual limit.
MAX_MESSAGE = 200 << 20
_USUAL_FILE_LIMIT = 32 << 20
INVALID_REQUEST = -32600
# From this version of MCP on there is no handshake, and each request's `_meta` has these keys.
MCP_VERSION = "2026-07-28"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
# A starting hub prints this line last. It is whitespace, so a relay that reads all of the output
# does not take it for an error.
LISTENING = b"\f\n"
# Asks an MCP relay to hang up once its calls are answered, and keep new ones for the next hub.
STOPPING = b'{"jsonrpc":"2.0","method":"tephra/stopping"}\n'


class HubError(Exception):
    """The hub cannot be started or reached. The message tells a person what to do."""


def client_limit(max_file_size: int | None = None) -> int:
    """How large a client's message may be: a whole file's old text and its new, and some more."""
    return min(2 * max(max_file_size or 0, _USUAL_FILE_LIMIT) + (1 << 20), MAX_MESSAGE)


def encode(message: Message) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def decode(data: bytes) -> Message:
    """The JSON object in `data`. Anything else is an empty message, which asks for nothing."""
    try:
        message = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}


def message_id(message: Message) -> int | str | None:
    value = message.get("id")
    return value if type(value) in (int, str) else None


def result(request_id: int | str, value: object) -> bytes:
    return encode({"jsonrpc": "2.0", "id": request_id, "result": value})


def error(request_id: int | str | None, code: int, text: str) -> bytes:
    return encode({"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}})


def request(request_id: int | str, method: str, params: object) -> bytes:
    return encode({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params})


def notification(method: str, params: object) -> bytes:
    return encode({"jsonrpc": "2.0", "method": method, "params": params})
