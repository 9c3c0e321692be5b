"""The games of an entry that a spot check is about, and the marks that the published checks give to entries."""

from typing import NamedTuple

import msgspec

from server.db.pool import Database
from server.leaderboard.totals import IN_VIEW, parameters
from server.runs.records import View
from shared_scoring.leaderboard.marks import Mark, mark_of
from shared_scoring.leaderboard.ranking import RANKED_SEEDS, TRUSTED, EntryKey, RowKey
from shared_scoring.verdict import Track

_OWNER = f"CASE WHEN trusted THEN '{TRUSTED}' ELSE submitter END"
_OTHER_SEEDS = "(game <> 'hosted' AND seed <> ALL($9))"
_GAMES = f"""
    SELECT id, number, counts FROM {IN_VIEW}
    WHERE (model_id, effort, {_OTHER_SEEDS}, setup, {_OWNER}) = ($10, $11, $12, $13, $14) ORDER BY number
"""
_CHECKS = """
    SELECT id, result, games, models FROM standing_spot_checks, LATERAL (
        SELECT array_agg(DISTINCT model_id) AS models FROM runs
        WHERE runs.id = ANY(games) AND (game, deck, stake, target_ante) = ($1, $2, $3, $4) AND model_id = ANY($5)
    ) AS played
    WHERE models IS NOT NULL ORDER BY number DESC
"""
_ENTRIES = f"""
    SELECT model_id, effort, {_OTHER_SEEDS}, setup, {_OWNER}, array_agg(id) FROM {IN_VIEW}
    WHERE counts AND model_id = ANY($10) GROUP BY 1, 2, 3, 4, 5
"""


class EntryGames(NamedTuple):
    """An entry's runs, in the order of their arrival."""

    counted: dict[str, int]  # from each id to its run's number
    shown: list[str]  # the ids of all that the public may see


class _Check(NamedTuple):
    id: str
    result: str
    games: list[str]
    models: list[str]


async def games_of(database: Database, entry: EntryKey) -> EntryGames:
    """Return an entry's runs. Those that count are the default view's, whatever a reader's filters."""
    row = entry.row
    whose = row.model_id, row.effort, row.other_seeds, entry.setup, entry.submitter
    found = await database.fetch(_GAMES, *parameters(View(row.track)), RANKED_SEEDS, *whose)
    return EntryGames({run["id"]: run["number"] for run in found if run["counts"]}, [run["id"] for run in found])


async def marks(database: Database, track: Track, model_ids: list[str]) -> dict[EntryKey, Mark]:
    """Return the mark of each of these models' entries that has one. Only checked models' runs are read."""
    checks = [_Check(*row) for row in await database.fetch(_CHECKS, *msgspec.structs.astuple(track), model_ids)]
    if not checks:
        return {}
    checked = list({model for check in checks for model in check.models})
    entries = await database.fetch(_ENTRIES, *parameters(View(track)), RANKED_SEEDS, checked)
    return {
        EntryKey(RowKey(track, model_id, effort, other_seeds), setup, owner): mark
        for model_id, effort, other_seeds, setup, owner, games in entries
        if (mark := mark_of(checks, set(games)))
    }
