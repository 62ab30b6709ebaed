"""The history as an editor lists it: each operation with its places today, and its diff."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tephra.engine.engine import Engine
from tephra.engine.history.file_history import FileHistory
from tephra.engine.history.operation import Operation
from tephra.errors import Refusal, TephraError
from tephra.lsp.editor import LspEditor, inert
from tephra.lsp.protocol import Json
from tephra.tools.wording.records import operation_json
from tephra.workspace.editor import Proposal
from tephra.workspace.snapshot import FileRef
from tephra.workspace.threads import blocking

# An operation's line is that of the first text that it put in, among this many of its edits.
_EDITS_CONSIDERED = 3


async def listing(editor: LspEditor, operations: Sequence[Operation]) -> list[Json]:
    revs: dict[Path, set[int]] = {}
    histories: dict[Path, FileHistory] = {}
    for part in (part for operation in operations for part in operation.parts):
        revs.setdefault(part.path, set()).add(part.rev)
        if part.path not in histories and (history := FileHistory.of(part)):
            histories[part.path] = history

    def lines_today() -> dict[int, int]:
        return {
            rev: history.text.lines.at(max(spans, key=lambda one: one[0])[1].start)
            for path, history in histories.items()
            for rev, spans in history.spans_now(revs[path], _EDITS_CONSIDERED).items()
            if spans
        }

    lines = await blocking(lines_today)

    def entry(operation: Operation) -> Json:
        live = [part for part in operation.all_parts if not part.document.in_trash]
        places = {part.path: lines.get(part.rev, 1) for part in live}
        places = places or dict.fromkeys(operation.paths, 1)
        settled = not (operation.undone or operation.in_doubt)
        return operation_json(operation) | {
            "agent": inert(operation.agent),
            "summary": inert(operation.summary),
            "undoable": settled and operation.revertible,
            "files": [{"uri": editor.uri_of(path), "line": line} for path, line in places.items()],
        }

    return [entry(operation) for operation in operations]


async def comparison(engine: Engine, editor: LspEditor, operation: Operation) -> Json:
    for part in operation.parts:
        # An operation from a journal joins its file's log when the file is next looked at.
        with suppress(Refusal):
            await engine.workspace.snapshot(FileRef(part.path, part.path.name))
    histories = [(part, FileHistory.of(part)) for part in operation.parts]
    if not histories:
        raise TephraError("not_found", f"Operation {operation.id} has no change of text to show.")
    if not all(history for _, history in histories):
        raise TephraError("not_found", f"Operation {operation.id} is too old to show.")

    def as_made() -> list[Proposal]:
        return [
            Proposal(part.path, *history.as_made(part.rev))
            for part, history in histories
            if history
        ]

    return await editor.comparison(await blocking(as_made))
