"""One connected editor: what it can do, what it has open, and how to speak to it."""

from __future__ import annotations

import asyncio
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote
from uuid import uuid4

from lsprotocol import types
from pygls.uris import to_fs_path

from tephra.lsp import notifications
from tephra.lsp.editor_text import EditorText
from tephra.lsp.mirror import Mirror
from tephra.lsp.positions import Dialect
from tephra.lsp.protocol import Json, Protocol
from tephra.text.change import Change
from tephra.text.preview import shortened
from tephra.text.report import unified_diff
from tephra.text.text import Text
from tephra.workspace.editor import Editor, Proposal
from tephra.workspace.roots import Roots, real_path
from tephra.workspace.threads import blocking
from tephra.workspace.workspace import Workspace
from tephra.workspace.writer import PATIENCE_SECONDS

_MAX_DIFF_IN_MESSAGE = 2_000


class Observer:
    """Hears what happens to an editor's buffers."""

    def buffer_opened(self, mirror: Mirror) -> None: ...

    def buffer_changed(self, mirror: Mirror, change: Change, *, by_tephra: bool) -> None: ...

    def buffer_closed(self, mirror: Mirror) -> None: ...


def path_of(uri: Any) -> Path | None:
    """None for a buffer that is no file, such as `untitled:` or `git:`."""
    with suppress(ValueError):
        if isinstance(uri, str) and (path := to_fs_path(uri)):
            return real_path(path)
    return None


