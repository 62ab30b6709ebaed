"""Operations on whole files, links and folders. Each is an inert value.

`checked` refuses what cannot be done now. `perform` does it, and returns the operation that undoes
it. Both block. docs/contributing.md says how to add one.
"""

import hashlib
import os
import secrets
import stat
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Self

from tephra.errors import Refusal
from tephra.workspace import disk, path_io
from tephra.workspace.encoded_content import decode, passes_for_utf8
from tephra.workspace.refusals import EntryChanged, NotInTrash, NotTrashed, SameFile
from tephra.workspace.roots import Roots
from tephra.workspace.trash import Trash, drop_record

_ANY_SIZE = 2**63


def digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=16).hexdigest()


@dataclass(frozen=True)
class FileOperation(ABC):
    path: Path
    # If this is an undo: the folders that the undone operation made, outermost first. They are
    # removed too, if left empty.
    made: tuple[Path, ...] = field(default=(), kw_only=True)
    # It makes an entry at `path`, rather than acting on one that is there.
    creates: ClassVar[bool] = False

    @property
    def paths(self) -> list[Path]:
        """The paths that this makes, alters or removes. A folder includes its contents."""
        return [self.path]

    @property
    def new_path(self) -> Path | None:
        """Where it makes an entry. The commit makes the folders above that."""
        return self.path if self.creates else None

    @property
    def size(self) -> int:
        """The bytes of content that it holds."""
        return len(getattr(self, "data", b""))

    def checked(self, roots: Roots) -> Self:
        if not self.creates:
            path_io.require(self.path, roots.name(self.path))
        if self.new_path:
            path_io.require_vacant(self.new_path, roots.name(self.new_path))
        return self

    @abstractmethod
    def perform(self, roots: Roots, umask: int) -> "FileOperation": ...


@dataclass(frozen=True)
class Rename(FileOperation):
    to: Path

    @property
    def paths(self) -> list[Path]:
        return [self.path, self.to]

    @property
    def new_path(self) -> Path:
        return self.to

    @property
    def inverse(self) -> "Rename":
        return Rename(self.to, self.path)

    def checked(self, roots: Roots) -> Self:
        if self.to == self.path:
            path_io.require(self.path, name := roots.name(self.path))
            raise SameFile(name)
        return super().checked(roots)

    def perform(self, roots: Roots, umask: int) -> FileOperation:
        path_io.move(self.path, self.to, (roots.name(self.path), roots.name(self.to)))
        return self.inverse


@dataclass(frozen=True)
class Delete(FileOperation):
    trash: Trash

    @property
    def unlinks(self) -> bool:
        """Whether to unlink it: the trash refuses a link to a missing or read-only target."""
        return os.path.islink(self.path) and not os.access(self.path, os.W_OK)

    def checked(self, roots: Roots) -> Self:
        status = path_io.require(self.path, name := roots.name(self.path))
        if not stat.S_ISLNK(status.st_mode):
            disk.require_writable(self.path, name, status)
        return self

    def perform(self, roots: Roots, umask: int) -> FileOperation:
        with disk.reported(name := roots.name(self.path)):
            if self.unlinks:
                link = MakeLink(self.path, self.trash, os.readlink(self.path))
                self.path.unlink()
                return link
            inode = self.path.lstat().st_ino
        return Restore(self.path, self.trash, self.trash.put(self.path, name), inode)


@dataclass(frozen=True)
class Restore(FileOperation):
    trash: Trash
    trashed: Path | None
    # It identifies the entry: once the trash is emptied, another may get the same name there.
    inode: int
    creates = True

    def checked(self, roots: Roots) -> Self:
        self.require_trashed(roots)
        return super().checked(roots)

    def require_trashed(self, roots: Roots) -> None:
        name = roots.name(self.path)
        status = self.trashed and path_io.status(self.trashed, name)
        if not status or status.st_ino != self.inode:
            raise NotInTrash(name)

    def perform(self, roots: Roots, umask: int) -> FileOperation:
        assert self.trashed
        path_io.move(self.trashed, self.path, ("the trash", roots.name(self.path)))
        drop_record(self.trashed)
        return Delete(self.path, self.trash)


