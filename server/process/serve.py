"""`server serve`: take the port, bring up the database, serve until told to stop."""

import asyncio
import socket
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from server.board import Settings
from server.embedded.postgres import embedded_postgres
from server.errors import StartupError
from server.http.rate_limits import RateLimits
from server.judging import quarantine
from server.judging.pool import default_judges
from server.live.settings import LiveSettings
from server.process.logs import start_logging
from server.process.supervisor import supervise
from server.process.worker import exit_on_signals, work
from server.store.database import prepare_database
from shared_scoring.codehash import load_releases
from shared_scoring.releases import ReleaseError

_STALLED_MS = 60_000


def serve(
    *,
    host: str,
    port: int,
    workers: int,
    data_dir: Path,
    database_url: str | None,
    public_url: str | None,
    live: LiveSettings,
    announce: Callable[[str], None],
) -> None:
    """Serve until SIGTERM or Ctrl-C, or raise StartupError."""
    start_logging()
    if public_url and not public_url.startswith(("http://", "https://")):
        raise StartupError("PUBLIC_URL must begin with http:// or https://")
    try:
        releases = load_releases()
    except ReleaseError as error:
        raise StartupError(str(error)) from None
    rate_limits = RateLimits.from_environment()
    quarantine.from_environment()
    exit_on_signals()

    database = nullcontext(database_url) if database_url else embedded_postgres(data_dir)
    with _bind(host, port) as listener, database as url:
        asyncio.run(prepare_database(url))
        settings = Settings(url, releases, public_url, live, judges=default_judges(workers), rate_limits=rate_limits)
        shown_host = f"[{host}]" if ":" in host else host
        announce(f"The board is at http://{shown_host}:{listener.getsockname()[1]}")
        announce("Its database is at DATABASE_URL" if database_url else f"Its data is in {data_dir}")
        if workers == 1:
            work(settings, listener)
        else:
            supervise(workers, settings, listener)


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
