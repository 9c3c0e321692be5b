"""Runs in PostgreSQL. Every query is here."""

import os
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any

import asyncpg
import msgspec

from server.errors import DatabaseAway, StartupError
from server.migrations import migrate
from server.records import Run, Totals, View
from shared_scoring.releases import Release
from shared_scoring.verdict import SCORED_OUTCOMES, Difference, Flag, Track

# The runs that the default board counts; the rest are "left out", and `?all=1` counts them too.
ON_DEFAULT_BOARD = "NOT held_back AND evidence = 'replayed'"

_WAIT_SECONDS = 10
_AWAY = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
)

_FIELDS = Run.__struct_fields__
_COLUMNS = ", ".join(_FIELDS)

# One statement, so one transaction. A copy that races the first waits for it to commit, then adds nothing.
_ADD = f"""
    WITH run AS (
        INSERT INTO runs ({_COLUMNS}) VALUES ({", ".join(f"${place + 2}" for place in range(len(_FIELDS)))})
        ON CONFLICT DO NOTHING RETURNING number
    )
    INSERT INTO transcripts (run, body) SELECT number, $1 FROM run RETURNING run
"""

_TOTALS = f"""
    SELECT model_id, effort, seed, submitter_id::text AS submitter,
        min(number) AS first_number,
        (SELECT model_name FROM runs WHERE runs.number = min(shown.number)) AS first_name,
        count(*) AS attempts,
        count(*) FILTER (WHERE NOT finished) AS incomplete,
        count(*) FILTER (WHERE counted) AS runs,
        count(*) FILTER (WHERE counted AND outcome = 'won') AS won,
        coalesce(sum(score) FILTER (WHERE counted), 0) AS total,
        coalesce(sum(score * score) FILTER (WHERE counted), 0) AS score_squares,
        coalesce(sum(max_ante::float8) FILTER (WHERE counted), 0) AS antes,
        coalesce(sum(max_ante::float8 * max_ante) FILTER (WHERE counted), 0) AS ante_squares,
        max(max_ante) FILTER (WHERE counted) AS max_ante,
        coalesce(sum(final_money::float8) FILTER (WHERE counted), 0) AS money,
        coalesce(sum(actions) FILTER (WHERE counted), 0) AS actions,
        coalesce(sum(illegal_actions) FILTER (WHERE counted), 0) AS illegal_actions,
        coalesce(sum(tokens_out::float8) FILTER (WHERE counted), 0) AS tokens_out,
        count(tokens_out) FILTER (WHERE counted) AS tokens_out_known,
        coalesce(sum(cost_usd) FILTER (WHERE counted), 0) AS cost_usd,
        count(cost_usd) FILTER (WHERE counted) AS cost_usd_known,
        coalesce(sum(duration_ms) FILTER (WHERE counted), 0) AS duration_ms,
        count(duration_ms) FILTER (WHERE counted) AS duration_ms_known
    FROM (
        SELECT *, outcome = ANY($7) AS finished, outcome = ANY($7) AND ($6 OR ({ON_DEFAULT_BOARD})) AS counted
        FROM runs
        WHERE (game, deck, stake, target_ante) = ($1, $2, $3, $4) AND (official OR NOT $5)
    ) AS shown
    GROUP BY model_id, effort, seed, submitter_id
"""

_RETAG = """
    UPDATE runs SET official = NOT official
    WHERE official <> (
        client_score_agrees AND (eval_version, code_hash) IN (SELECT * FROM unnest($1::text[], $2::text[]))
    )
"""


async def prepare_database(url: str) -> None:
    """Connect and migrate, or raise StartupError. The driver's own messages can quote the URL, so few are passed on."""
    try:
        connection = await asyncpg.connect(url, timeout=_WAIT_SECONDS)
    except asyncpg.PostgresError as error:
        raise StartupError(f"the database at DATABASE_URL refused the connection: {error.args[0]}") from None
    except OSError as error:
        raise StartupError(f"cannot reach the database at DATABASE_URL: {_cause(error)}") from None
    except (ValueError, LookupError, OverflowError, asyncpg.InterfaceError, asyncpg.InternalClientError):
        raise StartupError(
            "DATABASE_URL is not valid: expected postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with special characters percent-encoded"
        ) from None
    try:
        await migrate(connection)
    except asyncpg.PostgresError as error:
        raise StartupError(f"cannot set up the database's tables: {error.args[0]}") from None
    finally:
        await connection.close()


