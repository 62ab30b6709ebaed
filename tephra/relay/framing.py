"""Where one message ends and the next begins: a line in MCP, a counted body in LSP."""

from __future__ import annotations

import json
import re

from tephra.relay.wire import MAX_MESSAGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import BinaryIO

    # How to read messages from a stream, and how to frame one for writing.
    Framing = tuple[Callable[[BinaryIO], Iterator["bytes | Unreadable"]], Callable[[bytes], bytes]]

TOO_LARGE = f"The message is over Tephra's limit of {MAX_MESSAGE >> 20} MiB and was not handled."

_CHUNK = 1 << 16
_EDGE = 1 << 13
_STRING = rb'"(?:[^"\\]|\\.)*"'
_MEMBER = rb'\s*"\w+"\s*:\s*' + _STRING + rb"\s*"
_ID = rb'\s*"id"\s*:\s*(-?\d{1,20}|' + _STRING + rb")\s*"


class Unreadable:
    """A message too large or broken to parse. Its two ends often say what it is."""

    def __init__(self, head: bytes, tail: bytes) -> None:
        self._head = head[:_EDGE]
        self._tail = tail[-_EDGE:]

    def request_id(self) -> int | str | None:
        """The id of the outermost object, if it comes before or after the nested parts."""
        first = re.match(rb"\s*\{(?:%b,)*%b" % (_MEMBER, _ID), self._head)
        return _value(first or re.search(rb",%b(?:,%b)*\}\s*$" % (_ID, _MEMBER), self._tail))

    def string(self, key: bytes) -> int | str | None:
        pattern = rb'[{,]\s*"%b"\s*:\s*(%b)' % (key, _STRING)
        return _value(re.search(pattern, self._head) or re.search(pattern, self._tail))


def _value(match: re.Match[bytes] | None) -> int | str | None:
    try:
        return json.loads(match[1]) if match else None
    except ValueError:
        return None


def _lines(stream: BinaryIO) -> Iterator[bytes | Unreadable]:
    """Each line with its ending. Only the last can be without one."""
    while chunk := stream.readline(_CHUNK):
        chunks, size = [chunk], len(chunk)
        while not chunk.endswith(b"\n") and (chunk := stream.readline(_CHUNK)):
            chunks.append(chunk)
            size += len(chunk)
            if size > MAX_MESSAGE:
                del chunks[1:-2]
        if size > MAX_MESSAGE:
            yield Unreadable(chunks[0], b"".join(chunks[1:]))
        else:
            yield b"".join(chunks)


def _bodies(stream: BinaryIO) -> Iterator[bytes | Unreadable]:
    """The body of each complete LSP message. Lines that are not headers are skipped."""
    length = None
    while line := stream.readline(_CHUNK):
        name, _, value = line.strip().partition(b":")
        value = value.strip()
        if name.lower() == b"content-length" and value.isdigit() and len(value) < 20:
            length = int(value)
        elif not name and length is not None:
            body = stream.read(length) if length <= MAX_MESSAGE else _skip(stream, length)
            if isinstance(body, bytes) and len(body) < length:
                return
            yield body
            length = None


def _skip(stream: BinaryIO, length: int) -> Unreadable:
    head = tail = stream.read(_CHUNK)
    length -= len(head)
    while length and (chunk := stream.read(min(length, _CHUNK))):
        tail = tail[-_EDGE:] + chunk
        length -= len(chunk)
    return Unreadable(head, tail)


MCP: Framing = _lines, lambda data: data if data.endswith(b"\n") else data + b"\n"
LSP: Framing = _bodies, lambda body: b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
