"""A minimal editor on `tephra lsp`, whose human can type while agents edit."""

import json
import subprocess
import threading
from queue import SimpleQueue

from tests.support.hub import PATIENCE, TEPHRA

CAPABILITIES = {"workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}}}


class Typist:
    """Holds one ASCII file open. With `hung` set, it ignores every request."""

    def __init__(self, command, env, path):
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env
        )
        self.lines = path.read_text().split("\n")
        self.hung = False
        self._document = {"uri": path.as_uri(), "version": 1}
        self._lock = threading.RLock()
        self._answers = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()
        self.ask("initialize", {"processId": None, "capabilities": CAPABILITIES})
        self._send(method="initialized", params={})
        self.open(path)
        self.ask("tephra/sync", {})

    @classmethod
    def on(cls, stage, path):
        return cls([TEPHRA, "lsp"], stage.hub.env, path)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def text(self):
        return "\n".join(self.lines)

    def open(self, path):
        """Only the first file is typed in."""
        self.write(opening(path, path.read_text()))

    def write(self, message):
        """Send what `framed` gave. A large message is best made before the clock starts."""
        with self._lock:
            self.process.stdin.write(message)
            self.process.stdin.flush()

    def ask(self, method, params):
        self._send(id=0, method=method, params=params)
        return self._answers.get(timeout=PATIENCE)

    def type(self, line, keys):
        """At the end of a line, counted from 0; or from the end, if negative."""
        with self._lock:
            point = {"line": line % len(self.lines), "character": len(self.lines[line])}
            self._change([{"range": {"start": point, "end": point}, "text": keys}])

    def _change(self, changes):
        for change in changes:
            start, end = change["range"]["start"], change["range"]["end"]
            head = self.lines[start["line"]][: start["character"]]
            tail = self.lines[end["line"]][end["character"] :]
            self.lines[start["line"] : end["line"] + 1] = (head + change["text"] + tail).split("\n")
        self._document["version"] += 1
        params = {"textDocument": self._document, "contentChanges": changes}
        self._send(method="textDocument/didChange", params=params)

    def _apply(self, request):
        (edit,) = request["params"]["edit"]["documentChanges"]
        with self._lock:
            if current := edit["textDocument"]["version"] == self._document["version"]:
                self._change(
                    [{"range": e["range"], "text": e["newText"]} for e in edit["edits"][::-1]]
                )
            self._send(id=request["id"], result={"applied": current})

    def _listen(self):
        while header := self.process.stdout.readline():
            while self.process.stdout.readline().strip():
                pass
            message = json.loads(self.process.stdout.read(int(header.partition(b":")[2])))
            if "method" not in message:
                self._answers.put(message.get("result"))
            elif message["method"] == "workspace/applyEdit" and not self.hung:
                self._apply(message)

    def _send(self, **message):
        self.write(framed(**message))


def framed(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def opening(path, text):
    item = {"uri": path.as_uri(), "version": 1, "languageId": "text", "text": text}
    return framed(method="textDocument/didOpen", params={"textDocument": item})
