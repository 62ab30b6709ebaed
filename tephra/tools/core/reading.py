"""The tool that reads files."""

from functools import partial

from tephra.engine.call import Call
from tephra.engine.operations import read as reading
from tephra.errors import TephraError
from tephra.text.addressing.address import Point
from tephra.tools.arguments import DEFAULT_MAX_CHARS, Arguments, Name, Positive
from tephra.tools.tool import Effect, Reply, ToolSet
from tephra.tools.wording import pages
from tephra.workspace.threads import blocking

TOOLS = ToolSet()


class Read(Arguments):
    file: Name
    encoding: Name | None = None
    outline: bool = False
    start_line: Positive = 1
    start_char: Positive = 1
    end_line: Positive | None = None
    max_chars: Positive = DEFAULT_MAX_CHARS


@TOOLS.tool("read", Read, Effect.READS)
async def read(call: Call, given: Read) -> Reply:
    """Numbered lines of a file, with the user's unsaved changes; with outline, only its symbols
    and their lines. Pass the header's rev to later calls, and these line numbers stay valid
    whatever changes meanwhile."""
    ref = call.session.file(given.file, given.encoding)
    first, last, room = given.start_line, given.end_line, given.max_chars
    if given.outline:
        view, outline = await reading.outline(call, ref)
        return await blocking(partial(pages.outlined, view, outline, first, last, room))
    if last is not None and last < first:
        raise TephraError("invalid_argument", f"end_line {last} is before start_line {first}.")
    start = Point(first, given.start_char, anchor_required=False)
    return pages.numbered(await reading.page(call, ref, start, last, room))
