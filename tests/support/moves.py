"""Moves and pastes with imports on a folder, through an engine in this process."""

import asyncio
from pathlib import Path

from tephra.engine.call import Call
from tephra.engine.engine import Engine
from tephra.engine.notes import Unresolved
from tephra.engine.refusals import BreaksImports
from tephra.engine.session import Session, SessionOptions
from tephra.tools.arguments import parse
from tephra.tools.core import TOOLS


def move(root, call):
    """`call` is the tool's arguments. Returns `left` as (file, line, why), or raises a Refusal."""
    return _run(root, ("move", call | {"imports": True, "create": True})).facts.imports.left


def paste(root, call):
    """Copies the ranges of a `move` call, and pastes them at its `to`."""
    ranges = [one | {"slot": str(number)} for number, one in enumerate(call["ranges"])]
    targets = [call["to"] | {"slot": one["slot"]} for one in ranges]
    copying = "copy", {"file": call["file"], "ranges": ranges}
    pasting = "paste", {"targets": targets, "imports": True, "create": True}
    return _run(root, copying, pasting).facts.imports.left


def unresolved(root, call):
    """The names that this move would leave unresolved without imports. Changes nothing."""
    notes = _run(root, ("move", call | {"dry_run": True, "create": True})).notes
    return [name for note in notes if isinstance(note, Unresolved) for name in note.names]


def _run(root, *calls):
    """The last call's outcome, before it is put into words."""
    outcomes = []

    def keep(outcome):
        outcomes.append(outcome)
        return ""

    async def run():
        engine = Engine()
        options = SessionOptions(cwd=Path(root), home=Path.home(), umask=0o022)
        session = Session(options, engine.shared_slots)
        for name, arguments in calls:
            tool, dry_run = TOOLS.tools[name], arguments.get("dry_run", False)
            call = Call(engine, session, name, keep, dry_run)
            await tool.handler(call, parse(tool.arguments, arguments))

    try:
        asyncio.run(run())
    except BreaksImports as refusal:
        raise refusal.reason from None
    return outcomes[-1]
