"""An agent's connection, as the two streams that the SDK's server runs on."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Protocol, cast

import anyio
from anyio.abc import ObjectSendStream
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage


class LineReader(Protocol):
    async def readline(self) -> bytes: ...


@asynccontextmanager
async def streams(
    reader: LineReader, writer: asyncio.StreamWriter
) -> AsyncIterator[tuple[Any, ObjectSendStream[SessionMessage]]]:
    """The SDK's stdio transport parses what comes in, and answers what is malformed."""
    lines = cast(Any, _Lines(reader, writer))
    async with stdio_server(lines, lines) as (incoming, queue), queue:
        yield incoming, _Outgoing(writer)


class _Lines:
    """Makes the connection look like the text files that the stdio transport expects."""

    def __init__(self, reader: LineReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def __aiter__(self) -> AsyncIterator[bytes]:
        # The SDK's parser takes bytes too, and refuses invalid UTF-8 rather than altering it.
        while line := await self._reader.readline():
            yield line

    async def write(self, line: str) -> None:
        self._writer.write(line.encode())

    async def flush(self) -> None:
        await self._writer.drain()


class _Outgoing(ObjectSendStream[SessionMessage]):
    """Writes at once. The transport's own queue would cost each reply two turns of the loop."""

    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self._writer = writer

    async def send(self, item: SessionMessage) -> None:
        line = item.message.model_dump_json(by_alias=True, exclude_unset=True)
        self._writer.write(f"{line}\n".encode())
        try:
            await self._writer.drain()
        except ConnectionError as error:
            raise anyio.BrokenResourceError from error

    async def aclose(self) -> None:
        """Do nothing, because the hub's server closes the connection."""
