"""What a run has done to some files, found by undoing it in memory."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from tephra.cached_property import cached_property
from tephra.engine.call import Call
from tephra.engine.history.operation import EditId, Part
from tephra.engine.history.rewind import Rewind, Turn
from tephra.engine.transaction.file_view import View
from tephra.errors import Refusal
from tephra.text.change import Change, Edit, Span
from tephra.text.text import Text
from tephra.text.undo.hunks import Hunk, Undo, hunks
from tephra.workspace.document import Document
from tephra.workspace.file_operations import Convert, Delete, Remove, RemoveFolder
from tephra.workspace.refusals import FileMissing

# What could be read of each file. It is None for an entry that is not a file, such as a folder.
Views = Mapping[Document, View | Refusal | None]


@dataclass(frozen=True, eq=False)
class FileChange:
    document: Document
    path: Path
    kind: Literal["edited", "created", "deleted", "renamed"]
    old_path: Path
    # The live text, without the run's change and with it.
    before: Text
    after: Text
    # This includes hunks whose edits have cancelled out, which are not shown.
    all_hunks: Sequence[Hunk[EditId]]
    edits: frozenset[EditId]
    # The subset of `edits` that are file operations, which act on the file as a whole.
    file_edits: frozenset[EditId]
    blocked: bool
    content: Literal["text", "binary", "folder"]
    # The old and the new encoding, if the file was converted.
    encodings: tuple[str, str] | None

    @cached_property
    def hunks(self) -> list[Hunk[EditId]]:
        return [one for one in self.all_hunks if one.edits]

    @cached_property
    def added(self) -> int:
        return sum(len(one.added) for one in self.hunks)

    @cached_property
    def removed(self) -> int:
        return sum(len(one.removed) for one in self.hunks)

    @property
    def change(self) -> Change:
        return Change(tuple(edit for one in self.hunks for edit in one.edits))

    @property
    def is_shown(self) -> bool:
        return bool(self.kind != "edited" or self.hunks or self.encodings or self.blocked)


class Survey(NamedTuple):
    files: Sequence[FileChange]
    blocked: Mapping[EditId, Refusal]


def survey(call: Call, turns: Sequence[Turn], views: Views, unfit: Mapping[int, Refusal]) -> Survey:
    """Undo `turns`, given newest first, in memory to find each file's change. It blocks.

    `unfit` has the refusal of each operation that cannot be undone, whose edits count as blocked.
    """

    def view_of(document: Document, _: str | None) -> View:
        if not isinstance(view := views[document], View):
            raise view or FileMissing(document.path.name)
        return view

    rewind = Rewind(call, view_of, None, turns, removes_open_files=True)
    undos: dict[Document, list[Undo[EditId]]] = {}
    own: dict[Document, list[tuple[Turn, Part]]] = {}
    for turn in turns:
        for part in turn.all_parts:
            own.setdefault(part.document, []).append((turn, part))
        if text := rewind.revert(turn):
            for file in (one for one in text.files if not one.is_lost):
                undo = Undo(file.change, list(text.places(file)))
                undos.setdefault(file.part.document, []).append(undo)
    blocked = {edit: one.refusal for one in rewind.obstacles for edit in one.edits}
    blocked |= {edit: unfit[turn.op] for turn in turns if turn.op in unfit for edit in turn.edits}
    files = [
        _file_change(rewind, parts, views[document], undos.get(document, ()), blocked)
        for document, parts in own.items()
    ]
    return Survey(files, blocked)


def _file_change(
    rewind: Rewind,
    parts: Sequence[tuple[Turn, Part]],
    view: View | Refusal | None,
    undos: Sequence[Undo[EditId]],
    blocked: Collection[EditId],
) -> FileChange:
    oldest_turn, oldest = parts[-1]
    document = oldest.document
    edits = frozenset(e for turn, part in parts for e in part.edits if e not in turn.spared)
    inverses = [one for owner, one in rewind.files.inverses if owner is document]
    draft, old_path = rewind.drafts.get(document), rewind.files.where(document)
    after = view.text if isinstance(view, View) else Text()
    before = draft.text if draft else after

    exists = not document.in_trash and (
        view.snapshot.exists if isinstance(view, View) else os.path.lexists(document.path)
    )
    first_inverse = document.inverses.get(oldest.rev)
    is_new = oldest.made is not None or isinstance(first_inverse, Remove | RemoveFolder | Delete)
    comes_back = bool(old_path and (draft.exists if draft else inverses))
    kind: Literal["edited", "created", "deleted", "renamed"] = "edited"
    if exists and is_new:
        kind, before = "created", before if draft and draft.exists else Text()
    elif not exists and comes_back and not is_new:
        kind, after = "deleted", Text()
    elif not exists:
        before = after = Text()
    elif old_path != document.path and old_path and inverses:
        kind = "renamed"
    if kind in ("created", "deleted") or not exists:
        whole = Change.of([Edit(0, str(after), str(before))])
        undos = [Undo(whole, [(edit, Span(0, len(after))) for edit in edits])]

    conversions = [one for one in inverses if isinstance(one, Convert)]
    encodings = (conversions[-1].encoding, conversions[0].source) if conversions else None
    path = (old_path or oldest_turn.targets[0].paths[0]) if document.in_trash else document.path
    content: Literal["text", "binary", "folder"] = "text"
    if not isinstance(view, View):
        content = "folder" if os.path.isdir(document.path) else "binary"
    return FileChange(
        document,
        path,
        kind,
        old_path if old_path and kind == "renamed" else path,
        before,
        after,
        hunks(after, undos, before),
        edits,
        frozenset(edit for edit in edits if edit.rev in document.inverses),
        any(edit in blocked for edit in edits),
        content,
        encodings if exists and encodings and encodings[0] != encodings[1] else None,
    )
