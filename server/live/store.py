"""Live events in PostgreSQL, through which every server of a board hears of them."""

import hashlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import NamedTuple

import asyncpg
from msgspec import Struct

from server.db.connection_url import target_of
from server.db.locks import Lock
from server.db.pool import Database
from shared_scoring.verdict import SCORED_OUTCOMES

MAX_ROWS = 2_000
MAX_AGE = timedelta(hours=1)

_CHANNEL = "live_events"
_WAIT_SECONDS = 10

# A game that is taken off Live leaves one of these bodies, under its id's digest, so every stream hears of it in turn.
_HIDDEN, _PURGED = '{"type":"hidden"}', '{"type":"purged"}'
REMOVALS = (_HIDDEN, _PURGED)

# Whether a run is of the game `sent.game_id`, which `sent.player` plays. Anyone can name a run after a game on Live.
_OF_THE_GAME = """
    client_game_id = sent.game_id AND (
        game = 'hosted'
        OR NOT EXISTS (SELECT FROM hosted_games WHERE id = sent.game_id)
            AND (sent.player IS NULL OR sent.player = (SELECT pseudonym FROM submitters WHERE id = submitter_id))
    )
"""
_PLAYER = "(SELECT submitter FROM live_events WHERE game_id = {} AND submitter IS NOT NULL ORDER BY id DESC LIMIT 1)"
# Writers take turns, so ids become visible in order, and a reader who has seen one has missed none before it.
# An event that comes late must not bring back a game that the maintainers have removed.
_ADD = f"""
WITH turn AS MATERIALIZED (SELECT pg_advisory_xact_lock($1), pg_notify($2, ''))
INSERT INTO live_events (game_id, body, seed, outcome, submitter)
SELECT game_id, body, seed, outcome, $8
FROM turn, unnest($3::text[], $4::text[], $6::text[], $7::text[])
    WITH ORDINALITY AS sent (game_id, body, seed, outcome, place)
WHERE game_id NOT IN (
    SELECT game_id
    FROM (SELECT DISTINCT *, $8::text FROM unnest($3::text[], $5::text[])) AS sent (game_id, digest, player)
    WHERE digest IN (SELECT game_id FROM live_events WHERE body = '{_PURGED}')
        OR (SELECT blocked FROM hosted_games JOIN submitters ON submitters.id = submitter_id
            WHERE hosted_games.id = game_id)
        OR (SELECT bool_and(hidden OR blocked) FROM runs JOIN submitters ON submitters.id = submitter_id
            WHERE {_OF_THE_GAME})
)
ORDER BY place
"""
_REMOVE = """
WITH turn AS MATERIALIZED (SELECT pg_advisory_xact_lock($1), pg_notify($2, ''))
INSERT INTO live_events (game_id, body) SELECT $3, $4 FROM turn
"""
_GAMES_OF = f"""
SELECT DISTINCT client_game_id
FROM runs, LATERAL (SELECT client_game_id AS game_id, {_PLAYER.format("client_game_id")} AS player) AS sent
WHERE {_OF_THE_GAME} AND (runs.id = $1 OR submitter_id = $2 AND game_id IN (SELECT game_id FROM live_events))
"""
# Where no key says whose game it is, only its result can say that it has ended, and the run must agree with that.
_RUNS = f"""
SELECT sent.game_id, run.* FROM unnest($1::text[]) AS asked (name),
    LATERAL (SELECT name AS game_id, {_PLAYER.format("name")} AS player) AS sent,
    LATERAL (
        SELECT id, outcome, outcome = ANY($2) AS finished FROM shown_runs
        WHERE {_OF_THE_GAME} AND (
            game = 'hosted' OR sent.player IS NOT NULL
            OR (seed, outcome) IN (SELECT seed, outcome FROM live_events WHERE game_id = sent.game_id)
        )
        ORDER BY finished DESC, number LIMIT 1
    ) AS run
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
    """An event that is ready to store. `body` is its JSON."""

    game_id: str
    body: str
    seed: str | None = None  # with the outcome, of a result alone
    outcome: str | None = None


class StoredEvent(NamedTuple):
    """An event as it was stored. `received_at` is in seconds since the epoch."""

    id: int
    received_at: float
    game_id: str
    body: str


class RunOfGame(Struct, frozen=True, rename="camel"):
    """The run that a game on Live became."""

    game_id: str
    run_id: str
    outcome: str
    finished: bool


def digest(game_id: str) -> str:
    """Hash a game's id, since the id may be the very thing that a purge is to remove."""
    return hashlib.sha256(game_id.encode()).hexdigest()[:24]


async def add(database: Database, events: Sequence[NewEvent], submitter: str | None = None) -> None:
    """Store events and notify every server.

    `submitter` is the pseudonym of whoever plays these games, if that is known.
    """
    games, bodies, seeds, outcomes = ([event[place] for event in events] for place in range(len(NewEvent._fields)))
    digests = [digest(event.game_id) for event in events]
    await database.fetch(_ADD, Lock.LIVE_EVENTS, _CHANNEL, games, bodies, digests, seeds, outcomes, submitter)
    await prune(database)


async def prune(database: Database) -> None:
    """Delete the events that are too old or too many."""
    await database.fetch(_PRUNE, MAX_ROWS, MAX_AGE)


async def runs_of(database: Database, game_ids: Sequence[str]) -> list[RunOfGame]:
    """Find the public runs that these games became."""
    return [RunOfGame(*row) for row in await database.fetch(_RUNS, game_ids, list(SCORED_OUTCOMES))]


async def hide_runs(database: Database, *, run_id: str | None = None, submitter_id: int | None = None) -> None:
    """Take off Live the game of one run, or those of all of a submitter's runs."""
    for (game_id,) in await database.fetch(_GAMES_OF, run_id, submitter_id):
        await purge(database, game_id, for_good=False)


async def purge(database: Database, game_id: str, *, for_good: bool = True) -> int:
    """Delete a game's events, and have every server and open page forget its own copy of them."""
    await database.fetch(_REMOVE, Lock.LIVE_EVENTS, _CHANNEL, digest(game_id), _PURGED if for_good else _HIDDEN)
    return len(await database.fetch("DELETE FROM live_events WHERE game_id = $1 RETURNING id", game_id))


async def after(database: Database, last_id: int, limit: int) -> list[StoredEvent]:
    """Read the recent events whose ids follow `last_id`, oldest first."""
    return [StoredEvent(*row) for row in await database.fetch(_AFTER, last_id, limit, MAX_AGE)]


@asynccontextmanager
async def listening(url: str, wake: Callable[[], None]) -> AsyncIterator[Callable[[], Awaitable[object]]]:
    """Call `wake` when events are added or the connection is lost. Gives a check that raises once it is lost."""
    target = target_of(url)
    connection = await asyncpg.connect(target.url, timeout=target.timeout, command_timeout=_WAIT_SECONDS)
    try:
        connection.add_termination_listener(lambda *_: wake())
        await connection.add_listener(_CHANNEL, lambda *_: wake())
        yield lambda: connection.execute("SELECT 1")
    finally:
        connection.terminate()
