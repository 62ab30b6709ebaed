"""What both relays share: stdio on one side, and on the other a hub that may come and go.

A thread reads each side into one queue, and the main thread handles what arrives, in order. So
a relay's state needs no locks, and two peers that both write at once cannot deadlock.
"""

from __future__ import annotations

import sys
import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue

from tephra.relay import client, wire
from tephra.relay.framing import Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from io import RawIOBase
    from typing import BinaryIO

    from tephra.relay.framing import Framing
    from tephra.relay.runtime_folder import Runtime
    from tephra.relay.wire import Message

    # The stream from the client, and the stream to it.
    Streams = tuple[BinaryIO, RawIOBase]


def _stdio() -> Streams:
    # Not sys.stdin: Python aborts at exit if a thread is still reading that.
    return (
        open(sys.stdin.fileno(), "rb", closefd=False),
        open(sys.stdout.fileno(), "wb", buffering=0, closefd=False),
    )


class Relay(ABC):
    def __init__(
        self,
        runtime: Runtime,
        framing: Framing,
        streams: Streams | None = None,
        client_limit: int = wire.MAX_MESSAGE,
    ) -> None:
        self._read, self._frame = framing
        self._client_limit = client_limit
        self.runtime = runtime
        self.hub: client.Connection | None = None
        self.exit_code: int | None = None
        self._has_connected = False
        self._events: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._timer: tuple[float, Callable[[], None]] | None = None
        self._input, self._output = streams or _stdio()

    # What each protocol supplies.

    def start(self) -> None:
        """Find the first hub. Raises `HubError` if there can be none."""
        self.connect()

    @abstractmethod
    def connect(self) -> None:
        """Call `open_session`, then tell the hub whatever an earlier one knew."""

    @abstractmethod
    def from_client(self, data: bytes) -> None: ...

    @abstractmethod
    def refuse(self, message: Unreadable) -> None:
        """The client has sent a message that is too large to pass on."""

    @abstractmethod
    def client_left(self) -> None: ...

    @abstractmethod
    def from_hub(self, data: bytes) -> None: ...

    @abstractmethod
    def withhold(self, message: Unreadable) -> None:
        """The hub has sent a message that is too large to pass on."""

    @abstractmethod
    def hub_left(self) -> None: ...

    # What each protocol may use.

    def run(self) -> int:
        """Relay until the client leaves."""
        self.start()
        messages = self._read(self._input, self._client_limit)
        self._listen(self._input, messages, self.from_client, self.refuse, self.client_left)
        while self.exit_code is None:
            self._next_event()()
        if self.hub:
            self.hub.hang_up()
        return self.exit_code

    def open_session(self, greeting: Message) -> None:
        self.adopt(client.connect(self.runtime, greeting, replace=not self._has_connected))

    def adopt(self, hub: client.Connection) -> None:
        self.hub = hub
        self._has_connected = True
        messages = self._read(hub.stream, wire.MAX_MESSAGE)
        self._listen(hub.stream, messages, self.from_hub, self.withhold, partial(self._lose, hub))

    def to_hub(self, data: bytes) -> bool:
        """Send a message. False if the hub cannot have received it.

        After a failed send, `hub_left` is called once the events queued before it are handled.
        """
        if self.hub is None:
            return False
        try:
            self.hub.socket.sendall(self._frame(data))
        except OSError:
            self.hub.hang_up()
            return False
        return True

    def to_client(self, data: bytes) -> None:
        rest = memoryview(self._frame(data))
        try:
            while rest:
                rest = rest[self._output.write(rest) :]
        except OSError:
            self.exit_code = 1

    def soon(self, action: Callable[[], None]) -> None:
        """Run `action` after everything that has arrived so far."""
        self._events.put(action)

    def set_timer(self, seconds: float, action: Callable[[], None]) -> None:
        self._timer = (time.monotonic() + seconds, action)

    def _next_event(self) -> Callable[[], None]:
        if self._timer is None:
            return self._events.get()
        due, action = self._timer
        if (wait := due - time.monotonic()) > 0:
            with suppress(Empty):
                return self._events.get(timeout=wait)
        self._timer = None
        return action

    def _listen(
        self,
        stream: BinaryIO,
        messages: Iterator[bytes | Unreadable],
        on_message: Callable[[bytes], None],
        on_oversize: Callable[[Unreadable], None],
        on_end: Callable[[], None],
    ) -> None:
        def read() -> None:
            try:
                for item in messages:
                    if isinstance(item, bytes):
                        self.soon(partial(on_message, item))
                    else:
                        self.soon(partial(on_oversize, item))
            except OSError:
                pass  # A broken stream has ended as surely as a closed one.
            finally:
                stream.close()
                self.soon(on_end)

        threading.Thread(target=read, daemon=True).start()

    def _lose(self, hub: client.Connection) -> None:
        hub.close()
        self.hub = None
        self.hub_left()
