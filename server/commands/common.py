"""What the maintainers' commands share: their options, their database and their output."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click
from platformdirs import user_data_path

from server.settings import external_url
from shared_scoring.protocol.withdrawal import MAX_REASON

if TYPE_CHECKING:
    from server.db.pool import Database

T = TypeVar("T")

_WIDEST_PADDING = 40

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=user_data_path("anteproof", appauthor=False) / "board",
    show_default=True,
    help="Where the embedded database is kept, unless DATABASE_URL is set.",
)


@contextmanager
def database_for_command(data_dir: Path, *, create: bool = False, migrate: bool = True) -> Iterator[str]:
    """Give the URL of the board's database, starting the embedded one for the block if it is not running."""
    import asyncio

    from server.db.embedded import shared_postgres
    from server.db.pool import prepare_database

    with ExitStack() as stack:
        url = external_url() or stack.enter_context(shared_postgres(data_dir, create=create))
        if migrate:
            asyncio.run(prepare_database(url))
        yield url


def safe(text: str) -> str:
    """Escape all in a stranger's text that could move the cursor, reorder the line or go unseen."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def say(text: str, *, err: bool = False) -> None:
    """Print a line that may hold a stranger's text."""
    click.echo(safe(text), err=err)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table with one line a row and nothing cut, so that it can be searched."""
    lines = [[safe(_cell(value)) for value in row] for row in (headings, *rows)]
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    return "-" if value in (None, "") else str(value)


def name(value: str) -> str:
    """Convert an argument to text that the database can take."""
    return value.encode(errors="backslashreplace").decode().replace("\0", "\ufffd").strip()


def reason(value: str) -> str:
    """Convert `--reason` to one line of bounded length."""
    text = safe(" ".join(value.split()))
    if not 0 < len(text) <= MAX_REASON:
        raise click.BadParameter(f"expected 1 to {MAX_REASON:,} characters, seen {len(text):,}")
    return text


reason_option = click.option("--reason", required=True, type=reason, metavar="TEXT", help="Why, for the public log.")


def on_board(data_dir: Path, work: Callable[["Database"], Awaitable[T]]) -> T:
    """Run `work` on the board's database."""
    with database_for_command(data_dir) as url:
        return on_database(url, work)


def on_database(url: str, work: Callable[["Database"], Awaitable[T]]) -> T:
    """Run `work` on the database at `url`."""
    import asyncio

    from server.db.pool import open_database

    async def run() -> T:
        async with open_database(url) as database:
            return await work(database)

    return asyncio.run(run())
