"""What the human can do from any editor, through `workspace/executeCommand`."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from tephra.engine.call import Call
from tephra.engine.engine import Engine
from tephra.engine.history import undo
from tephra.engine.history.operation import Operation
from tephra.engine.history.transfers import Transfer
from tephra.engine.session import Session
from tephra.engine.slots import Slot, refuse_overflow
from tephra.errors import Refusal, TephraError
from tephra.lsp import activity
from tephra.lsp.display import Display
from tephra.lsp.editor import LspEditor
from tephra.lsp.positions import OutOfStep
from tephra.lsp.restore_offers import RestoreOffers
from tephra.lsp.runs import RunCommands
from tephra.text.addressing.address import Place
from tephra.text.clip import Clip
from tephra.tools.wording.records import Json, slot_json
from tephra.tools.wording.refusals import explain
from tephra.tools.wording.results import result
from tephra.tools.wording.summaries import summarize

HISTORY_LIMIT = 200


class Commands:
    def __init__(self, engine: Engine, editor: LspEditor) -> None:
        self._engine = engine
        self._editor = editor
        self.display = Display(
            engine, editor, RestoreOffers(engine, editor, self._answering(self._restore))
        )

    def handlers(self) -> dict[str, Callable[..., Awaitable[Any]]]:
        commands = (
            self.undo,
            self.history,
            self.diff,
            self.share,
            self.pause,
            self.resume,
            self.clear,
        )
        by_name = {f"tephra.{command.__name__}": command for command in commands}
        by_name |= RunCommands(self._engine, self._editor, self._call).by_name()
        return {name: self._answering(command) for name, command in by_name.items()}

    async def undo(self, op: Any = None, *_: Any) -> Json:
        operation = self._operation(op)
        return result(await undo.undo(self._call(operation.all_paths), operation))

    async def history(self, *_: Any) -> Json:
        return {"operations": await activity.listing(self._editor, self._recent())}

    async def diff(self, op: Any = None, *_: Any) -> Json:
        return await activity.comparison(self._engine, self._editor, self._operation(op))

    async def clear(self, *_: Any) -> Json:
        self.display.clear()
        return {}

    async def share(
        self, uri: Any = None, selection: Any = None, name: Any = None, *_: Any
    ) -> Json:
        mirror = self._editor.mirrors.get(uri) if isinstance(uri, str) else None
        if mirror is None or not mirror.in_step:
            raise TephraError("not_found", "Only text from an open file can be shared.")
        try:
            span = mirror.shown.to_text(self._editor.dialect.span(mirror.shown.whole, selection))
        except OutOfStep:
            raise TephraError("out_of_range", "That selection is not within the file.") from None
        if span.start == span.end:
            raise TephraError("invalid_argument", "Select some text to share.")
        name = f"@{str(name or 'selection').removeprefix('@')}"
        clip = Clip.taken(mirror.text, Place(span))
        slot = Slot(clip, mirror.path, *mirror.text.lines.covering(*span), "share")
        shared, reach = self._engine.shared_slots, self._call([mirror.path]).session.roots
        refuse_overflow(shared.size_with({name: slot}, reach))
        shared.put(name, slot, reach)
        return slot_json(name, slot)

    async def pause(self, *_: Any) -> Json:
        return self._set_paused(True)

    async def resume(self, *_: Any) -> Json:
        return self._set_paused(False)

    def _set_paused(self, paused: bool) -> Json:
        self._editor.paused = paused
        self.display.sessions_changed()
        return {"paused": paused}

    def _recent(self) -> list[Operation]:
        return self._engine.history.recent(
            HISTORY_LIMIT, lambda one: self._editor.concerns(one.all_paths)
        )

    def _operation(self, op: Any) -> Operation:
        if not (op is None or (isinstance(op, int | str) and str(op).isdecimal())):
            raise TephraError("invalid_argument", "This command takes an operation's number.")
        return undo.choose(self._call([]), op if op is None else int(op), self._recent())

    async def _restore(self, transfer: Transfer) -> Json:
        return result(await undo.restore(self._call(transfer.taker.all_paths), transfer))

    def _call(self, paths: Sequence[Path]) -> Call:
        editor, shared = self._editor, self._engine.shared_slots
        human = Session.of_human(editor.name, editor.folders, paths, shared)
        return Call(self._engine, human, "undo", summarize)

    def _answering(self, command: Callable[..., Awaitable[Json]]) -> Callable[..., Awaitable[Any]]:
        """A refusal is returned like an agent's, and shown too: few editors show results."""

        async def answer(*arguments: Any) -> Json:
            try:
                return await command(*arguments)
            except Refusal as refusal:
                error = explain(refusal)
                self._editor.warn(error.message)
                return error.to_json()

        return answer
