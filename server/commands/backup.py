"""`server backup` and `server restore`."""

from pathlib import Path

import click

from server.commands.common import data_dir_option, database_for_command

_file_argument = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))


@click.command()
@_file_argument
@data_dir_option
def backup(file: Path, data_dir: Path) -> None:
    """Write the whole board to FILE. It may go on serving."""
    import asyncio

    from server.db import backups

    # Not migrated, so that a backup taken before an upgrade is one that the old release can restore.
    with database_for_command(data_dir, migrate=False) as url:
        contents = asyncio.run(backups.back_up(url, file))
    click.echo(f"Wrote {file} (runs: {contents.tables['runs'].rows:,})")


@click.command()
@_file_argument
@data_dir_option
def restore(file: Path, data_dir: Path) -> None:
    """Load the backup FILE into a board that has no runs, all or nothing.

    An older release's backup is migrated, and a damaged or newer one is refused.
    Each open hosted game gets seven more days.
    """
    import asyncio

    from server.db import backups

    with backups.open_backup(file) as opened, database_for_command(data_dir, create=True, migrate=False) as url:
        asyncio.run(backups.restore(url, opened))
    click.echo(f"Restored {file} (runs: {opened.contents.tables['runs'].rows:,})")
