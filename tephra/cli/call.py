"""Call one tool, and print its reply.

JSON is the tool's arguments, or - to read them from standard input. The exit code is 1 if the
reply is an error.

\b
  tephra call read '{"file": "a.py", "outline": true}'
  tephra call undo
"""

from __future__ import annotations

import json
import sys

from tephra.cli import ansi_output, lasting_session, session_flags
from tephra.cli.quick_flag_parser import Argument
from tephra.relay import error_results, framing, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tephra.relay.wire import Message

FLAGS = (
    Argument("TOOL"),
    Argument("JSON", required=False),
    lasting_session.NAME,
    lasting_session.TOOLS,
    *(flag for flag in session_flags.FLAGS if flag.key not in ("name", "tools")),
)


def run(values: Message) -> int:
    result = _result(values.pop("tool"), values.pop("json", "{}"), values)
    text, *images = result["content"]
    ansi_output.show(sys.stdout, (text["text"], None))
    if images:
        ansi_output.warn("Images are not printed. Open their files to see them.")
    return int(result.get("isError", False))


def _result(tool: str, given: str, values: Message) -> Message:
    limit = wire.client_limit(values.get("max_file_size"))
    data = framing.whole(sys.stdin.buffer, limit) if given == "-" else given
    if isinstance(data, framing.Unreadable):
        return error_results.call_too_large(data)
    try:
        arguments = json.loads(data)
    except (ValueError, RecursionError) as error:
        return error_results.failure("invalid_argument", f"The arguments are not JSON: {error}.")
    if not isinstance(arguments, dict):
        return error_results.failure("invalid_argument", "The arguments must be a JSON object.")
    return lasting_session.call(values, tool, arguments)
