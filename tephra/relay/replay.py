"""What an editor has told its hub, kept so that the next hub can be told the same."""

from __future__ import annotations

from tephra.lsp import notifications
from tephra.relay import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from tephra.lsp.positions import Dialect
    from tephra.relay.wire import Message
    from tephra.text.text import Text

PAUSE, _RESUME = "tephra.pause", "tephra.resume"
# A change that fits no text, which makes a hub distrust its copy of a document.
MISSED_CHANGE = {"range": None, "text": None}


class _Document:
    def __init__(self, item: Message) -> None:
        self.item = item  # As in didOpen. Its text is dropped once `_text` takes over.
        self.in_step = notifications.opens_whole(item)
        self.state: Message | None = None
        self._text: Text | None = None

    def change(self, dialect: Dialect, version: int, changes: list[Message]) -> None:
        """Whatever makes the hub's mirror lose track must do the same here."""
        from tephra.lsp.positions import OutOfStep
        from tephra.text.text import Text

        if not notifications.can_be_followed(version, changes):
            raise OutOfStep
        self.in_step = self.in_step and version >= self.item["version"]
        self.item["version"], self.state = version, None
        for change in changes:
            if change.get("range") is None and isinstance(change.get("text"), str):
                self.item["text"], self._text, self.in_step = change["text"], None, True
            elif self.in_step:
                if self._text is None:
                    self._text = Text.of(self.item["text"])
                    self.item["text"] = ""
                self._text = dialect.apply(self._text, change)

    def lose_track(self) -> None:
        self.in_step, self.state = False, None

    def messages(self) -> Iterator[bytes]:
        item = self.item if self._text is None else {**self.item, "text": str(self._text)}
        yield wire.notification("textDocument/didOpen", {"textDocument": item})
        if not self.in_step:
            yield missed_change(item["uri"], item.get("version"))
        if self.state:
            yield wire.notification(notifications.BUFFER_STATE, self.state)


def missed_change(uri: str, version: object) -> bytes:
    params = {"textDocument": {"uri": uri, "version": version}, "contentChanges": [MISSED_CHANGE]}
    return wire.notification("textDocument/didChange", params)


class EditorState:
    def __init__(self) -> None:
        self.initialize: Message | None = None
        self.paused = False
        self._dialect: Dialect | None = None
        self._initialized = False
        self._settings: Message = {}
        self._folders: dict[str, tuple[str, Message]] = {}
        self._documents: dict[str, _Document] = {}

    def record(self, method: object, params: Message) -> None:
        try:
            self._record(method, params)
        except (KeyError, TypeError, AttributeError, ValueError):
            return  # Malformed: the hub could do nothing with it either.

    def record_finding(self, state: Message) -> None:
        """The hub's word on a buffer, which the editor's next change may have overtaken."""
        document = self._documents.get(state["uri"])
        if document and document.in_step and document.item["version"] == state["version"]:
            document.state = state

    def open_uris(self) -> list[str]:
        return list(self._documents)

    def messages(self) -> Iterator[bytes]:
        """The notifications that bring a hub from `initialize` to the present."""
        if self._initialized:
            yield wire.notification("initialized", {})
        if self._settings:
            yield wire.notification(
                "workspace/didChangeConfiguration", {"settings": self._settings}
            )
        for fate, folder in self._folders.values():
            event = {"added": [], "removed": [], fate: [folder]}
            yield wire.notification("workspace/didChangeWorkspaceFolders", {"event": event})
        for document in self._documents.values():
            yield from document.messages()

    def _record(self, method: object, params: Message) -> None:
        match method:
            case "textDocument/didOpen":
                item = params["textDocument"]
                self._documents[item["uri"]] = _Document(item)
            case "textDocument/didChange":
                self._change(params)
            case "textDocument/didClose":
                del self._documents[params["textDocument"]["uri"]]
            case notifications.BUFFER_STATE:
                self._documents[params["uri"]].state = params
            case "workspace/didChangeWorkspaceFolders":
                for fate in ("removed", "added"):
                    for folder in params["event"][fate]:
                        self._folders[folder["uri"]] = (fate, folder)
            case "workspace/executeCommand" if params["command"] in (PAUSE, _RESUME):
                self.paused = params["command"] == PAUSE
            case "initialized":
                self._initialized = True
            case "workspace/didChangeConfiguration":
                self._settings |= notifications.given_settings(params["settings"])

    def _change(self, params: Message) -> None:
        from tephra.lsp.positions import Dialect

        if (uri := notifications.changed_uri(params)) is None:
            for document in self._documents.values():
                document.lose_track()
            return
        document = self._documents[uri]
        try:
            self._dialect = self._dialect or Dialect.negotiated(self.initialize or {})
            version = params["textDocument"]["version"]
            document.change(self._dialect, version, params["contentChanges"])
        except Exception:
            document.lose_track()  # Whatever went wrong, a change has been missed.
