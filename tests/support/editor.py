"""An editor: pytest-lsp's client talking to `tephra lsp`."""

import asyncio
from collections import deque
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pytest_lsp import client_capabilities, make_test_lsp_client

from tests.support.buffer import Buffer
from tests.support.hub import PATIENCE, TEPHRA, until
from tests.support.profiles import VS_CODE


class Editor:
    """Applies edits as its profile would, unless `script` says otherwise."""

    def __init__(self, hub, folder, profile=VS_CODE, *, encoding="utf-16", settings=None, pid=None):
        self.pid = pid
        """The process that it claims to be."""
        self.hub = hub
        self.folder = folder
        self.profile = profile
        self.encoding = encoding
        self.settings = settings
        self.buffers = {}
        self.requests = []
        """Every `WorkspaceEdit` that the hub has asked for."""
        self.reviewer = None
        """`async (message) -> title of the button pressed`, for the hub's questions."""
        self._script = deque()
        self._answering = set()
        self._faults = []
        self._crashed = False
        self.client = make_test_lsp_client()

        @self.client.feature(types.WORKSPACE_APPLY_EDIT)
        async def apply_edit(params):
            return types.ApplyWorkspaceEditResult(applied=await self._answer(params.edit))

        @self.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
        async def ask_the_human(params):
            title = self.reviewer and await self.reviewer(params.message)
            return next((action for action in params.actions if action.title == title), None)

        @self.client.feature(types.WORKSPACE_CODE_LENS_REFRESH)
        def refresh_lenses(params):
            return None

    async def connect(self):
        capabilities = client_capabilities(self.profile.capabilities)
        if self.encoding != "utf-16" or capabilities.general.position_encodings:
            capabilities.general.position_encodings = [self.encoding]
        if self.profile.without_document_changes:
            capabilities.workspace.workspace_edit = None
        await self.client.start_io(TEPHRA, "lsp", env=self.hub.env, cwd=self.folder)
        hello = types.InitializeParams(
            capabilities=capabilities,
            process_id=self.pid,
            client_info=types.ClientInfo(self.profile.name),
            root_uri=self.folder.as_uri(),
            workspace_folders=[types.WorkspaceFolder(self.folder.as_uri(), self.folder.name)],
            initialization_options=self.settings,
        )
        result = await asyncio.wait_for(self.client.initialize_session(hello), PATIENCE)
        self.server_capabilities = result.capabilities
        assert (result.capabilities.position_encoding or "utf-16") == self.encoding
        return self

    async def close(self):
        for task in list(self._answering):
            task.cancel()
        try:
            if self._relay.returncode is None and not self._crashed:
                self._forget_pending()
                await asyncio.wait_for(self.client.shutdown_session(), PATIENCE)
        finally:
            await self.crash()
            await self.client.stop()
        if self._faults:
            raise self._faults.pop()

    async def crash(self):
        """Vanish with no `shutdown` and no `didClose`."""
        # A killed process has no return code until the event loop has heard of its end.
        self._crashed = True
        if self._relay.returncode is None:
            self._forget_pending()
            with suppress(ProcessLookupError):
                self._relay.kill()
        await self._relay.wait()

    def _forget_pending(self):
        """pygls fails whatever is pending when its server exits, and trips on our handlers."""
        self.client.protocol._request_futures.clear()

    async def open(self, name, *, encoding="utf-8", text=None):
        """Open a file, holding its text on disk unless `text` is given."""
        buffer = Buffer(self, self.folder / name, encoding, text)
        self._announce(buffer)
        await self.sync()
        return buffer

    async def sync(self):
        """Wait until the hub has handled everything sent so far."""
        await asyncio.wait_for(self.client.protocol.send_request_async("tephra/sync", {}), PATIENCE)

    async def configure(self, **settings):
        params = types.DidChangeConfigurationParams({"tephra": settings})
        self.client.workspace_did_change_configuration(params)
        await self.sync()

    def send_raw(self, message):
        """Send a message that the typed client would not let through."""
        self.client.protocol._send_data({"jsonrpc": "2.0", **message})

    async def command(self, name, *arguments):
        params = types.ExecuteCommandParams(name, list(arguments))
        return await asyncio.wait_for(self.client.workspace_execute_command_async(params), PATIENCE)

    @property
    def messages(self):
        """What the human has been shown."""
        return [shown.message for shown in self.client.messages]

    async def shown(self, words):
        """Wait for a message with these words, and return it."""

        async def found():
            return next((one for one in self.messages if words in one), None)

        return await until(found, bool)

    def script(self, *reactions):
        """Meet the next edits with these, one each. See `tests.support.reactions`."""
        self._script.extend(reactions)

    def apply(self, edit):
        """Do with a `WorkspaceEdit` what this editor would, and return its answer."""
        if self.profile.without_document_changes:
            [(uri, edits)] = edit.changes.items()
            self.buffers[uri].apply(edits)
            return True
        assert not edit.changes, "an edit without a version can land in the wrong place"
        [change] = edit.document_changes
        if isinstance(change, types.RenameFile):
            return self._rename(
                *(Path(to_fs_path(uri)) for uri in (change.old_uri, change.new_uri))
            )
        buffer = self.buffers.get(change.text_document.uri)
        if buffer is None:
            return False
        if change.text_document.version not in (0, None, buffer.version):
            return self.profile.answer_when_stale
        buffer.apply(change.edits)
        return True

    async def report_rename(self, old, new):
        files = [types.FileRename(old.as_uri(), new.as_uri())]
        self.client.workspace_did_rename_files(types.RenameFilesParams(files))
        await self.sync()

    def _rename(self, old, new):
        old.rename(new)
        for buffer in [one for one in self.buffers.values() if one.path.is_relative_to(old)]:
            document = types.TextDocumentIdentifier(self.buffers.pop(buffer.uri).uri)
            self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))
            buffer.path = new / buffer.path.relative_to(old)
            buffer.uri = buffer.path.as_uri()
            self._announce(buffer)
        return True

    def _announce(self, buffer):
        self.buffers[buffer.uri] = buffer
        document = types.TextDocumentItem(buffer.uri, "plaintext", buffer.version, buffer.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(document))

    async def _answer(self, edit):
        self.requests.append(edit)
        self._answering.add(task := asyncio.current_task())
        try:
            return await self._script.popleft()(self, edit) if self._script else self.apply(edit)
        except Exception as fault:
            # pygls would only pass it to the hub, so keep it to fail the test with.
            self._faults.append(fault)
            raise
        finally:
            self._answering.remove(task)

    @property
    def _relay(self):
        return self.client._server
