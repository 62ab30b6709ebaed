"""Gets past a half-typed statement, which can make the parser lose the definitions below it."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

from tephra.syntax.errors import error_line, errors
from tephra.syntax.trees import Parsed, Unparsable, parse

_MAX_SECONDS = 0.25
# How far from where the parser gave up the cause is looked for, in lines.
_OFFSETS = (0, -1, 1, -2, 2, -3)


def repaired(parsed: Parsed) -> Parsed:
    """If all else parses once one statement is blanked out, that tree, with the hole marked."""
    if not parsed.root.has_error:
        return parsed
    # How the parser recovers from an error must not depend on what the file held earlier.
    parsed = parse(parsed.language, parsed.source)
    root = parsed.root
    if parsed.language.prose or (line := error_line(root)) is None:
        return parsed
    rows = parsed.source.split(b"\n")
    suspects = [line - 1, next(errors(root)).start_point[0]]
    deadline = time.thread_time() + _MAX_SECONDS
    for hole in dict.fromkeys(_statements_near(rows, suspects)):
        blanked = [b" " * len(row) if n in hole else row for n, row in enumerate(rows)]
        try:
            attempt = parsed.edited(b"\n".join(blanked), deadline - time.thread_time())
        except Unparsable:
            break
        if not attempt.root.has_error:
            return attempt._replace(source=parsed.source, hole=range(hole.start + 1, hole.stop + 1))
    return parsed


def _statements_near(rows: Sequence[bytes], suspects: Sequence[int]) -> Iterator[range]:
    """Each is a row and the deeper ones below it."""

    def depth(row: bytes) -> int:
        return len(row) - len(row.lstrip())

    for first in (suspect + offset for offset in _OFFSETS for suspect in suspects):
        if 0 <= first < len(rows) and rows[first].strip():
            last = first
            for number in range(first + 1, len(rows)):
                if rows[number].strip():
                    if depth(rows[number]) <= depth(rows[first]):
                        break
                    last = number
            yield range(first, last + 1)
