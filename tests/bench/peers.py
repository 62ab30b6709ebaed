"""The other servers: how each is installed, started, and asked for an edit or a move."""

import json
import os
import subprocess

from tests.bench.client import Mcp


def python_package(folder, *requirements, python=None):
    if not folder.exists():
        subprocess.run(
            ["uv", "venv", "-q", *(["--python", python] if python else []), folder], check=True
        )
    subprocess.run(["uv", "pip", "install", "-q", "--python", folder, *requirements], check=True)


class Filesystem:
    name = "server-filesystem"

    def __init__(self, scratch):
        package = "@modelcontextprotocol/server-filesystem@2026.8.31"
        subprocess.run(
            ["npm", "install", "--silent", "--prefix", scratch / self.name, package], check=True
        )
        self.program = scratch / self.name / "node_modules/.bin/mcp-server-filesystem"

    def start(self, root):
        return Mcp([self.program, root])

    def replace(self, server, path, line, old, new):
        server.call("edit_file", path=str(path), edits=[{"oldText": old, "newText": new}])

    def move(self, server, source, lines, text, destination, above):
        self.replace(server, destination, None, above, text + above)
        self.replace(server, source, None, text, "")


class CodeEditor(Filesystem):
    name = "code-editor-mcp"

    def __init__(self, scratch):
        python_package(scratch / self.name, "code-editor-mcp==0.2.5", "mcp<2")
        self.program = scratch / self.name / "bin/code-editor"

    def start(self, root):
        allowed = {"CODE_EDIT_ROOT": str(root), "CODE_EDIT_ALLOWED_DIRECTORIES": str(root)}
        limit = {"CODE_EDIT_FILE_WRITE_LINE_LIMIT": "1000"}
        return Mcp([self.program], os.environ | allowed | limit, root)

    def replace(self, server, path, line, old, new):
        server.call(
            "edit_blocks", edits={"file_path": str(path), "old_string": old, "new_string": new}
        )


class TextEditor:
    name = "mcp-text-editor"

    def __init__(self, scratch):
        python_package(scratch / self.name, "mcp-text-editor==1.2.2", python="3.13")
        self.program = scratch / self.name / "bin/mcp-text-editor"

    def start(self, root):
        return Mcp([self.program])

    def _hashes(self, server, path, start, end):
        """Each edit must quote hashes, which only a read gives."""
        files = [{"file_path": str(path), "ranges": [{"start": start, "end": end}]}]
        found = json.loads(server.call("get_text_file_contents", files=files))[str(path)]
        file = {"file_path": str(path), "file_hash": found["file_hash"]}
        return file, {"start": start, "end": end, "range_hash": found["ranges"][0]["range_hash"]}

    def replace(self, server, path, line, old, new):
        file, span = self._hashes(server, path, line, line)
        server.call("patch_text_file_contents", **file, patches=[span | {"contents": new}])

    def move(self, server, source, lines, text, destination, above):
        file, _ = self._hashes(server, destination, 1, 1)
        server.call("insert_text_file_contents", **file, contents=text, before=1)
        file, span = self._hashes(server, source, *lines)
        server.call("delete_text_file_contents", **file, ranges=[span])


def install(scratch):
    return [peer(scratch) for peer in (Filesystem, TextEditor, CodeEditor)]
