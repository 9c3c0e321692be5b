"""Refused bodies, kept for a while so that a wrong check can be undone. No route reads them."""

import asyncio
import hashlib
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from typing import NamedTuple

import msgspec

from server.db.pool import Database
from server.errors import BadRequest
from server.process_pool import ProcessPool
from server.runs.records import ANONYMOUS_ID, Submitter
from server.runs.redaction import redact
from server.runs.transcripts import compress, decompress
from server.settings import QuarantineBounds
from shared_scoring.transcript.codec import printable, readable_json

SWEEP_SECONDS = 300.0

_THREAD_BYTES = 2**18  # A parser holds the interpreter, so larger bodies are read in another process.
_MOST_CHARACTERS = 1_000

logger = logging.getLogger(__name__)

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
_SEEN_AGAIN = """
    UPDATE quarantine SET times = times + 1, refused_at = now(), code = $2, move = $3, message = $4
    WHERE digest = $1 RETURNING id
"""


class Reason(NamedTuple):
    """Why a body was refused."""

    code: str
    move: int | None
    message: str

    @classmethod
    def of(cls, code: str, move: int | None, message: str) -> "Reason":
        """Make a reason whose texts the database can hold."""
        return cls(_storable(code), move, _storable(message))


class Refused(NamedTuple):
    """A row of the quarantine, less its body."""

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


class _GameId(msgspec.Struct, rename="camel"):
    game_id: str


class _Named(msgspec.Struct, rename="camel"):
    run_record: _GameId


async def keep(
    database: Database,
    bounds: QuarantineBounds,
    body: bytes,
    submitter: int | Submitter,
    reason: Reason,
    processes: ProcessPool,
) -> int:
    """Put a refused body in the quarantine and return the bytes stored. It never raises: the client is owed a refusal.

    `submitter` is an id, if the key has one yet. A body that is here already stays its first submitter's.
    """
    try:
        digest = await asyncio.to_thread(digest_of, body)
        if not all(bounds) or await database.fetch(_SEEN_AGAIN, digest, *reason):
            return 0
        compressed = await asyncio.to_thread(compress, body)
        if len(compressed) <= bounds.most_bytes:
            run = processes.run if len(body) > _THREAD_BYTES else asyncio.to_thread
            game_id = await run(_game_id, compressed)
            who = (
                (submitter, None, None)
                if isinstance(submitter, int)
                else (ANONYMOUS_ID, submitter.key_hash, submitter.pseudonym)
            )
            await database.fetch(_ADD, digest, *who, game_id, *reason, len(body), compressed)
            await database.fetch(_PRUNE, *bounds)
            return len(compressed)
    except Exception as error:
        logger.warning("a refused body was not kept: %s", type(error).__name__)
    return 0


def digest_of(body: bytes) -> bytes:
    """Return the hash by which the quarantine knows a body."""
    return hashlib.sha256(body).digest()


async def newest(database: Database, limit: int | None = None) -> list[Refused]:
    """List the quarantine, the latest refusal first."""
    return [Refused(*row) for row in await database.fetch(_FIND, None, limit)]


async def read(database: Database, number: int) -> tuple[Refused, bytes]:
    """Return the row with this number and its body, or raise BadRequest."""
    found = await database.fetch(_FIND, number, 1)
    body = await database.fetch("SELECT body FROM quarantine WHERE id = $1", number)
    if not (found and body):
        raise BadRequest(f"the quarantine has no number {number}; see `server list refused`")
    return Refused(*found[0]), decompress(body[0][0])


async def set_reason(database: Database, number: int, reason: Reason) -> None:
    await database.fetch("UPDATE quarantine SET code = $2, move = $3, message = $4 WHERE id = $1", number, *reason)


async def remove(database: Database, number: int) -> bool:
    """Delete a body, and return whether it was there."""
    return bool(await database.fetch("DELETE FROM quarantine WHERE id = $1 RETURNING id", number))


@asynccontextmanager
async def sweeping(database: Database, bounds: QuarantineBounds) -> AsyncIterator[None]:
    """Delete old bodies for the length of the block, even while no new one arrives."""

    async def sweep() -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            try:
                await database.fetch(_PRUNE, *bounds)
            except Exception as error:
                logger.warning("the quarantine was not swept: %s", type(error).__name__)

    await database.fetch(_PRUNE, *bounds)
    task = asyncio.create_task(sweep())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task], timeout=1)


def _game_id(compressed: bytes) -> str | None:
    """Read the client's id for the game, by which a purge finds other copies of it."""
    try:
        named = msgspec.json.decode(readable_json(decompress(compressed)), type=_Named)
        return _storable(redact(named.run_record.game_id[:_MOST_CHARACTERS]))
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def _storable(text: str) -> str:
    return printable(text[:_MOST_CHARACTERS].encode(errors="backslashreplace").decode())
