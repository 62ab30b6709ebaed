"""The tools that change no file."""

import base64
import mimetypes
import os
import re
import stat
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import Field

from tephra.engine.call import Call
from tephra.engine.operations import file_info, read
from tephra.engine.operations.add_root import add_root
from tephra.engine.parallel_calls import Claims
from tephra.engine.session import Session
from tephra.errors import Refusal, TephraError
from tephra.tools.arguments import Arguments, Integer, Items, Name
from tephra.tools.files.common import Encoding, expanded, noted
from tephra.tools.tool import Effect, Image, Reply, ToolSet, WithImages
from tephra.tools.wording.listings import Json
from tephra.tools.wording.notes import about_state
from tephra.tools.wording.refusals import explain
from tephra.workspace.snapshot import Snapshot

TOOLS = ToolSet()
# The kinds that models accept. An SVG is text, and is read as text.
_IMAGES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}
# Not every supported Python knows these.
_MORE_TYPES = {".md": "text/markdown", ".webp": "image/webp"}


class SetRootPath(Arguments):
    root_path: Name

    def claims(self, session: Session) -> Claims:
        return Claims(writes_all=True)  # It changes what every later call may reach.


class GetFileInfo(Arguments):
    file_path: Name

    def claims(self, session: Session) -> Claims:
        return Claims(reads=[expanded(session, self.file_path)])


class ReadFile(Arguments):
    file_path: Name
    offset: Integer = 0
    length: Annotated[Integer, Field(ge=0)] | None = None
    encoding: Encoding = None

    def claims(self, session: Session) -> Claims:
        return Claims(reads=[expanded(session, self.file_path)])


class ReadFiles(Arguments):
    file_paths: Items[Name]
    encoding: Encoding = None

    def claims(self, session: Session) -> Claims:
        return Claims(reads=[expanded(session, path) for path in self.file_paths])


@TOOLS.tool("set_root_path", SetRootPath, Effect.READS)
async def set_root_path(call: Call, given: SetRootPath) -> Reply:
    """Add a folder to your roots. It must lie within one that list_allowed_roots shows."""
    root = await add_root(call, expanded(call.session, given.root_path))
    return {"status": "success", "message": f"{root} is a root", **_roots(call)}


@TOOLS.tool("list_allowed_roots", Arguments, Effect.READS)
async def list_allowed_roots(call: Call, given: Arguments) -> Reply:
    """The folders that you may use, and those that set_root_path can add."""
    return _roots(call)


@TOOLS.tool("get_file_info", GetFileInfo, Effect.READS)
async def get_file_info(call: Call, given: GetFileInfo) -> Reply:
    """Size, times, permissions, encoding and line count; modified serves as expected_mtime."""
    ref = call.session.file(expanded(call.session, given.file_path))
    status, snapshot = await file_info.describe(call, ref)
    return {
        "size": _size(status, snapshot),
        "created": status and getattr(status, "st_birthtime", status.st_ctime),
        "modified": status and status.st_mtime,
        "accessed": status and status.st_atime,
        "isDirectory": status is not None and stat.S_ISDIR(status.st_mode),
        "isFile": status is None or stat.S_ISREG(status.st_mode),
        "permissions": status and f"{status.st_mode & 0o777:03o}",
        "encoding": snapshot and snapshot.content.label,
        "lineCount": snapshot and snapshot.text.lines.count,
        **noted(about_state(snapshot, has_paste=False) if snapshot else ()),
    }


@TOOLS.tool("read_file", ReadFile, Effect.READS)
async def read_file(call: Call, given: ReadFile) -> Reply:
    """Read an image, or length lines of live text after offset; a negative offset reads the end."""
    result = await _read(call, given.file_path, given.encoding, given.offset, given.length)
    return _with_images(result, [result])


@TOOLS.tool("read_files", ReadFiles, Effect.READS)
async def read_files(call: Call, given: ReadFiles) -> Reply:
    """Read several files as read_file does. One that fails does not stop the others."""
    results, room = [], call.session.options.max_file_size
    for file in given.file_paths:
        try:
            if room < 0:
                raise TephraError("too_large", f"This reply is full. Read {file} in another call.")
            results.append(await _read(call, file, given.encoding))
            room -= len(results[-1]["content"])
        except Refusal as refusal:
            results.append({"path": file, **explain(refusal).to_json()})
    return _with_images({"results": results}, results)


def _roots(call: Call) -> Json:
    roots = call.session.roots
    others = [str(folder) for folder in call.session.options.allow_roots if folder not in roots]
    return {"roots": [str(root) for root in roots.folders], "can_add": others}


async def _read(
    call: Call, file: str, encoding: str | None, offset: int = 0, length: int | None = None
) -> Json:
    ref = call.session.file(expanded(call.session, file), encoding)
    kind = _mime_type(ref.path)
    if kind in _IMAGES:
        # The name may lie, as a Git LFS pointer's does, and models refuse a mislabelled image.
        data = await file_info.raw_bytes(ref)
        kind = next((one for one, start in _IMAGES.items() if re.match(start, data)), "text/plain")
        if kind in _IMAGES:
            content = base64.b64encode(data).decode()
            return {"path": file, "content": content, "mimeType": kind, "isImage": True}
    excerpt = await read.excerpt(call, ref, offset, length)
    result = {"path": file, "content": excerpt.text, "mimeType": kind, "isImage": False}
    notes = about_state(excerpt.view.snapshot, has_paste=False)
    if excerpt.view.snapshot.unusual_encoding:
        result["encoding"] = excerpt.view.snapshot.unusual_encoding
    if excerpt.next_offset is not None:
        result["next_offset"] = excerpt.next_offset
        notes.append(f"This is not the whole file: go on with offset={excerpt.next_offset}")
    return result | noted(notes)


def _with_images(reply: Json, files: list[Json]) -> WithImages:
    images = [Image(file["content"], file["mimeType"]) for file in files if file.get("isImage")]
    return WithImages(reply, images)


def _size(status: os.stat_result | None, snapshot: Snapshot | None) -> int:
    if snapshot and snapshot.unsaved:
        content = snapshot.content
        encoded = (piece.encode(content.encoding, "replace") for piece in snapshot.text.pieces())
        return len(content.bom) + sum(map(len, encoded))
    return status.st_size if status else 0


def _mime_type(path: Path) -> str:
    return _known_types().get(path.suffix.lower(), "text/plain")


@cache
def _known_types() -> dict[str, str]:
    """Python's own table, so that the answer is the same on every machine."""
    return mimetypes.MimeTypes().types_map[True] | _MORE_TYPES
