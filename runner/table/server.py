"""Serving a `call` function on loopback."""

import socket
import socketserver
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus

from runner.table.envelope import Call, Endpoint
from runner.table.wire import BODY_LIMIT, HttpRefusal, read_body, response

HOST = "127.0.0.1"
_SILENCE_SECONDS = 10
_STOP_POLL_SECONDS = 0.02


class TableServer(socketserver.ThreadingTCPServer):
    """Each connection has a thread, so neither a silent client nor a call that hangs holds up the next."""

    daemon_threads = True
    request_queue_size = 128
    allow_reuse_address = sys.platform != "win32"  # there, it would let two servers share a port

    def __init__(self, call: Call, port: int = 0) -> None:
        super().__init__((HOST, port), socketserver.BaseRequestHandler)
        self.port: int = self.server_address[1]
        self._endpoint = Endpoint(call)

    def finish_request(self, request: object, client_address: object) -> None:
        assert isinstance(request, socket.socket)
        with suppress(OSError):  # the client left, or fell silent
            request.settimeout(_SILENCE_SECONDS)
            request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            try:
                request.sendall(response(HTTPStatus.OK, self._endpoint.answer(read_body(request))))
            except HttpRefusal as refusal:
                request.sendall(response(refusal.status, self._endpoint.refuse(str(refusal))))
                # Closing with input unread resets the connection, and the client could lose the reply.
                request.shutdown(socket.SHUT_WR)
                while request.recv(BODY_LIMIT):
                    pass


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
