"""Calls from a shell, in a session that outlasts the command so that later ones can undo them."""

from __future__ import annotations

import os

from tephra.catalog import TOOL_SETS
from tephra.cli import session_flags
from tephra.cli.quick_flag_parser import Flag
from tephra.relay import one_call
from tephra.relay.runtime_folder import Runtime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tephra.relay.wire import Message

DEFAULT_NAME = "shell"
NAME = Flag(
    "--name",
    "Calls of one name share their slots, and can undo each other's edits. "
    f"Default: {DEFAULT_NAME}, in a session for these roots.",
    "NAME",
    session_flags.agent_name,
)
TOOLS = Flag(
    "--tools", "The tool sets to look in. Default: all.", "SET[,SET]", session_flags.tool_sets
)


def call(values: Message, tool: str, arguments: Message) -> Message:
    """Call one tool, in the session that the flags in `values` describe."""
    options = session_flags.options({"name": DEFAULT_NAME, "tools": list(TOOL_SETS), **values})
    # A journal makes a session last by itself.
    if "journal" not in options:
        # This key starts with a line break, so it cannot clash with any `--name`.
        project = "\n".join(["", *options.get("roots", [options["cwd"]])])
        options["lasting"] = values.get("name", project)
    return one_call.call(Runtime(), options, tool, arguments)


def project() -> str:
    """The top of the Git repository that holds the working directory, or else that directory."""
    here = folder = os.getcwd()
    while not os.path.exists(os.path.join(folder, ".git")):
        if (parent := os.path.dirname(folder)) == folder:
            return here
        folder = parent
    return folder
