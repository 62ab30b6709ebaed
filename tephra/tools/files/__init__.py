"""The `files` tools: code-editor-mcp's names and arguments, over Tephra's engine."""

from tephra.tools.files import editing, managing, reading
from tephra.tools.tool import ToolSet

TOOLS = ToolSet(tools=reading.TOOLS.tools | editing.TOOLS.tools | managing.TOOLS.tools)
