"""The games of an entry that a spot check is about."""

from typing import NamedTuple

from server.db.pool import Database
from server.leaderboard.totals import IN_VIEW, parameters
from server.runs.records import View
from shared_scoring.leaderboard.ranking import RANKED_SEEDS, TRUSTED, EntryKey

_OWNER = f"CASE WHEN trusted THEN '{TRUSTED}' ELSE submitter END"
_OTHER_SEEDS = "(game <> 'hosted' AND seed <> ALL($9))"
_GAMES = f"""
    SELECT id, counts FROM {IN_VIEW}
    WHERE (model_id, effort, {_OTHER_SEEDS}, setup, {_OWNER}) = ($10, $11, $12, $13, $14) ORDER BY number
"""


class EntryGames(NamedTuple):
    """The ids of an entry's runs, in the order of their arrival."""

    counted: list[str]
    shown: list[str]  # all that the public may see


async def games_of(database: Database, entry: EntryKey) -> EntryGames:
    """Return an entry's runs. Those that count are the default view's, whatever a reader's filters."""
    row = entry.row
    whose = row.model_id, row.effort, row.other_seeds, entry.setup, entry.submitter
    found = await database.fetch(_GAMES, *parameters(View(row.track)), RANKED_SEEDS, *whose)
    return EntryGames([run["id"] for run in found if run["counts"]], [run["id"] for run in found])