@dataclass(frozen=True)
class MakeLink(FileOperation):
    trash: Trash
    target: str
    creates = True

    def perform(self, roots: Roots, umask: int) -> FileOperation:
        with disk.reported(roots.name(self.path)):
            self.path.symlink_to(self.target)
        return Delete(self.path, self.trash)


@dataclass(frozen=True)
class MakeFolder(FileOperation):
    creates = True

    def perform(self, roots: Roots, umask: int) -> FileOperation:
        with disk.reported(name := roots.name(self.path)):
            disk.make_folders(self.path, umask, [])
        path_io.require_folder(self.path, name)
        return RemoveFolder(self.path)


@dataclass(frozen=True)
class RemoveFolder(FileOperation):
    def checked(self, roots: Roots) -> Self:
        if not path_io.is_empty(super().checked(roots).path, name := roots.name(self.path)):
            raise EntryChanged(name)
        return self

    def perform(self, roots: Roots, umask: int) -> FileOperation:
        with disk.reported(roots.name(self.path)):
            self.path.rmdir()
        return MakeFolder(self.path)


@dataclass(frozen=True)
class Create(FileOperation):
    data: bytes
    # The encoding of `data`, if the hub knows it. Detecting it again might give another.
    encoding: str | None
    mode: int
    creates = True

    def perform(self, roots: Roots, umask: int) -> FileOperation:
        path_io.write(self.path, roots.name(self.path), None, self.data, self.mode & ~umask)
        return Remove(self.path, digest(self.data), self.encoding)


@dataclass(frozen=True)
class Remove(FileOperation):
    """Removes a file for good, and therefore only while it holds the expected bytes."""

    expected: str
    encoding: str | None

    def checked(self, roots: Roots) -> Self:
        _read_expected(self.path, roots.name(self.path), self.expected)
        return self

    def perform(self, roots: Roots, umask: int) -> FileOperation:
        file = _read_expected(self.path, name := roots.name(self.path), self.expected)
        path_io.write(self.path, name, file, None, 0)
        return Create(self.path, file.data, self.encoding, file.status.st_mode & 0o777)


@dataclass(frozen=True)
class Convert(FileOperation):
    """Replaces a file's expected bytes, which are in `source`, with `data` in `encoding`."""

    expected: str
    source: str
    data: bytes
    encoding: str
    # Where a copy of the old bytes goes first, if the conversion loses characters.
    trash: Trash | None = None

    def checked(self, roots: Roots) -> Self:
        """If the file has been edited since, this converts its present text instead."""
        file = disk.read_existing(self.path, name := roots.name(self.path), _ANY_SIZE)
        disk.require_writable(self.path, name, file.status)
        if digest(file.data) == self.expected:
            return self
        with suppress(Refusal):
            then, now = decode(name, self.data, self.encoding), decode(name, file.data, self.source)
            was, source = now.with_text(name, then.text), self.source
            # Converting it a second time would garble it.
            is_done = passes_for_utf8(file.data, source) and not passes_for_utf8(was, source)
            if digest(was) == self.expected and not is_done:
                data = then.with_text(name, now.text)
                return replace(self, expected=digest(file.data), data=data)
        raise EntryChanged(name)

    def perform(self, roots: Roots, umask: int) -> FileOperation:
        file = _read_expected(self.path, name := roots.name(self.path), self.expected)
        if self.trash:
            copy = self.path.with_name(f"{self.path.name}.{secrets.token_hex(2)}.orig")
            path_io.write(copy, name, None, file.data, file.status.st_mode & 0o777)
            try:
                self.trash.put(copy, name)
            except NotTrashed as refusal:
                raise replace(refusal, copy=True) from None
            finally:
                copy.unlink(missing_ok=True)
        path_io.write(self.path, name, file, self.data, 0)
        return Convert(self.path, digest(self.data), self.encoding, file.data, self.source)


def _read_expected(path: Path, name: str, expected: str) -> disk.File:
    file = disk.read_existing(path, name, _ANY_SIZE)
    if digest(file.data) != expected:
        raise EntryChanged(name)
    return file
