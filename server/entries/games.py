"""Finds an entry's games, shown or not, for the acts that mark them."""

from typing import NamedTuple

from server.db.pool import Database
from server.hosted.state import decode_row
from server.leaderboard.evidence import entry_of_game
from shared_scoring.leaderboard.ranking import RANKED_SEEDS, TRUSTED, EntryKey, RowKey
from shared_scoring.referee.journal import Began

_OWNER = f"CASE WHEN trusted THEN '{TRUSTED}' ELSE pseudonym END"
# A condition on `runs`. `row_parameters` gives $1 to $8.
IN_ROW = """
    (game, deck, stake, target_ante, model_id, effort) = ($1, $2, $3, $4, $5, $6)
    AND (game <> 'hosted' AND seed <> ALL($7)) = $8
"""
_RUNS = f"""
    SELECT number FROM runs JOIN submitters ON submitters.id = submitter_id
    WHERE {IN_ROW} AND setup = $9 AND {_OWNER} = $10 AND ($11::bigint IS NULL OR submitter_id = $11)
"""
_OPEN = f"""
    SELECT number, began FROM hosted_games AS game JOIN submitters ON submitters.id = submitter_id
        LEFT JOIN model_aliases AS merged ON alias = game.model_id
    WHERE status = 'open' AND began IS NOT NULL AND coalesce(merged.model_id, game.model_id) = $1 AND {_OWNER} = $2
        AND ($3::bigint IS NULL OR submitter_id = $3)
"""


class EntryGames(NamedTuple):
    """The numbers of an entry's runs, and of its hosted games that are open."""

    runs: list[int]
    open: list[int]


def row_parameters(row: RowKey) -> tuple[object, ...]:
    """Return the arguments of `IN_ROW`."""
    track = row.track
    place = track.game, track.deck, track.stake, track.target_ante, row.model_id, row.effort
    return *place, RANKED_SEEDS, row.other_seeds


async def games_of(database: Database, entry: EntryKey, submitter_id: int | None = None) -> EntryGames:
    """Return an entry's games: all of them, or those of one of the submitters who share it."""
    runs = await database.fetch(_RUNS, *row_parameters(entry.row), entry.setup, entry.submitter, submitter_id)
    dealt = await database.fetch(_OPEN, entry.row.model_id, entry.submitter, submitter_id) if entry.row.hosted else []
    whose = entry.row.model_id, entry.submitter
    opened = [number for number, began in dealt if entry_of_game(decode_row(began, Began), *whose) == entry]
    return EntryGames([run[0] for run in runs], opened)
