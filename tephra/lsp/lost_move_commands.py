"""The commands that repair a move whose text is lost or doubled, or dismiss the warning."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tephra.engine.call import Call
from tephra.engine.engine import Engine
from tephra.engine.history.lost_move_repair import settle
from tephra.engine.history.lost_or_doubled_text import MoveWarning
from tephra.errors import TephraError
from tephra.lsp.editor import LspEditor
from tephra.tools.wording.listings import Json
from tephra.tools.wording.results import result


class LostMoveCommands:
    def __init__(
        self, engine: Engine, editor: LspEditor, call: Callable[[Sequence[Path]], Call]
    ) -> None:
        """`call` takes paths, and returns a `Call` by the human that may access those files."""
        self._engine = engine
        self._editor = editor
        self._call = call

    async def restore(self, op: Any = None, *_: Any) -> Json:
        return await self.settle(self._warning(op))

    async def dismiss(self, op: Any = None, *_: Any) -> Json:
        self._engine.lost_moves.dismiss(self._warning(op))
        return {}

    async def settle(self, warning: MoveWarning) -> Json:
        paths = [*warning.paths, *warning.transfer.taker.all_paths]
        return result(await settle(self._call(paths), warning))

    def _warning(self, op: Any) -> MoveWarning:
        for warning in reversed(self._engine.lost_moves.warnings):
            if self._editor.concerns(warning.paths) and (op is None or str(op) == str(warning.op)):
                return warning
        raise TephraError("not_found", "There is no such warning; it may be settled already.")
