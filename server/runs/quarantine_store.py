"""Refused bodies in PostgreSQL."""

import hashlib
from datetime import datetime, timedelta
from typing import NamedTuple

from server.db.pool import Database

# Each submitter's newest body is kept before anyone's second, so one client's flood pushes out its own first.
_PRUNE = """
    WITH placed AS (
        SELECT id, refused_at, octet_length(body) AS size,
            row_number() OVER (PARTITION BY submitter_id ORDER BY refused_at DESC, id DESC) AS place
        FROM quarantine WHERE refused_at >= now() - $3::interval
    ), added AS (
        SELECT id, count(*) OVER best AS bodies, sum(size) OVER best AS size FROM placed
        WINDOW best AS (ORDER BY place, refused_at DESC, id DESC)
    )
    DELETE FROM quarantine WHERE id IN (
        SELECT id FROM quarantine
        WHERE refused_at < now() - $3::interval OR id IN (SELECT id FROM added WHERE size > $1 OR bodies > $2)
        FOR UPDATE SKIP LOCKED
    )
"""
_ADD = """
    INSERT INTO quarantine
        (digest, submitter_id, new_key_hash, new_pseudonym, client_game_id, code, move, message, size, body)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (digest) DO NOTHING
"""
_FIND = """
    SELECT quarantine.id, refused_at, submitters.id, CASE WHEN submitters.id IS NULL THEN new_key_hash END,
        coalesce(pseudonym, new_pseudonym), coalesce(blocked, false), client_game_id, code, move, message, size, times
    FROM quarantine LEFT JOIN submitters
        ON CASE WHEN new_key_hash IS NULL THEN submitters.id = submitter_id ELSE key_hash = new_key_hash END
    WHERE $1::bigint IS NULL OR quarantine.id = $1 ORDER BY refused_at DESC, quarantine.id DESC LIMIT $2
"""


class Why(NamedTuple):
    code: str
    move: int | None
    message: str


class Origin(NamedTuple):
    submitter_id: int
    new_key_hash: bytes | None = None
    new_pseudonym: str | None = None


class Refused(NamedTuple):
    id: int
    refused_at: datetime
    submitter_id: int | None  # None while its key has had no run stored
    new_key_hash: bytes | None
    submitter: str
    blocked: bool
    client_game_id: str | None
    code: str
    move: int | None
    message: str
    size: int
    times: int


def digest_of(body: bytes) -> bytes:
    return hashlib.sha256(body).digest()


async def seen_again(database: Database, digest: bytes, why: Why) -> bool:
    """Whether this body is here already. It stays its first submitter's."""
    query = """
        UPDATE quarantine SET times = times + 1, refused_at = now(), code = $2, move = $3, message = $4
        WHERE digest = $1 RETURNING id
    """
    return bool(await database.fetch(query, digest, *why))


async def add(
    database: Database, digest: bytes, origin: Origin, game_id: str | None, why: Why, size: int, packed: bytes
) -> None:
    await database.fetch(_ADD, digest, *origin, game_id, *why, size, packed)


async def prune(database: Database, most_bytes: int, most_bodies: int, longest: timedelta) -> None:
    await database.fetch(_PRUNE, most_bytes, most_bodies, longest)


async def find(database: Database, number: int | None = None, limit: int | None = None) -> list[Refused]:
    """The one with this number, or else the newest."""
    return [Refused(*row) for row in await database.fetch(_FIND, number, limit)]


async def packed(database: Database, number: int) -> bytes | None:
    found = await database.fetch("SELECT body FROM quarantine WHERE id = $1", number)
    return bytes(found[0][0]) if found else None


async def explain(database: Database, number: int, why: Why) -> None:
    await database.fetch("UPDATE quarantine SET code = $2, move = $3, message = $4 WHERE id = $1", number, *why)


async def remove(database: Database, number: int) -> bool:
    return bool(await database.fetch("DELETE FROM quarantine WHERE id = $1 RETURNING id", number))
