"""What a tool, a prompt and a tool set are, and how a reply goes out."""

from __future__ import annotations

import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from inspect import cleandoc
from typing import Any, TypeVar

import mcp_types as types

from tephra.engine.call import Call
from tephra.engine.plan import Result
from tephra.tools.arguments import Arguments, schema

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Failure:
    """An error result."""

    body: Result


A = TypeVar("A", bound=Arguments)
# An object goes out as JSON in both forms, and a string as plain text.
Reply = Result | str | Failure | types.CallToolResult
Handler = Callable[[Call, A], Awaitable[Reply]]
PromptText = Callable[[Call], Awaitable[str]]


class Effect(Enum):
    READS = auto()
    WRITES = auto()


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]
    effect: Effect
    handler: Handler[Any]

    @cached_property
    def listing(self) -> types.Tool:
        if self.effect is Effect.READS:
            annotations = types.ToolAnnotations(read_only_hint=True)
        else:
            annotations = types.ToolAnnotations(read_only_hint=False, destructive_hint=True)
        return types.Tool(
            name=self.name,
            description=self.description,
            input_schema=schema(self.arguments),
            annotations=annotations,
        )


@dataclass(frozen=True)
class Prompt:
    name: str
    description: str
    text: PromptText


@dataclass
class ToolSet:
    # For the server's `instructions`, which some clients load before any description.
    instructions: str = ""
    tools: dict[str, Tool] = field(default_factory=dict)
    prompts: dict[str, Prompt] = field(default_factory=dict)

    def tool(
        self, name: str, arguments: type[A], effect: Effect, description: str | None = None
    ) -> Callable[[Handler[A]], Handler[A]]:
        """Register a handler. By default its docstring is the description that the model reads."""

        def register(handler: Handler[A]) -> Handler[A]:
            self.tools[name] = Tool(name, description or _doc(handler), arguments, effect, handler)
            return handler

        return register

    def prompt(self, name: str) -> Callable[[PromptText], PromptText]:
        def register(text: PromptText) -> PromptText:
            self.prompts[name] = Prompt(name, _doc(text), text)
            return text

        return register


def render(reply: Reply) -> types.CallToolResult:
    """Some clients show the model only the text, others only the object, so both are complete."""
    if isinstance(reply, types.CallToolResult):
        return reply
    if isinstance(reply, str):
        return types.CallToolResult(content=[_text(well_formed(reply))])
    body = reply.body if isinstance(reply, Failure) else reply
    raw = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
    text = well_formed(raw)
    return types.CallToolResult(
        content=[_text(text)],
        structured_content=body if text == raw else json.loads(text),
        is_error=isinstance(reply, Failure),
    )


def well_formed(text: str) -> str:
    """An editor's buffer or a file's name can hold a lone surrogate, on which the SDK hangs up."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)


def _doc(function: object) -> str:
    return " ".join(cleandoc(function.__doc__ or "").split())
