"""Shows one editor the engine's warnings about moved text, and offers to settle each."""

import asyncio
from collections.abc import Awaitable, Callable

from lsprotocol import types

from tephra.engine.engine import Engine
from tephra.engine.history.find_text_transfers import may_transfer
from tephra.engine.history.lost_or_doubled_text import RECENT_MOVES, MoveWarning
from tephra.engine.history.operation import Operation
from tephra.lsp.connection import Json, inert
from tephra.lsp.editor import LspEditor
from tephra.tools.wording.human_warnings import OFFERS, about_warning


class MoveWarnings:
    def __init__(
        self, engine: Engine, editor: LspEditor, settle: Callable[[MoveWarning], Awaitable[object]]
    ) -> None:
        self._history = engine.history
        self._moves = engine.lost_moves
        self._editor = editor
        self._settle = settle
        self._diagnostics: dict[str, list[Json]] = {}

    def standing(self) -> list[MoveWarning]:
        return [one for one in self._moves.warnings if self._editor.concerns(one.paths)]

    def as_json(self) -> list[Json]:
        return [
            {
                "op": one.op,
                "kind": one.kind,
                "message": _sentence(one),
                "uri": self._editor.uri_of(one.part.path),
                "line": one.line,
            }
            for one in self.standing()
        ]

    def check_recent(self) -> None:
        """Check recent moves again: an editor may have quit unsaved, or restored unsaved text."""

        def matters(operation: Operation) -> bool:
            return may_transfer(operation) and self._editor.concerns(operation.all_paths)

        moves = self._history.recent(RECENT_MOVES, matters)
        self._moves.suspect(path for one in moves for path in one.all_paths)
        self._moves.suspect(path for one in self.standing() for path in one.paths)

    def claim_unasked(self) -> list[MoveWarning]:
        """Take the warnings that no editor has asked about, newest first.

        They are marked as asked, so that the human gets each question in only one editor.
        """
        unasked = [one for one in reversed(self.standing()) if not one.asked]
        if not unasked or self._editor.suspended:
            return []
        for warning in unasked:
            warning.asked = True
        return unasked

    async def offer(self, warning: MoveWarning) -> None:
        question, settle, dismiss = OFFERS[warning.kind]
        about = {"op": warning.op} if self._editor.has_plugin else {}
        try:
            answer = await self._editor.ask(
                f"{about_warning(warning)} {question}", settle, dismiss, about
            )
        except asyncio.CancelledError:
            # The editor went away with the question open: the next one asks again.
            warning.asked = False
            raise
        if answer:
            await self._settle(warning)
        elif answer is False:
            self._moves.dismiss(warning)

    def publish_diagnostics(self) -> None:
        """Publish each warning as a diagnostic in both files of its move.

        In an editor with no plugin, diagnostics are the only form of warning that stays in sight.
        """
        documents = self._editor.capabilities.text_document
        if self._editor.has_plugin or not (documents and documents.publish_diagnostics):
            return
        now: dict[str, list[Json]] = {}
        for warning in self.standing():
            for part in (warning.departure, warning.arrival):
                line = warning.line - 1 if part is warning.part else 0
                start, end = ({"line": one, "character": 0} for one in (line, line + 1))
                now.setdefault(self._editor.uri_of(part.path), []).append(
                    {
                        "range": {"start": start, "end": end},
                        "severity": types.DiagnosticSeverity.Warning,
                        "source": "Tephra",
                        "message": _sentence(warning),
                    }
                )
        for uri in now | self._diagnostics:
            if now.get(uri) != self._diagnostics.get(uri):
                params = {"uri": uri, "diagnostics": now.get(uri, [])}
                self._editor.protocol.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
        self._diagnostics = now


def _sentence(warning: MoveWarning) -> str:
    text = inert(about_warning(warning))
    return text[0].upper() + text[1:]
