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
_CHECKS = """
    SELECT spot_checks.id, checked_at, (SELECT min(model_id) FROM runs WHERE runs.id = ANY(games)),
        convert_from(report, 'UTF8')::json->>'entryId', cardinality(games), result, pseudonym, concat_ws(', ',
            CASE WHEN retracted THEN 'retracted' END, CASE WHEN blocked OR NOT trusted THEN 'checker not trusted' END
        )
    FROM spot_checks JOIN submitters ON submitters.id = checker_id ORDER BY number DESC LIMIT $1
"""
_HOSTED_TRACKS = "SELECT DISTINCT game, deck, stake, target_ante FROM row_versions WHERE game = 'hosted'"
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
    "checks": _CHECKS,
    "merges": "SELECT alias, model_id FROM model_aliases ORDER BY model_id, alias LIMIT $1",
}

_RUN = ("RUN", "RECEIVED (UTC)", "MODEL", "SEED", "SCORE", "SUBMITTER", "MARKS", "REASON")
_HEADINGS = {
    "unchecked": ("MODEL", "TRACK", "SUBMITTER", "GAMES", "MEAN", "LAST CHECK", "COMMAND"),
    "checks": ("CHECK", "PUBLISHED (UTC)", "MODEL", "ENTRY", "GAMES", "RESULT", "CHECKER", "MARKS"),
    "flagged": _RUN,
    "unreplayed": _RUN,
    "hidden": _RUN,
    "refused": ("NUMBER", "REFUSED (UTC)", "SUBMITTER", "GAME", "CODE", "REASON"),
    "submitters": ("SUBMITTER", "MARKS", "RUNS", "LATEST (UTC)", "HANDLES"),
    "hosted": ("GAME", "DEALT (UTC)", "MODEL", "SUBMITTER", "MOVES", "STATUS"),
    "merges": ("ALIAS", "MODEL"),
}


@click.command("list")
@click.argument("kind", type=click.Choice(list(_HEADINGS)), default="unchecked")
@click.option("--limit", default=50, show_default=True, type=click.IntRange(1, 10**9), help="The most lines.")
@data_dir_option
def list_command(kind: str, limit: int, data_dir: Path) -> None:
    """List entries that await a spot check, checks, runs, refusals, submitters, merges or unfinished hosted games.

    The default is `unchecked`: the ranked hosted entries that a spot check could confirm.
    """
    from server.runs import quarantine

    async def read(database: "Database") -> Sequence[Sequence[object]]:
        if kind == "unchecked":
            return await _unchecked(database)
        if kind == "refused":
            found = await quarantine.newest(database, limit + 1)
            return [(it.id, it.refused_at, it.submitter, it.client_game_id, it.code, it.message) for it in found]
        return [tuple(row) for row in await database.fetch(_QUERIES[kind], limit + 1)]

    if rows := on_board(data_dir, read):
        table(_HEADINGS[kind], rows[:limit])
        if kind == "unchecked":
            say("PLAYER is the same model at your own provider, as for `runner bench`. Use a trusted key.", err=True)
    else:
        say("No entry awaits a spot check." if kind == "unchecked" else "There are none.", err=True)
    if len(rows) > limit:
        say("There are more: raise --limit.", err=True)


async def _unchecked(database: "Database") -> list[tuple[object, ...]]:
    """List the ranked hosted entries that are self-reported, from the standard track and the highest claim down."""
    from server.leaderboard.cache import BoardCache
    from server.runs.records import View
    from shared_scoring.leaderboard.ranking import STANDARD_TRACKS
    from shared_scoring.text.formatting import figure, model_label
    from shared_scoring.verdict import Track

    rankings, lines = BoardCache(database), list[tuple[object, ...]]()
    tracks = [Track(*row) for row in await database.fetch(_HOSTED_TRACKS)]
    for track in sorted(tracks, key=lambda track: (track not in STANDARD_TRACKS, track)):
        rows = [entry.row for entry in (await rankings.read(View(track))).every_entry()]
        where = f"{track.deck} {track.stake} {track.target_ante}"
        for row in sorted(rows, key=lambda row: -(row.avg_score or 0)):
            if row.standing == "ranked" and row.tier == "self_reported":
                model, mean = model_label(row.model_id, row.effort), figure(row.avg_score or 0)
                command = f"runner spot-check {row.entry_id} PLAYER --publish"
                lines.append((model, where, row.submitter, row.scored, mean, row.spot_check, command))
    return lines
