"""The hub's copy of one open buffer, kept in step by the editor's notifications."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsprotocol import types

from tephra.errors import TephraError
from tephra.lsp import notifications
from tephra.lsp.delivery import Arrival, Delivery, Verdict, wire_edits
from tephra.lsp.editor_text import EditorText
from tephra.lsp.positions import OutOfStep
from tephra.lsp.protocol import Json
from tephra.text.change import Change
from tephra.text.text import Text
from tephra.workspace.editor import Buffer, Landing
from tephra.workspace.writer import PATIENCE_SECONDS

if TYPE_CHECKING:
    from tephra.lsp.editor import LspEditor

# A plugin's deadline comes this much before ours, so that its last word has time to arrive.
_MARGIN_SECONDS = 1.0
_ANNOTATION = "tephra"


@dataclass
class _Flight:
    """An edit on its way, and what is needed to record it."""

    delivery: Delivery
    rev: int
    text: Text
    reverts: int | None
    landed: Callable[[Landing], None]
    woken: asyncio.Event = field(default_factory=asyncio.Event)


class Mirror(Buffer):
    editor: LspEditor

    def __init__(
        self, editor: LspEditor, path: Path, uri: str, version: int, shown: EditorText
    ) -> None:
        super().__init__(editor, path, shown.text)
        self.uri = uri
        self.version = version
        self.shown = shown
        self._open = True
        self._workspace = editor.workspace
        self._flights: list[_Flight] = []

    def changed(self, version: Any, content_changes: Any) -> None:
        self.reported_unsaved = None
        try:
            if not notifications.can_be_followed(version, content_changes):
                raise OutOfStep
            if version < self.version:
                self.lose_track()
            self.version = version
            self._follow(content_changes)
        except OutOfStep:
            self.lose_track()
        for flight in self._flights:
            flight.woken.set()

    def lose_track(self) -> None:
        if self.in_step:
            self.editor.tell_plugin("tephra/resend", {"uri": self.uri})
        self.in_step, self.reported_unsaved = False, None

    def closed(self) -> None:
        self._open = False
        self._workspace.closed(self)
        for flight in self._flights:
            flight.woken.set()

    def _follow(self, content_changes: list[Any]) -> None:
        before, typing = self.text, []
        try:
            for content_change in content_changes:
                if not isinstance(content_change, dict):
                    raise OutOfStep
                whole = content_change.get("range") is None
                if not (self.in_step or whole):
                    continue
                self.shown, change = self.shown.after(self.editor.dialect, content_change)
                self.text, self.in_step = self.shown.text, True
                typing.append(change)
                landed = bool(change) and self._lands(change)
                self.editor.observer.buffer_changed(self, change, by_tephra=landed)
                if landed:
                    before, typing = self.text, []
        finally:
            self._workspace.typed(self, before, Change.compose_all(typing))

    def _lands(self, change: Change) -> bool:
        for flight in reversed(self._flights):
            if arrival := flight.delivery.observe(change, self.text):
                self._record(flight, arrival)
                return True
        self._flights = [flight for flight in self._flights if not flight.delivery.hopeless]
        return False

    def _record(self, flight: _Flight, arrival: Arrival) -> None:
        """Parts of the edit may have been logged as typing: log them again as what they were."""
        self._flights.clear()
        with self._workspace.documents.using(self.path) as document:
            if document.rev != flight.rev and document.text == arrival.before:
                document.advance(Change(), arrival.before)
            else:
                document.rewind(flight.rev, flight.text)
                document.advance(arrival.typing, arrival.before)
            step = document.record(arrival.change, self.text, flight.reverts)
        flight.landed(Landing(step, self.text))
        flight.woken.set()

    async def attempt(
        self, change: Change, reverts: int | None, deadline: float, late: Callable[[Landing], None]
    ) -> Landing | None:
        editor, version = self.editor, self.version
        delivery = Delivery(
            self.text, change, version, exact=editor.has_plugin, honest=editor.honest
        )
        landings: list[Landing] = []
        with self._workspace.documents.using(self.path) as document:
            flight = _Flight(delivery, document.rev, self.text, reverts, landings.append)
        self._flights.append(flight)
        answer = editor.request(types.WORKSPACE_APPLY_EDIT, self._params(change, deadline))
        answer.add_done_callback(lambda _: flight.woken.set())
        await self._watch(flight, answer, landings, deadline)
        reason = (answer.result() or {}).get("failureReason") if delivery.answer is False else None
        answer.cancel()

        if not landings and (arrival := delivery.landed_with_other_endings(self.text)):
            self._record(flight, arrival)
        if landings:
            return landings[0]
        verdict = delivery.verdict()
        if not (self._open and self.in_step):
            verdict = Verdict.OUTRUN if delivery.answer is False else Verdict.UNKNOWN
        if verdict is Verdict.UNKNOWN:
            flight.landed = late
        elif flight in self._flights:
            self._flights.remove(flight)
        if verdict is Verdict.OUTRUN or (verdict is Verdict.REFUSED and reason == "stale"):
            return None
        raise self._failure(Verdict.EXPIRED if reason == "expired" else verdict, reason)

    async def _watch(
        self, flight: _Flight, answer: asyncio.Future[Any], landings: list[Landing], deadline: float
    ) -> None:
        delivery, loop = flight.delivery, asyncio.get_running_loop()
        answered_at = None
        while not landings:
            if answered_at is None and answer.done() and isinstance(answer.result(), dict):
                answered_at, delivery.answer = loop.time(), bool(answer.result().get("applied"))
            until = deadline
            if answered_at is not None and (delivery.saw_changes or not delivery.answer):
                until = answered_at + delivery.grace_seconds
            if loop.time() >= until or not self._open:
                return
            flight.woken.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout_at(until):
                    await flight.woken.wait()

    def _params(self, change: Change, deadline: float) -> Json:
        editor = self.editor
        edits: list[Json] = [
            {"range": editor.dialect.range(self.shown.whole, edit.span), "newText": edit.new}
            for edit in self.shown.edits(list(wire_edits(change)), exact=editor.has_plugin)
        ]
        document = {"uri": self.uri, "version": self.version}
        edit: Json = {"documentChanges": [{"textDocument": document, "edits": edits}]}
        if editor.needs_annotations:
            edit["changeAnnotations"] = {
                _ANNOTATION: {"label": "Tephra", "needsConfirmation": False}
            }
            for one in edits:
                one["annotationId"] = _ANNOTATION
        params: Json = {"label": "Tephra", "edit": edit}
        if editor.has_plugin:
            params["deadline"] = _plugin_deadline(deadline)
        return params

    def _failure(self, verdict: Verdict, reason: object) -> TephraError:
        editor, file = self.editor.name, self.path.name
        if verdict is Verdict.REFUSED:
            why = f" ({str(reason)[:200]})" if reason else ""
            return TephraError(
                "rejected", f"{editor} refused the edit to {file}{why}. Ask the user about it."
            )
        if verdict is Verdict.EXPIRED:
            return TephraError(
                "editor_busy",
                f"{editor} did not take the edit to {file} in time; it may be waiting for a key. "
                "Nothing was changed. Try again, or ask the user.",
            )
        return TephraError(
            "outcome_unknown",
            f"{editor} did not show the edit to {file} as it was sent. It may have landed, "
            "differently or in part, or may land yet.",
        )

    async def prepare(self, *, stale: bool) -> bool:
        if not self.editor.has_plugin:
            return True
        save = self.editor.settings.save != "never"
        answer = await self._ask_plugin("tephra/prepare", {"stale": stale, "save": save})
        if answer is None and self._open:
            raise self._failure(Verdict.EXPIRED, None)
        return answer is None or answer.get("route") != "disk"

    async def save(self, text: Text | None) -> bool:
        if not (self.editor.has_plugin and self._open) or (
            text is not None and text is not self.text
        ):
            return False
        version = None if text is None else self.version
        answer = await self._ask_plugin("tephra/save", {"version": version})
        saved = bool(answer and answer.get("saved"))
        if saved and self._open:
            self._workspace.saved(self)
        return saved

    def disk_written(self) -> None:
        self.editor.tell_plugin("tephra/reload", {"uri": self.uri})

    def found_clean(self) -> None:
        if not self.editor.has_plugin:
            # The relay keeps this for the next hub, which may find that the disk has moved on.
            state = {"uri": self.uri, "version": self.version, "unsaved": False}
            self.editor.protocol.notify(notifications.BUFFER_STATE, state)

    async def _ask_plugin(self, method: str, params: Json) -> Json | None:
        deadline = asyncio.get_running_loop().time() + PATIENCE_SECONDS
        params |= {"uri": self.uri, "deadline": _plugin_deadline(deadline)}
        with suppress(TimeoutError):
            async with asyncio.timeout_at(deadline):
                answer = await self.editor.request(method, params)
                return answer if isinstance(answer, dict) else {}
        return None


def _plugin_deadline(ours: float) -> int:
    """In milliseconds since the epoch."""
    left = ours - asyncio.get_running_loop().time() - _MARGIN_SECONDS
    return round((time.time() + left) * 1000)
