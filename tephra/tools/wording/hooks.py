"""What a model is told about its client's own tools, and how the history lists their edits."""

import json
from collections.abc import Sequence

from tephra.engine.session import Session
from tephra.text.new_line_numbers import inserted_lines
from tephra.tools.wording.summaries import file_and_lines, listed
from tephra.workspace.editor_interface import Buffer
from tephra.workspace.write_buffer_or_disk import Written


def denial(session: Session, buffers: Sequence[Buffer], *, connected: bool) -> str:
    return (
        f"Nothing was changed: {_unsaved(session, buffers)}, and this tool would write beneath "
        f"them. Make the edit with Tephra instead. {_calls(session, buffers, connected)}"
    )


def disk_is_behind(session: Session, buffers: Sequence[Buffer], *, connected: bool) -> str:
    return f"The disk is behind: {_unsaved(session, buffers)}, which only Tephra sees. " + _calls(
        session, buffers, connected
    )


def clash(session: Session, buffers: Sequence[Buffer], *, connected: bool) -> str:
    return (
        f"This changed the disk, but {_unsaved(session, buffers)}, so the editor lacks your change "
        f"and saving there will overwrite it. Make it again with Tephra. "
        + _calls(session, buffers, connected)
    )


def summary(tool: str, written: Sequence[Written]) -> str:
    """Such as "Edited a.py:3-4 and created b.py with apply_patch"."""
    files: dict[str, list[str]] = {}
    for one in written:
        name = one.write.snapshot.ref.name
        if one.removed or one.made is not None:
            files.setdefault("deleted" if one.removed else "created", []).append(name)
        else:
            lines = inserted_lines(one.step.change, one.text)
            files.setdefault("edited", []).append(file_and_lines(name, lines))
    done = " and ".join(f"{verb} {listed(names, 'file')}" for verb, names in files.items())
    return f"{done[0].upper()}{done[1:]} with {tool}"


def _unsaved(session: Session, buffers: Sequence[Buffer]) -> str:
    names = list(dict.fromkeys(session.roots.name(buffer.path) for buffer in buffers))
    verb = "has" if len(names) == 1 else "have"
    return f"{', '.join(names)} {verb} unsaved changes in {buffers[0].editor.name}"


def _calls(session: Session, buffers: Sequence[Buffer], connected: bool) -> str:
    path = buffers[0].path
    if buffers[0].editor.suspended:
        return "But that editor is suspended, so ask the user to resume it (fg) and save first."
    if connected and path not in session.roots:
        return "But it is outside Tephra's roots, so ask the user to save it first."
    if connected and "core" not in session.options.tools:
        return "But this session lacks Tephra's read and paste, so ask the user to save it first."
    file = json.dumps(session.roots.name(path) if connected else str(path), ensure_ascii=False)
    change = f'paste {{"file":{file},"targets":[{{"find":"OLD TEXT","text":"NEW TEXT"}}]}}'
    if session.options.read_only:
        change = "ask the user to save it first, as this session is read-only."
    calls = f'Call Tephra\'s read {{"file":{file}}} for the live text, and to change it {change}'
    return calls if connected else f"{calls} (in a shell: tephra call TOOL JSON)"
