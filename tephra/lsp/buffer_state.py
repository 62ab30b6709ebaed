"""What is known of an open buffer, given only the editor's notifications. It does no I/O.

The hub's mirror and the relay's replay both run this state machine, so a new hub comes to believe
what the last one did. Relays import it as they start, so it imports almost nothing.

A buffer's text is followed change by change. A change that cannot be read, or does not fit, loses
track of the text, and only a message with the whole text finds it again.

LSP does not say whether a buffer has unsaved changes. A plugin reports that, and for other editors
the hub compares the text with the disk. Either answer is valid until the next change. Once we have
lost track of the text, only a plugin's report can be trusted.
"""

from __future__ import annotations

from enum import Enum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, MutableMapping
    from typing import Any, TypeVar

    Json = dict[str, Any]
    Tracked = TypeVar("Tracked", bound="BufferState")

DID_OPEN, DID_CHANGE = "textDocument/didOpen", "textDocument/didChange"
DID_SAVE, DID_CLOSE = "textDocument/didSave", "textDocument/didClose"
BUFFER_STATE, SUSPENDED = "tephra/bufferState", "tephra/suspended"
# From the hub to the relay. An older relay passes it on, and LSP lets editors ignore it.
PAUSED = "$/tephra/paused"
# A change with more ranges than this is not typing, so its ranges are applied in one pass, which
# costs far less.
MANY_RANGES = 100


class State(Enum):
    """Each value says whether we have the text, and whether that is known to be unsaved."""

    UNKNOWN = True, None
    CLEAN = True, False
    UNSAVED = True, True
    LOST = False, None
    LOST_CLEAN = False, False


Event = Enum("Event", "EDITED REPLACED MISSED REPORTED_CLEAN REPORTED_UNSAVED FOUND_CLEAN")

# For each event: the next state while we have the text, and while we have lost it.
TRANSITIONS = {
    Event.EDITED: (State.UNKNOWN, State.LOST),
    Event.REPLACED: (State.UNKNOWN, State.UNKNOWN),
    Event.MISSED: (State.LOST, State.LOST),
    Event.REPORTED_CLEAN: (State.CLEAN, State.LOST_CLEAN),
    Event.REPORTED_UNSAVED: (State.UNSAVED, State.LOST),
    Event.FOUND_CLEAN: (State.CLEAN, State.LOST),
}


class BufferState:
    """A subclass holds the text."""

    def __init__(self, item: Json) -> None:
        complete = isinstance(item.get("text"), str) and isinstance(item.get("version"), int)
        self.uri: str = item["uri"]
        self.version: int = item["version"] if complete else 0
        self.in_step: bool = complete
        self.reported_unsaved: bool | None = None

    def apply(self, batch: list[Json]) -> None:
        """Change the text by one of the `batches` of `contentChanges`, or raise an error."""
        raise NotImplementedError

    def on(self, event: Event) -> None:
        if_in_step, if_lost = TRANSITIONS[event]
        self.in_step, self.reported_unsaved = (if_in_step if self.in_step else if_lost).value

    def changed(self, version: object, content_changes: object) -> None:
        if not (isinstance(version, int) and isinstance(content_changes, list)):
            return self.on(Event.MISSED)
        self.on(Event.EDITED if version >= self.version else Event.MISSED)
        self.version = version
        try:
            for batch in batches(content_changes):
                if batch[0].get("range") is None and isinstance(batch[0]["text"], str):
                    self.on(Event.REPLACED)
                if self.in_step:
                    self.apply(batch)
        except Exception:  # Whatever went wrong, the text is no longer the editor's.
            self.on(Event.MISSED)

    def saved(self, text: object, *, reloaded: bool = False) -> None:
        """A save does not mark the buffer clean: Neovim sends `didSave` for a saved copy too."""
        if not self.in_step and isinstance(text, str):
            self.changed(self.version, [{"text": text}])

    def reported(self, report: Json, *, by_hub: bool = False) -> None:
        """Take a `tephra/bufferState`, unless a change has overtaken it."""
        if report.get("version", self.version) == self.version:
            clean = Event.FOUND_CLEAN if by_hub else Event.REPORTED_CLEAN
            self.on(Event.REPORTED_UNSAVED if report.get("unsaved", True) else clean)

    def closed(self) -> None: ...


def batches(content_changes: list[Json]) -> list[list[Json]]:
    """Split `contentChanges` into batches of one entry, so that typing can be told from an edit.

    More than `MANY_RANGES` ranged entries stay together as one batch.
    """
    if len(content_changes) > MANY_RANGES and all(one.get("range") for one in content_changes):
        return [content_changes]
    return [[one] for one in content_changes]


def text_of(item: Json) -> str:
    return text if isinstance(text := item.get("text"), str) else ""


def dispatch(
    buffers: MutableMapping[str, Tracked], opened: Callable[[Json], None], method: str, params: Any
) -> None:
    """Pass a notification to its buffer. `opened` adds the one that a `didOpen` describes."""
    match params:
        case {"textDocument": {"uri": str(uri)} as item}:
            if method in (DID_OPEN, DID_CLOSE) and uri in buffers:
                buffers.pop(uri).closed()
            if method == DID_OPEN:
                opened(item)
            elif method == DID_CHANGE and uri in buffers:
                buffers[uri].changed(item.get("version"), params.get("contentChanges"))
            elif method == DID_SAVE and uri in buffers:
                buffers[uri].saved(params.get("text"), reloaded=params.get("reloaded") is True)
        case {"uri": str(uri)} if method == BUFFER_STATE and uri in buffers:
            buffers[uri].reported(params)
        case _ if method == DID_CHANGE:  # It may have been for any buffer.
            for buffer in buffers.values():
                buffer.on(Event.MISSED)
        case _ if method in (DID_OPEN, DID_SAVE, DID_CLOSE):
            raise TypeError(f"{method} names no document")


def given_settings(given: object) -> Json:
    """Settings may come bare or under `tephra`. One that is null counts as left out."""
    settings = given.get("tephra", given) if isinstance(given, dict) else None
    if not isinstance(settings, dict):
        return {}
    return {name: value for name, value in settings.items() if value is not None}
