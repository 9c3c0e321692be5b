"""A scripted OpenAI-compatible provider on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 100, "completion_tokens": 10}


@dataclass
class Raw:
    """Any response. `body` is bytes, text, a JSON value, or an iterator of bytes that are sent as they come."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)


HANG_UP = Raw(status=0)


@dataclass
class Provider:
    base_url: str
    requests: list = field(default_factory=list)  # each one's JSON
    headers: list = field(default_factory=list)  # each one's, by lower-case name
    paths: list = field(default_factory=list)
    pages: dict = field(default_factory=dict)  # what a GET of each path gives


def completion(message, finish_reason="stop", usage=USAGE):
    choice = {"index": 0, "message": {"role": "assistant", "content": None} | message, "finish_reason": finish_reason}
    return {"id": "scripted", "object": "chat.completion", "choices": [choice], "usage": usage}


def text_reply(content, *, finish_reason="stop", usage=USAGE):
    return completion({"content": content}, finish_reason, usage)


def tool_reply(tool, args=None, *, reasoning=None, usage=USAGE):
    """Arguments that are text already are sent as they are."""
    arguments = args if isinstance(args, str) else json.dumps({} if args is None else args)
    call = {"id": "call_1", "type": "function", "function": {"name": tool, "arguments": arguments}}
    return completion({"tool_calls": [call], "reasoning": reasoning}, "tool_calls", usage)


def json_reply(tool, args=None, *, reasoning="", usage=USAGE):
    return text_reply(json.dumps({"reasoning": reasoning, "tool": tool, "args": args or {}}), usage=usage)


def as_response(reply, **more):
    """A completion as the Responses API gives it."""
    [choice], usage = reply["choices"], reply["usage"]
    message, output = choice["message"], []
    if message.get("reasoning"):
        output.append({"type": "reasoning", "summary": [{"type": "summary_text", "text": message["reasoning"]}]})
    if message["content"]:
        output.append({"type": "message", "content": [{"type": "output_text", "text": message["content"]}]})
    output += [{"type": "function_call", "call_id": "c", **call["function"]} for call in message.get("tool_calls", ())]
    cut_off = choice["finish_reason"] == "length"
    return {
        **{name: value for name, value in reply.items() if name != "choices"},
        "object": "response",
        "status": "incomplete" if cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if cut_off else None,
        "error": None,
        "output": output,
        "usage": usage and {k.replace("prompt", "input").replace("completion", "output"): v for k, v in usage.items()},
    } | more


def in_turn(*replies):
    """An `answer` that gives these replies in order, and then the last for ever."""
    waiting = list(replies)
    return lambda request, headers: waiting.pop(0) if len(waiting) > 1 else waiting[0]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        page = self.server.provider.pages.get(self.path, Raw(404))
        self._send(page if isinstance(page, Raw) else Raw(body=page))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        provider = self.server.provider
        with self.server.lock:
            provider.requests.append(request)
            provider.headers.append(headers)
            provider.paths.append(self.path)
        try:
            reply = self.server.answer(request, headers)
        except Exception as error:
            self.server.errors.append(error)
            reply = Raw(400, {"error": f"the script raised {error!r}"})
        if reply is HANG_UP:
            self.close_connection = True
        else:
            self._send(reply if isinstance(reply, Raw) else Raw(body=reply))

    def _send(self, reply):
        body = reply.body
        if hasattr(body, "__next__"):
            chunks, framing = body, {"Connection": "close"}
        else:
            data = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
            chunks, framing = [data], {"Content-Length": len(data)}
        self.send_response(reply.status)
        for name, value in ({"Content-Type": "application/json"} | framing | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        try:
            for chunk in chunks:
                self.wfile.write(chunk)
        finally:
            if hasattr(chunks, "close"):  # so that a generator learns that the client has gone
                chunks.close()

    def log_message(self, *args):
        """Tests read standard error."""


@contextmanager
def scripted_provider(answer):
    """`answer(request_json, headers)` gives a completion, a `Raw` or `HANG_UP`. What it raises is raised on leaving."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.errors, server.lock = answer, [], threading.Lock()
        server.provider = Provider(f"http://127.0.0.1:{server.server_port}/v1")
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server.provider
        finally:
            server.shutdown()
            if server.errors:
                raise server.errors[0]
