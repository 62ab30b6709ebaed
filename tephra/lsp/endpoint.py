"""Serves one editor's connection."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

from lsprotocol import types
from pygls.io_ import run_async
from pygls.lsp.server import LanguageServer

from tephra import __version__
from tephra.engine.engine import Engine
from tephra.lsp import actions, notifications
from tephra.lsp.commands import Commands
from tephra.lsp.editor import LspEditor
from tephra.lsp.protocol import Protocol


class _Server(LanguageServer):
    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would show the human an error that may quote their text."""


async def serve(engine: Engine, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    server = _Server("tephra", __version__, protocol_cls=Protocol)
    editor = LspEditor(engine.workspace, cast(Protocol, server.protocol))
    stop = threading.Event()
    commands = Commands(engine, editor)
    _register(server, editor, commands, stop)
    server.protocol.set_writer(cast(Any, writer))

    def unreadable(error: Exception, _: object) -> None:
        if isinstance(error, ValueError | RecursionError):
            editor.lose_track()

    try:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            await run_async(stop, reader, server.protocol, error_handler=unreadable)
    finally:
        commands.display.stop()
        editor.leave()


def _register(
    server: _Server, editor: LspEditor, commands: Commands, stop: threading.Event
) -> None:
    display = commands.display

    def on(method: str, handler: Callable[[Any], Any], options: Any = None) -> None:
        # pygls marks each handler with attributes, which a bound method cannot take.
        server.feature(method, options)(lambda params: handler(params))

    def initialize(params: types.InitializeParams) -> None:
        editor.introduce(params)
        if editor.is_neovim and not editor.has_plugin:
            # Its incremental changes go wrong at the end of a file with no final newline.
            editor.protocol.sync_kind = types.TextDocumentSyncKind.Full

    def folders_changed(_: object) -> None:
        editor.find_folders()
        display.sessions_changed()

    def shut_down(_: object) -> None:
        display.stop()
        editor.leave()

    on(types.INITIALIZE, initialize)
    on(types.INITIALIZED, lambda _: display.start())
    on(types.SHUTDOWN, shut_down)
    on(types.EXIT, lambda _: stop.set())
    on(types.TEXT_DOCUMENT_DID_OPEN, editor.did_open)
    on(types.TEXT_DOCUMENT_DID_CHANGE, editor.did_change)
    on(types.TEXT_DOCUMENT_DID_SAVE, editor.did_save, types.SaveOptions(include_text=True))
    on(types.TEXT_DOCUMENT_DID_CLOSE, editor.did_close)
    on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, lambda params: editor.configure(params.settings))
    on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, folders_changed)
    on(types.TEXT_DOCUMENT_CODE_LENS, partial(actions.lenses, editor, display))
    on(types.TEXT_DOCUMENT_CODE_ACTION, partial(actions.actions, editor, display))
    on(notifications.BUFFER_STATE, editor.buffer_state)
    on("tephra/sync", lambda _: None)
    for name, command in commands.handlers().items():
        server.command(name)(command)
