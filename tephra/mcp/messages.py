"""Tools' replies as the SDK's types."""

import json
import re

import mcp_types as types

from tephra.tools.tool import Failure, Reply, WithImages

_SURROGATE = re.compile("[\ud800-\udfff]")


def rendered(reply: Reply) -> types.CallToolResult:
    """Some clients show the model only the text, others only the object, so both are complete."""
    if isinstance(reply, str):
        return types.CallToolResult(content=[text_content(reply)])
    body = reply if isinstance(reply, dict) else reply.body
    raw = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
    content = text_content(raw)
    images = [
        types.ImageContent(type="image", data=image.base64, mime_type=image.mime_type)
        for image in (reply.images if isinstance(reply, WithImages) else ())
    ]
    return types.CallToolResult(
        content=[content, *images],
        structured_content=body if content.text == raw else json.loads(content.text),
        is_error=isinstance(reply, Failure),
    )


def text_content(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=well_formed(text))


def well_formed(text: str) -> str:
    """An editor's buffer or a file's name can hold a lone surrogate, on which the SDK hangs up."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
