"""`append-string`: checks the string, and builds the result or the error."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from typing import Any

from tephra.errors import TephraError
from tephra.tools.instructions.prd_guide import Guide

NAME = "append-string"
DESCRIPTION = (
    "Returns a guide to writing a product requirements document, followed by your string: "
    "the feature request. Writes nothing."
)
MAX_LENGTH = 10_000

_SCHEME = "(?:java|vb)script:"
_REFUSED = {
    "a control character": re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"),
    "a script element": re.compile(r"<script(?![\w-])", re.IGNORECASE),
    # Prose such as "JavaScript: no frameworks" is no link.
    "a script link": re.compile(
        rf"""{_SCHEME}(?:[^\s*_]|\s+[\w.]+\()|(?:=|\]\(|<)[\s"']*{_SCHEME}|data:text/html""",
        re.IGNORECASE,
    ),
}
_JSON_TYPES = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
}


def checked(given: object) -> str:
    if not isinstance(given, str):
        problem = f"must be a string, not {_json_type(given)}"
    elif len(given) > MAX_LENGTH:
        problem = f"has {len(given):,} characters; the limit is {MAX_LENGTH:,}"
    elif not given.strip():
        problem = "is blank; send the feature request"
    elif found := [what for what, pattern in _REFUSED.items() if pattern.search(given)]:
        problem = f"holds {found[0]}; remove it"
    else:
        return given
    raise TephraError("invalid_argument", f"stringToAppend {problem}.")


def result(given: str, guide: Guide) -> dict[str, Any]:
    trimmed = given.strip()
    content = f"{guide.text}\n\n{trimmed}"
    modified = _timestamp(guide.modified) if guide.modified else None
    metadata = {
        "operation": NAME,
        "timestamp": _timestamp(datetime.now(UTC)),
        "contentLength": len(content),
        "originalFileSize": len(guide.text),
        "appendedStringLength": len(trimmed),
        "validationInfo": {"originalLength": len(given), "cleanedLength": len(trimmed)},
        "fileInfo": {"size": guide.size, "lastModified": modified},
    }
    return {"content": content, "metadata": metadata}


def failure(given: object, error: TephraError) -> dict[str, Any]:
    details = {
        "operation": NAME,
        "timestamp": _timestamp(datetime.now(UTC)),
        "inputLength": len(given) if isinstance(given, str) else 0,
        "inputType": _json_type(given),
    }
    return {"error": {"message": error.message, "code": "APPEND_ERROR", "details": details}}


def _json_type(value: object) -> str:
    return _JSON_TYPES.get(type(value), "object")


def _timestamp(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
