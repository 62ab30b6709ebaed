"""A scratch hub, an agent on the MCP SDK and a one-file editor on pygls."""

import json
import os
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from lsprotocol import types
from mcp import Client, StdioServerParameters
from pygls.lsp.client import LanguageClient

from tephra import __version__
from tephra.relay import client as hub_client
from tephra.relay.runtime_folder import Runtime

# `tephra` may not be on the PATH, but it is certainly in this interpreter.
_TEPHRA = ["-P", "-m", "tephra"]


class Scratch(NamedTuple):
    folder: Path
    env: dict[str, str]


@contextmanager
def scratch_project() -> Iterator[Scratch]:
    """An empty project, and an environment that keeps clients away from the user's own hub."""
    with TemporaryDirectory(prefix="tephra-demo-") as scratch:
        folder, runtime = Path(scratch, "project").resolve(), Runtime(os.path.join(scratch, "run"))
        folder.mkdir()
        try:
            yield Scratch(folder, {**os.environ, "TEPHRA_RUNTIME_DIR": runtime.folder})
        finally:
            hub_client.stop(runtime)


class Agent:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.characters_sent = 0

    async def call(self, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        self.characters_sent += len(json.dumps(arguments))
        reply = await self._client.call_tool(tool, arguments)
        return dict(reply.structured_content)


@asynccontextmanager
async def connect_agent(project: Scratch) -> AsyncIterator[Agent]:
    server = StdioServerParameters(
        command=sys.executable, args=[*_TEPHRA, "mcp"], cwd=project.folder, env=project.env
    )
    async with Client(server) as client:
        yield Agent(client)


class Editor:
    """Holds one file, and never saves it. Columns are code points, as Python counts them."""

    def __init__(self, client: LanguageClient, path: Path) -> None:
        self._client = client
        self._uri = path.as_uri()
        self._version = 1
        self.text = path.read_text(encoding="utf-8")

        @client.feature(types.WORKSPACE_APPLY_EDIT)
        def apply_edit(params: types.ApplyWorkspaceEditParams) -> types.ApplyWorkspaceEditResult:
            return types.ApplyWorkspaceEditResult(applied=self._apply(params.edit))

    def open(self) -> None:
        document = types.TextDocumentItem(self._uri, "python", self._version, self.text)
        self._client.text_document_did_open(types.DidOpenTextDocumentParams(document))

    async def type(self, line: int, text: str) -> None:
        start = types.Position(line - 1, 0)
        self._edit([types.TextEdit(types.Range(start, start), text)])
        # The agent has a connection of its own, so let the hub catch up before it goes on.
        await self._client.protocol.send_request_async("tephra/sync", {})

    def _apply(self, edit: types.WorkspaceEdit) -> bool:
        match edit.document_changes:
            case [types.TextDocumentEdit(text_document=document, edits=edits)]:
                if (document.uri, document.version) == (self._uri, self._version):
                    self._edit([each for each in edits if isinstance(each, types.TextEdit)])
                    return True
        return False

    def _edit(self, edits: list[types.TextEdit]) -> None:
        changes = []
        for edit in reversed(edits):
            start, end = self._offset(edit.range.start), self._offset(edit.range.end)
            self.text = self.text[:start] + edit.new_text + self.text[end:]
            changes.append(types.TextDocumentContentChangePartial(edit.range, edit.new_text))
        self._version += 1
        document = types.VersionedTextDocumentIdentifier(version=self._version, uri=self._uri)
        self._client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))

    def _offset(self, position: types.Position) -> int:
        above = self.text.split("\n")[: position.line]
        return sum(len(line) + 1 for line in above) + position.character


@asynccontextmanager
async def open_in_editor(project: Scratch, name: str) -> AsyncIterator[Editor]:
    client = LanguageClient("tephra-demo", __version__)
    editor = Editor(client, project.folder / name)
    capabilities = types.ClientCapabilities(
        general=types.GeneralClientCapabilities(
            position_encodings=[types.PositionEncodingKind.Utf32]
        ),
        workspace=types.WorkspaceClientCapabilities(
            apply_edit=True,
            workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=True),
        ),
    )
    await client.start_io(sys.executable, *_TEPHRA, "lsp", cwd=project.folder, env=project.env)
    await client.initialize_async(
        types.InitializeParams(capabilities, root_uri=project.folder.as_uri())
    )
    try:
        client.initialized(types.InitializedParams())
        editor.open()
        yield editor
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()  # type: ignore[no-untyped-call]
