"""Reading files, and writing them durably. Everything here blocks: call it from a thread."""

from __future__ import annotations

import errno
import os
import re
import secrets
import stat
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from io import FileIO
from pathlib import Path

from tephra import system
from tephra.workspace import refusals
from tephra.workspace.threads import in_background

_TEMPORARY_PREFIX = ".tephra-"
_BLOCK = 1 << 18
_MAX_UNSYNCED = 1 << 22
_ERRORS: dict[int | None, type[refusals.DiskError]] = {
    errno.EACCES: refusals.AccessDenied,
    errno.EPERM: refusals.AccessDenied,
    errno.EROFS: refusals.AccessDenied,
    errno.ENOENT: refusals.BrokenPath,
    errno.ENOTDIR: refusals.BrokenPath,
    errno.ELOOP: refusals.BrokenPath,
    errno.ENAMETOOLONG: refusals.NameTooLong,
}
# Two hard links are two paths, with a lock each, to one file.
_IN_PLACE = threading.Lock()


class Changed(Exception):
    """Another program changed the file after it was read. Nothing was written."""


@dataclass(frozen=True)
class File:
    data: bytes
    status: os.stat_result


@contextmanager
def reported(*names: str) -> Iterator[None]:
    """Turn the system's errors into Tephra's."""
    try:
        yield
    except OSError as error:
        kind = _ERRORS.get(error.errno, refusals.IOFailed)
        raise kind(names, error.strerror or str(error)) from error


def read(path: Path, file: str, limit: int, known: bytes = b"") -> File | None:
    """The file as it is now, or None if there is none. Times and sizes are never trusted.

    If it still holds the `known` bytes, no second copy of them is made.
    """
    with reported(file):
        try:
            # Even opening a device can have effects, so look first.
            _require_text_file(path.stat(), file, limit)
            descriptor = system.patiently(partial(os.open, path, os.O_RDONLY | system.OPEN_FLAGS))
            with open(descriptor, "rb", buffering=0) as stream:
                status = os.fstat(stream.fileno())
                _require_text_file(status, file, limit)
                if status.st_size == len(known) and _holds(stream, known):
                    return File(known, status)
                stream.seek(0)
                return File(stream.readall(), status)
        except FileNotFoundError:
            return None


def _holds(stream: FileIO, data: bytes) -> bool:
    offset = 0
    # No more than is expected: a large buffer that comes back nearly empty fragments the heap.
    while block := stream.read(min(_BLOCK, len(data) - offset) or 1):
        if not data.startswith(block, offset):
            return False
        offset += len(block)
    return offset == len(data)


def read_existing(path: Path, file: str, limit: int) -> File:
    if found := read(path, file, limit):
        return found
    raise refusals.FileMissing(file)


def _require_text_file(status: os.stat_result, file: str, limit: int) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise refusals.NotAFile(file, is_folder=stat.S_ISDIR(status.st_mode))
    if status.st_size > limit:
        raise refusals.TooLarge(file, status.st_size, limit)


def require_writable(path: Path, file: str, status: os.stat_result) -> None:
    # The superuser may write to anything, but a read-only file says what its owner wants.
    if not status.st_mode & 0o222 or (not os.access(path, os.W_OK) and path.exists()):
        raise refusals.ReadOnlyFile(file)


