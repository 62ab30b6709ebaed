"""The net change of a run: its pending edits as one diff, without anyone else's edits."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from tephra.cached_property import cached_property
from tephra.engine.call import Call
from tephra.engine.history.operation import EditId, Kind, Operation
from tephra.engine.history.rewind import Turn
from tephra.engine.history.run_grouping import Run, buried
from tephra.engine.history.undo import ref_of, target_of
from tephra.engine.runs.connected_components import connected
from tephra.engine.runs.file_changes import FileChange, Survey, survey
from tephra.engine.runs.moved_hunks import Move, Place, moves
from tephra.engine.transaction.file_view import View
from tephra.errors import Refusal
from tephra.text.undo.hunks import Hunk
from tephra.workspace.document import Document
from tephra.workspace.file_operations import Convert
from tephra.workspace.threads import blocking


@dataclass(frozen=True)
class NetChange:
    """A run's net change. The cached properties are slow, so read them in a thread."""

    run: Run
    # What is pending of each operation, newest first.
    turns: Mapping[Operation, Turn]
    # The operations in `turns` that the agent has undone, each mapped to that undo. The undo also
    # reverted operations outside the run, and taking it back brings these back.
    revived: Mapping[Operation, Operation]
    all_files: Sequence[FileChange]
    blocked: Mapping[EditId, Refusal]

    @cached_property
    def files(self) -> list[FileChange]:
        return sorted((one for one in self.all_files if one.is_shown), key=lambda one: one.path)

    @cached_property
    def edits(self) -> set[EditId]:
        return {edit for one in self.all_files for edit in one.edits}

    def is_blocked(self, hunk: Hunk[EditId]) -> bool:
        return any(edit in self.blocked for edit in hunk.keys)

    def operations_in(self, file: FileChange) -> list[int]:
        return self._operations.get(file.document, [])

    @cached_property
    def moves(self) -> list[Move]:
        places = [Place(file, hunk) for file in self.files for hunk in file.hunks]
        return moves(places, self._moved_edits())

    def with_tied(self, edits: Iterable[EditId]) -> set[EditId]:
        """These edits, and all that must be kept or taken back with them."""
        found: set[EditId] = set()
        for edit in edits:
            if edit not in found:
                found |= self._ties.get(edit) or {edit}
        return found

    @cached_property
    def _operations(self) -> dict[Document, list[int]]:
        found: dict[Document, list[int]] = {}
        for operation, turn in reversed([*self.turns.items()]):
            for document in {part.document for part in turn.all_parts}:
                found.setdefault(document, []).append(operation.id)
        return found

    @cached_property
    def _ties(self) -> dict[EditId, set[EditId]]:
        def links() -> Iterator[Iterable[EditId]]:
            yield from self._moved_edits()
            for operation, undo in self.revived.items():
                yield self.turns[operation].edits | self.turns[undo].edits
            yield from (turn.edits for turn in self.turns.values() if _moves_files(turn))
            yield from (one.source.hunk.keys | one.destination.hunk.keys for one in self.moves)
            folders = [one for one in self.files if one.content == "folder"]
            for file in self.all_files:
                yield file.file_edits
                yield from (hunk.keys for hunk in file.all_hunks)
                for folder in folders if file.document.in_trash else ():
                    if file.document.path.is_relative_to(folder.document.path):
                        yield file.edits | folder.edits

        return connected(links())

    def _moved_edits(self) -> Iterator[set[EditId]]:
        for operation, turn in self.turns.items():
            cut = operation.fed_by
            if cut and cut.kind is Kind.CUT and cut in self.turns:
                yield turn.edits | self.turns[cut].edits
            elif _moves_text(turn):
                yield turn.edits


