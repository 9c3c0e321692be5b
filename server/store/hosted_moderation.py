"""What the maintainers' acts do to hosted games. An ended game is deleted with its run, by its foreign key."""

from server.errors import BadRequest
from server.store import events, log
from server.store.database import Database

_ON_LIVE = "SELECT id FROM hosted_games WHERE submitter_id = $1 AND id IN (SELECT game_id FROM live_events)"
_PURGE = "DELETE FROM hosted_games WHERE id = $1 AND status <> 'ended' RETURNING line, number"


async def describe_unfinished(database: Database, game_id: str) -> str | None:
    """None unless it is an open or void hosted game."""
    query = "SELECT model_id, status FROM hosted_games WHERE id = $1 AND status <> 'ended'"
    found = await database.fetch(query, game_id)
    return "a hosted game by {} that is {}".format(*found[0]) if found else None


async def purge_unfinished(database: Database, game_id: str, reason: str) -> None:
    async with log.acting(database) as transaction:
        if not (found := await transaction.fetch(_PURGE, game_id)):
            raise BadRequest(f"{game_id} has just ended; run the command again for its run's id")
        await transaction.fetch("SELECT settle_line($1, $2)", *found[0])
        await events.purge(transaction, game_id)
        await log.add(transaction, "purge", game_id, reason, "a hosted game that had not ended")


async def take_submitter_off_live(database: Database, submitter_id: int) -> None:
    for row in await database.fetch(_ON_LIVE, submitter_id):
        await events.purge(database, row[0], for_good=False)