class LspEditor(Editor):
    def __init__(self, workspace: Workspace, protocol: Protocol) -> None:
        super().__init__()
        self.workspace = workspace
        self.protocol = protocol
        self.dialect = Dialect()
        self.capabilities = types.ClientCapabilities()
        self.mirrors: dict[str, Mirror] = {}
        self.observer = Observer()
        self._folder_uris: dict[Path, str] = {}
        self._unanswered: set[asyncio.Future[Any]] = set()

    def introduce(self, params: types.InitializeParams) -> None:
        self.name = params.client_info.name if params.client_info else self.name
        self.dialect = Dialect.negotiated(self.protocol.initialize_params)
        self.capabilities = params.capabilities
        options = params.initialization_options
        self.has_plugin = isinstance(options, dict) and bool(options.get("plugin"))
        self.configure(options)
        self.find_folders()
        if self not in self.workspace.editors:
            self.workspace.editors.append(self)

    def find_folders(self) -> None:
        known = self.protocol.workspace
        uris = known.folders or [known.root_uri]
        self._folder_uris = {path: uri for uri in uris if uri and (path := path_of(uri))}
        self.folders = list(self._folder_uris)

    def configure(self, given: Any) -> None:
        """Settings that are left out stay as they are."""
        settings = notifications.given_settings(given)
        for name, choices in _SETTINGS.items():
            value: Any = settings.get(name)
            if value in choices:
                self.settings = replace(self.settings, **{name: value})
            elif value is not None:
                valid = ", ".join(str(choice).lower() for choice in choices)
                self.warn(f"The setting {name} must be one of: {valid}.")

    @property
    def honest(self) -> bool:
        """Whether it claims to check versions. Neovim does not, and says yes to what it skips."""
        edits = self._edit_capabilities
        return bool(edits and edits.document_changes)

    @property
    def needs_annotations(self) -> bool:
        """Without one, VS Code can drop an edit's version. With one, Neovim stops at a prompt."""
        edits = self._edit_capabilities
        supported = edits and edits.change_annotation_support is not None
        return bool(self.honest and supported and not self.is_neovim)

    @property
    def is_neovim(self) -> bool:
        return self.name.lower() == "neovim"

    @property
    def _edit_capabilities(self) -> types.WorkspaceEditClientCapabilities | None:
        return self.capabilities.workspace.workspace_edit if self.capabilities.workspace else None

    def did_open(self, params: Json) -> None:
        self.did_close(params)
        document = params["textDocument"]
        if (path := path_of(document["uri"])) is None:
            return
        text, version = document.get("text"), document.get("version")
        valid = notifications.opens_whole(document)
        empty = text == "\n" and not (self.has_plugin or self.honest) and _is_empty(path)
        shown = EditorText.of(Text.of(text if valid else ""), file_is_empty=empty)
        mirror = Mirror(self, path, document["uri"], version if valid else 0, shown)
        mirror.in_step = valid
        self.mirrors[mirror.uri] = mirror
        self.workspace.opened(mirror)
        self.observer.buffer_opened(mirror)

    def did_change(self, params: Json) -> None:
        if (uri := notifications.changed_uri(params)) is None:
            self.lose_track()
        elif mirror := self.mirrors.get(uri):
            mirror.changed(params["textDocument"].get("version"), params.get("contentChanges"))

    def did_save(self, params: Json) -> None:
        if mirror := self.mirrors.get(params["textDocument"]["uri"]):
            if not mirror.in_step and isinstance(params.get("text"), str):
                mirror.changed(mirror.version, [{"text": params["text"]}])
            self.workspace.saved(mirror)

    def did_close(self, params: Json) -> None:
        if mirror := self.mirrors.pop(params["textDocument"]["uri"], None):
            mirror.closed()
            self.observer.buffer_closed(mirror)

    def buffer_state(self, params: Json) -> None:
        mirror = self.mirrors.get(params["uri"])
        if mirror and mirror.version == params["version"]:
            mirror.reported_unsaved = bool(params["unsaved"])

    def lose_track(self) -> None:
        """A message was unreadable, and it may have been a change to any buffer."""
        for mirror in self.mirrors.values():
            mirror.lose_track()

    def leave(self) -> None:
        if self in self.workspace.editors:
            self.workspace.editors.remove(self)
        while self.mirrors:
            self.mirrors.popitem()[1].closed()
        for answer in list(self._unanswered):
            if not answer.done():
                answer.set_result(None)

    def request(self, method: str, params: Any) -> asyncio.Future[Any]:
        """The editor's answer; None if it fails the request, shuts down or goes away.

        pygls would cancel the caller on a shutdown, and leave it waiting on a disconnect.
        """
        answer = asyncio.get_running_loop().create_future()
        sent = self.protocol.send_request(method, params)

        def settle(_: object) -> None:
            if not answer.done():
                answer.set_result(None if sent.cancelled() or sent.exception() else sent.result())

        def forget(_: object) -> None:
            self._unanswered.discard(answer)
            sent.cancel()

        self._unanswered.add(answer)
        sent.add_done_callback(settle)
        answer.add_done_callback(forget)
        return answer

    async def hint(self, method: str, params: Any) -> None:
        """A request whose answer does not matter, and may never come."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.request(method, params), PATIENCE_SECONDS)

    def concerns(self, paths: Sequence[Path]) -> bool:
        """An editor with no folder open is told of everything."""
        return not self.folders or self in self.workspace.editors_over(paths)

    def tell_plugin(self, method: str, params: Json) -> None:
        if self.has_plugin:
            self.protocol.notify(method, params)

    def warn(self, message: str) -> None:
        shown = types.ShowMessageParams(types.MessageType.Warning, f"Tephra: {inert(message)}")
        self.protocol.notify(types.WINDOW_SHOW_MESSAGE, shown)

    async def ask(self, question: str, yes: str, no: str) -> bool:
        actions = [types.MessageActionItem(yes), types.MessageActionItem(no)]
        params = types.ShowMessageRequestParams(
            types.MessageType.Warning, f"Tephra: {inert(question)}", actions
        )
        answer = await self.request(types.WINDOW_SHOW_MESSAGE_REQUEST, params)
        return isinstance(answer, dict) and answer.get("title") == yes

    async def review(self, agent: str, summary: str, proposals: Sequence[Proposal]) -> bool:
        shown = await self.comparison(proposals)
        if not self.has_plugin:
            diff = shortened(shown["diff"], _MAX_DIFF_IN_MESSAGE)
            return await self.ask(
                f"accept this from {agent}? {summary}\n{diff}", "Accept", "Reject"
            )
        review = {"id": uuid4().hex}
        try:
            params = review | {"agent": inert(agent), "summary": inert(summary)} | shown
            answer = await self.request("tephra/review", params)
        finally:
            self.tell_plugin("tephra/reviewEnded", review)
        return isinstance(answer, dict) and answer.get("accepted") is True

    async def comparison(self, proposals: Sequence[Proposal]) -> Json:
        """Changes to some files, as one diff and as each file's text before and after."""
        names = Roots(self.folders)
        files = [(self.uri_of(one.path), names.name(one.path), one) for one in proposals]

        def compare() -> Json:
            diffs, texts = [], []
            for uri, name, (_, before, change) in files:
                after = before.apply(change)
                diffs.append(unified_diff(name, before, change, after))
                texts.append({"uri": uri, "name": name, "before": str(before), "after": str(after)})
            return {"diff": "".join(diffs), "files": texts}

        return await blocking(compare)

    def mirrors_of(self, path: Path) -> list[Mirror]:
        return [mirror for mirror in self.mirrors.values() if mirror.path == path]

    def uri_of(self, path: Path) -> str:
        """As the editor knows the file, which may be through a link to one of its folders."""
        if mirrors := self.mirrors_of(path):
            return mirrors[0].uri
        for folder, uri in self._folder_uris.items():
            if path.is_relative_to(folder):
                return (
                    f"{uri.rstrip('/')}/{quote(os.fsencode(path.relative_to(folder).as_posix()))}"
                )
        return path.as_uri()


def inert(text: str) -> str:
    """Editors turn `[a](b)` in a message into a link, which may run a command."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text).replace("](", "] (")


_SETTINGS: dict[str, tuple[Any, ...]] = {
    "save": ("clean", "always", "never"),
    "follow": (True, False),
    "review": (True, False),
}


def _is_empty(path: Path) -> bool:
    try:
        return path.stat().st_size == 0
    except OSError:
        return True
