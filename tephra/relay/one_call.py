"""One tool call on a connection of its own, as the command line makes it."""

from __future__ import annotations

import socket
from contextlib import closing, suppress

from tephra.relay import client, error_results, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tephra.relay.runtime_folder import Runtime
    from tephra.relay.wire import Message

# The newest MCP needs no handshake, so a call is one round trip.
_META = {wire.VERSION_KEY: wire.MCP_VERSION, wire.CAPABILITIES_KEY: {}}


def call(runtime: Runtime, options: Message, tool: str, arguments: Message) -> Message:
    """The tool's result, in MCP's form. Whatever goes wrong is an error result too."""
    request = wire.request(1, "tools/call", {"name": tool, "arguments": arguments, "_meta": _META})
    # A shell is no agent client, whose hooks would look for this session.
    greeting = {"kind": "mcp", "options": options, "parent": None}
    try:
        hub = client.connect(runtime, greeting, replace=True)
    except wire.HubError as error:
        return error_results.not_sent(str(error))
    result = error_results.OUTCOME_UNKNOWN
    with closing(hub), suppress(OSError):
        hub.socket.sendall(request)
        for line in hub.stream:
            match wire.decode(line):
                case {"result": dict(answer)}:
                    result = answer
                case {"error": {"message": reason}}:
                    result = error_results.failure(
                        "invalid_argument", f"Unreadable call: {reason}."
                    )
                case _:
                    continue
            # The hub hangs up once it has put the session away, ready for the next call.
            hub.socket.shutdown(socket.SHUT_WR)
    return result
