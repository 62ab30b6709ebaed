"""Serves one agent's connection on the SDK's low-level server."""

from __future__ import annotations

import asyncio
import logging
from functools import partial
from importlib import import_module
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from tephra import __version__
from tephra.catalog import SERVER_NAME, Catalog
from tephra.engine.engine import Engine
from tephra.engine.session import Session
from tephra.errors import TephraError
from tephra.mcp.tool_results import rendered, well_formed
from tephra.mcp.transport import LineReader, streams
from tephra.tools.tool import Failure, Reply, ToolSet, with_notes
from tephra.tools.wording.notes import about_unanswered

_log = logging.getLogger(__name__)
_CANCELLABLE_REPLIES = 32
_Context = ServerRequestContext[Any]
# Gemini CLI adds this argument to every tool's schema, acts on it, and still sends it to us.
_CLIENTS_OWN = "wait_for_previous"


async def serve(
    engine: Engine,
    session: Session,
    reader: LineReader,
    writer: asyncio.StreamWriter,
) -> None:
    engine.open_session(session)
    try:
        agent = _Agent(engine, session)
        async with streams(reader, writer) as (incoming, outgoing):
            await agent.server.run(incoming, outgoing, agent.server.create_initialization_options())
    finally:
        engine.close_session(session)
        if session.journal:
            await session.journal.close()


class _Agent:
    def __init__(self, engine: Engine, session: Session) -> None:
        self._engine = engine
        self.session = session
        # The operation in each of the latest replies, by the id of its request.
        self._ops: dict[str, int] = {}
        # A set's module is imported only once a session asks for it.
        modules = [import_module(f"tephra.tools.{name}") for name in session.options.tools]
        sets: list[ToolSet] = [module.TOOLS for module in modules]
        self._prompts = {name: prompt for one in sets for name, prompt in one.prompts.items()}
        self._tools = {name: tool for one in sets for name, tool in one.tools.items()}
        self._catalog = Catalog(session.options.tools, read_only=session.options.read_only)
        self.server: Server[Any] = Server(
            SERVER_NAME,
            version=__version__,
            instructions=self._catalog.instructions or None,
            on_list_tools=self._list_tools,
            on_list_prompts=self._list_prompts if self._prompts else None,
            on_get_prompt=self._get_prompt if self._prompts else None,
        )
        # Unlike `on_call_tool`, this accepts a plain JSON result, which saves building a pydantic
        # model only to serialise it.
        self.server.add_request_handler("tools/call", types.CallToolRequestParams, self._call_tool)
        # This replaces the SDK's tracing middleware, which would slow each call and export nothing.
        self.server.middleware = [self._learn_name, self._notice_cancellation]

    async def _learn_name(self, ctx: _Context, call_next: Any) -> Any:
        """The client's name comes with `initialize` or, in the newest protocol, every request."""
        client = ctx.session.client_params
        self._name(client.client_info.name if client and client.client_info else None)
        result = await call_next(ctx)
        if ctx.method == "initialize":
            self._name((ctx.params or {})["clientInfo"]["name"])
        return result

    async def _notice_cancellation(self, ctx: _Context, call_next: Any) -> Any:
        """A cancellation can cross its call's reply, which the client then throws away."""
        if ctx.method == "notifications/cancelled":
            op = self._ops.pop(str((ctx.params or {}).get("requestId")), None)
            if op and (operation := self._engine.history.get(op)):
                self.session.guard.reply_lost(operation)
        return await call_next(ctx)

    def _name(self, name: str | None) -> None:
        if name and not self.session.options.name and name[:100] != self.session.name:
            self.session.name = name[:100]
            self._engine.announce_sessions()

    async def _list_tools(self, ctx: _Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": self._catalog.tools})

    async def _call_tool(
        self, ctx: _Context, params: types.CallToolRequestParams
    ) -> dict[str, Any]:
        if params.arguments:
            params.arguments.pop(_CLIENTS_OWN, None)
        try:
            reply = await self._run(ctx, params.name, params.arguments)
        except TephraError as error:
            _log.debug("%s refused: %s", params.name[:40], error.code)
            reply = Failure(error.to_json())
        if isinstance(reply, dict) and "op" in reply:
            self._ops[str(ctx.request_id)] = reply["op"]
            if len(self._ops) > _CANCELLABLE_REPLIES:
                del self._ops[next(iter(self._ops))]
        problem = await self.session.journal.flush() if self.session.journal else None
        notes = about_unanswered(self.session.guard.take_unanswered())
        if problem and isinstance(reply, dict):
            notes.append(f"This call succeeded, but may be forgotten when the hub ends. {problem}")
        return rendered(with_notes(reply, notes))

    async def _run(self, ctx: _Context, name: str, arguments: dict[str, Any] | None) -> Reply:
        tool = self._tools.get(name)
        if tool is None:
            raise TephraError(
                "invalid_argument",
                f"There is no tool {name[:40]!r}. Tools: {', '.join(self._tools)}.",
            )
        progress = partial(ctx.session.report_progress, message="Searching for importers")
        return await tool.run(self._engine, self.session, arguments or {}, progress)

    async def _list_prompts(self, ctx: _Context, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult.model_validate({"prompts": self._catalog.prompts})

    async def _get_prompt(
        self, ctx: _Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        prompt = self._prompts.get(params.name)
        if prompt is None:
            message = (
                f"There is no prompt {params.name[:40]!r}. Prompts: {', '.join(self._prompts)}."
            )
            raise MCPError(types.INVALID_PARAMS, message)
        try:
            text = await prompt.run(self._engine, self.session)
        except TephraError as error:
            raise MCPError(types.INTERNAL_ERROR, well_formed(error.message)) from None
        content = types.TextContent(type="text", text=well_formed(text))
        return types.GetPromptResult(
            description=prompt.description,
            messages=[types.PromptMessage(role="user", content=content)],
        )
