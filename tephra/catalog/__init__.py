"""What Tephra offers an agent: instructions, tools and prompts, as MCP lists them.

The tools' definitions take a second to import, and some clients wait no longer than that. So
`python -m tephra.mcp.write_catalog` writes each tool set to a JSON file here. The hub and the relay
both answer from these files, and so answer alike. Like the relay, this module imports little.
"""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

SERVER_NAME = "tephra"
TOOL_SETS = ("core", "lines", "files", "instructions")


class Catalog:
    """The offer to one session."""

    def __init__(self, tool_sets: Iterable[str], *, read_only: bool) -> None:
        sets = [_load(name) for name in dict.fromkeys(tool_sets)]
        self.instructions = "\n\n".join(one["instructions"] for one in sets if one["instructions"])
        self.prompts = [prompt for one in sets for prompt in one["prompts"]]
        self.tools = [
            tool
            for one in sets
            for tool in one["tools"]
            if tool["annotations"]["readOnlyHint"] or not read_only
        ]


def path_of(tool_set: str) -> str:
    return os.path.join(os.path.dirname(__file__), f"{tool_set}.json")


def _load(tool_set: str) -> Any:
    if tool_set not in _loaded:
        with open(path_of(tool_set), "rb") as file:
            _loaded[tool_set] = json.load(file)
    return _loaded[tool_set]


# Read once, so that an upgrade cannot part a running hub's lists from its code.
_loaded: dict[str, Any] = {}
