"""Kinds of argument and parts of results that several `files` tools share."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from tephra.engine.session import Session
from tephra.engine.transaction.outcome import Outcome
from tephra.tools.arguments import Name
from tephra.tools.wording.listings import Json
from tephra.tools.wording.results import notes_of


def _named_encoding(value: Any) -> Any:
    return None if isinstance(value, str) and value.strip().lower() in ("", "auto") else value


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


def _patterns(value: Any) -> Any:
    """A list, which some clients send as JSON, or patterns between commas."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(value), list):
            return listed
    return [pattern.strip() for pattern in value.split(",") if pattern.strip()]


ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Encoding = Annotated[Name | None, BeforeValidator(_named_encoding)]
Patterns = Annotated[list[Name], BeforeValidator(_patterns), Field(max_length=1000)]
Time = Annotated[float, BeforeValidator(_not_boolean), Field(allow_inf_nan=False)]


def expanded(session: Session, path: str) -> str:
    """Expand a leading ~, which prompts for code-editor-mcp may use, so no folder is named "~"."""
    return f"{session.options.home}{path[1:]}" if path.partition("/")[0] == "~" else path


def noted(notes: Iterable[str]) -> Json:
    return {"notes": listed} if (listed := list(notes)) else {}


def receipt(outcome: Outcome[Any]) -> Json:
    """What every reply of these tools says of its operation."""
    given = {"op": outcome.op, "diff": outcome.diff}
    fields = {name: value for name, value in given.items() if value}
    return fields | noted(notes_of(outcome, has_paste=False))


def success(outcome: Outcome[Any]) -> Json:
    return {"status": "success", "message": outcome.summary, **receipt(outcome)}
