"""`server serve`: take the port, bring up the database, serve until told to stop."""

import asyncio
import logging
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

import uvicorn
from litestar import Litestar

from server.app import create_app
from server.board import Settings
from server.embedded.postgres import embedded_postgres
from server.errors import StartupError
from server.judges import default_judges
from server.live.routes import STREAM_PATHS
from server.live.settings import LiveSettings
from server.store.database import prepare_database
from shared_scoring.codehash import load_releases
from shared_scoring.releases import ReleaseError

_DRAIN_SECONDS = 10
_GOODBYE_SECONDS = 0.3
_STALLED_MS = 60_000


def serve(
    *,
    host: str,
    port: int,
    data_dir: Path,
    database_url: str | None,
    public_url: str | None,
    live: LiveSettings,
    announce: Callable[[str], None],
) -> None:
    """Serve until SIGTERM or Ctrl-C, or raise StartupError."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    if public_url and not public_url.startswith(("http://", "https://")):
        raise StartupError("PUBLIC_URL must begin with http:// or https://")
    try:
        releases = load_releases()
    except ReleaseError as error:
        raise StartupError(str(error)) from None
    _exit_on_signals()

    database = nullcontext(database_url) if database_url else embedded_postgres(data_dir)
    with _bind(host, port) as listener, database as url:
        asyncio.run(prepare_database(url))
        app = create_app(Settings(url, releases, public_url, live, judges=default_judges(1)))
        config = uvicorn.Config(
            app,
            lifespan="on",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
        shown_host = f"[{host}]" if ":" in host else host
        announce(f"The board is at http://{shown_host}:{listener.getsockname()[1]}")
        announce("Its database is at DATABASE_URL" if database_url else f"Its data is in {data_dir}")
        _Server(config, app).run([listener])


class _Server(uvicorn.Server):
    """uvicorn waits for every response to end, which a stream of events never does by itself."""

    def __init__(self, config: uvicorn.Config, app: Litestar) -> None:
        super().__init__(config)
        self._app = app

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.board.feed.close()
        asyncio.get_running_loop().call_later(_GOODBYE_SECONDS, self._drop_streams)
        await super().shutdown(sockets)

    def _drop_streams(self) -> None:
        """Those still here have stopped reading."""
        for connection in list(self.server_state.connections):
            scope = getattr(connection, "scope", None)
            if scope and scope["path"] in STREAM_PATHS:
                connection.transport.abort()


def _exit_on_signals() -> None:
    """Leave by the `with` blocks, undisturbed by a second signal. uvicorn drains first, then passes the signal on."""
    leaving = False

    def leave(*_: object) -> None:
        nonlocal leaving
        if not leaving:
            leaving = True
            sys.exit(0)

    signal.signal(signal.SIGINT, leave)
    signal.signal(signal.SIGTERM, leave)


def _bind(host: str, port: int) -> socket.socket:
    """Take the port before the database starts, so that a busy one costs nothing."""
    listener = None
    try:
        # asyncio turns Nagle's delay off only if the socket names its protocol, which `create_server` does not.
        family, kind, protocol, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.socket(family, kind, protocol)
        if sys.platform != "win32":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if sys.platform == "linux":
            # Connections inherit this, so a viewer who has vanished or stopped reading gives up its stream.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _STALLED_MS)
        listener.bind(address)
        listener.listen()
    except (OSError, UnicodeError) as error:
        if listener:
            listener.close()
        cause = error.strerror if isinstance(error, OSError) else "not a host name"
        raise StartupError(f"cannot listen on {host} port {port}: {cause}; choose another --host or --port") from None
    return listener
