"""The `instructions` set: the tool of ai-dev-tasks, and its guide as a prompt."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import ConfigDict, WithJsonSchema

from tephra.engine.call import Call
from tephra.errors import TephraError
from tephra.instructions import _append_string_tool, _prd_guide
from tephra.tools.arguments import Arguments
from tephra.tools.tool import Effect, Failure, Reply, ToolSet

TOOLS = ToolSet()


class AppendString(Arguments):
    # Any value gets through, or none, since this tool refuses in a shape of its own.
    model_config = ConfigDict(json_schema_extra={"required": ["stringToAppend"]})
    stringToAppend: Annotated[Any, WithJsonSchema({"type": "string"})] = None


@TOOLS.tool(_append_string_tool.NAME, AppendString, Effect.READS, _append_string_tool.DESCRIPTION)
async def append_string(call: Call, given: AppendString) -> Reply:
    try:
        return _append_string_tool.result(
            _append_string_tool.checked(given.stringToAppend), await _read(call)
        )
    except TephraError as error:
        return Failure(_append_string_tool.failure(given.stringToAppend, error))


@TOOLS.prompt("create-prd")
async def create_prd(call: Call) -> str:
    """A guide to writing a product requirements document."""
    return (await _read(call)).text


async def _read(call: Call) -> _prd_guide.Guide:
    session = call.session
    ref = _prd_guide.locate(
        session.options.instructions, session.roots, session.options.max_file_size
    )
    view = await call.view(ref)
    return _prd_guide.Guide.of(ref, str(view.text), view.snapshot.file)
