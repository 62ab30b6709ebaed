"""The `append-string` tool, and the `create-prd` prompt."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import ConfigDict, WithJsonSchema

from tephra.engine.call import Call
from tephra.errors import Refusal
from tephra.tools.arguments import Arguments
from tephra.tools.instructions import append_string_result, prd_guide
from tephra.tools.tool import Effect, Failure, Reply, ToolSet
from tephra.tools.wording.refusals import explain

TOOLS = ToolSet()


class AppendString(Arguments):
    # Validation accepts any value or none, because this tool has its own format for errors.
    model_config = ConfigDict(json_schema_extra={"required": ["stringToAppend"]})
    stringToAppend: Annotated[Any, WithJsonSchema({"type": "string"})] = None


@TOOLS.tool(append_string_result.NAME, AppendString, Effect.READS, append_string_result.DESCRIPTION)
async def append(call: Call, given: AppendString) -> Reply:
    try:
        return append_string_result.result(
            append_string_result.checked(given.stringToAppend), await _read(call)
        )
    except Refusal as refusal:
        return Failure(append_string_result.failure(given.stringToAppend, explain(refusal)))


@TOOLS.prompt("create-prd")
async def create_prd(call: Call) -> str:
    """A guide to writing a product requirements document."""
    return (await _read(call)).text


async def _read(call: Call) -> prd_guide.Guide:
    session = call.session
    ref = prd_guide.locate(
        session.options.instructions, session.roots, session.options.max_file_size
    )
    view = await call.view(ref)
    return prd_guide.Guide.of(ref, str(view.text), view.snapshot.file)
