"""Serve agents by MCP: one on stdio, or many over HTTP."""

from tephra.cli import session_flags
from tephra.cli.quick_flag_parser import Flag
from tephra.relay.mcp_relay import McpRelay
from tephra.relay.runtime_folder import Runtime


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ValueError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


FLAGS = (
    *session_flags.FLAGS,
    Flag(
        "--http",
        "Serve Streamable HTTP at http://127.0.0.1:PORT/mcp; 0 picks a free port. Clients send "
        "a bearer token: $TEPHRA_TOKEN, or else one that is made and printed.",
        "PORT",
        _port,
    ),
)


def run(values: dict[str, object]) -> int:
    port = values.pop("http", None)
    options = session_flags.options(values)
    if isinstance(port, int):
        from tephra.gateway.server import serve

        return serve(port, Runtime(), options)
    return McpRelay(Runtime(), options).run()
