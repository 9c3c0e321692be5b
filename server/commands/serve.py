"""`server serve`: take the port, bring up the database, serve until told to stop."""

import socket
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import click

from server.commands.common import data_dir_option
from server.errors import StartupError
from server.settings import DEFAULT_MAX_STREAMS, MAX_WORKERS, read_settings
from shared_scoring.system.code_hash import load_releases

_STALLED_MS = 60_000


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=3001, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one.")
@click.option(
    "--workers", type=click.IntRange(1, MAX_WORKERS), help="Processes that answer requests.  [default: WORKERS, else 1]"
)
@data_dir_option
@click.option(
    "--max-streams",
    type=click.IntRange(1),
    help=f"The most live viewers at once, for each worker.  [default: MAX_STREAMS, else {DEFAULT_MAX_STREAMS}]",
)
def serve(host: str, port: int, workers: int | None, data_dir: Path, max_streams: int | None) -> None:
    """Serve the board, on the PostgreSQL at DATABASE_URL if that is set and otherwise on an embedded one."""
    import asyncio

    from server.db.embedded import embedded_postgres
    from server.db.pool import prepare_database
    from server.process.logs import start_logging
    from server.process.supervisor import supervise
    from server.process.worker import exit_on_signals, work
    from server.process_pool import default_pool_size

    settings = replace(read_settings(workers, max_streams), releases=load_releases())
    start_logging(settings.log_level)
    exit_on_signals()
    database = nullcontext(settings.database_url) if settings.database_url else embedded_postgres(data_dir)
    with _bind(host, port) as listener, database as url:
        asyncio.run(prepare_database(url))
        shown_host = f"[{host}]" if ":" in host else host
        click.echo(f"The board is at http://{shown_host}:{listener.getsockname()[1]}")
        click.echo("Its database is at DATABASE_URL" if settings.database_url else f"Its data is in {data_dir}")
        run = work if settings.workers == 1 else supervise
        run(replace(settings, database_url=url, judges=default_pool_size(settings.workers)), listener)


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
