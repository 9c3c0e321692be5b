"""One process that answers requests."""

import asyncio
import gc
import signal
import socket
import sys

import uvicorn
from litestar import Litestar
from uvicorn.protocols.http.h11_impl import H11Protocol

from server.api.context import STREAM_PATHS
from server.app import create_app
from server.settings import Settings

HEADER_SECONDS = 30.0
DRAIN_SECONDS = 10

_GOODBYE_SECONDS = 0.3


class TimedProtocol(H11Protocol):
    """HTTP/1.1 with a deadline for a request's headers.

    The deadline runs whenever no request is being answered, so it also ends the rest of a refused upload.
    """

    _waiting: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait()

    def on_response_complete(self) -> None:
        self._wait()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._waiting:
            self._waiting.cancel()
        super().connection_lost(exc)

    def _wait(self) -> None:
        if self._waiting:
            self._waiting.cancel()
        self._waiting = self.loop.call_later(HEADER_SECONDS, self._give_up)

    def _give_up(self) -> None:
        if self.transport.is_closing() or (self.cycle and not self.cycle.response_complete):
            return
        if self.conn.trailing_data[0]:
            body = b'{"ok":false,"error":"the headers are too slow: they may take %g s"}' % HEADER_SECONDS
            head = b"HTTP/1.1 408 Request Timeout\r\nContent-Type: application/json\r\nConnection: close\r\n"
            self.transport.write(b"%sContent-Length: %d\r\n\r\n%s" % (head, len(body), body))
        self.transport.close()


def work(settings: Settings, listener: socket.socket) -> None:
    """Answer on `listener` until SIGTERM or Ctrl-C."""
    server = http_server(settings)
    gc.freeze()  # or every full collection would stop the readers to walk all that was imported
    server.run([listener])


def http_server(settings: Settings) -> uvicorn.Server:
    """Build the HTTP server of one worker."""
    app = create_app(settings)
    config = uvicorn.Config(
        app,
        lifespan="on",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        ws="none",
        http=TimedProtocol,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    return _Server(config, app)


class _Server(uvicorn.Server):
    """A server that ends the event streams when it shuts down.

    uvicorn waits for every response to end, which a stream of events never does by itself.
    """

    def __init__(self, config: uvicorn.Config, app: Litestar) -> None:
        super().__init__(config)
        self._app = app

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.board.feed.close()
        asyncio.get_running_loop().call_later(_GOODBYE_SECONDS, self._drop_streams)
        await super().shutdown(sockets)

    def _drop_streams(self) -> None:
        """Cut off the viewers who are still connected, since they have stopped reading."""
        for connection in list(self.server_state.connections):
            scope = getattr(connection, "scope", None)
            if scope and scope["path"] in STREAM_PATHS:
                connection.transport.abort()


def exit_on_signals() -> None:
    """Turn the first SIGINT or SIGTERM into SystemExit, and ignore the rest.

    The `with` blocks then end undisturbed. uvicorn drains first, then passes the signal on.
    """
    leaving = False

    def leave(*_: object) -> None:
        nonlocal leaving
        if not leaving:
            leaving = True
            sys.exit(0)

    signal.signal(signal.SIGINT, leave)
    signal.signal(signal.SIGTERM, leave)
