"""An editor's relay. It outlives its hub, because editors do not reconnect by themselves.

It holds a lock in the runtime folder for as long as it lives. A new hub that finds the lock
touches no file until the relay has replayed the editor's buffers and reported `ready`.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress
from functools import partial

from tephra.lsp.buffer_state import BUFFER_STATE, DID_CHANGE, DID_OPEN, PAUSED
from tephra.relay import client, framing, wire
from tephra.relay.base import Relay
from tephra.relay.replay import REPLAY_IDS, Replay, missed_change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tephra.relay.runtime_folder import Lock, Runtime
    from tephra.relay.wire import Message

_SYNC_ID = "tephra/sync"
_REQUEST_FAILED = -32803
_ERROR_MESSAGE = 1
_LONGEST_DELAY = 5.0


class LspRelay(Relay):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime, framing.LSP)
        self._name = f"editor-{os.getpid()}-{os.urandom(4).hex()}"
        self._lock: Lock | None = None
        self._replay = Replay()
        self._editor_asked: dict[int | str, Message] = {}
        self._hub_asked: set[int | str] = set()  # Random ids, so no two hubs share one.
        self._is_shut_down = False
        self._connected_at = 0.0
        self._delay = 0.0
        self._complaint = ""

    def run(self) -> int:
        try:
            return super().run()
        finally:
            self._drop_lock()

    def connect(self) -> None:
        self._take_lock()
        self.open_session({"kind": "lsp", "editor": self._name})
        self._connected_at = time.monotonic()
        for data in self._replay.messages():
            self.to_hub(data)
        for message in self._editor_asked.values():  # At most an unanswered `initialize`.
            self.to_hub(wire.encode(message))
        # What the human typed while the hub started is in the queue, and must go first.
        self.soon(partial(self._sync, self.hub))

    def from_client(self, data: bytes) -> None:
        message = wire.decode(data)
        method, request_id = message.get("method"), wire.message_id(message)
        if not message:  # Neovim, for one, passes on bytes that are not UTF-8.
            self._miss(framing.Unreadable(data, data))
        elif method == "exit":
            self.client_left()
        elif method is None:
            if request_id in self._hub_asked:
                self._hub_asked.remove(request_id)
                self.to_hub(data)
        else:
            self.to_hub(data)
            with suppress(KeyError, TypeError):  # Malformed: the hub can do nothing with it either.
                self._replay.record(method, message.get("params", {}))
            if request_id is not None:
                self._await_answer(request_id, message)

    def _await_answer(self, request_id: int | str, request: Message) -> None:
        self._editor_asked[request_id] = request
        if request["method"] == "shutdown":
            self._is_shut_down = True
            self._drop_lock()
        if self.hub is None:
            self._answer_lost_requests()

    def refuse(self, message: framing.Unreadable) -> None:
        if (request_id := message.request_id()) is not None:
            self.to_client(wire.error(request_id, wire.INVALID_REQUEST, message.complaint))
        else:
            self._complain(message.complaint)
            self._miss(message)

    def _miss(self, message: framing.Unreadable) -> None:
        """Tell the hub which documents are open with a text that it no longer has."""
        method, uri = message.string(b"method"), message.string(b"uri")
        if method == DID_OPEN and isinstance(uri, str):
            item = {"uri": uri, "languageId": "", "version": 0, "text": ""}
            self.from_client(wire.notification(method, {"textDocument": item}))
        if method in (None, DID_OPEN, DID_CHANGE):
            for document in [uri] if isinstance(uri, str) else list(self._replay.buffers):
                self.from_client(missed_change(document, 0))

    def client_left(self) -> None:
        self.exit_code = 0 if self._is_shut_down else 1

    def from_hub(self, data: bytes) -> None:
        message = wire.decode(data)
        request_id = wire.message_id(message)
        if request_id == _SYNC_ID:
            self._report_ready()
        elif message.get("method") == BUFFER_STATE:
            if buffer := self._replay.buffers.get(message["params"]["uri"]):
                buffer.reported(message["params"], by_hub=True)
        elif message.get("method") == PAUSED:
            self._replay.paused = message["params"]["paused"]
        elif request_id not in REPLAY_IDS:
            self.to_client(data)
            if request_id is None:
                return
            if "method" in message:
                self._hub_asked.add(request_id)
                return
            request = self._editor_asked.pop(request_id, {})
            if request.get("method") == "initialize" and "result" in message:
                self._replay.initialize = request.get("params")

    def withhold(self, message: framing.Unreadable) -> None:
        if self.hub:
            # Hanging up makes sure that whoever waits for this message gets an answer.
            self.hub.hang_up()

    def hub_left(self) -> None:
        self._hub_asked.clear()
        self._answer_lost_requests()
        if time.monotonic() - self._connected_at > _LONGEST_DELAY:
            self._delay = 0.0
        self._reconnect_later()

    def _reconnect_later(self) -> None:
        """At once the first time, then ever more slowly if hubs keep failing."""
        self.set_timer(self._delay, self._reconnect)
        self._delay = min(self._delay * 2 + 0.02, _LONGEST_DELAY)

    def _reconnect(self) -> None:
        if self._is_shut_down:
            return
        try:
            self.connect()
        except wire.HubError as error:
            self._complain(str(error))
            self._reconnect_later()

    def _answer_lost_requests(self) -> None:
        for request_id, message in list(self._editor_asked.items()):
            if message["method"] == "initialize":
                continue  # Editors give up on a server whose `initialize` fails: ask the next hub.
            del self._editor_asked[request_id]
            if message["method"] == "shutdown":
                self.to_client(wire.result(request_id, None))
            else:
                reason = "Tephra's hub ended before it answered."
                self.to_client(wire.error(request_id, _REQUEST_FAILED, reason))

    def _sync(self, hub: client.Connection | None) -> None:
        if hub is not self.hub:
            return
        if self._replay.initialize is None:
            self._report_ready()  # No buffers yet.
        else:
            self.to_hub(wire.request(_SYNC_ID, "tephra/sync", {}))

    def _report_ready(self) -> None:
        assert self.hub
        try:
            client.ask(self.runtime, "ready", editor=self._name, pid=self.hub.answer["pid"])
        except wire.HubError:
            self.hub.hang_up()

    def _complain(self, text: str) -> None:
        if text != self._complaint:
            self._complaint = text
            params = {"type": _ERROR_MESSAGE, "message": f"Tephra: {text}"}
            self.to_client(wire.notification("window/showMessage", params))

    def _take_lock(self) -> None:
        if self._lock and self._lock.is_in_place():
            return
        self._drop_lock()
        self.runtime.create()
        try:
            while not self._lock:  # A hub holds the lock for a moment when it checks on us.
                self._lock = self.runtime.try_lock(self._name)
        except OSError as error:
            raise wire.HubError(f"Cannot write in {self.runtime.folder}: {error}") from error

    def _drop_lock(self) -> None:
        if self._lock:
            self._lock.remove()
            self._lock = None
