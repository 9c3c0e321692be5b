"""Storing and finding single runs."""

from collections.abc import Iterable
from typing import Any

import asyncpg
import msgspec

from server.records import Run
from server.store.database import Database
from shared_scoring.releases import Release
from shared_scoring.verdict import Difference, Flag

_FIELDS = Run.__struct_fields__
COLUMNS = ", ".join(_FIELDS)

# One statement, so one transaction. A copy that races the first waits for it to commit, then adds nothing.
_ADD = f"""
    WITH run AS (
        INSERT INTO runs ({COLUMNS}) VALUES ({", ".join(f"${place + 2}" for place in range(len(_FIELDS)))})
        ON CONFLICT DO NOTHING RETURNING number
    )
    INSERT INTO transcripts (run, body) SELECT number, $1 FROM run RETURNING run
"""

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
    if await database.fetch(_ADD, packed, *values.values()):
        return None
    earlier = await database.fetch("SELECT id FROM runs WHERE run_hash = $1", run.run_hash)
    return str(earlier[0]["id"]) if earlier else run.id


async def find(database: Database, game_id: str) -> Run | None:
    """The run with this id, or else the earliest that its client called so: no later client can shadow it."""
    found = await database.fetch(f"SELECT {COLUMNS} FROM runs WHERE id = $1", game_id) or await database.fetch(
        f"SELECT {COLUMNS} FROM runs WHERE client_game_id = $1 ORDER BY number LIMIT 1", game_id
    )
    return read_run(found[0]) if found else None


async def packed_transcript(database: Database, run: Run) -> bytes:
    found = await database.fetch("SELECT body FROM transcripts JOIN runs ON run = number WHERE id = $1", run.id)
    return bytes(found[0]["body"])


async def runs_of(database: Database, model: str, limit: int, offset: int) -> list[Run]:
    """A model's runs, newest first. `model` is an id, or else a name that runs were sent under."""
    ids = await database.fetch(
        "SELECT model_id FROM runs WHERE model_id = $1 LIMIT 1", model.strip().casefold()
    ) or await database.fetch("SELECT DISTINCT model_id FROM runs WHERE model_name = $1", model)
    found = await database.fetch(
        f"SELECT {COLUMNS} FROM runs WHERE model_id = ANY($1) ORDER BY ts DESC, number DESC LIMIT $2 OFFSET $3",
        [row["model_id"] for row in ids],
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
