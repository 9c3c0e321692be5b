"""Reading runs to judge again, and writing the new verdicts."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from server.db.locks import Lock
from server.db.pool import Database
from server.errors import BadRequest
from server.runs.records import StoredRun
from server.runs.store import FINGERPRINT_COLUMNS, columns_of, fingerprint_columns
from shared_scoring.leaderboard.duplicates import MoveFingerprint

# The columns that a verdict decides, by their field of `StoredRun`. Triggers keep `model_id` and `official` in line.
_KEPT = ("id", "submitter", "trusted", "vouched", "repeats", "waiting", "withdrawn", "official")
_DERIVED = {name: name for name in StoredRun.__struct_fields__ if name not in _KEPT} | {"model_id": "own_model_id"}
_CHOSEN = "number > $1 AND verifier_version <= $2 AND ($3 OR verifier_version < $2 OR set_aside IS NOT NULL)"

Values = dict[str, Any]


class Pass(NamedTuple):
    """One sweep through the runs, in the order of their arrival."""

    after: int
    version: int
    everything: bool


class Holder(NamedTuple):
    """The run that has a given hash."""

    number: int
    id: str
    set_aside: str | None


def values_of(run: StoredRun, fingerprint: MoveFingerprint | None) -> Values:
    """Return the columns that an accepted run's verdict decides."""
    values = {_DERIVED[name]: value for name, value in columns_of(run).items() if name in _DERIVED}
    return values | {"set_aside": None, "same_game_as": None} | fingerprint_columns(fingerprint)


@asynccontextmanager
async def alone(database: Database) -> AsyncIterator[None]:
    """Keep other passes out, or raise BadRequest. The lock goes with the connection, so a kill releases it."""
    async with database.transaction() as transaction:
        if not (await transaction.fetch("SELECT pg_try_advisory_xact_lock($1)", Lock.REVERIFY))[0][0]:
            raise BadRequest("another `server reverify` is at work on this board")
        yield


async def unfinished(database: Database) -> Pass | None:
    """Return the place at which an interrupted pass stopped."""
    found = await database.fetch("SELECT after, version, everything FROM reverification")
    return Pass(*found[0]) if found else None


async def remember(database: Database, place: Pass | None) -> None:
    """Save the place that a pass has reached, or with None that it has ended."""
    await database.fetch("DELETE FROM reverification")
    if place:
        await database.fetch("INSERT INTO reverification (after, version, everything) VALUES ($1, $2, $3)", *place)


async def count(database: Database, place: Pass) -> tuple[int, int]:
    """Count the runs that are left to judge, and those that a newer verifier has judged."""
    query = f"SELECT count(*) FILTER (WHERE {_CHOSEN}), count(*) FILTER (WHERE verifier_version > $2) FROM runs"
    left, newer = (await database.fetch(query, *place))[0]
    return left, newer


async def following(database: Database, place: Pass, limit: int) -> list[int]:
    """Return the numbers of the next runs to judge."""
    query = f"SELECT number FROM runs WHERE {_CHOSEN} ORDER BY number LIMIT $4"
    return [row[0] for row in await database.fetch(query, *place, limit)]


async def stored(database: Database, number: int) -> Values | None:
    """Return the columns of a run that a pass may read or change, or None if it has been purged."""
    columns = ", ".join(["id", "submitter_id", "set_aside", "same_game_as", *FINGERPRINT_COLUMNS, *_DERIVED.values()])
    found = await database.fetch(f"SELECT {columns} FROM runs WHERE number = $1", number)
    return dict(found[0]) if found else None


async def holder(database: Database, run_hash: str, submitter_id: int) -> Holder | None:
    """Find the submitter's run with this hash."""
    query = "SELECT number, id, set_aside FROM runs WHERE run_hash = $1 AND submitter_id = $2"
    found = await database.fetch(query, run_hash, submitter_id)
    return Holder(*found[0]) if found else None


async def write(database: Database, number: int, values: Values) -> None:
    """Set columns of a run."""
    changes = ", ".join(f"{column} = ${place}" for place, column in enumerate(values, 2))
    await database.fetch(f"UPDATE runs SET {changes} WHERE number = $1", number, *values.values())
