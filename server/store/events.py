"""Live events in PostgreSQL, through which every server of a board hears of them."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import NamedTuple

import asyncpg

from server.store.database import Database

MAX_ROWS = 2_000
MAX_AGE = timedelta(hours=1)

_CHANNEL = "live_events"
_PURGED = "live_events_purged"
_LOCK = int.from_bytes(b"antelive")
_WAIT_SECONDS = 10

# Writers take turns, so ids become visible in order, and a reader who has seen one has missed none before it.
_ADD = """
WITH turn AS MATERIALIZED (SELECT pg_advisory_xact_lock($1), pg_notify($2, ''))
INSERT INTO live_events (game_id, body)
SELECT game_id, body FROM turn, unnest($3::text[], $4::text[]) WITH ORDINALITY AS sent (game_id, body, place)
ORDER BY place
"""
_PRUNE = """
DELETE FROM live_events WHERE id IN (
    SELECT id FROM live_events
    WHERE received_at < now() - $2::interval OR id <= (SELECT id FROM live_events ORDER BY id DESC OFFSET $1 LIMIT 1)
    FOR UPDATE SKIP LOCKED
)
"""
_AFTER = """
SELECT id, extract(epoch FROM received_at)::float8, game_id, body FROM live_events
WHERE id > $1 AND received_at >= now() - $3::interval ORDER BY id LIMIT $2
"""


class NewEvent(NamedTuple):
    game_id: str
    body: str


class StoredEvent(NamedTuple):
    id: int
    received_at: float
    game_id: str
    body: str


async def add(database: Database, events: Sequence[NewEvent]) -> None:
    await database.fetch(_ADD, _LOCK, _CHANNEL, [event.game_id for event in events], [event.body for event in events])
    await prune(database)


async def prune(database: Database) -> None:
    await database.fetch(_PRUNE, MAX_ROWS, MAX_AGE)


async def purge(database: Database, game_id: str) -> int:
    """Delete a game's events, and have every server forget its own copy of them."""
    await database.fetch("SELECT pg_notify($1, $2)", _PURGED, game_id)
    return len(await database.fetch("DELETE FROM live_events WHERE game_id = $1 RETURNING id", game_id))


async def after(database: Database, last_id: int, limit: int) -> list[StoredEvent]:
    return [StoredEvent(*row) for row in await database.fetch(_AFTER, last_id, limit, MAX_AGE)]


@asynccontextmanager
async def listening(
    url: str, wake: Callable[[], None], forget: Callable[[str], None]
) -> AsyncIterator[Callable[[], Awaitable[object]]]:
    """Call `wake` when events are added or the connection is lost. Gives a check that raises once it is lost."""
    connection = await asyncpg.connect(url, timeout=_WAIT_SECONDS, command_timeout=_WAIT_SECONDS)
    try:
        connection.add_termination_listener(lambda *_: wake())
        await connection.add_listener(_CHANNEL, lambda *_: wake())
        await connection.add_listener(_PURGED, lambda *notice: forget(str(notice[-1])))
        yield lambda: connection.execute("SELECT 1")
    finally:
        connection.terminate()