@dataclass
class Replacement:
    """A file's next bytes. `stage` does all that is likely to fail, and `publish` the rest."""

    path: Path
    file: str
    # None for a file that is not there yet.
    old: File | None
    # None to remove the file.
    data: bytes | None
    umask: int
    # A new file's permissions, before the umask.
    mode: int = 0o666
    # Called as the new bytes begin to be synced.
    on_sync: Callable[[], object] | None = None
    made_folders: list[Path] = field(default_factory=list)
    _temporary: Path | None = None

    def stage(self) -> None:
        if self.old:
            require_writable(self.path, self.file, self.old.status)
        if self.data is None or (self.old and self.old.status.st_nlink > 1):
            return
        with reported(self.file):
            try:
                self._write_temporary(self.data)
            except OSError as error:
                self.discard()
                # If the folder is not writable, or the owner cannot be copied, `publish` writes the
                # file in place instead.
                if not (self.old and isinstance(error, PermissionError)):
                    raise

    def publish(self) -> None:
        with reported(self.file):
            if self.old and self.data is not None and not self._temporary:
                return self._rewrite_in_place(self.old, self.data)
            try:
                system.patiently(self._replace)
            except OSError as error:
                # A file that stays open in another program may still be written to.
                if not (system.is_busy(error) and self.old and self.data is not None):
                    raise
                self.discard()
                return self._rewrite_in_place(self.old, self.data)
        # The file has changed by now, so a failure to sync must not be reported as no change.
        with suppress(OSError):
            for folder in {self.path.parent, *(made.parent for made in self.made_folders)}:
                system.sync_folder(folder)
        return None

    def _replace(self) -> None:
        # A swap would find a change too, but what is written before it is swapped back is lost.
        self._require_unchanged()
        if self._temporary:
            self._rename(self._temporary)
        else:
            self.path.unlink()

    def discard(self) -> None:
        if self._temporary:
            with suppress(OSError):
                system.patiently(self._temporary.unlink)
            self._temporary = None
        remove_empty_folders(self.made_folders)
        self.made_folders = []

    def _write_temporary(self, data: bytes) -> None:
        if not self.old:
            make_folders(self.path.parent, self.umask, self.made_folders)
        _clear_strays(self.path.parent)
        temporary = self.path.with_name(f"{_TEMPORARY_PREFIX}{os.getpid()}-{secrets.token_hex(4)}")
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | system.OPEN_FLAGS
        with open(os.open(temporary, flags, 0o600), "wb", buffering=0) as stream:
            self._temporary = temporary
            _write_in_stages(stream.fileno(), data)
            if self.old:
                system.copy_ownership(self.path, self.old.status, stream.fileno())
            mode = stat.S_IMODE(self.old.status.st_mode) if self.old else self.mode & ~self.umask
            os.chmod(temporary, mode)
            if self.on_sync:
                self.on_sync()
            system.sync_file(stream.fileno())

    def _rename(self, temporary: Path) -> None:
        """Where two files can be swapped, even a change at the last instant is not overwritten."""
        try:
            # In this order a watcher's last event is the file's arrival; VS Code needs that.
            swapped = self.old is not None and system.exchange(self.path, temporary)
        except FileNotFoundError as error:
            raise Changed from error
        if swapped:
            try:
                self._require_old(temporary)
            except (Changed, refusals.FileRefusal):
                self._swap_back(temporary)
                raise
            _remove(temporary, self.old.status.st_size if self.old else 0)
        else:
            os.replace(temporary, self.path)
        self._temporary = None

    def _swap_back(self, displaced: Path) -> None:
        try:
            system.exchange(self.path, displaced)
        except OSError as error:
            # The displaced file may hold another program's change, so `discard` must not remove it.
            self._temporary = None
            raise refusals.NotSwappedBack(
                [self.file], str(error.strerror), displaced.name
            ) from error

    def _require_unchanged(self) -> None:
        self._require_old(self.path)
        if os.path.normcase(os.path.realpath(self.path)) != os.path.normcase(self.path):
            raise Changed

    def _require_old(self, path: Path) -> None:
        known = self.old.data if self.old else b""
        try:
            now = read(path, self.file, len(known), known)
        except refusals.IOFailed:
            raise
        except refusals.FileRefusal as error:
            raise Changed from error
        if _identity(now) != _identity(self.old):
            raise Changed

    def _rewrite_in_place(self, old: File, data: bytes) -> None:
        with _IN_PLACE:
            self._require_unchanged()
            with open(os.open(self.path, os.O_WRONLY | system.OPEN_FLAGS), "wb", 0) as stream:
                try:
                    _overwrite(stream.fileno(), data)
                except OSError:
                    self._put_back(stream.fileno(), old.data)
                    raise

    def _put_back(self, descriptor: int, data: bytes) -> None:
        try:
            _overwrite(descriptor, data)
        except OSError as error:
            raise refusals.PartlyRewritten([self.file], str(error.strerror)) from error


def _identity(file: File | None) -> tuple[object, ...] | None:
    """The bytes and metadata that must be unchanged for a replacement to go ahead."""
    if file is None:
        return None
    status = file.status
    return file.data, status.st_mode, status.st_uid, status.st_gid, status.st_nlink


def _remove(path: Path, size: int) -> None:
    """Unlinks a file.

    Freeing much space is slow, so a large file is held open, and closed in the background.
    """
    held = None
    with suppress(OSError):
        held = os.open(path, os.O_RDONLY | system.OPEN_FLAGS) if size > _BLOCK else None
    with suppress(OSError):
        path.unlink()
    if held is not None:
        in_background(partial(os.close, held))


def _write_in_stages(descriptor: int, data: bytes) -> None:
    """One sync of a whole large file would keep everyone else's writes from the disk meanwhile."""
    for start in range(0, len(data), _MAX_UNSYNCED):
        if start:
            os.fsync(descriptor)
        _write_all(descriptor, memoryview(data)[start : start + _MAX_UNSYNCED])


def _write_all(descriptor: int, data: bytes | memoryview) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def _overwrite(descriptor: int, data: bytes) -> None:
    os.lseek(descriptor, 0, os.SEEK_SET)
    _write_all(descriptor, data)
    os.ftruncate(descriptor, len(data))
    system.sync_file(descriptor)


def make_folders(innermost: Path, umask: int, made: list[Path]) -> None:
    """Each folder is added to `made` at once, so that the caller can clear up after a failure."""
    for folder in reversed([one for one in (innermost, *innermost.parents) if not one.exists()]):
        with suppress(FileExistsError):
            folder.mkdir()
            made.append(folder)
            folder.chmod(0o777 & ~umask | folder.stat().st_mode & stat.S_ISGID)


def remove_empty_folders(folders: Sequence[Path]) -> None:
    """`folders` is listed outermost first."""
    for folder in reversed(folders):
        with suppress(OSError):
            folder.rmdir()


@lru_cache(maxsize=4096)
def _clear_strays(folder: Path) -> None:
    """Once per folder, remove the temporary files of a hub that was killed while writing."""
    for stray in folder.glob(f"{_TEMPORARY_PREFIX}*"):
        made = re.fullmatch(rf"{re.escape(_TEMPORARY_PREFIX)}(\d{{1,9}})-[0-9a-f]{{8}}", stray.name)
        if made and not system.is_running(int(made[1])):
            with suppress(OSError):
                stray.unlink()
