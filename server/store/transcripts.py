"""A run's stored bytes. A run that is purged and sent again has its old id but a new number."""

from server.store.database import Database


async def number_of(database: Database, run_id: str) -> int | None:
    found = await database.fetch("SELECT number FROM shown_runs WHERE id = $1", run_id)
    return int(found[0]["number"]) if found else None


async def packed(database: Database, number: int) -> bytes | None:
    found = await database.fetch("SELECT body FROM transcripts WHERE run = $1", number)
    return bytes(found[0]["body"]) if found else None
