"""The connection to one editor: what it can do, and how to speak to it.

pygls carries the JSON-RPC. Its language server is not used: that ends the whole process on `exit`,
and keeps a mirror of its own, which splits lines at form feeds and U+2028.
"""

import asyncio
import re
import time
from contextlib import suppress
from typing import Any

from lsprotocol import converters, types
from pygls.protocol import (
    JsonRPCNotification,
    JsonRPCProtocol,
    JsonRPCRequestMessage,
    JsonRPCResponseMessage,
)
from pygls.server import JsonRPCServer

from tephra.lsp.positions import Dialect
from tephra.lsp.suspension import Suspension
from tephra.tools.wording.notes import disk_changed
from tephra.workspace.editor_interface import Editor
from tephra.workspace.workspace import Workspace
from tephra.workspace.write_buffer_or_disk import PATIENCE_SECONDS

Json = dict[str, Any]

# All other messages stay plain JSON. pygls drops one that fails validation, and a dropped change
# would silently leave the mirror wrong.
_TYPED = (
    types.CANCEL_REQUEST,
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.TEXT_DOCUMENT_CODE_LENS,
    types.WORKSPACE_CODE_LENS_REFRESH,
)
converter = converters.get_converter()
# The params are JSON already. Walking those of a large edit would hold up the hub.
converter.register_unstructure_hook(
    JsonRPCRequestMessage,
    lambda one: {"jsonrpc": one.jsonrpc, "id": one.id, "method": one.method, "params": one.params},
)


class _Protocol(JsonRPCProtocol):
    def get_message_type(self, method: str) -> type[Any] | None:
        return types.METHOD_TO_TYPES[method][0] if method in _TYPED else None

    def structure_message(self, data: Json) -> Any:
        match data:
            case {"jsonrpc": version, "method": method} if method not in _TYPED:
                if "id" in data:
                    return JsonRPCRequestMessage(data["id"], method, version, data.get("params"))
                return JsonRPCNotification(method, version, data.get("params"))
            case {"jsonrpc": version, "id": request_id, "result": result}:
                return JsonRPCResponseMessage(request_id, version, result)
        return super().structure_message(data)


class Connection(Editor):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.suspension = Suspension(workspace, self.warn)
        self.protocol = JsonRPCServer(_Protocol, lambda: converter).protocol
        self.dialect = Dialect()
        self.capabilities = types.ClientCapabilities()
        self._unanswered: set[asyncio.Future[Any]] = set()

    @property
    def suspended(self) -> bool:
        return self.suspension.holds

    @property
    def is_neovim(self) -> bool:
        return self.name.lower() == "neovim"

    @property
    def checks_versions(self) -> bool:
        """Whether it says no to a stale edit. Neovim's own client says yes, and skips it."""
        return bool(self.edit_capability("document_changes"))

    @property
    def takes_versions(self) -> bool:
        """Neovim's own client reads `documentChanges` and their version without declaring so."""
        return self.checks_versions or self.has_plugin or self.is_neovim

    @property
    def needs_annotations(self) -> bool:
        """Whether to send edits with a change annotation.

        Without one, VS Code can drop an edit's version. With one, Neovim stops at a prompt.
        """
        supported = self.edit_capability("change_annotation_support") is not None
        return supported and self.checks_versions and not self.is_neovim

    def edit_capability(self, name: str) -> Any:
        workspace = self.capabilities.workspace
        return getattr(workspace and workspace.workspace_edit, name, None)

    def request(self, method: str, params: Any) -> asyncio.Future[Any]:
        """The editor's answer; None if it fails the request or goes away."""
        answer = asyncio.get_running_loop().create_future()
        sent = self.protocol.send_request(method, params)

        def settle(_: object) -> None:
            if not answer.done():
                answer.set_result(None if sent.cancelled() or sent.exception() else sent.result())

        self._unanswered.add(answer)
        sent.add_done_callback(settle)
        answer.add_done_callback(self._unanswered.discard)
        answer.add_done_callback(lambda _: sent.cancel())
        return answer

    async def hint(self, method: str, params: Any) -> Json | None:
        """A request that may never be answered. None if the editor stays silent for too long."""
        with suppress(TimeoutError):
            answer = await asyncio.wait_for(self.request(method, params), PATIENCE_SECONDS)
            return answer if isinstance(answer, dict) else {}
        return None

    def warn(self, message: str) -> None:
        self.protocol.notify(types.WINDOW_SHOW_MESSAGE, _warning(message))

    def warn_disk_changed(self, file: str) -> None:
        self.warn(f"{disk_changed(file)}. Agents see and edit the editor's text.")

    async def ask(self, question: str, yes: str, no: str, extra: Json | None = None) -> bool | None:
        """None if the question is closed with no answer."""
        params = _warning(question) | {"actions": [{"title": yes}, {"title": no}]} | (extra or {})
        answer = await self.request(types.WINDOW_SHOW_MESSAGE_REQUEST, params)
        return answer.get("title") == yes if isinstance(answer, dict) else None

    def tell_plugin(self, method: str, params: Json) -> None:
        if self.has_plugin:
            self.protocol.notify(method, params)

    def plugin_deadline(self, seconds_left: float = PATIENCE_SECONDS) -> Json:
        """A plugin's `deadline` field: a second before ours, so its answer arrives in time."""
        return (
            {"deadline": round((time.time() + seconds_left - 1) * 1000)} if self.has_plugin else {}
        )

    def leave(self) -> None:
        self.suspension.stop()
        for answer in self._unanswered:
            if not answer.done():
                answer.set_result(None)


def inert(text: str) -> str:
    """Editors turn `[a](b)` in a message into a link, which may run a command."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text).replace("](", "] (")


def _warning(message: str) -> Json:
    return {"type": types.MessageType.Warning, "message": f"Tephra: {inert(message)}"}
