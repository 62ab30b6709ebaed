"""The history as an editor lists it: each operation with its current lines, and its diff."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from tephra.engine.engine import Engine
from tephra.engine.history.current_places import FileHistory, changes_made
from tephra.engine.history.operation import Operation
from tephra.errors import TephraError
from tephra.lsp.connection import Json, inert
from tephra.lsp.editor import LspEditor
from tephra.tools.wording.human_warnings import refused_json
from tephra.tools.wording.labels import row_label
from tephra.tools.wording.listings import operation_json, undo_json
from tephra.workspace.threads import blocking

# An operation's line is that of the first text that it put in, among this many of its edits.
_EDITS_CONSIDERED = 3
_MAX_REFUSED = 20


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
        shown = {
            "agent": inert(operation.agent),
            "summary": inert(operation.summary),
            "label": inert(row_label(operation)),
            "undoable": settled and operation.revertible,
            "files": [{"uri": editor.uri_of(path), "line": line} for path, line in places.items()],
        }
        return operation_json(operation) | undo_json(operation) | shown

    return [entry(operation) for operation in operations]


def refused(engine: Engine, editor: LspEditor) -> list[Json]:
    edits = [one for one in engine.blocked_edits.newest_first if editor.concerns(one.paths)]
    entries = map(refused_json, edits[:_MAX_REFUSED])
    return [{name: inert(text) for name, text in entry.items()} for entry in entries]


async def comparison(engine: Engine, editor: LspEditor, operation: Operation) -> Json:
    if not operation.parts:
        raise TephraError("not_found", f"Operation {operation.id} has no change of text to show.")
    return await editor.comparison(await changes_made(engine.workspace, operation))
