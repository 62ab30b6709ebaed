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


def call_too_large(message: framing.Unreadable) -> Message:
    return failure("too_large", f"{message.complaint} Send less at a time.")


def reply(request_id: int | str, result: Message, *, has_handshake: bool) -> bytes:
    return wire.result(request_id, result | ({} if has_handshake else {"resultType": "complete"}))


def refusal(message: framing.Unreadable, *, has_handshake: bool) -> bytes:
    """The whole answer to an agent's message that is over the limit."""
    request_id = message.request_id()
    if request_id is not None and message.string(b"method") == "tools/call":
        return reply(request_id, call_too_large(message), has_handshake=has_handshake)
    return wire.error(request_id, wire.INVALID_REQUEST, message.complaint)


OUTCOME_UNKNOWN = failure(
    "outcome_unknown",
    "Tephra's hub ended during this call, so any file that the call names may or may not have "
    "changed. Read those files before you repeat it. The next call starts a new hub, whose slots "
    "are empty unless --journal kept them.",
)
REPLY_TOO_LARGE = failure(
    "too_large", f"The reply would be over {wire.MAX_MESSAGE >> 20} MiB. Ask for less at a time."
)
