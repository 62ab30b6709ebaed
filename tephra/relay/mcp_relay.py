"""An agent's relay. It outlives its hub, so that the agent never loses its tools.

The first hub is found in the background. Until then the relay answers by itself the requests that
only ask what Tephra offers, and the rest wait.

When the hub goes, a tool call in flight may or may not have happened: it is answered with
`outcome_unknown` and never sent again. Any other request is harmless, and is asked once more.
The next request starts a new hub, which first hears the old handshake. (The 2026 protocol has
none: each request introduces itself.)
"""

from __future__ import annotations

import os
import sys
import threading
from functools import partial

from tephra.catalog import Catalog
from tephra.relay import agents_awaiting_hub, client, error_results, framing, wire
from tephra.relay.base import Relay
from tephra.relay.early_answers import EarlyAnswers
from tephra.relay.runtime_folder import Runtime, agent_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tephra.relay.base import Streams
    from tephra.relay.runtime_folder import Lock
    from tephra.relay.wire import Message

_REPLAY_ID = "tephra/replay"
# Wait this long for a running hub before answering in its place, as its version may differ.
_WELCOME_SECONDS = 0.5
_LAST_ANSWERS_SECONDS = 10
_READING_TOOLS = ("read", "read_file", "read_files")
_INTERNAL_ERROR = -32603


class _Request:
    def __init__(self, request_id: int | str, message: Message, data: bytes) -> None:
        self.id = request_id
        self.message = message
        self.data = data
        self.is_call = message["method"] == "tools/call"
        params = message.get("params")
        self.is_read = isinstance(params, dict) and params.get("name") in _READING_TOOLS
        self.times_lost = 0


