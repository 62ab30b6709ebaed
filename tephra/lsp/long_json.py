"""Decodes JSON that may hold the text of a large file.

`json.loads` keeps the interpreter's lock until it is done, which for 17 MB is a tenth of a second
in which no other client is served. So each long string is decoded a piece at a time.
"""

import json
import re
from collections.abc import Iterable
from json import decoder, scanner
from typing import Any

_LONG, _PIECE = 2**21, 2**18
# No escape is longer than this, so a string can be cut after it.
_NO_ESCAPE = re.compile(r"[^\\]{6}")


def loads(pieces: Iterable[str]) -> Any:
    text = "".join(pieces)
    return json.loads(text, cls=_Decoder if len(text) > _LONG else None)


class _Decoder(json.JSONDecoder):
    def __init__(self) -> None:
        super().__init__()
        # Only the scanner that is written in Python lets strings be read in another way.
        self.parse_string = _string
        self.scan_once = scanner.py_make_scanner(self)  # type: ignore[attr-defined]


def _string(text: str, start: int, strict: bool) -> tuple[str, int]:
    """The value of the string that has just been opened, and the offset after it."""
    parts: list[str] = []
    # Most strings are short, and copying a whole piece for each would cost too much.
    length = 64
    while cut := _NO_ESCAPE.search(text, start + length, start + length + _PIECE):
        piece = text[start : cut.end()]
        part, end = decoder.scanstring(f'{piece}"', 0, strict)  # type: ignore[attr-defined]
        parts.append(part)
        if end <= len(piece):
            return "".join(parts), start + end
        start, length = cut.end(), min(8 * length, _PIECE)
    part, end = decoder.scanstring(text, start, strict)  # type: ignore[attr-defined]
    return "".join([*parts, part]), end
