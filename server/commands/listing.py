"""`server list`: what may need a maintainer's eye. Unlike the public, maintainers see every run."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from server.commands.common import data_dir_option, on_board, say, table

if TYPE_CHECKING:
    from server.db.pool import Database

_FLAGS = """(
    SELECT string_agg(concat(flag->>'code', ' at move ' || (flag->>'move')::int + 1, ': ', flag->>'message'), '; ')
    FROM json_array_elements(flags) AS flag
)"""
_HIDING = "(SELECT reason FROM log WHERE act = 'hide' AND subject = runs.id ORDER BY log.id DESC LIMIT 1)"
_DIFFERENCE = """format('after move %s, %s: recorded %s, replayed %s%s',
    (difference->>'move')::int + 1, difference->>'field', difference->>'recorded', difference->>'replayed',
    ' (likely ' || (difference->>'cause') || ')')"""
_RUNS = """
    SELECT runs.id, received_at, model_id, seed, score, pseudonym, concat_ws(', ',
        CASE WHEN hidden THEN 'hidden' END, CASE WHEN set_aside IS NOT NULL THEN 'set aside' END,
        CASE WHEN blocked THEN 'blocked' END, CASE WHEN vouched THEN 'vouched' WHEN held_back THEN 'held back' END
    ), {why}
    FROM runs JOIN submitters ON submitters.id = submitter_id WHERE {which} ORDER BY number DESC LIMIT $1
"""
_SUBMITTERS = """
    SELECT pseudonym, concat_ws(', ', CASE WHEN trusted THEN 'trusted' END, CASE WHEN blocked THEN 'blocked' END),
        count(number), max(received_at),
        array_to_string((array_agg(DISTINCT handle) FILTER (WHERE handle IS NOT NULL))[:5], ', ')
    FROM submitters LEFT JOIN runs ON submitter_id = submitters.id
    GROUP BY submitters.id ORDER BY max(received_at) DESC NULLS LAST, submitters.id LIMIT $1
"""
_UNFINISHED = """
    SELECT game.id, dealt_at, model_id, pseudonym, moves, status
    FROM hosted_games AS game JOIN submitters ON submitters.id = submitter_id
    WHERE status <> 'ended' ORDER BY number DESC LIMIT $1
"""
_QUERIES = {
    "flagged": _RUNS.format(
        which="json_array_length(flags) > 0 OR repeats IS NOT NULL",
        why=f"concat_ws('; ', 'repeats ' || repeats, {_FLAGS})",
    ),
    "unreplayed": _RUNS.format(which="evidence <> 'replayed'", why=_DIFFERENCE),
    "hidden": _RUNS.format(
        which="hidden OR set_aside IS NOT NULL", why=f"concat_ws('; ', CASE WHEN hidden THEN {_HIDING} END, set_aside)"
    ),
    "submitters": _SUBMITTERS,
    "hosted": _UNFINISHED,
    "merges": "SELECT alias, model_id FROM model_aliases ORDER BY model_id, alias LIMIT $1",
}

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
    from server.runs import quarantine

    async def read(database: "Database") -> Sequence[Sequence[object]]:
        if kind == "refused":
            found = await quarantine.newest(database, limit + 1)
            return [(it.id, it.refused_at, it.submitter, it.client_game_id, it.code, it.message) for it in found]
        return [tuple(row) for row in await database.fetch(_QUERIES[kind], limit + 1)]

    if rows := on_board(data_dir, read):
        table(_HEADINGS[kind], rows[:limit])
    else:
        say("There are none.", err=True)
    if len(rows) > limit:
        say("There are more: raise --limit.", err=True)
