"""Which snapshots a board has."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from server.db.pool import Database
from shared_scoring.leaderboard.snapshot import SnapshotManifest, transcript_path

_SELECT = "SELECT number, manifest, sha256, size, withdrawn FROM snapshots"


class Snapshot(NamedTuple):
    number: int
    manifest: SnapshotManifest
    sha256: str  # of its zip as it is now
    size: int
    withdrawn: Sequence[str] = ()  # runs' ids


async def every(database: Database) -> list[Snapshot]:
    """Newest first."""
    return await _found(database, "ORDER BY number DESC")


async def named(database: Database, name: str) -> Snapshot | None:
    return next(iter(await _found(database, "WHERE lower(name) = lower($1)", name)), None)


async def holding(database: Database, run_id: str) -> list[Snapshot]:
    where = "WHERE number IN (SELECT snapshot FROM snapshot_members WHERE path = $1) ORDER BY number"
    return await _found(database, where, transcript_path(run_id))


async def latest_name(database: Database) -> str | None:
    found = await database.fetch("SELECT name FROM snapshots ORDER BY number DESC LIMIT 1")
    return str(found[0][0]) if found else None


async def _found(database: Database, clauses: str, *arguments: object) -> list[Snapshot]:
    return [
        Snapshot(number, msgspec.json.decode(manifest, type=SnapshotManifest), *rest)
        for number, manifest, *rest in await database.fetch(f"{_SELECT} {clauses}", *arguments)
    ]
