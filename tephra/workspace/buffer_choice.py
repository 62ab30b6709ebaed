"""Decides which of a file's copies is authoritative: a buffer, or the disk."""

import time
from collections.abc import Sequence
from contextlib import suppress
from weakref import ref

from tephra.text.text import Text
from tephra.workspace import disk
from tephra.workspace.editor_interface import Buffer, Comparison
from tephra.workspace.encoded_content import UTF8, Content
from tephra.workspace.refusals import FileRefusal, OutOfStep, UnsavedTwice
from tephra.workspace.snapshot import MAX_FILE_SIZE, Caution

# A file that was written this recently can be written again with no change to its times.
_CLOCK_TICK_SECONDS = 0.05


def compare(buffer: Buffer, content: Content) -> bool:
    """Whether a buffer shows what the disk holds, noting it in the buffer if so."""
    same = buffer.in_step and _shows(buffer, content)
    if same and buffer.clean_text is not buffer.text:
        buffer.clean_text = buffer.text
        buffer.found_clean()
    if same or buffer.disk_mark is None:
        buffer.disk_mark = hash(content.data)
    return same


def work_ahead(buffer: Buffer, content: Content | None) -> None:
    """Does the slow part of `compare` in advance. Any thread may call it, for a new buffer."""
    if content:
        hash(content.data)
        _shows(buffer, content)


def _shows(buffer: Buffer, content: Content) -> bool:
    """The answer is kept, as it may take a pass over both texts."""
    last = buffer.last_comparison
    if last and last.text() is buffer.text and last.content() is content:
        return last.same
    same = buffer.text.same_lines(content.text) or _garbled(buffer, content)
    buffer.last_comparison = Comparison(ref(buffer.text), ref(content), same)
    return same


def notice_if_clean(buffer: Buffer, known: Content | None) -> None:
    """See whether a change was an undo or a reload, before the disk moves on and hides that."""
    with suppress(OSError, FileRefusal):
        status = buffer.path.stat()
        stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        last_stamp, content = buffer.last_read
        if stamp != last_stamp:
            trusted = stamp if time.time() - status.st_mtime > _CLOCK_TICK_SECONDS else None
            buffer.last_read = trusted, None  # A file that is no text is not tried again.
            file = disk.read_existing(buffer.path, "", MAX_FILE_SIZE)
            content = Content.decoded("", file.data, None, known or content)
            buffer.last_read = trusted, content
        if content:
            compare(buffer, content)


def choose(file: str, buffers: Sequence[Buffer], content: Content) -> Buffer | None:
    """The buffer with unsaved changes, else a clean one that is fit to edit, else the disk."""
    current = [buffer for buffer in buffers if compare(buffer, content)]
    unsaved = [buffer for buffer in buffers if buffer.unsaved]
    if len(unsaved) > 1:
        raise UnsavedTwice(file, [buffer.editor.name for buffer in unsaved])
    if unsaved and not unsaved[0].in_step:
        raise OutOfStep(file, unsaved[0].editor.name)
    if unsaved:
        return unsaved[0]
    fit = [one for one in current if not (saving_would_alter(one, content) or one.editor.suspended)]
    # A plugin can save afterwards, which keeps every other copy up to date.
    return max(fit, key=lambda one: one.editor.has_plugin, default=None)


def saving_would_alter(buffer: Buffer, content: Content) -> bool:
    """Whether the editor has evened out mixed endings, or replaced bytes it could not decode."""
    if len(content.text.endings) > 1 and len(buffer.text.endings) <= 1:
        return True
    return content.encoding != UTF8 and _lossy(buffer.text) and not _lossy(content.text)


def cautions(file: str, buffer: Buffer, content: Content) -> tuple[Caution, ...]:
    """What the agent must know of an unsaved buffer. The human hears of a clash once."""
    found = []
    if (mark := hash(content.data)) != buffer.disk_mark:
        found.append(Caution.DISK_CHANGED)
        if buffer.warned_mark != mark:
            buffer.warned_mark = mark
            buffer.editor.warn_disk_changed(file)
    if saving_would_alter(buffer, content):
        found.append(Caution.SAVE_ALTERS_BYTES)
    return tuple(found)


def _lossy(text: Text) -> bool:
    return any("\ufffd" in piece for piece in text.pieces())


def _garbled(buffer: Buffer, content: Content) -> bool:
    """VS Code shows a legacy file as UTF-8, with U+FFFD for what does not fit."""
    return (
        content.encoding != UTF8 and _lossy(buffer.text) and buffer.text.same_lines(content.as_utf8)
    )
