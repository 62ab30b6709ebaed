"""Checks that a plan must pass before a commit or a dry run. They may wait on the disk."""

import os

from tephra.engine.call import Call
from tephra.engine.refusals import HoldsGit, MtimeMismatch, ReadOnlySession
from tephra.engine.transaction.file_view import View
from tephra.text.text import width
from tephra.workspace import disk, path_io
from tephra.workspace.file_operations import FileOperation
from tephra.workspace.refusals import TooLarge
from tephra.workspace.roots import Roots, refuse_git_internals
from tephra.workspace.snapshot import FileRef
from tephra.workspace.write_buffer_or_disk import Write

MTIME_TOLERANCE_SECONDS = 0.010


def require_write_access(call: Call) -> None:
    if call.session.options.read_only and not call.dry_run:
        raise ReadOnlySession


def require_mtime(file: str, status: os.stat_result | None, expected: float | None) -> None:
    """`expected` is in seconds or in nanoseconds; no real time could be taken for both."""
    if expected is None:
        return
    seconds = expected / 1e9 if expected > 1e12 else expected
    if status is None or abs(status.st_mtime - seconds) > MTIME_TOLERANCE_SECONDS:
        raise MtimeMismatch(file, status.st_mtime if status else None)


def require_room(view: View, characters: int) -> None:
    """No character takes less than a byte, so this much can be refused before it is built."""
    _require_size(view.snapshot.ref, characters)


def _require_size(ref: FileRef, size: int) -> None:
    if size > ref.size_limit:
        raise TooLarge(ref.name, size, ref.size_limit, edited=True)


def require_writable(write: Write) -> None:
    """A buffer has the same rules as the disk, since it will be saved there."""
    snapshot, ref = write.snapshot, write.snapshot.ref
    refuse_git_internals(ref.path, ref.name)
    if snapshot.file:
        disk.require_writable(ref.path, ref.name, snapshot.file.status)
    content, edits = snapshot.content, write.change.edits
    added = sum(len(content.encode(ref.name, edit.new)) for edit in edits)
    if snapshot.buffer:
        size = snapshot.text.width() - sum(width(edit.old) for edit in edits)
    else:
        size = len(content.data) - sum(width(edit.old, content.encoding) for edit in edits)
    _require_size(ref, size + added)


def checked(operation: FileOperation, roots: Roots, *, in_turn: bool = False) -> FileOperation:
    """Check that a file operation stays within the roots and out of `.git`.

    Its own checks run here too, unless `in_turn` leaves them to the commit.
    """
    for path in operation.paths:
        refuse_git_internals(roots.entry(str(path)), roots.name(path))
        if git := next((one for one in path_io.beneath(path) if one.name.lower() == ".git"), None):
            raise HoldsGit(roots.name(path), roots.name(git))
    return operation if in_turn else operation.checked(roots)
