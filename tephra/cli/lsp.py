"""Serve one editor: LSP on standard input and output."""

from __future__ import annotations

from tephra.cli import session
from tephra.cli.flags import Flag
from tephra.relay.lsp_relay import LspRelay
from tephra.relay.runtime import Runtime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tephra.relay.wire import Message

FLAGS = (
    Flag(
        "--max-file-size",
        "Follow buffers this large, for agents that have the same flag. Default: 32 MiB.",
        "BYTES",
        session.size,
    ),
    Flag("--stdio", "Ignored: some editors always pass it."),
    Flag("--clientProcessId", "Ignored: some editors always pass it.", "PID"),
)


def run(values: Message) -> int:
    return LspRelay(Runtime(), values.get("max_file_size")).run()
