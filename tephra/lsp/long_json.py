"""Decodes JSON that may hold the text of a large file, without holding up other threads.

Decoding or joining a string keeps the interpreter's lock until it is done, which for 17 MB is tens
of milliseconds in which no other client is served. So a long string is left in parts.
"""

import json
import re
import secrets
from collections.abc import Iterable, Iterator
from json.decoder import scanstring  # type: ignore[attr-defined]
from typing import Any

# The parts of each long string, by the placeholder that stands for it.
LongStrings = dict[str, list[str]]

_LONG = 2**19
# A place that is inside no escape and no surrogate pair: after six characters with no backslash,
# or before an escape that is not a low surrogate.
_CUT = re.compile(r"[^\\]{6}|[^\\](?=\\(?:[^u]|u[^dD]|u[dD][^c-fC-F]))")


def loads(pieces: Iterable[str]) -> tuple[Any, LongStrings]:
    """The value, with a placeholder for each long string."""
    long: LongStrings = {}
    text = "".join(_shortened(_recut(pieces), long))
    # Other threads get their turn whenever the decoder calls a Python function.
    return json.loads(text, object_hook=lambda members: members), long


def restored(value: Any, long: LongStrings) -> Any:
    """The value with its long strings in place."""
    match value:
        case str() if value in long:
            return "".join(long[value])
        case list():
            return [restored(one, long) for one in value]
        case dict():
            return {restored(key, long): restored(one, long) for key, one in value.items()}
    return value


def _shortened(pieces: Iterable[str], long: LongStrings) -> Iterator[str]:
    """The same JSON, with its long strings moved to `long`."""
    # The decoded parts of the string that is still open, if any.
    parts: list[str] = []
    for piece in pieces:
        end = 0
        if parts:
            # A string that only the added quote closes goes on in the next piece.
            part, end = scanstring(f'{piece}"', 0)
            parts.append(part)
            if end > len(piece):
                continue
            yield _literal(parts, long)
        rest = piece[end:]
        # Two spaces for each escape keep the offsets.
        unescaped = rest.replace("\\\\", "  ").replace('\\"', "  ")
        opened = unescaped.rfind('"') if unescaped.count('"') % 2 else len(rest)
        parts = [scanstring(f'{rest}"', opened + 1)[0]] if opened < len(rest) else []
        yield rest[:opened]
    if parts:
        raise ValueError("A string is not closed.")


def _literal(parts: list[str], long: LongStrings) -> str:
    if sum(map(len, parts)) <= _LONG:
        return json.dumps("".join(parts), ensure_ascii=False)
    long[placeholder := secrets.token_hex(16)] = parts
    return f'"{placeholder}"'


def _recut(pieces: Iterable[str]) -> Iterator[str]:
    """The same text, in pieces that can be decoded one by one.

    A piece with no safe place to cut is joined to the next.
    """
    held: list[str] = []
    for piece in pieces:
        if cut := _CUT.search(piece):
            yield "".join([*held, piece[: cut.end()]])
            held = [piece[cut.end() :]]
        else:
            held.append(piece)
    yield "".join(held)