async def net_change(call: Call, run: Run, *, trust_times: bool = False) -> NetChange:
    """Only files that have changed since the last time are worked out again.

    With `trust_times`, a file whose size and time are the same is not even read.
    """
    turns: dict[Operation, Turn] = {}
    unfit: dict[int, Refusal] = {}
    revived: dict[Operation, Operation] = {}
    for operation in reversed(run.pending):
        if operation in turns:
            continue
        target = operation.standing() or operation
        turns[operation] = Turn.of(operation.id, [target], target.kept_edits | target.taken_back)
        try:
            target_of(call, operation)
        except Refusal as refusal:
            unfit[operation.id] = refusal.with_traceback(None)
        for other, spared in buried(operation, run.operations):
            if not other.first.kept:
                revived[other] = operation
                turns[other] = Turn.of(other.id, [other], spared | other.kept_edits)

    surveys: dict[Hashable, Survey] = {}
    for group in _groups(list(turns.values())):
        state = _state(call, group, unfit)
        found = run.surveys.get(state) if trust_times else None
        if found is None:
            views = await _views(call, group)
            state = _state(call, group, unfit, views)
            # File operations also depend on paths outside the run, so their survey is not reused.
            found = None if any(turn.file_parts for turn in group) else run.surveys.get(state)
            found = found or await blocking(partial(survey, call, group, views, unfit))
        surveys[state] = found
    run.surveys = surveys
    files = [file for one in surveys.values() for file in one.files]
    blocked = {edit: why for one in surveys.values() for edit, why in one.blocked.items()}
    return NetChange(run, turns, revived, files, blocked)


def _moves_text(turn: Turn) -> bool:
    return any(one.first.kind is Kind.MOVE or one.spans_files for one in turn.targets)


def _moves_files(turn: Turn) -> bool:
    """A change of encoding is the one file operation on which no edit depends."""
    inverses = (part.document.inverses.get(part.rev) for part in turn.file_parts)
    return not all(isinstance(one, Convert) for one in inverses)


def _groups(turns: Sequence[Turn]) -> list[list[Turn]]:
    """The turns, split among groups of files that can be undone apart from each other."""
    has_file_parts = any(turn.file_parts for turn in turns)

    def links() -> Iterator[Sequence[Document | None]]:
        for turn in turns:
            if turn.file_parts or _moves_text(turn):
                yield [part.document for part in turn.all_parts]
            for part in turn.all_parts:
                comes_or_goes = part.made is not None or part.removed_in or part.document.in_trash
                # None stands for the project's file names, on which all file operations depend.
                on_names = has_file_parts and (turn.file_parts or comes_or_goes)
                yield [part.document, None] if on_names else [part.document]

    group_of, found = connected(links()), dict[int, list[Turn]]()
    for turn in turns:
        keys = dict.fromkeys(id(group_of[part.document]) for part in turn.all_parts)
        if len(keys) == 1:
            found.setdefault(next(iter(keys)), []).append(turn)
            continue
        for key in keys:
            found.setdefault(key, []).append(turn._replace(parts=[]))
        for part in turn.parts:
            key = id(group_of[part.document])
            own = found[key][-1]
            found[key][-1] = own._replace(parts=[*own.parts, part])
    return list(found.values())


def _state(
    call: Call,
    group: Sequence[Turn],
    unfit: Mapping[int, Refusal],
    views: Mapping[Document, object] | None = None,
) -> Hashable:
    """All that a survey of these turns depends on."""

    def file(document: Document) -> Hashable:
        view, stamp = views.get(document) if views else None, None
        with suppress(OSError):
            status = os.lstat(document.path)
            stamp = status.st_ino, status.st_size, status.st_mtime_ns
        rev = view.snapshot.rev if isinstance(view, View) else document.rev
        unsaved = [one.unsaved for one in call.engine.workspace.buffers(document.path)]
        return document.path, rev, stamp, *unsaved

    documents = dict.fromkeys(part.document for turn in group for part in turn.all_parts)
    turns = [(turn.targets[0].id, frozenset(turn.spared), turn.op in unfit) for turn in group]
    return (*turns, *map(file, documents))


async def _views(call: Call, group: Sequence[Turn]) -> dict[Document, View | Refusal | None]:
    views: dict[Document, View | Refusal | None] = {}
    for part in (part for turn in group for part in turn.all_parts):
        if (document := part.document) not in views:
            is_file = not (os.path.islink(document.path) or os.path.isdir(document.path))
            is_ours = call.engine.workspace.documents.get(document.path) is document
            try:
                ref = ref_of(call, document, part.removed_in)
                views[document] = await call.view(ref) if is_file and is_ours else None
            except Refusal as refusal:
                views[document] = refusal.with_traceback(None)
    return views
