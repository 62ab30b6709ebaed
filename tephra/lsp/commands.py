"""What the human can do from any editor, through `workspace/executeCommand`."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from tephra.engine.call import Call
from tephra.engine.engine import Engine
from tephra.engine.history import undo
from tephra.engine.history.operation import Operation
from tephra.engine.session import Session
from tephra.errors import Refusal, TephraError
from tephra.lsp import history_list
from tephra.lsp.display import Display
from tephra.lsp.editor import LspEditor
from tephra.lsp.lost_move_commands import LostMoveCommands
from tephra.lsp.move_warnings import MoveWarnings
from tephra.lsp.runs import RunCommands
from tephra.lsp.share_selection import share
from tephra.tools.wording.labels import label
from tephra.tools.wording.listings import Json
from tephra.tools.wording.notes import for_the_human
from tephra.tools.wording.refusals import explain
from tephra.tools.wording.results import result
from tephra.tools.wording.summaries import summarize

HISTORY_LIMIT = 200


class Commands:
    def __init__(self, engine: Engine, editor: LspEditor) -> None:
        self._engine = engine
        self._editor = editor
        self._lost_moves = LostMoveCommands(engine, editor, self._call)
        warnings = MoveWarnings(engine, editor, self._answering(self._lost_moves.settle))
        self.display = Display(engine, editor, warnings)

    def handlers(self) -> dict[str, Callable[..., Awaitable[Any]]]:
        commands = (
            self.undo,
            self.history,
            self.diff,
            self.share,
            self.pause,
            self.resume,
            self._lost_moves.restore,
            self._lost_moves.dismiss,
            self.clear,
        )
        by_name = {f"tephra.{command.__name__}": command for command in commands}
        by_name |= RunCommands(self._engine, self._editor, self._call).by_name()
        return {name: self._answering(command) for name, command in by_name.items()}

    async def undo(self, op: Any = None, *_: Any) -> Json:
        operation = self._operation(op)
        outcome = await undo.undo(self._call(operation.all_paths), operation)
        if message := for_the_human(outcome.notes):
            self._editor.warn(message)
        return result(outcome)

    async def history(self, *_: Any) -> Json:
        operations = await history_list.listing(self._editor, self._recent())
        return {
            "operations": operations,
            "refused": history_list.refused(self._engine, self._editor),
        }

    async def diff(self, op: Any = None, *_: Any) -> Json:
        return await history_list.comparison(self._engine, self._editor, self._operation(op))

    async def share(
        self, uri: Any = None, selections: Any = None, name: Any = None, *_: Any
    ) -> Json:
        return share(self._call, self._editor, uri, selections, name)

    async def pause(self, *_: Any) -> Json:
        self._editor.set_paused(True)
        self._engine.announce_sessions()
        return {"paused": True}

    async def resume(self, *_: Any) -> Json:
        for editor in (self._editor, *self._editor.twins()):
            editor.set_paused(False)
        self._engine.workspace.away.resume(self._editor.folders)
        self._engine.announce_sessions()
        return {"paused": False}

    async def clear(self, *_: Any) -> Json:
        self.display.clear()
        return {}

    def _recent(self) -> list[Operation]:
        return self._engine.history.recent(
            HISTORY_LIMIT, lambda one: self._editor.concerns(one.all_paths)
        )

    def _operation(self, op: Any) -> Operation:
        if not (op is None or (isinstance(op, int | str) and str(op).isdecimal())):
            raise TephraError("invalid_argument", "This command takes an operation's number.")
        return undo.choose(self._call([]), op if op is None else int(op), self._recent())

    def _call(self, paths: Sequence[Path]) -> Call:
        editor, shared = self._editor, self._engine.shared_slots
        human = Session.of_human(editor.name, editor.folders, paths, shared)
        return Call(self._engine, human, "undo", summarize, label=label)

    def _answering(self, command: Callable[..., Awaitable[Json]]) -> Callable[..., Awaitable[Any]]:
        """Wrap a command so that it returns a refusal in the form that agents get.

        The refusal is also shown as a warning, because few editors show a command's result.
        """

        async def answer(*arguments: Any) -> Json:
            try:
                return await command(*arguments)
            except Refusal as refusal:
                error = explain(refusal)
                self._editor.warn(error.message)
                return error.to_json()

        return answer
