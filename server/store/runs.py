"""Storing and finding single runs."""

from collections.abc import Iterable
from typing import Any

import asyncpg
import msgspec

from server.records import Run
from server.store.database import Database
from shared_scoring.releases import Release
from shared_scoring.verdict import Difference, Flag

COLUMNS = ", ".join(Run.__struct_fields__)
_FIELDS = [name for name in Run.__struct_fields__ if name not in ("submitter", "trusted", "vouched", "repeats")]

# One statement, so one transaction. A copy that races the first waits for it to commit, then adds nothing.
_ADD = f"""
    WITH run AS (
        INSERT INTO runs ({", ".join(_FIELDS)}) VALUES ({", ".join(f"${place + 2}" for place in range(len(_FIELDS)))})
        ON CONFLICT DO NOTHING RETURNING number
    )
    INSERT INTO transcripts (run, body) SELECT number, $1 FROM run RETURNING run
"""

_BY_ID = """
    SELECT model_id FROM shown_runs
    WHERE model_id = coalesce((SELECT model_id FROM model_aliases WHERE alias = $1), $1) LIMIT 1
"""
_BY_NAME = "SELECT model_id FROM shown_runs WHERE model_name = $1 GROUP BY 1 ORDER BY min(number)"

_RETAG = """
    UPDATE runs SET official = NOT official
    WHERE official <> (
        client_score_agrees AND (eval_version, code_hash) IN (SELECT * FROM unnest($1::text[], $2::text[]))
    )
"""


async def add(database: Database, run: Run, packed: bytes) -> str | None:
    """Store a run and its compressed bytes. If it is here already, change nothing and give the id it has."""
    values = msgspec.structs.asdict(run)
    values["flags"] = msgspec.json.encode(run.flags).decode()
    values["difference"] = run.difference and msgspec.json.encode(run.difference).decode()
    if await database.fetch(_ADD, packed, *(values[name] for name in _FIELDS)):
        return None
    earlier = await database.fetch("SELECT id FROM runs WHERE run_hash = $1", run.run_hash)
    return str(earlier[0]["id"]) if earlier else run.id


async def find(database: Database, game_id: str) -> Run | None:
    """The run with this id, or else the earliest that its client called so: no later client can shadow it."""
    found = await database.fetch(f"SELECT {COLUMNS} FROM shown_runs WHERE id = $1", game_id) or await database.fetch(
        f"SELECT {COLUMNS} FROM shown_runs WHERE client_game_id = $1 ORDER BY number LIMIT 1", game_id
    )
    return read_run(found[0]) if found else None


async def packed_transcript(database: Database, run: Run) -> bytes:
    found = await database.fetch("SELECT body FROM transcripts JOIN runs ON run = number WHERE id = $1", run.id)
    return bytes(found[0]["body"])


async def model_ids(database: Database, model: str) -> list[str]:
    """`model` is an id, one that has been merged into another, or else a name that runs were sent under."""
    found = await database.fetch(_BY_ID, model.strip().casefold()) or await database.fetch(_BY_NAME, model.strip())
    return [row["model_id"] for row in found]


async def runs_of(database: Database, model: str, limit: int, offset: int) -> list[Run]:
    """A model's runs, newest first."""
    found = await database.fetch(
        f"SELECT {COLUMNS} FROM shown_runs WHERE model_id = ANY($1) ORDER BY ts DESC, number DESC LIMIT $2 OFFSET $3",
        await model_ids(database, model),
        limit,
        offset,
    )
    return [read_run(row) for row in found]


async def retag(database: Database, releases: Iterable[Release]) -> None:
    """Make `official` agree with these releases, without opening a transcript."""
    live = [release for release in releases if not release.revoked]
    await database.fetch(_RETAG, [release.version for release in live], [release.hash for release in live])


def read_run(row: asyncpg.Record) -> Run:
    values: dict[str, Any] = dict(row)
    values["flags"] = msgspec.json.decode(row["flags"], type=tuple[Flag, ...])
    values["difference"] = row["difference"] and msgspec.json.decode(row["difference"], type=Difference)
    return Run(**values)
