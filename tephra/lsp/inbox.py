"""Reads an editor's messages in order, and keeps a large one from stalling the hub's other clients.

Whatever takes long, and changes nothing, is done in a thread before the message is handled. Until
then the message counts as not yet received, so no agent sees half of a change.
"""

import asyncio
import codecs
import json
import logging
import re
import time
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from tephra.lsp import long_json
from tephra.lsp.buffer_state import DID_CHANGE, DID_OPEN, DID_SAVE
from tephra.lsp.editor import LspEditor
from tephra.workspace.threads import blocking

_log = logging.getLogger(__name__)
_LENGTH = re.compile(rb"Content-Length: (\d+)\r\n")
# These are in bytes. A message of up to `_LARGE` is not worth handing over to a thread.
_LARGE, _PIECE = 2**15, 2**16
# After so much work on messages that had already arrived, other clients get a turn.
_TURN_SECONDS = 0.001


async def receive(
    editor: LspEditor, reader: asyncio.StreamReader, stop: asyncio.Event, limit: int
) -> None:
    """Handle messages until the connection ends or a handler sets `stop`.

    `limit` is the size of the largest body, in bytes.
    """
    worked = 0.0
    async for length in _lengths(reader):
        try:
            if length > limit:
                for left in range(length, 0, -_PIECE):
                    await reader.readexactly(min(_PIECE, left))
                raise ValueError("A relay passes on no message of this size.")
            if length > _LARGE:
                await _receive_large(editor, reader, length)
            else:
                body, began = await reader.readexactly(length), time.monotonic()
                _handle(editor, json.loads(body.decode(errors="surrogatepass")))
                worked += time.monotonic() - began
        except (asyncio.IncompleteReadError, ConnectionError):
            raise
        except Exception as error:
            _log.exception("An editor's message could not be handled")
            if isinstance(error, ValueError | RecursionError):
                # It may have been a change to any buffer.
                editor.notified(DID_CHANGE, None)
        if stop.is_set():
            return
        if worked > _TURN_SECONDS:
            worked = 0
            await asyncio.sleep(0)


async def _lengths(reader: asyncio.StreamReader) -> AsyncIterator[int]:
    """Reads up to each body, and gives its length."""
    length = 0
    while line := await reader.readline():
        if header := _LENGTH.fullmatch(line):
            length = int(header[1])
        elif length and not line.strip():
            yield length
            length = 0


async def _receive_large(editor: LspEditor, reader: asyncio.StreamReader, length: int) -> None:
    body = [await reader.readexactly(min(_PIECE, left)) for left in range(length, 0, -_PIECE)]
    pieces = codecs.iterdecode(body, "utf-8", "surrogatepass")
    message, long = await blocking(partial(long_json.loads, pieces))
    match message:
        case {"params": {"textDocument": {"uri": str(), "text": str(text)}} as params}:
            if message.get("method") == DID_OPEN:
                await editor.open_large(params, long.get(text, [text]))
                return
    if long:
        message = await blocking(partial(long_json.restored, message, long))
    match message:
        case {"method": method, "params": {"textDocument": {"uri": str(uri)}} as params}:
            mirror = editor.mirrors.get(uri)
            if mirror and method == DID_CHANGE:
                await mirror.work_ahead(params.get("contentChanges"))
            elif mirror and method == DID_SAVE:
                await mirror.read_ahead()
    _handle(editor, message)


def _handle(editor: LspEditor, message: Any) -> None:
    editor.protocol.handle_message(editor.protocol.structure_message(message))
