"""Finding the submitter behind a key, and counting requests."""

from collections.abc import Mapping
from typing import NamedTuple

from server.store.database import Database
from server.store.submitter_keys import ANONYMOUS_ID, Sender


class Known(NamedTuple):
    id: int
    blocked: bool


async def find(database: Database, sender: Sender) -> Known | None:
    """None for a key that has no run here yet."""
    if sender.key_hash:
        found = await database.fetch("SELECT id, blocked FROM submitters WHERE key_hash = $1", sender.key_hash)
    else:
        found = await database.fetch("SELECT id, blocked FROM submitters WHERE id = $1", ANONYMOUS_ID)
    return Known(*found[0]) if found else None


async def address_secret(database: Database) -> bytes:
    return bytes((await database.fetch("SELECT secret FROM address_secret ORDER BY 1 LIMIT 1"))[0][0])


async def take_turn(database: Database, hourly: Mapping[bytes, int], sweep: bool) -> float:
    """Count a request in each of these buckets and give 0, or count it in none and give the seconds to wait."""
    found = await database.fetch("SELECT take_turn($1, $2, $3)", list(hourly), list(hourly.values()), sweep)
    return float(found[0][0])
