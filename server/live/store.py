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
from server.runs.records import ANONYMOUS_ID
from shared_scoring.verdict import SCORED_OUTCOMES

MAX_ROWS = 2_000
MAX_AGE = timedelta(hours=1)

_CHANNEL = "live_events"
_WAIT_SECONDS = 10

# A game that is taken off Live leaves one of these bodies, under its id's digest, so every stream hears of it in turn.
_HIDDEN, _PURGED = '{"type":"hidden"}', '{"type":"purged"}'
REMOVALS = (_HIDDEN, _PURGED)

# The runs of the game `sent.game_id`, which `sent.player` plays. Anyone can name a run after a game on Live.
_OF_THE_GAME = """(
    SELECT number, id, game, outcome, hidden, sender,
        (seed, outcome) IN (SELECT seed, outcome FROM live_events WHERE game_id = sent.game_id) IS TRUE AS agrees
    FROM (
        SELECT number, pseudonym FROM runs JOIN submitters ON submitters.id = submitter_id
        WHERE client_game_id = sent.game_id
        UNION ALL SELECT run, submitter FROM live_duplicates WHERE game_id = sent.game_id
    ) AS named (number, sender) JOIN runs USING (number)
    WHERE game = 'hosted'
        OR NOT EXISTS (SELECT FROM hosted_games WHERE id = sent.game_id) AND coalesce(sent.player = sender, true)
) AS its_runs"""
_PLAYER = "(SELECT submitter FROM live_events WHERE game_id = {} AND submitter IS NOT NULL ORDER BY id DESC LIMIT 1)"
_BLOCKED = "EXISTS (SELECT FROM submitters WHERE pseudonym = {} AND blocked)"
# Whether viewers are kept from what `sent.player` reports of that game. Without a key it is the game of whoever sent
# its run or was dealt it, and until then the anonymous submitter's.
_WITHHELD = f"""(
    {_BLOCKED.format("sent.player")} OR coalesce(
        (SELECT hidden OR {_BLOCKED.format("sender")} FROM {_OF_THE_GAME} ORDER BY agrees DESC, 1 LIMIT 1),
        (
            SELECT blocked OR hidden_with IS NOT NULL FROM hosted_games JOIN submitters ON submitters.id = submitter_id
            WHERE hosted_games.id = sent.game_id
        ),
        sent.player IS NULL AND (SELECT blocked FROM submitters WHERE id = {ANONYMOUS_ID})
    )
)"""
# Writers take turns, so ids become visible in order, and a reader who has seen one has missed none before it.
# It is a statement of its own, so that the next one sees the act that it waited for.
_TURN = "SELECT pg_advisory_xact_lock($1), pg_notify($2, '')"
# An event that comes late must not bring back a game that the maintainers have purged.
_ADD = f"""
WITH games AS MATERIALIZED (
    SELECT game_id, {_WITHHELD} AS withheld
    FROM (SELECT DISTINCT *, $6::text FROM unnest($1::text[], $5::text[])) AS sent (game_id, digest, player)
    WHERE digest NOT IN (SELECT game_id FROM live_events WHERE body = '{_PURGED}')
)
INSERT INTO live_events (game_id, body, seed, outcome, submitter, withheld)
SELECT game_id, body, seed, outcome, $6, withheld
FROM unnest($1::text[], $2::text[], $3::text[], $4::text[])
    WITH ORDINALITY AS events (game_id, body, seed, outcome, place) JOIN games USING (game_id)
ORDER BY place
"""
_REMOVE = "INSERT INTO live_events (game_id, body) SELECT unnest($1::text[]), $2"
_REJUDGE = f"""
WITH judged AS MATERIALIZED (
    SELECT game_id, player, {_WITHHELD} AS withheld
    FROM (SELECT DISTINCT game_id, submitter FROM live_events WHERE body <> ALL($1)) AS sent (game_id, player)
)
UPDATE live_events AS event SET withheld = judged.withheld FROM judged
WHERE event.game_id = judged.game_id AND submitter IS NOT DISTINCT FROM player AND event.withheld <> judged.withheld
RETURNING event.game_id
"""
# A stream reads on from its last id, so it hears an event again only under a new one.
_SEND_AGAIN = """
WITH shown AS (DELETE FROM live_events WHERE game_id = ANY($1) AND NOT withheld RETURNING *)
INSERT INTO live_events (received_at, game_id, body, seed, outcome, submitter)
SELECT received_at, game_id, body, seed, outcome, submitter FROM shown ORDER BY id
"""
_ADD_DUPLICATE = """
INSERT INTO live_duplicates (game_id, submitter, run)
SELECT $1, $2, number FROM runs
WHERE id = $3 AND game <> 'hosted'
    AND (client_game_id, (SELECT pseudonym FROM submitters WHERE id = submitter_id)) <> ($1, $2)
ON CONFLICT DO NOTHING RETURNING 1
"""
_DUPLICATES_OF = f"""
SELECT DISTINCT sent.game_id FROM live_duplicates AS duplicate,
    LATERAL (SELECT duplicate.game_id, {_PLAYER.format("duplicate.game_id")} AS player) AS sent, LATERAL {_OF_THE_GAME}
WHERE its_runs.id = $1 AND its_runs.number = duplicate.run
"""
# Where no key says whose game it is, only its result can say that it has ended, and the run must agree with that.
_RUNS = f"""
SELECT sent.game_id, run.* FROM unnest($1::text[]) AS asked (name),
    LATERAL (SELECT name AS game_id, {_PLAYER.format("name")} AS player) AS sent,
    LATERAL (
        SELECT id, outcome, outcome = ANY($2) AS finished FROM {_OF_THE_GAME}
        WHERE (game = 'hosted' OR sent.player IS NOT NULL OR agrees)
            AND EXISTS (SELECT FROM shown_runs WHERE number = its_runs.number)
        ORDER BY finished DESC, number LIMIT 1
    ) AS run
"""
# Withheld events have room of their own, so a blocked submitter cannot crowd anyone out.
_PRUNE = """
WITH duplicates AS (
    DELETE FROM live_duplicates WHERE (game_id, submitter) IN (
        SELECT game_id, submitter FROM live_duplicates
        WHERE received_at < now() - $2::interval
            OR received_at <= (SELECT received_at FROM live_duplicates ORDER BY 1 DESC OFFSET $1 LIMIT 1)
        FOR UPDATE SKIP LOCKED
    )
)
DELETE FROM live_events WHERE id IN (
    SELECT id FROM live_events
    WHERE received_at < now() - $2::interval OR id <= CASE
        WHEN withheld THEN (SELECT id FROM live_events WHERE withheld ORDER BY id DESC OFFSET $1 LIMIT 1)
        ELSE (SELECT id FROM live_events WHERE NOT withheld ORDER BY id DESC OFFSET $1 LIMIT 1)
    END
    FOR UPDATE SKIP LOCKED
)
"""
_AFTER = """
SELECT id, extract(epoch FROM received_at)::float8, game_id, body FROM live_events
WHERE id > $1 AND NOT withheld AND received_at >= now() - $3::interval ORDER BY id LIMIT $2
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
    async with database.transaction() as transaction:
        await _take_turn(transaction)
        await transaction.fetch(_ADD, games, bodies, seeds, outcomes, digests, submitter)
    await prune(database)


async def prune(database: Database) -> None:
    """Delete the events that are too old or too many."""
    await database.fetch(_PRUNE, MAX_ROWS, MAX_AGE)


async def runs_of(database: Database, game_ids: Sequence[str]) -> list[RunOfGame]:
    """Find the public runs that these games became."""
    return [RunOfGame(*row) for row in await database.fetch(_RUNS, game_ids, list(SCORED_OUTCOMES))]


async def add_duplicate(database: Database, game_id: str, submitter: str, run_id: str) -> None:
    """Note that a submitter's game is a run that the board already had. Its events may be yet to come."""
    if await database.fetch(_ADD_DUPLICATE, game_id, submitter, run_id):
        await prune(database)


async def duplicates_of(database: Database, run_id: str) -> list[str]:
    """List the games on Live that became this run without giving it their id."""
    return [row[0] for row in await database.fetch(_DUPLICATES_OF, run_id)]


async def moderate(transaction: Database) -> None:
    """Take off Live the games that are now hidden or blocked, and bring back those that no longer are.

    Every server and open page forgets each game that changes, and then hears what is left of it.
    """
    await _take_turn(transaction)
    if games := list({row[0] for row in await transaction.fetch(_REJUDGE, REMOVALS)}):
        await transaction.fetch(_REMOVE, [digest(game) for game in games], _HIDDEN)
        await transaction.fetch(_SEND_AGAIN, games)


async def purge(transaction: Database, *game_ids: str) -> int:
    """Delete these games' events, and have every server and open page forget its own copy of them."""
    await _take_turn(transaction)
    await transaction.fetch(_REMOVE, [digest(game) for game in game_ids], _PURGED)
    return len(await transaction.fetch("DELETE FROM live_events WHERE game_id = ANY($1) RETURNING id", game_ids))


async def _take_turn(transaction: Database) -> None:
    await transaction.fetch(_TURN, Lock.LIVE_EVENTS, _CHANNEL)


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
