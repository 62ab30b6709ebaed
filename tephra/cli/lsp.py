"""Serve one editor: LSP on standard input and output."""

from tephra.cli.quick_flag_parser import Flag
from tephra.relay.lsp_relay import LspRelay
from tephra.relay.runtime_folder import Runtime

FLAGS = (
    Flag("--stdio", "Ignored: some editors always pass it."),
    Flag("--clientProcessId", "Ignored: some editors always pass it.", "PID"),
)


def run(values: dict[str, object]) -> int:
    return LspRelay(Runtime()).run()
