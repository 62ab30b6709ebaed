"""Reading files, and writing them durably. Everything here blocks: call it from a thread."""

from __future__ import annotations

import errno
import os
import re
import secrets
import stat
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from io import FileIO
from pathlib import Path

from tephra import system
from tephra.errors import Code, TephraError
from tephra.workspace.threads import in_background

_TEMPORARY_PREFIX = ".tephra-"
_BLOCK = 1 << 18
_CODES: dict[int | None, Code] = {
    errno.EACCES: "permission_denied",
    errno.EPERM: "permission_denied",
    errno.EROFS: "permission_denied",
    errno.ENOENT: "not_found",
    errno.ENOTDIR: "not_found",
    errno.ELOOP: "not_found",
    errno.ENAMETOOLONG: "invalid_argument",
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
def reported(file: str) -> Iterator[None]:
    """Turn the system's errors into Tephra's."""
    try:
        yield
    except OSError as error:
        code = _CODES.get(error.errno, "io_error")
        raise TephraError(code, f"{file}: {error.strerror or error}.") from error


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
    raise missing(file)


def missing(file: str) -> TephraError:
    return TephraError("not_found", f"{file} does not exist. Check the path.", file=file)


def _require_text_file(status: os.stat_result, file: str, limit: int) -> None:
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a device, pipe or socket"
        raise TephraError("not_text", f"{file} is {kind}. Name a text file.")
    refuse_oversize(file, status.st_size, limit)


def refuse_oversize(subject: str, size: int, limit: int) -> None:
    if size > limit:
        raise TephraError(
            "too_large", f"{subject} comes to {size:,} bytes; the limit for a file is {limit:,}."
        )


def require_writable(path: Path, file: str, status: os.stat_result) -> None:
    # The superuser may write to anything, but a read-only file says what its owner wants.
    if not status.st_mode & 0o222 or (not os.access(path, os.W_OK) and path.exists()):
        raise TephraError("permission_denied", f"{file} is read-only.")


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
                # A closed folder, or an owner that we cannot give, leaves writing in place.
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
        with open(os.open(temporary, flags, 0o600), "wb") as stream:
            self._temporary = temporary
            stream.write(data)
            stream.flush()
            if self.old:
                system.copy_ownership(self.path, self.old.status, stream.fileno())
            mode = stat.S_IMODE(self.old.status.st_mode) if self.old else self.mode & ~self.umask
            os.chmod(temporary, mode)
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
            except (Changed, TephraError):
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
            # It may hold another program's change, so it must outlive our clearing up.
            self._temporary = None
            raise TephraError(
                "outcome_unknown",
                f"{self.file} was replaced, perhaps over another program's change, and putting it "
                f"back failed ({error.strerror}). What it held is beside it, as {displaced.name}, "
                "until the hub restarts.",
                files=[self.file],
            ) from error

    def _require_unchanged(self) -> None:
        self._require_old(self.path)
        if os.path.normcase(os.path.realpath(self.path)) != os.path.normcase(self.path):
            raise Changed

    def _require_old(self, path: Path) -> None:
        known = self.old.data if self.old else b""
        try:
            now = read(path, self.file, len(known), known)
        except TephraError as error:
            if error.code == "io_error":
                raise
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
            raise TephraError(
                "outcome_unknown",
                f"{self.file} had to be rewritten in place, and that failed part way "
                f"({error.strerror}). Check the file before going on.",
                files=[self.file],
            ) from error


def _identity(file: File | None) -> tuple[object, ...] | None:
    """All that a replacement was built on."""
    if file is None:
        return None
    status = file.status
    return file.data, status.st_mode, status.st_uid, status.st_gid, status.st_nlink


def _remove(path: Path, size: int) -> None:
    """The name goes now. Freeing much space is slow, and can wait until the file is closed."""
    held = None
    with suppress(OSError):
        held = os.open(path, os.O_RDONLY | system.OPEN_FLAGS) if size > _BLOCK else None
    with suppress(OSError):
        path.unlink()
    if held is not None:
        in_background(partial(os.close, held))


def _overwrite(descriptor: int, data: bytes) -> None:
    os.lseek(descriptor, 0, os.SEEK_SET)
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]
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
