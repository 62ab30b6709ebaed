"""Logging that cannot leak a document: Tephra's own lines only, on stderr only, on request."""

import logging
import os
import traceback
from typing import Any


class _TextlessFormatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """The exception's traceback and type, but not its message, which may quote any value."""
        return "".join(traceback.format_tb(ei[2])) + getattr(ei[0], "__name__", "")


def configure() -> None:
    # pygls, mcp and asyncio all log whole messages, and warnings quote values.
    logging.captureWarnings(True)
    logging.basicConfig(handlers=[logging.NullHandler()], level=logging.CRITICAL + 1, force=True)
    if os.environ.get("TEPHRA_LOG") == "debug":
        handler = logging.StreamHandler()
        handler.setFormatter(_TextlessFormatter("%(asctime)s %(name)s: %(message)s"))
        ours = logging.getLogger("tephra")
        ours.setLevel(logging.DEBUG)
        ours.addHandler(handler)
