"""How a command finds the board's database."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click
from platformdirs import user_data_path

from server.settings import external_url

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=user_data_path("anteproof", appauthor=False) / "board",
    show_default=True,
    help="Where the embedded database is kept, unless DATABASE_URL is set.",
)


@contextmanager
def database_for_command(data_dir: Path, *, create: bool = False, migrate: bool = True) -> Iterator[str]:
    """The database's URL."""
    import asyncio

    from server.embedded.postgres import shared_postgres
    from server.store.database import prepare_database

    with ExitStack() as stack:
        url = external_url() or stack.enter_context(shared_postgres(data_dir, create=create))
        if migrate:
            asyncio.run(prepare_database(url))
        yield url
