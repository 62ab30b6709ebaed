"""Serves one editor's connection: the handshake, and a handler for each message."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from tephra import __version__
from tephra.engine.engine import Engine
from tephra.lsp import actions, inbox
from tephra.lsp.buffer_state import (
    BUFFER_STATE,
    DID_CHANGE,
    DID_CLOSE,
    DID_OPEN,
    DID_SAVE,
    SUSPENDED,
)
from tephra.lsp.commands import Commands
from tephra.lsp.connection import Json
from tephra.lsp.editor import LspEditor

_ALL_FILES = {"filters": [{"scheme": "file", "pattern": {"glob": "**"}}]}


async def serve(
    engine: Engine, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, limit: int
) -> None:
    editor = LspEditor(engine.workspace)
    commands = Commands(engine, editor)
    display, by_name = commands.display, commands.handlers()
    stop = asyncio.Event()

    def initialize(params: Json) -> Json:
        editor.introduce(params)
        server = {"name": "tephra", "version": __version__}
        return {"capabilities": _capabilities(editor, list(by_name)), "serverInfo": server}

    def initialized(_: Json) -> None:
        editor.start()
        display.start()

    def suspended(params: Json) -> None:
        editor.set_suspended(params)
        display.warnings_changed()

    async def execute(params: Json) -> Any:
        if params["command"] not in by_name:
            raise JsonRpcInvalidParams(f"There is no command {params['command']!r}.")
        return await by_name[params["command"]](*params.get("arguments") or ())

    def change_folders(params: Json) -> None:
        editor.change_folders(params["event"]["added"], params["event"]["removed"])
        display.sessions_changed()

    def leave() -> None:
        display.stop()
        editor.leave()

    handlers: dict[str, Callable[[Any], Any]] = {
        types.INITIALIZE: initialize,
        types.INITIALIZED: initialized,
        types.SHUTDOWN: lambda _: leave(),
        types.EXIT: lambda _: stop.set(),
        types.WORKSPACE_EXECUTE_COMMAND: execute,
        types.WORKSPACE_DID_CHANGE_CONFIGURATION: lambda one: editor.configure(one["settings"]),
        types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: change_folders,
        types.WORKSPACE_DID_RENAME_FILES: lambda params: editor.did_rename(params["files"]),
        types.TEXT_DOCUMENT_CODE_LENS: partial(actions.lenses, editor, display),
        types.TEXT_DOCUMENT_CODE_ACTION: partial(actions.actions, editor, display),
        SUSPENDED: suspended,
        "tephra/sync": lambda _: None,
    }
    for method in (DID_OPEN, DID_CHANGE, DID_SAVE, DID_CLOSE, BUFFER_STATE):
        handlers[method] = partial(editor.notified, method)
    for method, handler in handlers.items():
        editor.protocol.fm.feature(method)(handler)
    editor.protocol.set_writer(cast(Any, writer))
    try:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            await inbox.receive(editor, reader, stop, limit)
    finally:
        leave()


def _capabilities(editor: LspEditor, commands: list[str]) -> Json:
    # Neovim's own incremental changes go wrong at the end of a file with no final newline.
    kinds = types.TextDocumentSyncKind
    change = kinds.Full if editor.is_neovim and not editor.has_plugin else kinds.Incremental
    return {
        "positionEncoding": editor.dialect.encoding,
        "textDocumentSync": {"openClose": True, "change": change, "save": {"includeText": True}},
        "codeActionProvider": True,
        "codeLensProvider": {"resolveProvider": False},
        "executeCommandProvider": {"commands": commands},
        "workspace": {
            "workspaceFolders": {"supported": True, "changeNotifications": True},
            "fileOperations": {"didRename": _ALL_FILES},
        },
    }
