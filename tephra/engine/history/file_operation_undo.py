"""Plans the file operations of one undo in order, and tracks where they leave each file."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tephra.engine.call import Call
from tephra.engine.history.operation import Part
from tephra.engine.history.undo_draft import Draft
from tephra.engine.refusals import FileMovedOn
from tephra.text.timeline import net
from tephra.workspace import disk, path_io
from tephra.workspace.document import Document
from tephra.workspace.encoded_content import decode
from tephra.workspace.file_operations import (
    Convert,
    Delete,
    FileOperation,
    Remove,
    RemoveFolder,
    Rename,
    Restore,
    digest,
)
from tephra.workspace.refusals import EntryChanged

_REMOVALS = Delete | Remove | RemoveFolder


class Inverse(NamedTuple):
    document: Document
    operation: FileOperation


class FileUndo:
    """Part of a planner, so it runs in a thread. It looks at the disk, and changes nothing."""

    def __init__(self, call: Call) -> None:
        self._documents = call.engine.workspace.documents
        self._roots = call.session.roots
        self.inverses: list[Inverse] = []

    def where(self, document: Document) -> Path | None:
        """The file's path after the inverses added so far.

        Returns None if the file is then in the trash, or another file has taken its place.
        """
        path = document.path if self._documents.has_its_path(document) else None
        in_trash = document.in_trash
        for owner, one in self.inverses:
            if path and (move := _move_by(one)) and _within(path, move[0]):
                path, in_trash = move[1] / path.relative_to(move[0]), False
            elif owner is document and one.creates:
                path, in_trash = one.path, False
            elif path and isinstance(one, Delete) and _within(path, one.path):
                path = None
        return None if in_trash else path

    def revert(self, op: int, part: Part, draft: Draft | None, *, edited: bool) -> None:
        """Add the inverse of a file operation, wherever its file has gone since.

        If the same operation `edited` the file, that text is taken back first.
        """
        document, inverse = part.document, part.document.inverses[part.rev]
        if isinstance(inverse, Restore):
            inverse = _from_where_it_is(document, inverse)
        elif not (inverse.creates and self.inverses):
            if (path := self.where(document)) is None:
                raise FileMovedOn(op, inverse.path.name)
            if isinstance(inverse, Rename) and inverse.path != path:
                raise FileMovedOn(op, inverse.path.name)
            inverse = replace(inverse, path=path)
        try:
            if isinstance(inverse, Remove) and draft and draft.pieces:
                self._require_as_made(inverse, draft)
                self.remove(draft, inverse.made)
            elif isinstance(inverse, Convert) and edited:
                # The old encoding may be unable to hold text that this undo is about to remove, so
                # the check is left to the commit.
                self.inverses.append(Inverse(document, inverse))
            else:
                self._add(document, inverse, draft)
        finally:
            if draft and isinstance(inverse, Remove):
                draft.exists = False

    def remove(self, draft: Draft, made: Sequence[Path]) -> None:
        """Remove a file as it is on disk, so that nothing need be written to it first."""
        snapshot = draft.view.snapshot
        document, path = snapshot.document, self.where(snapshot.document)
        needless = Convert if snapshot.file else FileOperation
        self._drop(document, needless)
        if snapshot.file and path:
            expected, label = digest(snapshot.file.data), snapshot.content.label
            self.inverses.append(Inverse(document, Remove(path, expected, label, made=(*made,))))

    def spare(self, document: Document) -> None:
        """Cancel the removal of a file, because it had taken the place of an older one."""
        self._drop(document, Remove)

    def rewrite_once_restored(self, draft: Draft) -> None:
        """Write a trashed file's new text with a file operation that follows its restoration.

        A commit writes text changes before any file operation, when the file is still in the trash.
        """
        snapshot = draft.view.snapshot
        old, label = snapshot.content, snapshot.content.label
        new = old.edited(draft.view.name, net(draft.pieces), draft.text)
        for index, (_, one) in enumerate(self.inverses):
            if (move := _move_by(one)) and _within(snapshot.document.path, move[0]):
                path = move[1] / snapshot.document.path.relative_to(move[0])
                rewrite = Convert(path, digest(old.data), label, new.data, label)
                self.inverses.insert(index + 1, Inverse(snapshot.document, rewrite))
                return

    def _add(self, document: Document, inverse: FileOperation, draft: Draft | None) -> None:
        """Check an inverse and add it.

        It is added even if the check fails, so that older operations are checked as if it had
        passed.
        """
        try:
            if not (draft and draft.exists and not draft.view.snapshot.exists):
                self._check(document, inverse)
        finally:
            self.inverses.append(Inverse(document, inverse))

    def _drop(self, document: Document, kind: type[FileOperation]) -> None:
        self.inverses = [
            one
            for one in self.inverses
            if not (one.document is document and isinstance(one.operation, kind))
        ]

    def _require_as_made(self, inverse: Remove, draft: Draft) -> None:
        """With its edits undone, a copy must be just what was copied."""
        content, name = draft.view.snapshot.content, draft.view.name
        if conversions := self._conversions(draft.view.snapshot.document):
            content = decode(name, conversions[-1].data, conversions[-1].encoding)
        if digest(content.with_text(name, draft.text)) != inverse.expected:
            raise EntryChanged(name)

    def _check(self, document: Document, inverse: FileOperation) -> None:
        """Check what can be known now. The commit checks each inverse again just before it runs."""
        if not self.inverses:
            inverse.checked(self._roots)
            return
        if (new := inverse.new_path) and (taken_by := self._survivor(new)):
            path_io.require_vacant(taken_by, self._roots.name(new))
        if isinstance(inverse, Restore):
            inverse.require_trashed(self._roots)
        if not inverse.creates and (origin := self._origin(inverse.path)):
            self._check_entry(document, inverse, origin)

    def _check_entry(self, document: Document, inverse: FileOperation, origin: Path) -> None:
        name, conversions = self._roots.name(inverse.path), self._conversions(document)
        match inverse:
            case RemoveFolder(folder):
                if self._holds_survivor(folder, origin):
                    raise EntryChanged(name)
            case Rename(entry):
                # An earlier inverse may create this entry, as the parent folder of another path.
                arrivals = filter(None, (one.new_path for _, one in self.inverses))
                if not any(_within(path, entry) for path in arrivals):
                    path_io.require(origin, name)
            case Remove(expected=expected) if conversions:
                replace(inverse, path=origin, expected=conversions[0].expected).checked(self._roots)
                if digest(conversions[-1].data) != expected:
                    raise EntryChanged(name)
            case _ if not conversions:
                replace(inverse, path=origin).checked(self._roots)

    def _conversions(self, document: Document) -> list[Convert]:
        return [
            one for owner, one in self.inverses if owner is document and isinstance(one, Convert)
        ]

    def _survivor(self, path: Path) -> Path | None:
        """As `_origin`, but None for a folder that the undo leaves empty and so removes."""
        origin = self._origin(path)
        if origin and any(path in one.made for _, one in self.inverses) and origin.is_dir():
            return origin if self._holds_survivor(path, origin) else None
        return origin

    def _holds_survivor(self, folder: Path, origin: Path) -> bool:
        with disk.reported(self._roots.name(folder)):
            return any(self._survivor(folder / child) for child in os.listdir(origin))

    def _origin(self, path: Path) -> Path | None:
        """The present path of the entry that will be at `path` after the inverses added so far.

        Returns None if no entry that exists now will be there.
        """
        for _, one in reversed(self.inverses):
            move = _move_by(one)
            if move and _within(path, move[1]):
                path = move[0] / path.relative_to(move[1])
            elif (move or one.creates or isinstance(one, _REMOVALS)) and _within(path, one.path):
                return None
        return path


def _move_by(operation: FileOperation) -> tuple[Path, Path] | None:
    match operation:
        case Rename(path, to):
            return path, to
        case Restore(path, trashed=Path() as trashed):
            return trashed, path
    return None


def _within(path: Path, entry: Path) -> bool:
    """Much quicker than `is_relative_to`, and asked of every pair of file operations."""
    return (str(path) + os.sep).startswith(str(entry) + os.sep)


def _from_where_it_is(document: Document, restore: Restore) -> Restore:
    """Point a restore at the file's present name in the trash.

    The redo of a whole run puts the file in the trash again, under another name.
    """
    for later in reversed([*document.inverses.values()]):
        if isinstance(later, Restore) and later.trashed == document.path:
            return replace(restore, trashed=later.trashed, inode=later.inode)
    return restore
