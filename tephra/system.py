"""Every call that differs between Linux, macOS and Windows."""

from __future__ import annotations

import os
import socket
import stat
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from subprocess import Popen
    from typing import TypeVar

    T = TypeVar("T")

MACOS = sys.platform == "darwin"
HAS_UNIX_SOCKETS = sys.platform != "win32"
# Python's `realpath` corrects letter case only on Windows.
REALPATH_RESPELLS = sys.platform == "win32"
# On Windows a file that anyone has open cannot be replaced, renamed or removed, and one that is
# being replaced cannot be opened. Virus scanners and indexers open every new file for a moment.
OPEN_FILES_ARE_BUSY = sys.platform == "win32"
_BUSY_SECONDS = 0.5
_MAX_SOCKET_PATH = 100  # macOS allows 103 bytes and Linux 107.

if sys.platform == "win32":
    import msvcrt

    def default_runtime_folder() -> str:
        return os.path.expanduser(r"~\AppData\Local\tephra")

    def privacy_fault(folder: str) -> str | None:
        return None  # The user's profile is guarded by its access list, not by a mode.

    def try_lock(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

    def start_daemon(command: list[str], lock: int, errors: int | None) -> Popen[bytes]:
        """Start a process that outlives this one, with its output on a pipe.

        In a virtual environment, Python is a launcher that stays for as long as the process does.
        So it gets neither the lock nor the working folder: it would never let go of them.
        """
        from subprocess import CREATE_BREAKAWAY_FROM_JOB, DEVNULL, PIPE, Popen

        def start(flags: int) -> Popen[bytes]:
            return Popen(
                command, stdin=DEVNULL, stdout=PIPE, stderr=errors, cwd=os.sep, creationflags=flags
            )

        try:
            return start(DETACHED | CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # The client's job lets nothing out, and ends the hub with itself.
            return start(DETACHED)

    def leave_parent() -> None:
        """`start_daemon` has done all that Windows allows."""

    def unix_socket() -> socket.socket:
        raise OSError("Windows has no Unix sockets")

    DETACHED = 0x08000200  # CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP
    OPEN_FLAGS = os.O_BINARY

    def sync_file(descriptor: int) -> None:
        os.fsync(descriptor)

    def sync_folder(folder: os.PathLike[str]) -> None:
        """Windows cannot open a folder to flush it."""

    def copy_ownership(source: os.PathLike[str], status: os.stat_result, descriptor: int) -> None:
        """A new file inherits its folder's access list."""

    def exchange(one: os.PathLike[str], other: os.PathLike[str]) -> bool:
        return False

    def can_read(pipe: int) -> bool:
        return False  # Windows polls only sockets.

    def die_after(seconds: float) -> None:
        import faulthandler

        faulthandler.cancel_dump_traceback_later()
        if seconds:
            faulthandler.dump_traceback_later(seconds, exit=True)

    def is_running(pid: int) -> bool:
        return False  # There is no need to ask: Windows refuses to remove a file in use.

else:
    import fcntl

    def default_runtime_folder() -> str:
        # Not TMPDIR or XDG_RUNTIME_DIR: editors pass those on, but MCP clients do not.
        return f"/tmp/tephra-{os.getuid()}"

    def privacy_fault(folder: str) -> str | None:
        """Why another user could get at `folder`, if one could."""
        link, info = os.lstat(folder), os.stat(folder)
        if {link.st_uid, info.st_uid} != {os.getuid()}:
            return "belongs to another user"
        if info.st_mode & 0o077:
            return f"is open to other users (mode {stat.S_IMODE(info.st_mode):o}, not 700)"
        return None

    def try_lock(descriptor: int) -> bool:
        """Lock a file until it is closed or this process dies, however it dies."""
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def start_daemon(command: list[str], lock: int, errors: int | None) -> Popen[bytes]:
        """Start a process that calls `leave_parent`, with its output on a pipe.

        Its input is the lock, which therefore lasts even if this process is killed.
        """
        from subprocess import PIPE, Popen

        return Popen(command, stdin=lock, stdout=PIPE, stderr=errors)

    def leave_parent() -> None:
        """Clients kill their server's process group or its whole tree, so be in neither."""
        if os.environ.pop(_HAS_LEFT, None):
            return
        os.setsid()
        if os.fork():
            os._exit(0)
        if MACOS:
            # Its system libraries, SQLite among them, can crash in a fork that runs no new program.
            command = [sys.executable, *sys.orig_argv[1:]]
            os.execve(sys.executable, command, {**os.environ, _HAS_LEFT: "1"})

    def unix_socket() -> socket.socket:
        return socket.socket(socket.AF_UNIX)

    DETACHED = 0
    _HAS_LEFT = "TEPHRA_HAS_LEFT_PARENT"
    _loaded_libc: object = None
    # Never wait on a pipe, and never follow a link put in place after the path was resolved.
    OPEN_FLAGS = os.O_NONBLOCK | os.O_NOFOLLOW

    def sync_file(descriptor: int) -> None:
        """On macOS, `fsync` leaves the data in the drive's cache, to be written in any order."""
        if full_sync := getattr(fcntl, "F_FULLFSYNC", None):
            try:
                fcntl.fcntl(descriptor, full_sync)
                return
            except OSError:
                pass  # A file system that lacks it says so with one of several codes.
        os.fsync(descriptor)

    def sync_folder(folder: os.PathLike[str]) -> None:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync_file(descriptor)
        finally:
            os.close(descriptor)

    def copy_ownership(source: os.PathLike[str], status: os.stat_result, descriptor: int) -> None:
        """Give an open file the owner, group and extended attributes (so the ACL) of `source`."""
        own = os.fstat(descriptor)
        if (own.st_uid, own.st_gid) != (status.st_uid, status.st_gid):
            os.fchown(descriptor, status.st_uid, status.st_gid)
        if MACOS:
            _copy_macos_attributes(source, descriptor)
        elif sys.platform == "linux":
            try:
                names = os.listxattr(source)
            except OSError:  # The file system has none.
                names = []
            for name in names:
                os.setxattr(descriptor, name, os.getxattr(source, name))

    def _copy_macos_attributes(source: os.PathLike[str], descriptor: int) -> None:
        """As far as the file system has any. Python has no calls for them on macOS."""
        if copy := _libc_function("fcopyfile"):
            with open(os.open(source, os.O_RDONLY | OPEN_FLAGS), "rb", buffering=0) as file:
                copy(file.fileno(), descriptor, None, 1 | 4)  # COPYFILE_ACL | COPYFILE_XATTR

    def _libc_function(name: str) -> Callable[..., int] | None:
        import ctypes

        global _loaded_libc
        _loaded_libc = _loaded_libc or ctypes.CDLL(None, use_errno=True)
        return getattr(_loaded_libc, name, None)

    def exchange(one: os.PathLike[str], other: os.PathLike[str]) -> bool:
        """Swap two files in one step. False if this system, or file system, cannot."""
        import ctypes
        import errno

        rename = _libc_function("renameat2")
        if rename is None:
            return False
        here, swap = -100, 2  # AT_FDCWD, RENAME_EXCHANGE
        if rename(here, os.fsencode(one), here, os.fsencode(other), swap) == 0:
            return True
        if (code := ctypes.get_errno()) in (errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP):
            return False
        raise OSError(code, os.strerror(code))

    def can_read(pipe: int) -> bool:
        """Whether a read is sure not to wait."""
        import select

        if not hasattr(select, "poll"):  # Some builds of Python for macOS leave it out.
            return False
        poll = select.poll()
        poll.register(pipe, select.POLLIN)
        return bool(poll.poll(0))

    def die_after(seconds: float) -> None:
        """End this process then, even in the middle of C code. Zero calls that off."""
        import signal

        signal.setitimer(signal.ITIMER_REAL, seconds)

    def is_running(pid: int) -> bool:
        try:
            os.kill(pid, 0)
        except OSError as error:
            return isinstance(error, PermissionError)
        return True


def is_busy(error: OSError) -> bool:
    """Whether the cause may be that some process has the file open."""
    return OPEN_FILES_ARE_BUSY and isinstance(error, PermissionError)


def patiently(action: Callable[[], T]) -> T:
    """Do something to a file, and try again for a moment while that is busy."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            return action()
        except OSError as error:
            if not is_busy(error) or time.monotonic() > deadline:
                raise
        time.sleep(0.005)


def at_socket_path(action: Callable[[str], None], path: str) -> None:
    """Bind or connect to `path`, from inside its folder if it is too long for an address."""
    if len(os.fsencode(path)) <= _MAX_SOCKET_PATH:
        action(path)
        return
    from contextlib import chdir

    folder, name = os.path.split(path)
    with chdir(folder):
        action(name)
