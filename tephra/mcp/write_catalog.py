"""`python -m tephra.mcp.write_catalog` writes the catalog from the tools' definitions."""

import json
from importlib import import_module
from pathlib import Path
from typing import Any

from tephra import catalog
from tephra.tools.arguments import schema
from tephra.tools.tool import Effect, Tool, ToolSet


def compiled(name: str) -> dict[str, Any]:
    tool_set: ToolSet = import_module(f"tephra.tools.{name}").TOOLS
    prompts = tool_set.prompts.values()
    return {
        "instructions": tool_set.instructions,
        "tools": [_listing(tool) for tool in tool_set.tools.values()],
        "prompts": [{"name": one.name, "description": one.description} for one in prompts],
    }


def _listing(tool: Tool) -> dict[str, Any]:
    hints = {"readOnlyHint": tool.effect is Effect.READS}
    if tool.effect is Effect.WRITES:
        hints["destructiveHint"] = True
    return {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": schema(tool.arguments),
        # MCP assumes an open world, but these tools touch only local files.
        "annotations": hints | {"openWorldHint": False},
    }


if __name__ == "__main__":
    for name in catalog.TOOL_SETS:
        text = json.dumps(compiled(name), indent=1) + "\n"
        Path(catalog.path_of(name)).write_bytes(text.encode())
