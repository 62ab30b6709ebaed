"""What an editor has told its hub, kept so that the next hub can be told the same."""

from __future__ import annotations

from tephra.lsp import buffer_state
from tephra.lsp.buffer_state import BUFFER_STATE, DID_CHANGE, DID_OPEN, SUSPENDED, BufferState
from tephra.relay import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from tephra.relay.wire import Message
    from tephra.text.text import Text

# The ids of the relay's own requests, whose answers the editor must not see.
REPLAY_IDS = ("tephra/replay", "tephra/pause")
_PAUSE, _RESUME = "tephra.pause", "tephra.resume"
_COMMAND = "workspace/executeCommand"
_SETTINGS = "workspace/didChangeConfiguration"
_FOLDERS = "workspace/didChangeWorkspaceFolders"


class _Buffer(BufferState):
    def __init__(self, item: Message, replay: Replay) -> None:
        super().__init__(item)
        self._language = item.get("languageId")
        self._replay = replay
        # The text stays a plain string until a ranged change arrives, which delays the imports in
        # `apply`.
        self._text: str | Text = buffer_state.text_of(item)
        self._report: Message = {}

    def apply(self, batch: list[Message]) -> None:
        if batch[0].get("range") is None and isinstance(batch[0]["text"], str):
            self._text = batch[0]["text"]
            return
        from tephra.lsp.positions import Dialect
        from tephra.text.text import Text

        text = Text.of(self._text) if isinstance(self._text, str) else self._text
        self._text, _ = Dialect.negotiated(self._replay.initialize or {}).after(text, batch)

    def reported(self, report: Message, *, by_hub: bool = False) -> None:
        super().reported(report, by_hub=by_hub)
        if report.get("version", self.version) == self.version:
            self._report = report

    def messages(self) -> Iterator[bytes]:
        item = {"uri": self.uri, "languageId": self._language, "version": self.version}
        yield wire.notification(DID_OPEN, {"textDocument": item | {"text": str(self._text)}})
        if not self.in_step:
            yield missed_change(self.uri, self.version)
        if self.reported_unsaved is not None:
            yield wire.notification(BUFFER_STATE, self._report)


def missed_change(uri: str, version: int) -> bytes:
    """A change that fits no text, which makes a hub distrust its copy of the buffer."""
    document, change = {"uri": uri, "version": version}, {"range": None, "text": None}
    return wire.notification(DID_CHANGE, {"textDocument": document, "contentChanges": [change]})


class Replay:
    def __init__(self) -> None:
        self.initialize: Message | None = None
        self.buffers: dict[str, _Buffer] = {}
        self._initialized = self._suspended = self.paused = False
        self._settings: Message = {}
        self._folder_events: dict[str, Message] = {}

    def record(self, method: str, params: Message) -> None:
        """Raises KeyError or TypeError for some malformed messages, as the hub does."""
        match params:
            case _ if method == "initialized":
                self._initialized = True
            case {"settings": settings} if method == _SETTINGS:
                self._settings |= buffer_state.given_settings(settings)
            case {"event": event} if method == _FOLDERS:
                for kind in ("removed", "added"):
                    for one in event[kind]:
                        self._folder_events[one["uri"]] = {"added": [], "removed": [], kind: [one]}
            case {"command": command} if method == _COMMAND and command in (_PAUSE, _RESUME):
                self.paused = command == _PAUSE
            case {"suspended": suspended} if method == SUSPENDED:
                self._suspended = suspended is True
            case _:
                buffer_state.dispatch(self.buffers, self._open, method, params)

    def messages(self) -> Iterator[bytes]:
        """The messages that bring a new hub up to date with the editor."""
        if self.initialize is None:
            return
        yield wire.request(REPLAY_IDS[0], "initialize", self.initialize)
        if self._initialized:
            yield wire.notification("initialized", {})
        if self._settings:
            yield wire.notification(_SETTINGS, {"settings": self._settings})
        for event in self._folder_events.values():
            yield wire.notification(_FOLDERS, {"event": event})
        for buffer in self.buffers.values():
            yield from buffer.messages()
        if self._suspended:
            yield wire.notification(SUSPENDED, {"suspended": True})
        if self.paused:
            yield wire.request(REPLAY_IDS[1], _COMMAND, {"command": _PAUSE, "arguments": []})

    def _open(self, item: Message) -> None:
        self.buffers[item["uri"]] = _Buffer(item, self)
