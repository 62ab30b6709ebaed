"""Tools' replies as MCP results."""

import json
import re
from typing import Any

from tephra.tools.tool import Failure, Reply, WithImages

_SURROGATE = re.compile("[\ud800-\udfff]")


def rendered(reply: Reply) -> dict[str, Any]:
    """The reply as a JSON result, which the SDK checks and trims for the client's MCP version.

    Some clients show the model only the text, others only the object, so both are complete.
    """
    result: dict[str, Any] = {"resultType": "complete", "isError": isinstance(reply, Failure)}
    if isinstance(reply, str):
        return result | {"content": [{"type": "text", "text": well_formed(reply)}]}
    body = reply if isinstance(reply, dict) else reply.body
    raw = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
    text = well_formed(raw)
    images = [
        {"type": "image", "data": image.base64, "mimeType": image.mime_type}
        for image in (reply.images if isinstance(reply, WithImages) else ())
    ]
    return result | {
        "content": [{"type": "text", "text": text}, *images],
        "structuredContent": body if text == raw else json.loads(text),
    }


def well_formed(text: str) -> str:
    """An editor's buffer or a file's name can hold a lone surrogate, on which the SDK hangs up."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
