"""The `instructions` tool set from Python. These three functions are Tephra's only public ones."""

from tephra.instructions.append_string_api import (
    append_string,
    get_integration_status,
    get_tool_info,
)

__all__ = ["append_string", "get_integration_status", "get_tool_info"]
