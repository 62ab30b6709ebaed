"""What the human can do from any editor, through `workspace/executeCommand`."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from tephra.engine import undo
from tephra.engine.call import Call
from tephra.engine.engine import Engine
from tephra.engine.history import Operation
from tephra.engine.plan import Result
from tephra.engine.session import Session, SessionOptions
from tephra.engine.slots import Slot, refuse_overflow
from tephra.errors import TephraError
from tephra.lsp import activity
from tephra.lsp.display import Display
from tephra.lsp.editor import LspEditor
from tephra.lsp.orphans import Orphans
from tephra.lsp.positions import OutOfStep
from tephra.text.addressing.address import Place
from tephra.text.clip import Clip

HISTORY_LIMIT = 200
# Redoing a creation is the one way in which the human makes a file here.
_UMASK = 0o022


class Commands:
    def __init__(self, engine: Engine, editor: LspEditor) -> None:
        self._engine = engine
        self._editor = editor
        self.display = Display(
            engine, editor, Orphans(engine, editor, self._answering(self._revert))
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
        return {f"tephra.{command.__name__}": self._answering(command) for command in commands}

    async def undo(self, op: Any = None, *_: Any) -> Result:
        return await self._revert(self._operation(op))

    async def history(self, *_: Any) -> Result:
        return {"operations": await activity.listing(self._engine, self._editor, self._recent())}

    async def diff(self, op: Any = None, *_: Any) -> Result:
        return await activity.comparison(self._engine, self._editor, self._operation(op))

    async def clear(self, *_: Any) -> Result:
        self.display.clear()
        return {}

    async def share(
        self, uri: Any = None, selection: Any = None, name: Any = None, *_: Any
    ) -> Result:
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
        shared, reach = self._engine.shared_slots, self._human([mirror.path]).roots
        refuse_overflow(shared.size_with({name: slot}, reach))
        shared.put(name, slot, reach)
        return slot.to_json(name)

    async def pause(self, *_: Any) -> Result:
        return self._set_paused(True)

    async def resume(self, *_: Any) -> Result:
        return self._set_paused(False)

    def _set_paused(self, paused: bool) -> Result:
        self._editor.paused = paused
        self.display.sessions_changed()
        return {"paused": paused}

    def _recent(self) -> list[Operation]:
        return self._engine.history.recent(
            HISTORY_LIMIT, lambda one: self._editor.concerns(one.paths)
        )

    def _operation(self, op: Any) -> Operation:
        if not (op is None or (isinstance(op, int | str) and str(op).isdecimal())):
            raise TephraError("invalid_argument", "This command takes an operation's number.")
        call = Call(self._engine, self._human([]), "undo")
        return undo.choose(call, op if op is None else int(op), self._recent())

    async def _revert(self, operation: Operation) -> Result:
        return await undo.undo(Call(self._engine, self._human(operation.paths), "undo"), operation)

    def _human(self, paths: Sequence[Path]) -> Session:
        """The human reaches this editor's folders, and any file that they act on."""
        roots = (*self._editor.folders, *(path.parent for path in paths))
        options = SessionOptions(
            cwd=Path("/"), home=Path("/"), umask=_UMASK, roots=roots, name=self._editor.name
        )
        return Session(options, self._engine.shared_slots, human=True)

    def _answering(
        self, command: Callable[..., Awaitable[Result]]
    ) -> Callable[..., Awaitable[Any]]:
        """A refusal is returned like an agent's, and shown too: few editors show results."""

        async def answer(*arguments: Any) -> Result:
            try:
                return await command(*arguments)
            except TephraError as error:
                self._editor.warn(error.message)
                return error.to_json()

        return answer
