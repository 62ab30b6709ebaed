"""Finds the unsaved text that a tool which sees only the disk would miss."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tephra.errors import Refusal
from tephra.workspace.editor_interface import Buffer
from tephra.workspace.roots import real_path
from tephra.workspace.snapshot import FileRef
from tephra.workspace.workspace import Workspace

# A word of a shell command: quoted, or up to the next space or operator.
_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|((?:\\.|[^\s'";&|<>()=`\\])+)""")


async def unsaved_buffers(workspace: Workspace, paths: Sequence[Path]) -> list[Buffer]:
    """The buffers with unsaved changes to these files, under whichever name each is open."""

    def found() -> list[Buffer]:
        unsaved = (buffer for buffer in workspace.all_buffers() if buffer.unsaved)
        return [one for one in unsaved if any(_is_same_file(one.path, path) for path in paths)]

    for buffer in found():
        # Only a snapshot notices that a buffer equals the disk again.
        with suppress(Refusal):
            await workspace.snapshot(FileRef(buffer.path, buffer.path.name))
    return found()


def open_files_named(workspace: Workspace, command: str, folder: Path) -> list[Path]:
    """The open files that a shell command spells out."""
    names = {buffer.path.name for buffer in workspace.all_buffers()}
    words = {
        one or two or re.sub(r"\\(.)", r"\1", bare) for one, two, bare in _WORD.findall(command)
    }
    return [real_path(folder / word) for word in words if Path(word).name in names]


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return one == other or one.samefile(other)
    except OSError:
        return False
