"""The caller's side of the socket: find the hub, greet it, and start one if need be."""

from __future__ import annotations

import os
import socket
import sys
import time
from contextlib import closing, suppress
from itertools import takewhile

from tephra import __version__, system
from tephra.relay import agents_awaiting_hub, wire
from tephra.relay.runtime_folder import Runtime
from tephra.relay.wire import HubError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tephra.relay.runtime_folder import Lock
    from tephra.relay.wire import Message

_ANSWER_SECONDS = 30
_ATTEMPTS = 5
_START_LOCK = "start.lock"


class Connection:
    def __init__(self, link: socket.socket) -> None:
        self.socket = link
        self.stream = link.makefile("rb")
        self.answer: Message = {}

    def hang_up(self) -> None:
        """End the connection, and wake a thread that is reading from it."""
        with self.socket, suppress(OSError):  # The hub may have hung up first.
            self.socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.hang_up()
        self.stream.close()


def ask(runtime: Runtime, kind: str, **fields: object) -> Message | None:
    """The running hub's answer to one question, or None if there is no hub."""
    connection = greet(runtime, {"kind": kind, **fields})
    if connection is None:
        return None
    connection.close()
    return connection.answer


def stop(runtime: Runtime) -> int | None:
    """Stop the hub and wait until it has finished. Returns its pid, or None if there was none."""
    agents_awaiting_hub.wait(runtime)
    if runtime.exists() and os.path.exists(runtime.path(_START_LOCK)):
        _await_turn(runtime).release()
    connection = greet(runtime, {"kind": "stop"})
    if connection is None:
        return None
    with closing(connection), suppress(ConnectionError):
        connection.stream.read()
    return int(connection.answer["pid"])


def connect(runtime: Runtime, greeting: Message, *, replace: bool) -> Connection:
    """Open a session. With `replace`, an idle hub of another version is asked to make way."""
    connection = greet(runtime, {**greeting, "replace": replace})
    if connection:
        return connection
    complaint = ""
    for _ in range(_ATTEMPTS):
        try:
            complaint = _start_hub(runtime)
        except OSError as error:
            complaint = str(error)
        # Never `replace` here: after an upgrade, an old relay starts hubs of the new version.
        connection = greet(runtime, greeting)
        if connection:
            return connection
        if complaint:
            break
    raise HubError(f"The hub did not start. {complaint or 'Run `tephra hub` to see why.'}")


def greet(runtime: Runtime, greeting: Message) -> Connection | None:
    """Greet the running hub. None if there is none, or it is on its way out."""
    dialled = _dial(runtime)
    if dialled is None:
        return None
    link, secrets = dialled
    connection = Connection(link)
    ours = {"protocol": wire.PROTOCOL, "version": __version__, "token": secrets.get("token")}
    try:
        link.sendall(wire.encode({**ours, "parent": os.getppid(), **greeting}))
        answer = wire.decode(connection.stream.readline(wire.MAX_MESSAGE))
    except TimeoutError:
        connection.close()
        raise HubError(
            f"The hub in {runtime.folder} does not answer. If it is stuck, end its process."
        ) from None
    except OSError:
        answer = {}
    # Anyone can take over a dead hub's port, so the hub too must show that it knows a secret.
    if not answer or answer.get("retry") or answer.get("proof") != secrets.get("proof"):
        connection.close()
        return None
    if "error" in answer:
        connection.close()
        raise HubError(answer["error"])
    link.settimeout(None)
    connection.answer = answer
    return connection


def _dial(runtime: Runtime) -> tuple[socket.socket, Message] | None:
    """Connect by whichever transport the hub chose. For TCP, also return the hub's secrets."""
    if not runtime.exists():
        return None
    address: Message = {}
    link = None
    try:
        if system.HAS_UNIX_SOCKETS and not os.path.exists(runtime.tcp_address):
            link = system.unix_socket()
            link.settimeout(_ANSWER_SECONDS)
            system.at_socket_path(link.connect, runtime.unix_socket)
        else:
            with open(runtime.tcp_address, "rb") as file:
                address = wire.decode(file.read())
            link = socket.create_connection(("127.0.0.1", address["port"]), _ANSWER_SECONDS)
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    except (OSError, KeyError):
        if link:
            link.close()
        return None
    return link, address


def _await_turn(runtime: Runtime) -> Lock:
    """Wait until no hub is being started."""
    while not (turn := runtime.try_lock(_START_LOCK)):
        time.sleep(0.01)
    return turn


def _start_hub(runtime: Runtime) -> str:
    """Start a hub, unless another relay just has. Returns its complaint if it failed."""
    import subprocess

    runtime.create()
    turn = _await_turn(runtime)
    try:
        if ask(runtime, "status"):
            return ""
        # -P keeps the cwd's modules from being run.
        command = [sys.executable, "-P", "-m", "tephra.hub", runtime.folder]
        errors = None if os.environ.get("TEPHRA_LOG") == "debug" else subprocess.STDOUT
        hub = system.start_daemon(command, turn.descriptor, errors)
        assert hub.stdout
        with hub.stdout:
            complaint = b"".join(takewhile(lambda line: line != wire.LISTENING, hub.stdout))
        hub.poll()  # Reaps the process that forked the hub.
        return complaint.decode(errors="replace").strip()
    finally:
        turn.release()
