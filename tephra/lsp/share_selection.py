"""The command that puts the human's selection into a slot that agents can paste from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tephra.engine.call import Call
from tephra.engine.slots import Slot, refuse_overflow
from tephra.errors import TephraError
from tephra.lsp.editor import LspEditor
from tephra.lsp.mirror import Mirror
from tephra.lsp.positions import OutOfStep
from tephra.text.addressing.address import Place
from tephra.text.change import Span
from tephra.text.clip import Clip
from tephra.text.text import Text
from tephra.tools.wording.listings import Json, slot_json


def share(
    call_for: Callable[[Sequence[Path]], Call],
    editor: LspEditor,
    uri: Any,
    selections: Any,
    name: Any,
) -> Json:
    """`call_for` returns a `Call` by the human that may access the given files."""
    mirror = editor.mirrors.get(uri) if isinstance(uri, str) else None
    if mirror is None or not mirror.in_step:
        raise TephraError("not_found", "Only text from an open file can be shared.")
    spans = _spans(mirror, selections if isinstance(selections, list) else [selections])
    if not spans:
        raise TephraError("invalid_argument", "Select some text to share.")
    name = f"@{str(name or 'selection').removeprefix('@')}"
    lines = mirror.text.lines.covering(spans[0].start, spans[-1].end)
    slot = Slot(_joined(mirror.text, spans), mirror.path, *lines, "share")
    call = call_for([mirror.path])
    shared, reach = call.engine.shared_slots, call.session.roots
    refuse_overflow(shared.size_with({name: slot}, reach))
    shared.put(name, slot, reach)
    return slot_json(name, slot) | {"selections": len(spans)}


def _spans(mirror: Mirror, selections: Sequence[Any]) -> list[Span]:
    """In the file's order, without empty ones, and with any that overlap made one."""
    shown, dialect = mirror.shown, mirror.editor.dialect
    try:
        given = sorted(shown.to_text(dialect.span(shown.whole, one)) for one in selections)
    except OutOfStep:
        raise TephraError("out_of_range", "That selection is not within the file.") from None
    spans: list[Span] = []
    for start, end in given:
        if spans and start < spans[-1].end:
            spans[-1] = Span(spans[-1].start, max(end, spans[-1].end))
        elif start < end:
            spans.append(Span(start, end))
    return spans


def _joined(text: Text, spans: Sequence[Span]) -> Clip:
    """Join selections as editors do when they copy several: each starts on a new line."""
    *above, last = (Clip.taken(text, Place(span)) for span in spans)
    ending = next(iter(text.endings)) if len(text.endings) == 1 else "\n"
    lines = [clip.text if clip.terminated else clip.text + ending for clip in above]
    return Clip("".join([*lines, last.text]), cr_lines=last.cr_lines)
