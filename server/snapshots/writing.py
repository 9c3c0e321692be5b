"""Reading the board at one moment, and writing a snapshot of it."""

import hashlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from server.db.pool import Database
from server.errors import BadRequest
from server.snapshots import catalogue, files
from server.snapshots.catalogue import Snapshot
from server.snapshots.streaming import PLACES, zip_of
from shared_scoring.leaderboard.snapshot import (
    MANIFEST,
    RUNS,
    TABLES,
    SnapshotManifest,
    SnapshotRun,
    SnapshotVerdict,
    track_tables,
)
from shared_scoring.leaderboard.table import Table
from shared_scoring.verdict import Flag, Track

_PAGE = 200

_SHOWN = """
    SELECT number, id, model_name, handle, model_id, submitter, trusted, vouched, repeats, waiting,
        date_part('epoch', coalesce(counts_since, received_at)) AS since,
        verifier_version, run_hash, game, deck, stake, target_ante, seed, own_model_id, effort, setup, setup_label,
        score, outcome, evidence, held_back, official, flags, cost_usd,
        (SELECT octet_length(body) FROM transcripts WHERE run = number) AS packed_size
    FROM shown_runs WHERE number > $1 ORDER BY number LIMIT $2
"""


class ShownRun(NamedTuple):
    number: int
    packed_size: int  # of its stored transcript
    run: SnapshotRun  # without its transcript's hash


class RunList:
    """A snapshot's runs as they are added, and the tables that they make."""

    def __init__(self) -> None:
        self.lines = files.Deflater()
        self.table = Table()
        self.runs = self.withdrawn = 0

    def add(self, run: SnapshotRun) -> None:
        self.lines.write(msgspec.json.encode(run) + b"\n")
        self.table.add(run.totals(self.runs))
        self.runs += 1
        self.withdrawn += run.withdrawn


@asynccontextmanager
async def changing(database: Database, *, at_one_moment: bool = False) -> AsyncIterator[Database]:
    """The transaction for making a snapshot or purging a run, so that neither misses the other. Nothing else waits."""
    async with database.transaction() as transaction:
        if at_one_moment:
            await transaction.fetch("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        await transaction.fetch("SET LOCAL idle_in_transaction_session_timeout = 0")
        await transaction.fetch("SET LOCAL statement_timeout = 0")
        # A plan made while a table was empty would be kept as it fills, and read all of it for every row.
        await transaction.fetch("SET LOCAL enable_seqscan = off")
        await transaction.fetch("SET LOCAL jit = off")
        await transaction.fetch("LOCK TABLE snapshots IN EXCLUSIVE MODE")  # The moment is that of the next query.
        yield transaction


async def begin(database: Database, name: str) -> tuple[int, datetime, int]:
    """The new snapshot's number, its moment, and how many runs the public can see."""
    if taken := await catalogue.named(database, name):
        made = f"{taken.manifest.name!r} was made on {taken.manifest.created_at:%Y-%m-%d}"
        raise BadRequest(f"a snapshot named {made}, and a name is never used twice")
    query = """
        INSERT INTO snapshots (name, manifest, sha256, size) VALUES ($1, '', '', 0)
        RETURNING number, date_trunc('second', statement_timestamp()), (SELECT count(*) FROM shown_runs)
    """
    number, at, runs = (await database.fetch(query, name))[0]
    return number, at, runs


async def shown_runs(database: Database) -> AsyncIterator[ShownRun]:
    after = 0
    while rows := await database.fetch(_SHOWN, after, _PAGE):
        after = rows[-1]["number"]
        for row in rows:
            verdict = SnapshotVerdict(
                track=Track(row["game"], row["deck"], row["stake"], row["target_ante"]),
                model_id=row["own_model_id"],
                setup_id=row["setup"],
                setup=row["setup_label"],
                flags=tuple(sorted(flag.code for flag in msgspec.json.decode(row["flags"], type=list[Flag]))),
                **{name: row[name] for name in ("verifier_version", "run_hash", "seed", "effort", "score", "outcome")},
                **{name: row[name] for name in ("evidence", "held_back", "official", "cost_usd")},
            )
            run = SnapshotRun(
                transcript=None,
                verdict=verdict,
                model=row["model_name"],
                **{name: row[name] for name in ("id", "handle", "model_id", "submitter", "trusted", "vouched")},
                **{name: row[name] for name in ("repeats", "waiting", "since")},
            )
            yield ShownRun(row["number"], row["packed_size"], run)


async def packed_transcripts(database: Database, numbers: Sequence[int]) -> list[bytes]:
    query = "SELECT body FROM transcripts WHERE run = ANY($1) ORDER BY run"
    return [bytes(row[0]) for row in await database.fetch(query, numbers)]


async def seal(database: Database, number: int, manifest: SnapshotManifest, listed: RunList) -> Snapshot:
    """Puts the manifest, the tables and the list of runs before the transcripts, and takes the hash of the whole."""
    tables, runs = files.deflated(msgspec.json.encode(track_tables(listed.table))), listed.lines.finish()
    hashes = {TABLES: tables.hash, RUNS: runs.hash}
    manifest = replace(manifest, runs=listed.runs, withdrawn=listed.withdrawn, files=hashes)
    text = msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"
    first = {MANIFEST: files.deflated(text), TABLES: tables, RUNS: runs}
    await files.remove(database, number, first)
    await files.add(database, number, [(PLACES[path], path, file) for path, file in first.items()])

    await database.fetch("UPDATE snapshots SET sha256 = '' WHERE number = $1", number)
    digest, size = hashlib.sha256(), 0
    async for piece in zip_of(database, Snapshot(number, manifest, "", 0)):
        digest.update(piece)
        size += len(piece)
    query = "UPDATE snapshots SET manifest = $2, sha256 = $3, size = $4 WHERE number = $1"
    await database.fetch(query, number, text.decode(), digest.hexdigest(), size)
    return Snapshot(number, manifest, digest.hexdigest(), size)
