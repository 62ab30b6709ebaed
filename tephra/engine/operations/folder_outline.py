"""The top-level names in each of a folder's source files."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tephra.engine.call import Call
from tephra.errors import Refusal
from tephra.imports.walk import walk
from tephra.syntax.languages import language_of
from tephra.syntax.outline_entries import top_level_names
from tephra.text.text import Text
from tephra.workspace.threads import analysing, blocking

_SHEBANG_BYTES = 200


class FileNames(NamedTuple):
    file: str
    # Each can be sent back as a symbol. None if the file cannot be read or parsed.
    names: list[str] | None


async def source_files(call: Call, folder: Path) -> list[Path]:
    """The files in a known language that git does not ignore. A folder's own files come first."""
    await call.engine.workspace.editors_ready()
    opened = [buffer.path for buffer in call.engine.workspace.buffers_within([folder])]

    root = next(one for one in call.session.roots.folders if folder.is_relative_to(one))

    def look() -> list[Path]:
        never_saved = (one for one in opened if language_of(one.name) and not os.path.exists(one))
        paths = {*_on_disk(folder, root), *never_saved}
        return sorted(paths, key=lambda path: (path.parent.parts, path.name))

    return await blocking(look)


async def names_in(call: Call, path: Path) -> FileNames:
    """The top-level names in the file's live text.

    They show none of its lines, so the session does not count as having seen the file.
    """
    ref = call.session.file_at(path)
    try:
        view = await call.view(ref)
        return FileNames(ref.name, await analysing(partial(top_level_names, ref.name, view.text)))
    except Refusal:
        return FileNames(ref.name, None)


def _on_disk(top: Path, root: Path) -> Iterator[Path]:
    for folder in walk(top, root):
        for name in folder.files:
            known = language_of(name) or ("." not in name and _is_script(folder.path + name))
            if known and folder.keeps(name):
                yield Path(folder.path, name)


def _is_script(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return bool(language_of("", Text.of(file.read(_SHEBANG_BYTES).decode("latin-1"))))
    return False
