"""A model on loopback that says what the test tells it to, in each client's own protocol."""

import asyncio
import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple

# A client takes long to start on a busy machine.
PATIENCE = 180
LAST_WORDS = "All done."


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: object


def _anthropic(call):
    tokens = {"input_tokens": 10, "output_tokens": 10}
    head = {"id": f"msg_{call and call.id}", "type": "message", "role": "assistant"}
    yield {
        "type": "message_start",
        "message": head | {"model": "scripted", "content": [], "usage": tokens},
    }
    if call:
        opening = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        rest = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    else:
        opening, rest = {"type": "text", "text": ""}, {"type": "text_delta", "text": LAST_WORDS}
    yield {"type": "content_block_start", "index": 0, "content_block": opening}
    yield {"type": "content_block_delta", "index": 0, "delta": rest}
    yield {"type": "content_block_stop", "index": 0}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    yield {"type": "message_delta", "delta": ending, "usage": tokens}
    yield {"type": "message_stop"}


def _openai_responses(call):
    if call:
        item = {"type": "custom_tool_call", "call_id": call.id, "name": call.name}
        item["input"] = call.arguments
    else:
        words = [{"type": "output_text", "text": LAST_WORDS}]
        item = {"type": "message", "id": "last", "role": "assistant", "content": words}
    response = {"id": f"response_{call and call.id}"}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": response}


def _openai_chat(call):
    said = {"content": LAST_WORDS}
    if call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        said = {
            "tool_calls": [{"index": 0, "id": call.id, "type": "function", "function": function}]
        }
    choice = {"index": 0, "delta": {"role": "assistant", **said}}
    yield {"id": "chat", "choices": [choice | {"finish_reason": "tool_calls" if call else "stop"}]}


def _gemini(call):
    part = {"text": LAST_WORDS}
    if call:
        part = {"functionCall": {"name": call.name, "args": call.arguments}}
    yield {"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}]}


# By the end of a request's path.
_PROTOCOLS = {
    "/messages": _anthropic,
    "/responses": _openai_responses,
    "/chat/completions": _openai_chat,
    ":streamGenerateContent": _gemini,
}


def strings(value):
    """All the text in a JSON value."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [one for item in value for one in strings(item)]
    return [value] if isinstance(value, str) else []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        protocol = next((one for end, one in _PROTOCOLS.items() if path.endswith(end)), None)
        if protocol is None:
            self.send_error(404)
            return
        # A request with no tools is an aside, such as for a title. Codex lists its tools as input.
        is_turn = request.get("tools") or protocol is _openai_responses
        call = self.server.model.reply_to(request) if is_turn else None
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in protocol(call):
            if "type" in event:
                self.wfile.write(f"event: {event['type']}\n".encode())
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


class ScriptedModel:
    def __init__(self):
        self._requests, self._replies = queue.Queue(), queue.Queue()
        self._numbers = count(1)
        self._heard = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def reply_to(self, request):
        self._requests.put(request)
        return self._replies.get()

    def client_exited(self):
        self._requests.put(None)

    async def listen(self):
        """Wait for the client's next request, and return the text that is new in it."""
        request = await asyncio.to_thread(self._requests.get, timeout=PATIENCE)
        assert request, "the client has exited"
        new = strings(request)
        before, self._heard = self._heard, list(new)
        for text in before:
            if text in new:
                new.remove(text)
        return "\n".join(new)

    async def call(self, name, arguments):
        """Call a tool, and return what the model is then told."""
        self._replies.put(ToolCall(f"call_{next(self._numbers)}", name, arguments))
        return await self.listen()

    def finish(self):
        self._replies.put(None)
