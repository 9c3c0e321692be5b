"""`server quarantine`: look at refused bodies, and try them again."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from server.commands.common import data_dir_option, on_board, reason_option, say
from server.errors import BadRequest
from shared_scoring.system.atomic_write import atomic_file

if TYPE_CHECKING:
    from server.db.pool import Database

_NUMBER = click.IntRange(1, 2**63 - 1)
_SHOWN_BYTES = 600


@click.group()
def quarantine() -> None:
    """Show, export or retry the bodies that `server list refused` numbers."""


@quarantine.command()
@click.argument("number", type=_NUMBER)
@data_dir_option
def show(number: int, data_dir: Path) -> None:
    """Show why a body was refused, and how it begins."""
    from server.runs.quarantine import read

    refused, body = on_board(data_dir, lambda database: read(database, number))
    facts = {
        "Refused": f"{refused.refused_at:%Y-%m-%d %H:%M} UTC",
        "Times": refused.times,
        "Submitter": refused.submitter,
        "Game": refused.client_game_id,
        "Code": refused.code,
        "Move": None if refused.move is None else refused.move + 1,
        "Reason": refused.message,
        "Bytes": f"{refused.size:,}",
        "Begins": body[:_SHOWN_BYTES].decode(errors="replace"),
    }
    for label, value in facts.items():
        if value is not None:
            say(f"{label:<10} {value}")


@quarantine.command()
@click.argument("number", type=_NUMBER)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_dir_option
def export(number: int, file: Path, data_dir: Path) -> None:
    """Write a body to a new FILE, which `runner verify` can read."""
    from server.runs.quarantine import read

    _, body = on_board(data_dir, lambda database: read(database, number))
    try:
        file.touch(0o600, exist_ok=False)
        with atomic_file(file, private=True) as opened:
            opened.write(body)
    except OSError as error:
        raise click.ClickException(f"cannot write {file}: {error.strerror}") from None
    say(f"Wrote {len(body):,} bytes to {file}.")


@quarantine.command()
@click.argument("number", type=_NUMBER, required=False)
@click.option("--all", "everything", is_flag=True, help="Every body, the oldest first.")
@reason_option
@data_dir_option
def retry(number: int | None, everything: bool, reason: str, data_dir: Path) -> None:
    """Judge a body again, and admit it under its submitter if it passes."""
    if everything == (number is not None):
        raise click.UsageError("give either a NUMBER or --all")
    from server.runs import admission
    from server.runs.quarantine import newest

    async def work(database: "Database") -> None:
        numbers = [number] if number else sorted(refused.id for refused in await newest(database))
        passed = 0
        for each in numbers:
            try:
                stored, words = await admission.retry(database, each, reason)
            except BadRequest:
                if number:
                    raise
                stored, words = False, "no longer in the quarantine"
            passed += stored
            say(f"{each}: {words}")
        say(f"{passed} of {len(numbers)} passed." if numbers else "The quarantine is empty.")

    on_board(data_dir, work)
