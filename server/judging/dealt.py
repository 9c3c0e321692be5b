"""A hosted game's transcript that comes from outside. Only the board's own dealing can make such a run."""

from server.store import hosted
from server.store.database import Database
from server.store.records import StoredRun
from shared_scoring.verdict import Refusal

_NOT_DEALT_HERE = Refusal(
    "not_dealt", None, "config.game", "a real or practice game", "a hosted game that this board did not deal"
)


async def earlier_or_refusal(database: Database, run: StoredRun) -> str | Refusal:
    """The id of the run that it is a copy of. Anyone can play on a seed of their own, so any other is refused."""
    return await hosted.run_dealt_here(database, run.id, run.run_hash) or _NOT_DEALT_HERE
