"""One definition per tool gives both its validation and its schema."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from tephra.engine.parallel_calls import Claims
from tephra.engine.session import Session
from tephra.errors import TephraError
from tephra.text.preview import shortened

MAX_ITEMS = 10_000
DEFAULT_MAX_CHARS = 20_000
_MAX_PROBLEMS = 5
# Limits are enforced, and explained when broken; in a schema they would only cost tokens.
_KEPT_IN_SCHEMA = ("type", "description", "enum", "items", "properties", "required")

T = TypeVar("T")
A = TypeVar("A", bound="Arguments")


def _from_json(value: Any) -> Any:
    """Some clients send lists and objects as JSON strings."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def _bounded_list(value: Any) -> Any:
    items = _from_json(value)
    if isinstance(items, list) and len(items) > MAX_ITEMS:
        raise TephraError(
            "too_large",
            f"A list has {len(items):,} items; the limit is {MAX_ITEMS:,}. Split the call.",
        )
    return items


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise PydanticCustomError("int_type", "Input should be a number")
    return value


Items = Annotated[list[T], BeforeValidator(_bounded_list), Field(min_length=1)]
Integer = Annotated[int, BeforeValidator(_not_boolean), Field(gt=-(2**53), lt=2**53)]
Positive = Annotated[Integer, Field(ge=1)]
Name = Annotated[str, Field(min_length=1, max_length=4096)]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, value: Any) -> Any:
        given = _from_json(value)
        if not isinstance(given, dict):
            return given
        fields = cls.model_fields
        if unknown := [name for name in given if name not in fields]:
            raise ValueError(_unknown(unknown[0], list(fields)))
        return {name: value for name, value in given.items() if value is not None}

    def claims(self, session: Session) -> Claims | None:
        """The files and slots that the call uses. With None, it is ordered against every call."""
        return None


def parse(model: type[A], given: Mapping[str, Any] | None) -> A:
    try:
        return model.model_validate(given or {})
    except ValidationError as error:
        problems = error.errors(include_url=False, include_input=False)[:_MAX_PROBLEMS]
        raise TephraError("invalid_argument", " ".join(map(_describe, problems))) from None


def nearest(name: str, choices: list[str]) -> str:
    from rapidfuzz import fuzz

    return max(choices, key=lambda c: fuzz.ratio(name[:100], c) + fuzz.partial_ratio(name[:100], c))


def _unknown(name: str, valid: list[str]) -> str:
    problem = f"unknown argument {shortened(name)!r}"
    if not valid:
        return f"{problem}; this tool takes none"
    return f"{problem}; did you mean {nearest(name, valid)!r}? Valid here: {', '.join(valid)}"


def _describe(problem: ErrorDetails) -> str:
    where = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    return f"{where[1:]}: {message}." if where else f"{message[0].upper()}{message[1:]}."


def schema(model: type[Arguments]) -> dict[str, Any]:
    """Inline, with no `$ref` or `anyOf`: several agent clients reject those."""
    full = model.model_json_schema()

    def plain(node: dict[str, Any]) -> dict[str, Any]:
        if "anyOf" in node:
            node = next(one for one in node["anyOf"] if one.get("type") != "null") | node
        if "$ref" in node:
            node = without_docstring(full["$defs"][node["$ref"].rpartition("/")[2]]) | node
        kept = {key: node[key] for key in _KEPT_IN_SCHEMA if key in node}
        if "items" in kept:
            kept["items"] = plain(kept["items"])
        if "properties" in kept:
            kept["properties"] = {name: plain(one) for name, one in kept["properties"].items()}
        return kept

    def without_docstring(node: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in node.items() if key != "description"}

    return plain(without_docstring(full))
