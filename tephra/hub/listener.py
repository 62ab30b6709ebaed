"""The hub's socket, which only its own user can reach."""

import hmac
import os
import socket
from contextlib import suppress
from functools import partial
from typing import Any

from tephra import system
from tephra.relay import wire
from tephra.relay.runtime_folder import Runtime


class Listener:
    """A Unix socket in the runtime folder, or a loopback port whose secrets are kept there.

    Make one only while holding the hub's lock: it clears away the last hub's address.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._token: str | None = None
        self.proof: str | None = None
        self.withdraw()
        if system.HAS_UNIX_SOCKETS and os.environ.get("TEPHRA_TRANSPORT") != "tcp":
            self.socket = system.unix_socket()
            system.at_socket_path(self.socket.bind, runtime.unix_socket)
            self.socket.listen(socket.SOMAXCONN)
        else:
            self.socket = socket.create_server(("127.0.0.1", 0))
            # Inherited by each connection. Without it, two small writes in a row cost 40 ms.
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._publish_port()

    def admits(self, greeting: dict[str, Any]) -> bool:
        token = greeting.get("token")
        return self._token is None or (
            isinstance(token, str) and token.isascii() and hmac.compare_digest(token, self._token)
        )

    def is_reachable(self) -> bool:
        return self._runtime.has_address()

    def withdraw(self) -> None:
        for path in (self._runtime.unix_socket, self._runtime.tcp_address):
            with suppress(FileNotFoundError):
                system.patiently(partial(os.unlink, path))

    def _publish_port(self) -> None:
        self._token, self.proof = os.urandom(32).hex(), os.urandom(32).hex()
        address = {"port": self.socket.getsockname()[1], "token": self._token, "proof": self.proof}
        descriptor = os.open(self._runtime.tcp_address, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with open(descriptor, "wb") as file:
            file.write(wire.encode(address))
