"""Why a file cannot be reached, read or changed. `tools.wording.file_refusals` words each one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tephra.errors import Refusal


class FileRefusal(Refusal):
    pass


# Paths.


class NoRoots(FileRefusal):
    pass


@dataclass
class InvalidPath(FileRefusal):
    name: str


@dataclass
class OutsideRoots(FileRefusal):
    name: str
    roots: Sequence[Path]


@dataclass
class InsideGit(FileRefusal):
    name: str


@dataclass
class FileMissing(FileRefusal):
    file: str
    # The call could have asked for it to be created.
    creatable: bool = False


@dataclass
class AlreadyExists(FileRefusal):
    file: str


@dataclass
class SameFile(FileRefusal):
    """Both paths of a rename lead to the same file."""

    file: str


@dataclass
class NotAFolder(FileRefusal):
    file: str


# The disk.


@dataclass
class DiskError(FileRefusal):
    """A system call failed, on one file or on its way from one name to another."""

    names: Sequence[str]
    # In the system's words.
    reason: str


class AccessDenied(DiskError):
    pass


class BrokenPath(DiskError):
    pass


class NameTooLong(DiskError):
    pass


class IOFailed(DiskError):
    """For any other cause."""


@dataclass
class ReadOnlyFile(FileRefusal):
    name: str


@dataclass
class WrittenByAnother(FileRefusal):
    name: str


@dataclass
class EntryChanged(FileRefusal):
    """A file or folder no longer holds what the operation that is being undone left in it."""

    file: str


@dataclass
class NotTrashed(FileRefusal):
    name: str
    reason: str
    # It was a copy of the file, not the file itself, that was to go to the trash.
    copy: bool = False


@dataclass
class NotInTrash(FileRefusal):
    file: str


# Content.


@dataclass
class NotText(FileRefusal):
    """A file cannot be read as text, or a text cannot become that file."""

    name: str


@dataclass
class NotAFile(NotText):
    is_folder: bool


@dataclass
class TooLarge(NotText):
    size: int
    limit: int
    # The size is one that it would have, after an edit or in another encoding.
    edited: bool = False
    converted_to: str | None = None


@dataclass
class LooksBinary(NotText):
    # Of its first NUL byte, if it has any.
    line: int | None


@dataclass
class Undecodable(NotText):
    encoding: str


class DetectionFailed(NotText):
    """The process that was to detect the encoding ended."""


@dataclass
class Unencodable(NotText):
    encoding: str
    character: str


@dataclass
class CannotSplice(NotText):
    """In this encoding the new bytes would change how their neighbours are read."""

    encoding: str


class NulInText(NotText):
    pass


@dataclass
class UnknownEncoding(FileRefusal):
    encoding: str


# Editors.


@dataclass
class UnsavedChanges(FileRefusal):
    file: str
    editor: str


@dataclass
class UnsavedTwice(FileRefusal):
    name: str
    editors: Sequence[str]


@dataclass
class UnsavedLink(FileRefusal):
    """Another hard link to the file has unsaved changes."""

    name: str
    link: Path


@dataclass
class Suspended(FileRefusal):
    """A file has unsaved changes in an editor that is stopped."""

    file: str
    editor: str


@dataclass
class OutOfStep(FileRefusal):
    """The hub's copy of an unsaved buffer may differ from the editor's."""

    name: str
    editor: str


@dataclass
class EditorRefused(FileRefusal):
    name: str
    editor: str
    reason: str


@dataclass
class EditorTooSlow(FileRefusal):
    name: str
    editor: str


@dataclass
class EditorsAbsent(FileRefusal):
    """Some editors are running, but have not connected to this hub."""

    relay_pids: Sequence[str]


# Writes and renames that may have taken effect.


@dataclass
class InDoubt(FileRefusal):
    files: Sequence[str]


@dataclass
class NotSwappedBack(InDoubt):
    reason: str
    # The name under which the file's former bytes are kept.
    displaced: str


@dataclass
class PartlyRewritten(InDoubt):
    reason: str


@dataclass
class PartlyMoved(InDoubt):
    reason: str | None


@dataclass
class EditNotShown(InDoubt):
    name: str
    editor: str


@dataclass
class RenameNotShown(InDoubt):
    name: str
    editor: str
