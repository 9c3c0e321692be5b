"""Counting requests, in buckets that every worker and replica shares."""

from collections.abc import Mapping

from server.db.pool import Database


async def address_secret(database: Database) -> bytes:
    """Return the key with which clients' addresses are hashed, so that none is stored."""
    return bytes((await database.fetch("SELECT secret FROM address_secret ORDER BY 1 LIMIT 1"))[0][0])


async def count_request(database: Database, hourly: Mapping[bytes, int], sweep: bool) -> float:
    """Count a request in each of these buckets and give 0, or count it in none and give the seconds to wait."""
    found = await database.fetch("SELECT take_turn($1, $2, $3)", list(hourly), list(hourly.values()), sweep)
    return float(found[0][0])
