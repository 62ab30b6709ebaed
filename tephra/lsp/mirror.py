"""The hub's copy of one open buffer, and the edits that are sent to it."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

from lsprotocol import types

from tephra.lsp.buffer_state import BUFFER_STATE, MANY_RANGES, BufferState, Event, batches
from tephra.lsp.connection import Connection, Json
from tephra.lsp.delivery import LONG_GRACE, Candidate, Delivery, Evidence, Verdict
from tephra.lsp.hidden_bom_or_newline import EditorText
from tephra.text.change import Change
from tephra.text.text import Text
from tephra.workspace import buffer_choice
from tephra.workspace.editor_interface import Buffer, Landing
from tephra.workspace.encoded_content import Content
from tephra.workspace.refusals import EditNotShown, EditorRefused, EditorTooSlow, FileRefusal
from tephra.workspace.roots import real_path
from tephra.workspace.threads import blocking
from tephra.workspace.workspace import Workspace


class Observer:
    """Hears what happens to an editor's buffers."""

    def buffer_opened(self, mirror: Mirror) -> None: ...

    def buffer_changed(self, mirror: Mirror, change: Change, *, by_tephra: bool) -> None: ...

    def buffer_closed(self, mirror: Mirror) -> None: ...


@dataclass(eq=False)
class _SentEdit:
    """An edit that may yet land, and what is needed to record it."""

    delivery: Delivery
    rev: int
    text: Text
    reverts: int | None
    landing: Landing | None = None
    # Set once the agent has been told that the outcome is unknown.
    late: Callable[[Landing], None] | None = None


