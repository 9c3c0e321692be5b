"""`runner table`: serves the practice table over HTTP."""

import signal
from contextlib import suppress

import click

from runner.rpc import DEFAULT_PORT
from runner.table import Table, TableServer
from runner.table.server import HOST


@click.command("table")
@click.option(
    "--port", type=click.IntRange(0, 65_535), default=DEFAULT_PORT, show_default=True, help="0 picks a free one."
)
def command(port: int) -> None:
    """Serve the practice table to balatrobot clients on this machine."""
    try:
        server = TableServer(Table().call, port)
    except OSError as error:
        raise click.ClickException(
            f"cannot listen on {HOST}:{port}: {error.strerror or error}. Choose another port with --port."
        ) from error
    with server, suppress(KeyboardInterrupt):
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        click.echo(f"Practice table at http://{HOST}:{server.port} (Ctrl-C stops it)")
        server.serve_forever()