class McpRelay(Relay):
    def __init__(self, runtime: Runtime, options: Message, streams: Streams | None = None) -> None:
        limit = wire.client_limit(options.get("max_file_size"))
        super().__init__(runtime, framing.MCP, streams, limit)
        self._options: Message = options | (
            {"relay": os.urandom(16).hex()} if "journal" in options else {}
        )
        # Hooks find their session by the relay's parent process, which is the client only on stdio.
        self._origin = {"parent": None} if streams else {}
        self._is_seeking = True
        self._early_answers: EarlyAnswers | None = None
        self._arrival: Lock | None = None
        self._initialize: Message | None = None
        self._in_flight: dict[int | str, _Request] = {}
        self._unsent: list[_Request] = []
        self._hub_is_leaving = False
        self._client_has_left = False

    def run(self) -> int:
        """With a journal, a lock shows the next hub that this session still has its agent."""
        if "relay" not in self._options:
            return super().run()
        lock = self.runtime.hold(agent_lock(self._options["relay"]))
        try:
            return super().run()
        finally:
            if lock:
                lock.remove()

    def start(self) -> None:
        patience = _WELCOME_SECONDS if self.runtime.has_address() else 0
        seeker = threading.Thread(target=self._seek, daemon=True)
        seeker.start()
        seeker.join(patience)
        self._arrival = agents_awaiting_hub.announce(self.runtime) if seeker.is_alive() else None

    def _seek(self) -> None:
        found: client.Connection | Exception
        try:
            found = client.connect(self.runtime, self._greeting(), replace=True)
        except (wire.HubError, OSError) as error:
            found = error
        self.soon(partial(self._found, found))

    def _found(self, hub: client.Connection | Exception) -> None:
        self._is_seeking = False
        if isinstance(hub, Exception):
            # The client keeps its tools. Each call tries again, and says what is wrong.
            print(f"Error: {hub}", file=sys.stderr)
        else:
            self.adopt(hub)
            self._catch_up()
        if not (self.hub and self._opening()):
            self._arrived()
        self._send_requests()
        if self._client_has_left:
            self.client_left()

    def connect(self) -> None:
        self.open_session(self._greeting())
        self._catch_up()

    def _greeting(self) -> Message:
        return {"kind": "mcp", "options": self._options, **self._origin}

    def _opening(self) -> Message | None:
        return self._early_answers.opening if self._early_answers else None

    def _catch_up(self) -> None:
        self._options = {"has_read": False, **self._options, "restarted": True}
        if opening := self._initialize or self._opening():
            self.to_hub(wire.encode({**opening, "id": _REPLAY_ID}))
        if self._initialize:
            self.to_hub(wire.notification("notifications/initialized", {}))

    def _arrived(self) -> None:
        if self._arrival:
            self._arrival.remove()
            self._arrival = None

    def _answer_alone(self, request_id: int | str, request: Message) -> bool:
        if self._early_answers is None:
            tools, read_only = self._options.get("tools", ["core"]), "read_only" in self._options
            self._early_answers = EarlyAnswers(Catalog(tools, read_only=read_only))
        # A request that waits for the hub may decide whether the session uses a handshake.
        if self._unsent and not self._opening():
            return False
        if (result := self._early_answers.answer(request)) is None:
            return False
        if request["method"] == "initialize":
            self._initialize = self._opening()
        self.to_client(wire.result(request_id, result))
        return True

    def from_client(self, data: bytes) -> None:
        message = wire.decode(data)
        request_id = wire.message_id(message)
        if "method" in message and request_id is not None:
            if self._has_connected or not self._answer_alone(request_id, message):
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
        self.to_client(error_results.refusal(message, has_handshake=bool(self._initialize)))

    def client_left(self) -> None:
        # A script that pipes in its requests closes our input before it has the answers.
        self._client_has_left = True
        if not self._is_seeking:
            self.set_timer(_LAST_ANSWERS_SECONDS, self._exit)
            self._leave_if_done()

    def from_hub(self, data: bytes) -> None:
        if data == wire.STOPPING:
            self._hub_is_leaving = True
        elif data.endswith(b"\n"):  # A hub that is killed can leave half a line.
            message = wire.decode(data)
            answered = None if "method" in message else wire.message_id(message)
            if answered == _REPLAY_ID:
                self._arrived()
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
            self._fail_call(request_id, error_results.REPLY_TOO_LARGE)
        self._leave_if_done()

    def hub_left(self) -> None:
        self._arrived()
        self._hub_is_leaving = False
        lost, self._in_flight = self._in_flight.values(), {}
        again = []
        for request in lost:
            request.times_lost += 1
            if request.is_call:
                self._fail_call(request.id, error_results.OUTCOME_UNKNOWN)
            elif request.times_lost > 1:
                self._fail(request, "Tephra's hub ended twice before it could answer.")
            else:
                again.append(request)
        self._unsent[:0] = again
        self._send_requests()
        self._leave_if_done()

    def _send_requests(self) -> None:
        while self._unsent and not self._hub_is_leaving and not self._is_seeking:
            try:
                if self.hub is None:
                    self.connect()
            except wire.HubError as error:
                self._fail(self._unsent.pop(0), str(error))
                continue
            if self.to_hub(self._unsent[0].data):
                request = self._unsent.pop(0)
                self._in_flight[request.id] = request
                self._options["has_read"] |= request.is_read
            else:
                self._hub_is_leaving = True

    def _leave_if_done(self) -> None:
        if self._client_has_left and not (self._in_flight or self._unsent or self._is_seeking):
            self._exit()
        elif self.hub and self._hub_is_leaving and not self._in_flight:
            self.hub.hang_up()

    def _exit(self) -> None:
        self._arrived()
        self.exit_code = 0 if self._has_connected else 1

    def _fail(self, request: _Request, reason: str) -> None:
        if request.is_call:
            self._fail_call(request.id, error_results.not_sent(reason))
        else:
            self.to_client(wire.error(request.id, _INTERNAL_ERROR, reason))

    def _fail_call(self, request_id: int | str, result: Message) -> None:
        self.to_client(
            error_results.reply(request_id, result, has_handshake=bool(self._initialize))
        )
