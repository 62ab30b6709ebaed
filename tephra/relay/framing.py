"""Where one message ends and the next begins: a line in MCP, a counted body in LSP."""

from __future__ import annotations

import json
import re
from io import BytesIO

from tephra.relay.wire import MAX_MESSAGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import BinaryIO

    # How to read messages from a stream within a size limit, and how to frame one for writing.
    Reader = Callable[[BinaryIO, int], Iterator["bytes | Unreadable"]]
    Framing = tuple[Reader, Callable[[bytes], bytes]]

_CHUNK = 1 << 16
_EDGE = 1 << 13
_STRING = rb'"(?:[^"\\]|\\.)*"'
_MEMBER = rb'\s*"\w+"\s*:\s*' + _STRING + rb"\s*"
_ID = rb'\s*"id"\s*:\s*(-?\d{1,20}|' + _STRING + rb")\s*"


def too_large(limit: int) -> str:
    return f"The message is over Tephra's limit of {limit >> 20} MiB and was not handled."


class Unreadable:
    """A message too large or broken to parse. Its start and end often hold its id and method."""

    def __init__(self, head: bytes, tail: bytes, limit: int = MAX_MESSAGE) -> None:
        self.complaint = too_large(limit)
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


class Collector:
    """Gathers one message. Once that is over the limit, only its two ends are kept."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._body: BytesIO | None = BytesIO()
        self._head = self._tail = b""
        self._size = self._escapes = 0

    def add(self, chunk: bytes) -> None:
        self._head += chunk[: _EDGE - len(self._head)]
        self._tail = (self._tail + chunk[-_EDGE:])[-_EDGE:]
        if self._body is None:
            return
        self._size += len(chunk)
        # Some clients spend six bytes on each character that is not ASCII. Those count as one.
        self._escapes += chunk.count(b"\\u")
        if self._size - 5 * self._escapes > self._limit or self._size > MAX_MESSAGE:
            self.drop()
        else:
            self._body.write(chunk)

    @property
    def is_dropped(self) -> bool:
        return self._body is None

    def drop(self) -> None:
        self._body = None

    def finish(self) -> bytes | Unreadable:
        body, self._body = self._body, None
        return body.getvalue() if body else Unreadable(self._head, self._tail, self._limit)


def whole(stream: BinaryIO, limit: int) -> bytes | Unreadable:
    """All of a stream, as one message."""
    message = Collector(limit)
    while not message.is_dropped and (chunk := stream.read(_CHUNK)):
        message.add(chunk)
    return message.finish()


def _lines(stream: BinaryIO, limit: int) -> Iterator[bytes | Unreadable]:
    """Each line with its ending. Only the last can be without one."""
    while chunk := stream.readline(_CHUNK):
        message = Collector(limit)
        message.add(chunk)
        while not chunk.endswith(b"\n") and (chunk := stream.readline(_CHUNK)):
            message.add(chunk)
        yield message.finish()


def _bodies(stream: BinaryIO, limit: int) -> Iterator[bytes | Unreadable]:
    """The body of each complete LSP message. Lines that are not headers are skipped."""
    length = None
    while line := stream.readline(_CHUNK):
        name, _, value = line.strip().partition(b":")
        value = value.strip()
        if name.lower() == b"content-length" and value.isdigit() and len(value) < 20:
            length = int(value)
        elif not name and length is not None:
            message = Collector(limit)
            if length > MAX_MESSAGE:
                message.drop()
            while length and (chunk := stream.read(min(length, _CHUNK))):
                message.add(chunk)
                length -= len(chunk)
            if length and not message.is_dropped:
                return
            yield message.finish()
            length = None


MCP: Framing = _lines, lambda data: data if data.endswith(b"\n") else data + b"\n"
LSP: Framing = _bodies, lambda body: b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
