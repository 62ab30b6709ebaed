"""The tool that reads files."""

import os
from functools import partial
from typing import Self

from pydantic import model_validator

from tephra.engine.call import Call
from tephra.engine.operations import folder_outline
from tephra.engine.operations import read as reading
from tephra.engine.parallel_calls import Claims
from tephra.engine.session import Session
from tephra.errors import TephraError
from tephra.text.addressing.address import Point
from tephra.tools.addresses import Quoted
from tephra.tools.arguments import DEFAULT_MAX_CHARS, Arguments, Items, Name, Positive
from tephra.tools.tool import Effect, Reply, ToolSet
from tephra.tools.wording import read_pages
from tephra.workspace.snapshot import FileRef
from tephra.workspace.threads import blocking

TOOLS = ToolSet()


class Read(Arguments):
    file: Name
    encoding: Name | None = None
    symbols: Items[Name] | None = None
    find: Quoted | None = None
    outline: bool = False
    start_line: Positive = 1
    start_char: Positive = 1
    end_line: Positive | None = None
    max_chars: Positive = DEFAULT_MAX_CHARS

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.outline and self.find:
            raise ValueError("send outline or find, not both")
        if not self.outline and self.end_line and self.end_line < self.start_line:
            raise ValueError(f"end_line {self.end_line} is before start_line {self.start_line}")
        return self

    def claims(self, session: Session) -> Claims:
        return Claims(reads=[self.file])


@TOOLS.tool("read", Read, Effect.READS)
async def read(call: Call, given: Read) -> Reply:
    """Numbered lines of a file, unsaved changes included: all, or those of symbols, or those that
    hold find. outline lists a file's symbols, or a folder's. Pass the rev to later calls, and
    these line numbers stay valid."""
    ref = call.session.file(given.file, given.encoding)
    start = Point(given.start_line, given.start_char, anchor_required=False)
    selection = reading.Selection(start, given.end_line, given.symbols or (), given.find)
    if not given.outline:
        page = await reading.page(call, ref, selection, given.max_chars)
        return read_pages.numbered(page, searched=bool(given.find))
    if os.path.isdir(ref.path):
        return await _outline_folder(call, ref, given)
    found = await reading.outline(call, ref, selection, given.max_chars)
    return await blocking(partial(read_pages.outlined, found, given.max_chars))


async def _outline_folder(call: Call, folder: FileRef, given: Read) -> str:
    """Outline a folder. Here `start_line` and `end_line` count files, not lines."""
    if given.symbols:
        raise TephraError("invalid_argument", f"{folder.name} is a folder; symbols needs a file.")
    paths = await folder_outline.source_files(call, folder.path)
    wanted = paths[given.start_line - 1 : given.end_line]
    files = (await folder_outline.names_in(call, path) for path in wanted)
    count = min(len(paths), given.end_line or len(paths))
    return await read_pages.folder_outlined(
        folder.name, count, given.start_line, files, given.max_chars
    )
