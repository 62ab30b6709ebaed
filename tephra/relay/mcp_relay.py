"""An agent's relay. It outlives its hub, so that the agent never loses its tools.

When the hub goes, a tool call in flight may or may not have happened: it is answered with
`outcome_unknown` and never sent again. Any other request is harmless, and is asked once more.
The next request starts a new hub, which first hears the old handshake. (The 2026 protocol has
none: each request introduces itself.)
"""

from __future__ import annotations

from tephra.relay import framing, wire
from tephra.relay.base import Relay
from tephra.relay.runtime import Runtime, agent_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tephra.errors import Code
    from tephra.relay.wire import Message

_REPLAY_ID = "tephra/replay"
_LAST_ANSWERS_SECONDS = 10
_INTERNAL_ERROR = -32603
_OUTCOME_UNKNOWN = (
    "Tephra's hub ended during this call, so any file that the call names may or may not have "
    "changed. Read those files before you repeat it. The next call starts a new hub, whose slots "
    "are empty unless --journal kept them."
)
_REPLY_TOO_LARGE = f"The reply would be over {wire.MAX_MESSAGE >> 20} MiB. Ask for less at a time."


class _Request:
    def __init__(self, request_id: int | str, message: Message, data: bytes) -> None:
        self.id = request_id
        self.message = message
        self.data = data
        self.is_call = message["method"] == "tools/call"
        self.times_lost = 0


class McpRelay(Relay):
    def __init__(self, runtime: Runtime, options: Message) -> None:
        super().__init__(runtime, framing.MCP)
        self._options = options
        self._initialize: Message | None = None
        self._in_flight: dict[int | str, _Request] = {}
        self._unsent: list[_Request] = []
        self._hub_is_leaving = False
        self._client_has_left = False

    def run(self) -> int:
        """With a journal, a lock shows the next hub that this session still has its agent."""
        if "relay" not in self._options:
            return super().run()
        self.runtime.create()
        lock = self.runtime.try_lock(agent_lock(self._options["relay"]))
        try:
            return super().run()
        finally:
            if lock:
                lock.remove()

    def connect(self) -> None:
        self.open_session({"kind": "mcp", "options": self._options})
        self._options = {"made_calls": False, **self._options, "restarted": True}
        if self._initialize:
            self.to_hub(wire.encode({**self._initialize, "id": _REPLAY_ID}))
            self.to_hub(wire.notification("notifications/initialized", {}))

    def from_client(self, data: bytes) -> None:
        message = wire.decode(data)
        request_id = wire.message_id(message)
        if "method" in message and request_id is not None:
            self._unsent.append(_Request(request_id, message, data))
            self._send_requests()
            return
        self.to_hub(data)
        params = message.get("params")
        if message.get("method") == "notifications/cancelled" and isinstance(params, dict):
            cancelled = params.get("requestId")
            self._unsent = [request for request in self._unsent if request.id != cancelled]
            if isinstance(cancelled, int | str):
                self._in_flight.pop(cancelled, None)
            self._leave_if_done()

    def refuse(self, message: framing.Unreadable) -> None:
        request_id = message.request_id()
        if request_id is not None and message.string(b"method") == "tools/call":
            self._fail_call(request_id, "too_large", f"{framing.TOO_LARGE} Send less at a time.")
        else:
            self.to_client(wire.error(request_id, wire.INVALID_REQUEST, framing.TOO_LARGE))

    def client_left(self) -> None:
        # A script that pipes in its requests closes our input before it has the answers.
        self._client_has_left = True
        self.set_timer(_LAST_ANSWERS_SECONDS, self._exit)
        self._leave_if_done()

    def from_hub(self, data: bytes) -> None:
        if data == wire.STOPPING:
            self._hub_is_leaving = True
        elif data.endswith(b"\n"):  # A hub that is killed can leave half a line.
            message = wire.decode(data)
            answered = None if "method" in message else wire.message_id(message)
            if answered == _REPLAY_ID:
                return
            self.to_client(data)
            request = None if answered is None else self._in_flight.pop(answered, None)
            if request and request.message["method"] == "initialize" and "result" in message:
                self._initialize = request.message
            self._note_op(message)
        self._leave_if_done()

    def _note_op(self, reply: Message) -> None:
        """Remember the highest `op`, as the hubs' own counter is lost with the runtime folder."""
        match reply:
            case {"result": {"structuredContent": {"op": int(op)} | {"error": {"op": int(op)}}}}:
                self._options["last_op"] = max(op, self._options.get("last_op", 0))

    def withhold(self, message: framing.Unreadable) -> None:
        request_id = message.request_id()
        if request_id is not None and request_id in self._in_flight:
            del self._in_flight[request_id]
            self._fail_call(request_id, "too_large", _REPLY_TOO_LARGE)
        self._leave_if_done()

    def hub_left(self) -> None:
        self._hub_is_leaving = False
        lost, self._in_flight = self._in_flight.values(), {}
        again = []
        for request in lost:
            request.times_lost += 1
            if request.is_call:
                self._fail_call(request.id, "outcome_unknown", _OUTCOME_UNKNOWN)
            elif request.times_lost > 1:
                self._fail(request, "Tephra's hub ended twice before it could answer.")
            else:
                again.append(request)
        self._unsent[:0] = again
        self._send_requests()
        self._leave_if_done()

    def _send_requests(self) -> None:
        while self._unsent and not self._hub_is_leaving:
            try:
                if self.hub is None:
                    self.connect()
            except wire.HubError as error:
                self._fail(self._unsent.pop(0), str(error))
                continue
            if self.to_hub(self._unsent[0].data):
                request = self._unsent.pop(0)
                self._in_flight[request.id] = request
                self._options["made_calls"] |= request.is_call
            else:
                self._hub_is_leaving = True

    def _leave_if_done(self) -> None:
        if self._client_has_left and not self._in_flight and not self._unsent:
            self._exit()
        elif self.hub and self._hub_is_leaving and not self._in_flight:
            self.hub.hang_up()

    def _exit(self) -> None:
        self.exit_code = 0

    def _fail(self, request: _Request, reason: str) -> None:
        if request.is_call:
            self._fail_call(request.id, "io_error", f"Nothing was changed. {reason}")
        else:
            self.to_client(wire.error(request.id, _INTERNAL_ERROR, reason))

    def _fail_call(self, request_id: int | str, code: Code, reason: str) -> None:
        body = {"error": {"code": code, "message": reason}}
        content = [{"type": "text", "text": wire.encode(body).decode().strip()}]
        result = {"content": content, "structuredContent": body, "isError": True}
        if self._initialize is None:
            result["resultType"] = "complete"
        self.to_client(wire.result(request_id, result))
