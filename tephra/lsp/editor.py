"""One connected editor: its folders, settings and buffers, and the questions put to its human."""

import asyncio
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote_to_bytes
from uuid import uuid4

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path

from tephra.lsp import buffer_state
from tephra.lsp.connection import Connection, Json, converter, inert
from tephra.lsp.delivery import LONG_GRACE
from tephra.lsp.mirror import Mirror, Observer
from tephra.lsp.positions import Dialect
from tephra.text.preview import shortened
from tephra.text.text import Text
from tephra.text.unified_diff import unified_diff
from tephra.workspace import buffer_choice
from tephra.workspace.editor_interface import Proposal, Review
from tephra.workspace.encoded_content import Content
from tephra.workspace.refusals import RenameNotShown
from tephra.workspace.roots import Roots, real_path
from tephra.workspace.threads import blocking
from tephra.workspace.workspace import Workspace

_MAX_DIFF_IN_MESSAGE = 2_000
_ESCAPED_NON_ASCII = re.compile(r"(?:%[89a-f][0-9a-f])+", re.IGNORECASE)
_SETTINGS: dict[str, tuple[Any, ...]] = {
    "save": ("clean", "always", "never"),
    "follow": (True, False),
    "review": (True, False),
}


class LspEditor(Connection):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.mirrors: dict[str, Mirror] = {}
        self.observer = Observer()
        self._root_uri = ""
        self._workspace_uris: list[str] = []
        self._folder_uris: dict[Path, str] = {}
        # The renames that we asked for and the editor has not reported back, as old to new.
        self._asked_renames: dict[Path, Path] = {}

    def introduce(self, params: Json) -> None:
        self.capabilities = converter.structure(params["capabilities"], types.ClientCapabilities)
        self.name = str((params.get("clientInfo") or {}).get("name", self.name))
        self.dialect = Dialect.negotiated(params)
        options = params.get("initializationOptions")
        if isinstance(options, dict):
            self.has_plugin = bool(options.get("plugin"))
            self.restores_unsaved = bool(options.get("restoresUnsaved"))
        self.configure(options)
        root_path = params.get("rootPath")
        self._root_uri = params.get("rootUri") or (root_path and from_fs_path(root_path)) or ""
        self.change_folders(params.get("workspaceFolders") or ())
        self.suspension.watch(params.get("processId"))
        if self not in self.workspace.editors:
            # A window may be back from a reload, even before its old connection has ended.
            self.paused = self.workspace.away.returned(self) or any(t.paused for t in self.twins())
            self.workspace.editors.append(self)

    def start(self) -> None:
        self.initialized = True
        if self.paused:
            self.set_paused(True)

    def twins(self) -> list["LspEditor"]:
        """The same editor's other windows on the same folders. They share a pause."""
        others = [one for one in self.workspace.editors if isinstance(one, LspEditor)]
        alike = [one for one in others if (one.name, one.folders) == (self.name, self.folders)]
        return [one for one in alike if one is not self and one.folders]

    def set_paused(self, paused: bool) -> None:
        """Pause or resume agents' edits, and tell the relay, which passes that to the next hub."""
        self.paused = paused
        self.protocol.notify(buffer_state.PAUSED, {"paused": paused})

    def set_suspended(self, params: Json) -> None:
        self.suspension.announced = params.get("suspended") is True

    def change_folders(self, added: Sequence[Json] = (), removed: Sequence[Json] = ()) -> None:
        gone = [folder["uri"] for folder in removed]
        kept = [uri for uri in self._workspace_uris if uri not in gone]
        self._workspace_uris = kept + [folder["uri"] for folder in added]
        uris = self._workspace_uris or [self._root_uri]
        self._folder_uris = {real_path(path): uri for uri in uris if (path := _path_in(uri))}
        self.folders = list(self._folder_uris)

    def configure(self, given: Any) -> None:
        """Settings that are left out stay as they are."""
        for name, value in buffer_state.given_settings(given).items():
            if value in _SETTINGS.get(name, ()):
                self.settings = replace(self.settings, **{name: value})
            elif name in _SETTINGS:
                valid = ", ".join(str(choice).lower() for choice in _SETTINGS[name])
                self.warn(f"The setting {name} must be one of: {valid}.")

    def notified(self, method: str, params: Any) -> None:
        buffer_state.dispatch(self.mirrors, self._open, method, params)

    def _open(self, item: Json) -> None:
        if path := _path_in(item["uri"]):
            self._add(self._mirror(path, item, [buffer_state.text_of(item)]))

    def _mirror(self, path: Path, item: Json, text: Sequence[str]) -> Mirror:
        return Mirror(self, self.workspace, self.observer, path, item, Text.joined(text))

    async def open_large(self, params: Json, text: Sequence[str]) -> None:
        """Take a `didOpen` whose text comes in parts. Threads work on that and on its file."""
        item = params["textDocument"]
        if path := _path_in(item["uri"]):
            on_disk = await self.workspace.read_ahead(real_path(path))
            mirror = await blocking(partial(self._mirror, path, item, text))
            await blocking(partial(buffer_choice.work_ahead, mirror, on_disk))
            buffer_state.dispatch(
                self.mirrors, lambda _: self._add(mirror, on_disk), buffer_state.DID_OPEN, params
            )

    def _add(self, mirror: Mirror, on_disk: Content | None = None) -> None:
        self.mirrors[mirror.uri] = mirror
        mirror.attach(on_disk)

    def leave(self) -> None:
        if self in self.workspace.editors:
            self.workspace.editors.remove(self)
            self.workspace.away.left(self, [mirror.path for mirror in self.mirrors.values()])
            for mirror in self.mirrors.values():
                self.workspace.away.expect_back(mirror, self.workspace.buffers(mirror.path))
        while self.mirrors:
            self.mirrors.popitem()[1].closed()
        super().leave()

    def follow_links(self) -> None:
        # A clean buffer that had no link in its path has nothing to lose if it gains one.
        moved = [one.follow_link() for one in self.mirrors.values() if one.via_link or one.unsaved]
        if any(moved):
            self.change_folders()

    def did_rename(self, files: Sequence[Json]) -> None:
        """History follows the human's renames. The commit records those that Tephra asked for."""
        for file in files:
            paths = _path_in(file["oldUri"]), _path_in(file["newUri"])
            # A renamed symlink stands for itself, not for its target.
            old, new = (real_path(path.parent) / path.name if path else None for path in paths)
            if old and new and old != new and self._asked_renames.pop(old, None) != new:
                self._asked_renames.pop(new, None)
                self.workspace.renamed(old, new)

    def can_rename(self, *, unsaved: bool) -> bool:
        """LSP does not promise that unsaved changes follow a rename, so that takes a plugin."""
        declared = "rename" in (self.edit_capability("resource_operations") or ())
        return declared and (self.has_plugin or not unsaved) and not self.suspended

    async def rename(self, old: Path, new: Path) -> bool:
        old_uri, new_uri = self._entry_uri(old), self._entry_uri(new)
        mirrors = self.mirrors_within(old)
        if not all(self._survives_rename(mirror, old_uri) for mirror in mirrors):
            return False
        self._asked_renames.pop(new, None)
        self._asked_renames[old] = new
        operation = {"kind": "rename", "oldUri": old_uri, "newUri": new_uri}
        params = {"label": "Tephra", "edit": {"documentChanges": [operation]}}
        answer = await self.hint(types.WORKSPACE_APPLY_EDIT, params | self.plugin_deadline())
        # Editors say yes to renames that they skip, so the disk decides.
        if os.path.lexists(old) or not os.path.lexists(new):
            self._asked_renames.pop(old, None)
            if self.has_plugin and answer and answer.get("applied"):
                raise RenameNotShown([str(old), str(new)], old.name, self.name)
            return False
        # The buffers may reopen after the answer, and the agent's next call must find them.
        with suppress(TimeoutError):
            async with asyncio.timeout(LONG_GRACE):
                while len(self.mirrors_within(new)) < len(mirrors):
                    await asyncio.sleep(0.005)
        return True

    def _survives_rename(self, mirror: Mirror, old_uri: str) -> bool:
        if mirror.unsaved:
            # A buffer that was opened under another name, through a link, would stay behind.
            return self.has_plugin and mirror.opened_as.is_relative_to(_path_in(old_uri) or "")
        # Neovim's own client renames by `:saveas!`: it writes the buffer, with a final newline.
        if self.is_neovim and not self.has_plugin:
            data = str(mirror.text).encode(errors="replace")
            with suppress(OSError):
                return data.endswith(b"\n") and mirror.path.read_bytes() == data
            return False
        return True

    def concerns(self, paths: Sequence[Path]) -> bool:
        """An editor with no folder open is told of everything."""
        return not self.folders or self in self.workspace.editors_over(paths)

    async def review(self, review: Review) -> bool | None:
        shown = await self.comparison(review.proposals)
        ask = self._review_in_plugin if self.has_plugin else self._review_in_message
        accepted = self in self.workspace.editors and await ask(review, shown)
        return bool(accepted) if accepted or self in self.workspace.editors else None

    async def _review_in_message(self, review: Review, shown: Json) -> bool | None:
        seconds = review.deadline - time.time()
        diff = shortened(shown["diff"], _MAX_DIFF_IN_MESSAGE)
        question = f"{review.agent} wants to {review.label}. Answer within {seconds:.0f} s."
        return await self.ask(f"{question}\n{diff}".rstrip(), "Accept", "Reject")

    async def _review_in_plugin(self, review: Review, shown: Json) -> bool:
        ended = {"id": uuid4().hex}
        words = {"agent": review.agent, "summary": review.summary, "label": review.label}
        params = ended | {name: inert(text) for name, text in words.items()} | shown
        try:
            deadline = round(review.deadline * 1000)
            answer = await self.request("tephra/review", params | {"deadline": deadline})
        except asyncio.CancelledError:
            ended |= {} if review.ending == "answered" else {"reason": review.ending}
            raise
        finally:
            self.tell_plugin("tephra/reviewEnded", ended)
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

    def mirrors_within(self, path: Path) -> list[Mirror]:
        return [mirror for mirror in self.mirrors.values() if mirror.path.is_relative_to(path)]

    def uri_of(self, path: Path) -> str:
        """The name under which the editor has the file open, or would open it."""
        return next((mirror.uri for mirror in self.mirrors_of(path)), None) or self._entry_uri(path)

    def path_of(self, uri: str) -> Path | None:
        """The inverse of `uri_of`. A symlink that is not open is not resolved to its target."""
        if mirror := self.mirrors.get(uri):
            return mirror.path
        return real_path(path.parent) / path.name if (path := _path_in(uri)) else None

    def _entry_uri(self, path: Path) -> str:
        """The path's URI under the editor's own name for its folder, which may be a symlink."""
        for folder, uri in self._folder_uris.items():
            if path.is_relative_to(folder):
                relative = quote(os.fsencode(path.relative_to(folder).as_posix()))
                return f"{uri.rstrip('/')}/{relative}"
        return path.as_uri()


def _path_in(uri: str) -> Path | None:
    """The URI's path, with symlinks unresolved. None for a URI such as `untitled:` or `git:`."""
    with suppress(ValueError):
        # pygls would replace the bytes of a name that is not UTF-8.
        decoded = _ESCAPED_NON_ASCII.sub(lambda one: os.fsdecode(unquote_to_bytes(one[0])), uri)
        if (path := to_fs_path(decoded)) and "\0" not in path:
            return Path(path)
    return None
