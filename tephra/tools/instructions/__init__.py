"""The `instructions` set: ai-dev-tasks' guide to writing a product requirements document."""

from tephra.tools.instructions.append_string_tool import TOOLS

__all__ = ["TOOLS"]
