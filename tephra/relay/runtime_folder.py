"""The private folder where relays meet the hub. It holds locks and an address, never any text."""

from __future__ import annotations

import os
from contextlib import suppress

from tephra import system
from tephra.relay.wire import HubError


def agent_lock(relay: str) -> str:
    return f"agent-{relay}"


class Runtime:
    def __init__(self, folder: str | None = None) -> None:
        chosen = folder or os.environ.get("TEPHRA_RUNTIME_DIR") or system.default_runtime_folder()
        self.folder = os.path.abspath(chosen)
        self.unix_socket = self.path("hub.sock")
        self.tcp_address = self.path("hub.tcp")

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def has_address(self) -> bool:
        """Whether a hub listens here, or did until it was killed."""
        return any(map(os.path.exists, (self.unix_socket, self.tcp_address)))

    def exists(self) -> bool:
        """Whether the folder is there. One that another user could get at is refused."""
        if not os.path.lexists(self.folder):
            return False
        fault = system.privacy_fault(self.folder) if os.path.isdir(self.folder) else "is no folder"
        if fault:
            raise HubError(
                f"The runtime folder {self.folder} {fault}. "
                "Put that right, or set TEPHRA_RUNTIME_DIR to a private folder."
            )
        return True

    def create(self) -> None:
        if self.exists():
            return
        try:
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
        except OSError as error:
            raise HubError(
                f"Cannot make the runtime folder {self.folder}: {error.strerror}. "
                "Set TEPHRA_RUNTIME_DIR to a private folder."
            ) from error
        self.exists()  # Someone else may have made it first.

    def try_lock(self, name: str) -> Lock | None:
        """Take the lock called `name`, unless a live process holds it."""
        while True:
            lock = Lock(self.path(name))
            if not system.try_lock(lock.descriptor):
                lock.release()
                return None
            if lock.is_in_place():
                return lock
            lock.release()

    def hold(self, name: str) -> Lock | None:
        """Take a lock to show other processes that this one is alive.

        Returns None if the lock is taken or the folder is unusable. No hub could use such a folder
        either.
        """
        try:
            self.create()
            return self.try_lock(name)
        except (HubError, OSError):
            return None

    def is_held(self, name: str) -> bool:
        """Whether a live process holds the lock. If none does, its file is cleared away."""
        if not os.path.exists(self.path(name)):
            return False
        if lock := self.try_lock(name):
            lock.remove()
        return lock is None


class Lock:
    """An open lock file. (`filelock` would triple the time that a relay takes to start.)"""

    def __init__(self, path: str) -> None:
        self.path = path
        self.descriptor = system.patiently(lambda: os.open(path, os.O_RDWR | os.O_CREAT, 0o600))

    def is_in_place(self) -> bool:
        """False once the file is deleted, when holding it keeps nobody out."""
        try:
            return os.path.samestat(os.fstat(self.descriptor), os.stat(self.path))
        except OSError:
            return False

    def release(self) -> None:
        os.close(self.descriptor)

    def remove(self) -> None:
        """Delete the lock file and release the lock, without deleting another process's lock.

        The file is deleted while still held. Windows needs it released first, but there the
        deletion fails if another process has opened the file.
        """
        if system.OPEN_FILES_ARE_BUSY:
            self.release()
        with suppress(OSError):
            os.unlink(self.path)
        if not system.OPEN_FILES_ARE_BUSY:
            self.release()
