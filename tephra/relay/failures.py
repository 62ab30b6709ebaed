"""Error results for a tool call that the hub did not answer, in the form of the hub's own."""

from __future__ import annotations

from tephra.relay import framing, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tephra.errors import Code
    from tephra.relay.wire import Message


def failure(code: Code, reason: str) -> Message:
    body = {"error": {"code": code, "message": reason}}
    content = [{"type": "text", "text": wire.encode(body).decode().strip()}]
    return {"content": content, "structuredContent": body, "isError": True}


def not_sent(reason: str) -> Message:
    return failure("io_error", f"Nothing was changed. {reason}")


OUTCOME_UNKNOWN = failure(
    "outcome_unknown",
    "Tephra's hub ended during this call, so any file that the call names may or may not have "
    "changed. Read those files before you repeat it. The next call starts a new hub, whose slots "
    "are empty unless --journal kept them.",
)
CALL_TOO_LARGE = failure("too_large", f"{framing.TOO_LARGE} Send less at a time.")
REPLY_TOO_LARGE = failure(
    "too_large", f"The reply would be over {wire.MAX_MESSAGE >> 20} MiB. Ask for less at a time."
)
