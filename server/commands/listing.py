"""`server list`: what may need a maintainer's eye."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from server.commands.common import data_dir_option, on_board, say, table

if TYPE_CHECKING:
    from server.db.pool import Database

_RUN = ("RUN", "RECEIVED (UTC)", "MODEL", "SEED", "SCORE", "SUBMITTER", "MARKS", "REASON")
_HEADINGS = {
    "flagged": _RUN,
    "unreplayed": _RUN,
    "hidden": _RUN,
    "refused": ("NUMBER", "REFUSED (UTC)", "SUBMITTER", "GAME", "CODE", "REASON"),
    "submitters": ("SUBMITTER", "MARKS", "RUNS", "LATEST (UTC)", "HANDLES"),
    "hosted": ("GAME", "DEALT (UTC)", "MODEL", "SUBMITTER", "MOVES", "STATUS"),
    "merges": ("ALIAS", "MODEL"),
}


@click.command("list")
@click.argument("kind", type=click.Choice(list(_HEADINGS)))
@click.option("--limit", default=50, show_default=True, type=click.IntRange(1, 10**9), help="The most lines.")
@data_dir_option
def list_command(kind: str, limit: int, data_dir: Path) -> None:
    """List runs and refusals with their reasons, submitters, merges or unfinished hosted games."""
    from server.runs import listings, quarantine_store

    async def read(database: "Database") -> Sequence[Sequence[object]]:
        match kind:
            case "refused":
                found = await quarantine_store.find(database, limit=limit + 1)
                return [(it.id, it.refused_at, it.submitter, it.client_game_id, it.code, it.message) for it in found]
            case "submitters":
                return await listings.submitters(database, limit + 1)
            case "hosted":
                return await listings.unfinished_games(database, limit + 1)
            case "merges":
                return await listings.merges(database, limit + 1)
        return await listings.runs(database, kind, limit + 1)

    if rows := on_board(data_dir, read):
        table(_HEADINGS[kind], rows[:limit])
    else:
        say("There are none.", err=True)
    if len(rows) > limit:
        say("There are more: raise --limit.", err=True)
