"""What a tool, a prompt and a tool set are, and how a tool is run."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from inspect import cleandoc
from typing import Any, NamedTuple, TypeVar

from tephra.engine.call import Call, Progress, no_progress
from tephra.engine.engine import Engine
from tephra.engine.parallel_calls import Claims
from tephra.engine.session import Session
from tephra.errors import Refusal, TephraError
from tephra.tools.arguments import Arguments, parse
from tephra.tools.wording.labels import label
from tephra.tools.wording.listings import Json
from tephra.tools.wording.refusals import explain
from tephra.tools.wording.summaries import summarize
from tephra.workspace.threads import blocking

_log = logging.getLogger(__name__)


class Failure(NamedTuple):
    """An error result."""

    body: Json


class Image(NamedTuple):
    base64: str
    mime_type: str


class WithImages(NamedTuple):
    body: Json
    images: Sequence[Image]


A = TypeVar("A", bound=Arguments)
Reply = Json | str | Failure | WithImages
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

    async def run(
        self,
        engine: Engine,
        session: Session,
        arguments: Mapping[str, Any],
        progress: Progress = no_progress,
    ) -> Reply:
        """Raises nothing but `TephraError`."""
        try:
            given = parse(self.arguments, arguments)
            dry_run = getattr(given, "dry_run", False)
            claims = partial(self._claims, given, session, dry_run)
            async with session.in_flight.turn(session.roots, claims) as turn:
                call = Call(engine, session, self.name, summarize, dry_run, progress, turn, label)
                return await self.handler(call, given)
        except Refusal as refusal:
            raise await blocking(partial(explain, refusal)) from None
        except Exception as fault:
            _log.exception("%s failed", self.name)
            problem = (
                f"Tephra itself failed ({type(fault).__name__}); TEPHRA_LOG=debug shows where."
            )
            if self.effect is Effect.READS:
                raise TephraError("io_error", problem) from fault
            message = f"{problem} Read the call's files before repeating it."
            raise TephraError("outcome_unknown", message) from fault

    def _claims(self, given: Arguments, session: Session, dry_run: bool) -> Claims:
        everything = Claims(reads_all=True, writes_all=self.effect is Effect.WRITES)
        claims = given.claims(session) or everything
        return claims.as_dry_run() if dry_run else claims


@dataclass(frozen=True)
class Prompt:
    name: str
    description: str
    text: PromptText

    async def run(self, engine: Engine, session: Session) -> str:
        """Raises nothing but `TephraError`."""
        try:
            return await self.text(Call(engine, session, self.name, summarize))
        except Refusal as refusal:
            raise explain(refusal) from None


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


def with_notes(reply: Reply, notes: Sequence[str]) -> Reply:
    match reply:
        case _ if not notes:
            return reply
        case str():
            return "\n".join([reply, *(f"[{note}]" for note in notes)])
        case Failure(body):
            return Failure(body | {"error": body["error"] | {"notes": list(notes)}})
        case WithImages(body, images):
            return WithImages(body | {"notes": [*body.get("notes", ()), *notes]}, images)
    return reply | {"notes": [*reply.get("notes", ()), *notes]}


def _doc(function: object) -> str:
    return " ".join(cleandoc(function.__doc__ or "").split())