class Mirror(Buffer, BufferState):
    editor: Connection

    def __init__(
        self,
        editor: Connection,
        workspace: Workspace,
        observer: Observer,
        opened_as: Path,
        item: Json,
        text: Text,
    ) -> None:
        # Neovim's own client reports an empty file as one line ending.
        padded = text[:2] == "\n" and not (editor.has_plugin or editor.checks_versions)
        empty = padded and not (os.path.exists(opened_as) and os.path.getsize(opened_as))
        self.shown = EditorText.of(text, file_is_empty=empty)
        Buffer.__init__(self, editor, real_path(opened_as), self.shown.text)
        BufferState.__init__(self, item)
        self.opened_as = opened_as
        self.via_link = self.path != opened_as
        self._workspace = workspace
        self._observer = observer
        self._sent: list[_SentEdit] = []
        self._news = asyncio.Event()
        # The first entry of the next notification, and what that notification does to the text.
        self._ahead: tuple[Json, tuple[EditorText, Change]] | None = None
        # The file, as it was read for the `didSave` that comes next.
        self._just_saved: Content | None = None
        # The changes that are not yet logged, and the text before them.
        self._typing: list[Change] = []
        self._logged = self.text
        self._typed_at = -LONG_GRACE

    def attach(self, on_disk: Content | None = None) -> None:
        self._workspace.opened(self, on_disk)
        self._observer.buffer_opened(self)

    def closed(self) -> None:
        self._workspace.closed(self)
        self._observer.buffer_closed(self)
        while self._sent:
            self._sent.pop().delivery.evidence = Evidence.LOST
        self._news.set()

    @property
    def _is_open(self) -> bool:
        return self in self._workspace.buffers(self.path)

    def follow_link(self) -> bool:
        """Become a buffer of the file that a save would now write. True if that is another one.

        The new target counts as a change on disk: a clean buffer yields to it, and an unsaved one
        keeps its text, warns, and is never saved by Tephra.
        """
        if (target := real_path(self.opened_as)) == self.path or not self._is_open:
            return False
        self.closed()
        self.path, self.via_link, mark = target, target != self.opened_as, self.disk_mark
        self.clean_text = None if self.unsaved else self.clean_text
        self.attach()
        self.disk_mark = mark
        return True

    def on(self, event: Event) -> None:
        if event is Event.MISSED and self.in_step:
            self.editor.tell_plugin("tephra/resend", {"uri": self.uri})
        super().on(event)

    async def work_ahead(self, content_changes: Any) -> None:
        """Do the slow part of `changed` in a thread. The caller must call `changed` next."""
        # What cannot be worked out fails again in `changed`, which knows what to do about it.
        with suppress(Exception):
            (batch,) = batches(content_changes)
            result = await blocking(partial(self.shown.after, self.editor.dialect, batch))
            self._ahead = batch[0], result

    def changed(self, version: object, content_changes: object) -> None:
        if self.via_link:  # This may be a reload from the link's new target.
            self.follow_link()
        super().changed(version, content_changes)
        self._ahead = None
        # An edit that comes back as thousands of changes would push all else out of the log.
        if not any(sent.delivery.arrives_in_parts and not sent.late for sent in self._sent):
            self._log_typing()
        if self.in_step and not self.editor.has_plugin:
            document = self._workspace.documents.get(self.path)
            buffer_choice.notice_if_clean(self, document.content if document else None)
        self._news.set()

    def _log_typing(self) -> None:
        self._workspace.typed(self, self._logged, Change.compose_all(self._typing))
        self._logged, self._typing = self.text, []

    def apply(self, batch: list[Json]) -> None:
        known = self._ahead[1] if self._ahead and self._ahead[0] is batch[0] else None
        self.shown, change = known or self.shown.after(self.editor.dialect, batch)
        self.text = self.shown.text
        self._typing.append(change)
        landed = bool(change) and self._lands(change)
        self._typed_at = self._typed_at if landed else monotonic()
        self._observer.buffer_changed(self, change, by_tephra=landed)

    async def read_ahead(self) -> None:
        """Do the slow part of `saved` in a thread. The caller must call `saved` next."""
        self._just_saved = await self._workspace.read_ahead(self.path)

    def saved(self, text: object, *, reloaded: bool = False) -> None:
        on_disk, self._just_saved = self._just_saved, None
        if self.follow_link():
            on_disk = None
        super().saved(text)
        self._workspace.saved(self, reloaded=reloaded, on_disk=on_disk)

    def reported(self, report: Json, *, by_hub: bool = False) -> None:
        super().reported(report, by_hub=by_hub)
        if self.editor.has_plugin and not self.unsaved and self.clean_text is not self.text:
            # It may have reloaded. Typing after that is no clash with the disk.
            document = self._workspace.documents.get(self.path)
            buffer_choice.notice_if_clean(self, document.content if document else None)

    def found_clean(self) -> None:
        if not self.editor.has_plugin:
            # The relay keeps this for the next hub, which may find that the disk has moved on.
            report = {"uri": self.uri, "version": self.version, "unsaved": False}
            self.reported(report, by_hub=True)
            self.editor.protocol.notify(BUFFER_STATE, report)

    def _lands(self, change: Change) -> bool:
        for sent in reversed(self._sent):
            if match := sent.delivery.observe(change, self.text):
                self._record(sent, match)
                return True
        self._sent = [sent for sent in self._sent if not (sent.late and sent.delivery.hopeless)]
        return False

    def _record(self, sent: _SentEdit, match: Candidate) -> None:
        """Parts of the edit may have been logged as typing: log them again as what they were."""
        self._sent, self._logged, self._typing = [], self.text, []
        with self._workspace.documents.using(self.path) as document:
            if document.rev != sent.rev and document.text == match.before:
                document.advance(Change(), match.before)
            else:
                document.rewind(sent.rev, sent.text)
                document.advance(Change.compose_all(match.typing), match.before)
            step = document.record(match.change, self.text, sent.reverts)
        sent.landing = Landing(step, self.text)
        if sent.late:
            sent.late(sent.landing)

    async def attempt(
        self, change: Change, reverts: int | None, deadline: float, late: Callable[[Landing], None]
    ) -> Landing | None:
        if self.follow_link():
            return None
        editor = self.editor
        if not editor.takes_versions and (wait := self._typed_at + LONG_GRACE - monotonic()) > 0:
            # A keystroke on the way would put the edit in the wrong place: wait for a pause.
            await asyncio.sleep(wait)
            return None
        delivery = Delivery(
            self.text,
            change,
            self.version if editor.takes_versions else None,
            plugin=editor.has_plugin,
            honest=editor.checks_versions,
        )
        shown, version = self.shown, self.version
        wording = partial(self._text_edits, shown, delivery)
        edits = await blocking(wording) if len(change.edits) > MANY_RANGES else wording()
        if not (self.shown is shown and self.version == version and self.in_step and self._is_open):
            return None
        with self._workspace.documents.using(self.path) as document:
            self._sent.append(sent := _SentEdit(delivery, document.rev, self.text, reverts))
        reason = await self._send(sent, self._params(edits, deadline), deadline)
        if sent in self._sent and (match := delivery.landed_with_other_endings(self.text)):
            self._record(sent, match)
        if sent.landing:
            return sent.landing
        if self._typing:
            self._log_typing()
        if not self.in_step:
            delivery.evidence = Evidence.LOST
        if (verdict := delivery.verdict()) is Verdict.UNKNOWN:
            sent.late = late
        elif sent in self._sent:
            self._sent.remove(sent)
        if verdict is Verdict.OUTRUN or (verdict is Verdict.REFUSED and reason == "stale"):
            return None
        raise self._failure(Verdict.EXPIRED if reason == "expired" else verdict, reason)

    async def _send(self, sent: _SentEdit, params: Json, deadline: float) -> object:
        """Wait until the edit lands, or no longer can. Returns the editor's reason for a no."""
        delivery, clock = sent.delivery, asyncio.get_running_loop().time
        answer = self.editor.request(types.WORKSPACE_APPLY_EDIT, params)
        answer.add_done_callback(lambda _: self._news.set())
        answered_at = None
        while not sent.landing:
            if answered_at is None and answer.done() and isinstance(answer.result(), dict):
                answered_at, delivery.answer = clock(), bool(answer.result().get("applied"))
            until = deadline
            if answered_at is not None and (delivery.evidence or not delivery.answer):
                until = answered_at + delivery.grace_seconds
            if clock() >= until or delivery.evidence is Evidence.LOST:
                break
            self._news.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout_at(until):
                    await self._news.wait()
        answer.cancel()
        return answer.result().get("failureReason") if delivery.answer is False else None

    def _text_edits(self, shown: EditorText, delivery: Delivery) -> list[Json]:
        delivery.work_ahead()
        return [
            {"range": self.editor.dialect.range(shown.whole, edit.span), "newText": edit.new}
            for edit in shown.edits(delivery.wire_edits, exact=self.editor.has_plugin)
        ]

    def _params(self, edits: list[Json], deadline: float) -> Json:
        editor = self.editor
        document = {"uri": self.uri, "version": self.version}
        edit: Json = {"documentChanges": [{"textDocument": document, "edits": edits}]}
        if not editor.takes_versions:
            edit = {"changes": {self.uri: edits}}
        if editor.needs_annotations:
            edit["changeAnnotations"] = {"tephra": {"label": "Tephra", "needsConfirmation": False}}
            for one in edits:
                one["annotationId"] = "tephra"
        seconds_left = deadline - asyncio.get_running_loop().time()
        return {"label": "Tephra", "edit": edit} | editor.plugin_deadline(seconds_left)

    def _failure(self, verdict: Verdict, reason: object = None) -> FileRefusal:
        editor, file = self.editor.name, self.path.name
        if verdict is Verdict.REFUSED:
            return EditorRefused(file, editor, str(reason or ""))
        if verdict is Verdict.EXPIRED:
            return EditorTooSlow(file, editor)
        return EditNotShown([file], file, editor)

    async def prepare(self, *, stale: bool) -> bool:
        if not self.editor.has_plugin:
            return True
        save = self.editor.settings.save != "never"
        answer = await self._ask_plugin("tephra/prepare", stale=stale, save=save)
        if answer is None and self._is_open and not self.editor.suspended:
            raise self._failure(Verdict.EXPIRED)
        return answer is None or answer.get("route") != "disk"

    async def save(self, text: Text | None) -> bool:
        outdated = text is not None and text is not self.text
        if outdated or not (self.editor.has_plugin and self._is_open) or self.follow_link():
            return False
        version = None if text is None else self.version
        answer = await self._ask_plugin("tephra/save", version=version)
        saved = bool(answer and answer.get("saved"))
        if saved and self._is_open:
            self._workspace.saved(self)
        return saved

    def disk_written(self) -> None:
        self.editor.tell_plugin("tephra/reload", {"uri": self.uri})
        self.editor.suspension.fell_behind([self])

    async def _ask_plugin(self, method: str, **params: object) -> Json | None:
        deadline = self.editor.plugin_deadline()
        return await self.editor.hint(method, {"uri": self.uri, **params, **deadline})
