"""Finds the session that a hook belongs to, through the process tree.

This works because one client process starts both its MCP relay and its hooks.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import psutil

from tephra.engine.session import Session

# Matches the command line of a wrapper around a relay, such as `uv run tephra mcp` or a shell.
_WRAPS_A_RELAY = re.compile(r"""\btephra(\.exe)?["']? mcp\b""")


def nearest_relatives(sessions: Sequence[Session], pid: int) -> list[Session]:
    """The sessions of the first process, from `pid` upwards, that has started any."""
    by_client: dict[int | None, list[Session]] = {}
    for session in sessions:
        if session.parent_pid:
            by_client.setdefault(_client(session.parent_pid), []).append(session)
    return next((by_client[one.pid] for one in _upwards(pid) if one.pid in by_client), [])


def _client(relay_parent: int) -> int | None:
    with suppress(psutil.Error):
        for process in _upwards(relay_parent):
            if not _WRAPS_A_RELAY.search(" ".join(process.cmdline())):
                return process.pid
    return None


def _upwards(pid: int) -> Iterator[psutil.Process]:
    with suppress(psutil.Error, ValueError):
        process: psutil.Process | None = psutil.Process(pid)
        while process:
            yield process
            process = process.parent()
