"""An editor's relay. It outlives its hub, because editors do not reconnect by themselves.

It holds a lock in the runtime folder for as long as it lives. A new hub that finds the lock
touches no file until the relay has replayed the editor's buffers and reported `ready`.
"""

from __future__ import annotations

import os
import time
from functools import partial

from tephra.lsp.notifications import BUFFER_STATE
from tephra.relay import client, framing, wire
from tephra.relay.base import Relay
from tephra.relay.replay import PAUSE, EditorState, missed_change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO

    from tephra.relay.runtime import Lock, Runtime
    from tephra.relay.wire import Message

_REPLAY_ID = "tephra/replay"
_PAUSE_ID = "tephra/pause"
_SYNC_ID = "tephra/sync"
_INVALID_REQUEST = -32600
_REQUEST_FAILED = -32803
_ERROR_MESSAGE = 1
_LONGEST_PAUSE = 5.0


class LspRelay(Relay):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._name = f"editor-{os.getpid()}-{os.urandom(4).hex()}"
        self._presence: Lock | None = None
        self._state = EditorState()
        self._editor_asked: dict[int | str, Message] = {}
        self._hub_asked: set[int | str] = set()  # Random ids, so no two hubs share one.
        self._is_shut_down = False
        self._connected_at = 0.0
        self._pause = 0.0
        self._complaint = ""

    def read(self, stream: BinaryIO) -> Iterator[bytes | framing.Glimpse]:
        return framing.bodies(stream)

    def frame(self, data: bytes) -> bytes:
        return framing.with_header(data)

    def run(self) -> int:
        try:
            return super().run()
        finally:
            self._withdraw()

    def connect(self) -> None:
        self._announce()
        self.open_session({"kind": "lsp", "editor": self._name})
        self._connected_at = time.monotonic()
        if self._state.initialize is not None:
            self.to_hub(wire.request(_REPLAY_ID, "initialize", self._state.initialize))
            for data in self._state.messages():
                self.to_hub(data)
            if self._state.paused:
                pause = {"command": PAUSE, "arguments": []}
                self.to_hub(wire.request(_PAUSE_ID, "workspace/executeCommand", pause))
        for message in self._editor_asked.values():  # At most an unanswered `initialize`.
            self.to_hub(wire.encode(message))
        # What the human typed while the hub started is in the queue, and must go first.
        self.soon(partial(self._sync, self.hub))

    def from_client(self, data: bytes) -> None:
        message = wire.decode(data)
        method, request_id = message.get("method"), wire.message_id(message)
        if not message:  # Neovim, for one, passes on bytes that are not UTF-8.
            self._miss(framing.Glimpse(data, data))
        elif method == "exit":
            self.client_left()
        elif method is None:
            if request_id in self._hub_asked:
                self._hub_asked.remove(request_id)
                self.to_hub(data)
        elif request_id is None:
            self.to_hub(data)
            self._state.record(method, message.get("params", {}))
        else:
            if method == "shutdown":
                self._is_shut_down = True
                self._withdraw()
            self._editor_asked[request_id] = message
            self._state.record(method, message.get("params", {}))
            self.to_hub(data)
            if self.hub is None:
                self._answer_lost_requests()

    def refuse(self, message: framing.Glimpse) -> None:
        if (request_id := message.request_id()) is not None:
            self.to_client(wire.error(request_id, _INVALID_REQUEST, framing.TOO_LARGE))
        else:
            self._complain(framing.TOO_LARGE)
            self._miss(message)

    def _miss(self, message: framing.Glimpse) -> None:
        """Tell the hub which documents are open with a text that it no longer has."""
        method, uri = message.string(b"method"), message.string(b"uri")
        if method == "textDocument/didOpen" and isinstance(uri, str):
            item = {"uri": uri, "languageId": "", "version": 0, "text": ""}
            self.from_client(wire.notification(method, {"textDocument": item}))
        if method in (None, "textDocument/didOpen", "textDocument/didChange"):
            for document in [uri] if isinstance(uri, str) else self._state.open_uris():
                self.from_client(missed_change(document, 0))

    def client_left(self) -> None:
        self.exit_code = 0 if self._is_shut_down else 1

    def from_hub(self, data: bytes) -> None:
        message = wire.decode(data)
        request_id = wire.message_id(message)
        if request_id == _SYNC_ID:
            self._report_ready()
        elif message.get("method") == BUFFER_STATE:
            self._state.record_finding(message["params"])
        elif request_id not in (_REPLAY_ID, _PAUSE_ID):
            self.to_client(data)
            if request_id is None:
                return
            if "method" in message:
                self._hub_asked.add(request_id)
                return
            request = self._editor_asked.pop(request_id, {})
            if request.get("method") == "initialize" and "result" in message:
                self._state.initialize = request.get("params")

    def withhold(self, message: framing.Glimpse) -> None:
        if self.hub:
            self.hub.hang_up()  # That gives whoever waits for the message an answer.

    def hub_left(self) -> None:
        self._hub_asked.clear()
        self._answer_lost_requests()
        if time.monotonic() - self._connected_at > _LONGEST_PAUSE:
            self._pause = 0.0
        self._reconnect_later()

    def _reconnect_later(self) -> None:
        """At once the first time, then ever more slowly if hubs keep failing."""
        self.set_timer(self._pause, self._reconnect)
        self._pause = min(self._pause * 2 + 0.02, _LONGEST_PAUSE)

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
        if self._state.initialize is None:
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

    def _announce(self) -> None:
        if self._presence and self._presence.is_in_place():
            return
        self._withdraw()
        self.runtime.create()
        try:
            while not self._presence:  # A hub holds the lock for a moment when it checks on us.
                self._presence = self.runtime.try_lock(self._name)
        except OSError as error:
            raise wire.HubError(f"Cannot write in {self.runtime.folder}: {error}") from error

    def _withdraw(self) -> None:
        if self._presence:
            self._presence.remove()
            self._presence = None
