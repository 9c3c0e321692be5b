"""Counting requests and what they stored, in buckets that every worker and replica shares."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from server.db.pool import Database

# One round trip. The allowances' rows are locked in order, and all before `take_turn` locks any, so none can deadlock.
_COUNT = """
    WITH clock AS (SELECT extract(epoch FROM statement_timestamp())::float8 AS moment), spent AS (
        INSERT INTO rate_buckets
        SELECT bucket, moment + seconds FROM unnest($4::bytea[], $5::float8[]) AS unsent (bucket, seconds), clock
        ORDER BY bucket
        ON CONFLICT (bucket) DO UPDATE
        SET full_at = excluded.full_at + greatest(0, rate_buckets.full_at - (TABLE clock))
        RETURNING bucket, full_at
    ), used AS (
        SELECT bucket, greatest(0, max(full_at) - (TABLE clock)) AS seconds
        FROM (TABLE spent UNION ALL SELECT bucket, full_at FROM rate_buckets WHERE bucket = ANY($6)) AS known
        GROUP BY bucket
    )
    SELECT array_agg(bucket), array_agg(seconds), take_turn($1, $2, $3),
        EXISTS (SELECT FROM submitters WHERE key_hash = $7 AND trusted)
    FROM used
"""


class Counted(NamedTuple):
    """The database's answer to a request."""

    wait: float  # 0, or the seconds until the rate limits let it through
    used: dict[bytes, float]  # the seconds until each allowance is full again
    trusted: bool


async def address_secret(database: Database) -> bytes:
    """Return the key with which clients' addresses are hashed, so that none is stored."""
    return bytes((await database.fetch("SELECT secret FROM address_secret ORDER BY 1 LIMIT 1"))[0][0])


async def count_request(
    database: Database,
    hourly: Mapping[bytes, int],
    *,
    sweep: bool,
    unsent: Mapping[bytes, float],
    allowances: Sequence[bytes],
    key_hash: bytes | None,
) -> Counted:
    """Count a request in all of the `hourly` buckets or in none, add the `unsent` use, and read the `allowances`."""
    arguments = (list(hourly), list(hourly.values()), sweep, list(unsent), list(unsent.values()), allowances, key_hash)
    names, seconds, wait, trusted = (await database.fetch(_COUNT, *arguments))[0]
    return Counted(wait, dict.fromkeys(allowances, 0.0) | dict(zip(names or (), seconds or (), strict=True)), trusted)
