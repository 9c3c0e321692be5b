"""The `server` command. Each subcommand imports what it needs, so that `--help` stays quick."""

import os
from pathlib import Path

import click

from server.commands import listing, moderate, quarantine, reverify
from server.commands.backup import backup, restore
from server.commands.connecting import data_dir_option, external_url
from server.commands.release import release
from server.errors import StartupError
from server.live.settings import DEFAULT_MAX_STREAMS, LiveSettings
from shared_scoring.version import VERSION


@click.group()
@click.version_option(VERSION)
def main() -> None:
    """Run and maintain an Anteproof board."""


@main.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=3001, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one.")
@click.option(
    "--workers",
    default=1,
    show_default=True,
    type=click.IntRange(1, 16),
    envvar="WORKERS",
    show_envvar=True,
    help="Processes that answer requests.",
)
@data_dir_option
@click.option(
    "--max-streams",
    default=DEFAULT_MAX_STREAMS,
    show_default=True,
    type=click.IntRange(1),
    envvar="MAX_STREAMS",
    show_envvar=True,
    help="The most viewers of live games at once, for each worker.",
)
def serve(host: str, port: int, workers: int, data_dir: Path, max_streams: int) -> None:
    """Serve the board, on the PostgreSQL at DATABASE_URL if that is set and otherwise on an embedded one."""
    from server.process.serve import serve

    try:
        serve(
            host=host,
            port=port,
            workers=workers,
            data_dir=data_dir,
            database_url=external_url(),
            public_url=os.environ.get("PUBLIC_URL", "").strip() or None,
            live=LiveSettings(os.environ.get("INGEST_KEY", "").strip() or None, max_streams),
            announce=click.echo,
        )
    except StartupError as error:
        raise click.ClickException(str(error)) from None


main.add_command(backup)
main.add_command(restore)
main.add_command(release)
for command in (*moderate.COMMANDS, listing.list_command, quarantine.quarantine, reverify.reverify):
    main.add_command(command)
