"""Adds a folder to a session's roots."""

from functools import partial
from pathlib import Path

from tephra.engine.call import Call
from tephra.workspace import path_io
from tephra.workspace.roots import Roots
from tephra.workspace.threads import blocking


async def add_root(call: Call, folder: str) -> Path:
    """Add a root, only within what the user allowed: an agent cannot widen its own reach."""
    roots = call.session.roots
    path = Roots([*roots.folders, *call.session.options.allow_roots]).resolve(folder)
    await blocking(partial(path_io.require_folder, path, folder))
    if path not in roots.folders:
        roots.folders.append(path)
        call.engine.announce_sessions()
    return path
