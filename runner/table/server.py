"""Serves a `call` function on loopback as balatrobot would: one POST to `/`, one reply, and the connection closes.

The body is one JSON-RPC 2.0 request. There are no batches or notifications.
"""

import socket
import socketserver
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler

import msgspec

from runner.rpc import RpcError
from runner.table.methods import Json, whole_number

HOST = "127.0.0.1"
_BODY_LIMIT = 65_536
_HEAD_LIMIT = 16_384
_SILENCE_SECONDS = 10
_STOP_POLL_SECONDS = 0.02

Call = Callable[[str, Json], Json]
Id = str | int | None


class _RpcEndpoint:
    """Turns a request's body into a reply's."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._last_id: Id = None

    def answer(self, body: bytes) -> bytes:
        """Run the call in a request's body, and return the result or the error as a reply's body."""
        id_: Id = None
        try:
            request = _decode(body)
            id_ = self._last_id = _id(request)
            return msgspec.json.encode({"jsonrpc": "2.0", "result": self._call(*_invocation(request)), "id": id_})
        except RpcError as error:
            return _error_reply(error, id_)
        except Exception as error:
            return _error_reply(RpcError.internal(error), id_)

    def refuse(self, message: str) -> bytes:
        """Return the error for a request whose body was never read. balatrobot gives it the last request's id."""
        return _error_reply(RpcError.named("BAD_REQUEST", message), self._last_id)


def _decode(body: bytes) -> Json:
    try:
        request = msgspec.json.decode(body)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise RpcError.named("BAD_REQUEST", f"the body is not valid JSON: {error}") from None
    if not isinstance(request, dict):
        raise RpcError.named("BAD_REQUEST", "the body must be one JSON object; batches are not supported")
    return request


def _id(request: Json) -> str | int:
    given = request.get("id")
    id_ = given if isinstance(given, str) else whole_number(given)
    if id_ is None:
        raise RpcError.named("BAD_REQUEST", "`id` must be a string or an integer; notifications are not supported")
    return id_


def _invocation(request: Json) -> tuple[str, Json]:
    method, params = request.get("method"), request.get("params")
    if request.get("jsonrpc") != "2.0":
        raise RpcError.named("BAD_REQUEST", '`jsonrpc` must be "2.0"')
    if not isinstance(method, str):
        raise RpcError.named("BAD_REQUEST", "`method` must be a string")
    if params not in (None, []) and not isinstance(params, dict):
        raise RpcError.named("BAD_REQUEST", "`params` must be an object of named parameters")
    return method, params or {}


def _error_reply(error: RpcError, id_: Id) -> bytes:
    reply = {"jsonrpc": "2.0", "error": {"code": error.code, "message": error.message, "data": {"name": error.name}}}
    return msgspec.json.encode(reply if id_ is None else reply | {"id": id_})


class TableServer(socketserver.ThreadingTCPServer):
    """An HTTP server for `call`, on loopback.

    Each connection has a thread, so neither a silent client nor a call that hangs holds up the next.
    """

    daemon_threads = True
    request_queue_size = 128
    allow_reuse_address = sys.platform != "win32"  # there, it would let two servers share a port

    def __init__(self, call: Call, port: int = 0) -> None:
        super().__init__((HOST, port), _TableHandler)
        self.port: int = self.server_address[1]
        self.endpoint = _RpcEndpoint(call)


class _TableHandler(BaseHTTPRequestHandler):
    server: TableServer
    timeout = _SILENCE_SECONDS
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):  # the client left, or fell silent
            self.handle_one_request()

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "").strip()
        if self.path != "/":
            self._refuse("the only path is /", HTTPStatus.NOT_FOUND)
        elif sum(len(name) + len(str(value)) for name, value in self.headers.items()) > _HEAD_LIMIT:
            self._refuse(f"the headers are longer than {_HEAD_LIMIT} bytes")
        elif "Origin" in self.headers:
            # Loopback does not keep out a web page, which could otherwise end a run or write files with `save`.
            self._refuse("requests from web pages are refused, and this one has an Origin header")
        elif not length.isdecimal() or "Transfer-Encoding" in self.headers:
            self._refuse("Content-Length is required, as a whole number; chunked bodies are not supported")
        elif len(length) > 20 or int(length) > _BODY_LIMIT:
            self._refuse(f"the body is longer than {_BODY_LIMIT} bytes")
        elif len(body := self.rfile.read(int(length))) < int(length):
            self._refuse("the request ended early")
        else:
            self._reply(HTTPStatus.OK, self.server.endpoint.answer(body))

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        if code == HTTPStatus.NOT_IMPLEMENTED:
            self._refuse("only POST is allowed", HTTPStatus.METHOD_NOT_ALLOWED)
        else:
            self._refuse(f"the request cannot be read as HTTP/1.x: {message or HTTPStatus(code).phrase}")

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing."""

    def _refuse(self, message: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        self._reply(status, self.server.endpoint.refuse(message))
        # Closing with input unread resets the connection, and the client could lose the reply.
        self.connection.shutdown(socket.SHUT_WR)
        while self.connection.recv(_BODY_LIMIT):
            pass

    def _reply(self, status: HTTPStatus, body: bytes) -> None:
        allow = "Allow: POST\r\n" if status is HTTPStatus.METHOD_NOT_ALLOWED else ""
        head = (
            f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n{allow}Connection: close\r\n\r\n"
        )
        self.wfile.write(head.encode() + body)  # in one piece, for a client that reads once


@contextmanager
def serving(call: Call, port: int = 0) -> Iterator[int]:
    """Serve `call` from a thread for the length of the block, which is given the port."""
    with TableServer(call, port) as server:
        thread = threading.Thread(target=server.serve_forever, args=(_STOP_POLL_SECONDS,), daemon=True)
        thread.start()
        try:
            yield server.port
        finally:
            server.shutdown()
            thread.join()
