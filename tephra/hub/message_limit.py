"""Enforces the size limit on an agent's messages, since older relays pass on larger ones."""

import asyncio

from tephra.relay import error_results, framing


class LimitedReader:
    """Stands in for the connection's reader, and answers by itself what is too large."""

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, limit: int
    ) -> None:
        self._reader = reader
        self._writer = writer
        self._limit = limit

    async def readline(self) -> bytes:
        while isinstance(message := await self._message(), framing.Unreadable):
            self._writer.write(error_results.refusal(message, has_handshake=False))
        return message

    async def _message(self) -> bytes | framing.Unreadable:
        message = framing.Collector(self._limit)
        while True:
            try:
                message.add(await self._reader.readuntil(b"\n"))
            except asyncio.LimitOverrunError as overrun:
                message.add(await self._reader.readexactly(overrun.consumed))
                continue
            except asyncio.IncompleteReadError as end:
                message.add(end.partial)
            return message.finish()