def _cause(error: OSError) -> str:
    if isinstance(error, TimeoutError):
        return f"no answer in {_WAIT_SECONDS} s"
    if isinstance(error, socket.gaierror):
        return "its host name is unknown"
    if type(error).__module__ == "ssl":
        return "TLS failed"
    return os.strerror(error.errno) if error.errno else "no PostgreSQL accepted the connection"


@asynccontextmanager
async def open_store(url: str) -> AsyncIterator["Store"]:
    """A store on a database that `prepare_database` has seen."""

    async def keep_session(_: object) -> None:
        """No query changes its session, so the pool's round trip to reset one is spared."""

    pool = await asyncpg.create_pool(url, min_size=1, max_size=10, timeout=_WAIT_SECONDS, reset=keep_session)
    try:
        yield Store(pool)
    finally:
        pool.terminate()


class Store:
    """Every method raises DatabaseAway while PostgreSQL cannot be reached. Texts passed in must hold no NUL."""

    def __init__(self, pool: "asyncpg.Pool[asyncpg.Record]") -> None:
        self._pool = pool

    async def ping(self) -> None:
        await self._fetch("SELECT 1")

    async def add(self, run: Run, packed: bytes) -> str | None:
        """Store a run and its compressed bytes. If it is here already, change nothing and give the id it has."""
        values = msgspec.structs.asdict(run)
        values["flags"] = msgspec.json.encode(run.flags).decode()
        values["difference"] = run.difference and msgspec.json.encode(run.difference).decode()
        if await self._fetch(_ADD, packed, *values.values()):
            return None
        earlier = await self._fetch("SELECT id FROM runs WHERE run_hash = $1", run.run_hash)
        return str(earlier[0]["id"]) if earlier else run.id

    async def find(self, game_id: str) -> Run | None:
        """The run with this id, or else the earliest that its client called so: no later client can shadow it."""
        found = await self._fetch(f"SELECT {_COLUMNS} FROM runs WHERE id = $1", game_id) or await self._fetch(
            f"SELECT {_COLUMNS} FROM runs WHERE client_game_id = $1 ORDER BY number LIMIT 1", game_id
        )
        return _run(found[0]) if found else None

    async def packed_transcript(self, run: Run) -> bytes:
        found = await self._fetch("SELECT body FROM transcripts JOIN runs ON run = number WHERE id = $1", run.id)
        return bytes(found[0]["body"])

    async def runs_of(self, model: str, limit: int, offset: int) -> list[Run]:
        """A model's runs, newest first. `model` is an id, or else a name that runs were sent under."""
        ids = await self._fetch(
            "SELECT model_id FROM runs WHERE model_id = $1 LIMIT 1", model.strip().casefold()
        ) or await self._fetch("SELECT DISTINCT model_id FROM runs WHERE model_name = $1", model)
        found = await self._fetch(
            f"SELECT {_COLUMNS} FROM runs WHERE model_id = ANY($1) ORDER BY ts DESC, number DESC LIMIT $2 OFFSET $3",
            [row["model_id"] for row in ids],
            limit,
            offset,
        )
        return [_run(row) for row in found]

    async def totals(self, view: View) -> list[Totals]:
        """The view's runs, added up for each row, seed and submitter."""
        track = msgspec.structs.astuple(view.track)
        found = await self._fetch(_TOTALS, *track, view.official_only, view.all_runs, sorted(SCORED_OUTCOMES))
        return [Totals(track=view.track, **row) for row in found]

    async def tracks(self) -> list[Track]:
        """The tracks that have runs."""
        found = await self._fetch("SELECT DISTINCT game, deck, stake, target_ante FROM runs")
        return sorted(Track(**row) for row in found)

    async def retag(self, releases: Iterable[Release]) -> None:
        """Make `official` agree with these releases, without opening a transcript."""
        live = [release for release in releases if not release.revoked]
        await self._fetch(_RETAG, [release.version for release in live], [release.hash for release in live])

    async def _fetch(self, query: str, *arguments: object) -> list[asyncpg.Record]:
        try:
            async with self._pool.acquire(timeout=_WAIT_SECONDS) as connection:
                return await connection.fetch(query, *arguments)
        except _AWAY as error:
            raise DatabaseAway("the database is not available; try again shortly") from error


def _run(row: asyncpg.Record) -> Run:
    values: dict[str, Any] = dict(row)
    values["flags"] = msgspec.json.decode(row["flags"], type=tuple[Flag, ...])
    values["difference"] = row["difference"] and msgspec.json.decode(row["difference"], type=Difference)
    return Run(**values)
