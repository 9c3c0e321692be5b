"""The maintainers' acts on a whole entry. Each is one transaction with its entry in the log."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from server.db.pool import Database
from server.entries.games import IN_ROW, EntryGames, games_of, row_parameters
from server.errors import BadRequest
from server.leaderboard.addresses import Addresses
from server.leaderboard.cache import BoardCache
from server.live import store as events
from server.runs import log
from server.runs.store import recompute_duplicates
from shared_scoring.leaderboard.ranking import EntryKey
from shared_scoring.text.formatting import counted

_HIDE_RUNS = "UPDATE runs SET hidden = true, hidden_with = $2 WHERE number = ANY($1) AND NOT hidden RETURNING id"
_HIDE_OPEN = "UPDATE hosted_games SET hidden_with = $2 WHERE number = ANY($1) AND hidden_with IS NULL RETURNING id"
_HIDDEN_WITH = """
    SELECT ARRAY(SELECT number FROM runs WHERE hidden_with = $1),
        ARRAY(SELECT number FROM hosted_games WHERE hidden_with = $1 AND status = 'open')
"""
_UNHIDE_RUNS = """
    UPDATE runs SET hidden = false, hidden_with = NULL WHERE number = ANY($1) AND hidden_with IS NOT NULL RETURNING id
"""
_UNHIDE_OPEN = (
    "UPDATE hosted_games SET hidden_with = NULL WHERE number = ANY($1) AND hidden_with IS NOT NULL RETURNING 1"
)
_GROUPS = "SELECT DISTINCT family_of(trail, run_hash) FROM runs WHERE id = ANY($1) OR repeats = ANY($1)"
_STILL_HIDDEN = "SELECT count(*) FROM runs WHERE number = ANY($1) AND hidden"
_IS_CHOSEN = "SELECT FROM shown_runs WHERE number = ANY($1) AND led > 0 AND NOT withdrawn LIMIT 1"


class Hiding(NamedTuple):
    """What hiding or unhiding an entry changed."""

    runs: list[str]  # their ids
    open_games: int
    left_hidden: int = 0  # runs that were hidden by themselves

    @property
    def games(self) -> int:
        return len(self.runs) + self.open_games


async def hide(database: Database, entry_id: str, reason: str) -> Hiding:
    """Hide an entry's games so far, the open ones included. Later games are shown, as after a withdrawal."""
    async with _acting_on(database, entry_id) as (transaction, entry):
        games = await games_of(transaction, entry)
        runs = [run[0] for run in await transaction.fetch(_HIDE_RUNS, games.runs, entry_id)]
        done = Hiding(runs, len(await transaction.fetch(_HIDE_OPEN, games.open, entry_id)))
        await _settle(transaction, "hide", entry_id, reason, done)
        return done


async def unhide(database: Database, entry_id: str, reason: str) -> Hiding:
    """Bring back the games that were hidden with an entry, but none that was hidden by itself."""
    async with _acting_on(database, entry_id) as (transaction, entry):
        own = await games_of(transaction, entry)
        # Those that were hidden under this very id come first, since trust may have joined the entry to others.
        named = EntryGames(*(await transaction.fetch(_HIDDEN_WITH, entry_id))[0])
        games = named if any(named) else own
        runs = [run[0] for run in await transaction.fetch(_UNHIDE_RUNS, games.runs)]
        done = Hiding(runs, len(await transaction.fetch(_UNHIDE_OPEN, games.open)))
        await _settle(transaction, "unhide", entry_id, reason, done)
        return done._replace(left_hidden=(await transaction.fetch(_STILL_HIDDEN, own.runs))[0][0])


async def lead(database: Database, entry_id: str, reason: str) -> bool:
    """Have a confirmed entry lead its row in place of any other, and return whether that changed anything."""
    rankings = BoardCache(database)
    await rankings.entry(entry_id)  # The first read is slow, so it is made before submissions must wait.
    async with _acting_on(database, entry_id, rankings.addresses) as (transaction, entry):
        summed = await rankings.entry(entry_id)
        if not summed or not summed.row.scored:
            raise BadRequest(f"entry {entry_id} has no game that counts, so it cannot lead its row")
        if summed.row.tier != "confirmed":
            raise BadRequest(
                f"entry {entry_id} is self-reported, and only a confirmed entry can lead its row; "
                "trust its submitter, or publish a spot check of it if it is hosted"
            )
        runs = (await games_of(transaction, entry)).runs
        query = f"UPDATE runs SET led = 0 WHERE {IN_ROW} AND led > 0 AND number <> ALL($9) RETURNING 1"
        displaced = await transaction.fetch(query, *row_parameters(entry.row), runs)
        if changed := bool(displaced or not await transaction.fetch(_IS_CHOSEN, runs)):
            act = await log.add(transaction, "lead", entry.id, reason, f"the row of {entry.row.model_id}")
            await transaction.fetch("UPDATE runs SET led = $2 WHERE number = ANY($1)", runs, act)
        return changed


async def unlead(database: Database, entry_id: str, reason: str) -> bool:
    """Leave an entry's row to the usual order again, and return whether the entry had been chosen to lead it."""
    async with _acting_on(database, entry_id) as (transaction, entry):
        query = "UPDATE runs SET led = 0 WHERE number = ANY($1) AND led > 0 RETURNING 1"
        if changed := bool(await transaction.fetch(query, (await games_of(transaction, entry)).runs)):
            await log.add(transaction, "unlead", entry.id, reason, f"the row of {entry.row.model_id}")
        return changed


@asynccontextmanager
async def _acting_on(
    database: Database, entry_id: str, addresses: Addresses | None = None
) -> AsyncIterator[tuple[Database, EntryKey]]:
    """Yield an act's transaction and its entry, or raise BadRequest."""
    addresses = addresses or Addresses(database)
    await addresses.find(entry_id)  # The first search is slow, so it is made before submissions must wait.
    async with log.acting(database) as transaction:
        if not (entry := await addresses.find(entry_id)):
            raise BadRequest(f"no entry has the id {entry_id!r}; an entry's page and `GET /api/entries` give it")
        yield transaction, entry


async def _settle(database: Database, act: str, entry_id: str, reason: str, done: Hiding) -> None:
    """Log a change, show it on Live, and work out again which runs repeat those that it hid or brought back."""
    if done.games:
        await recompute_duplicates(database, [group[0] for group in await database.fetch(_GROUPS, done.runs)])
        await log.add(database, act, entry_id, reason, f"an entry, with {counted(done.games, 'game')}")
        await events.moderate(database)
