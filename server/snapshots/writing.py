"""Changing a snapshot: the transaction for it, writing its lists and its hash, and withdrawing a purged run."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager

import msgspec
from msgspec.structs import replace

from server.db.pool import Database
from server.snapshots import store
from server.snapshots.store import Snapshot
from server.snapshots.streaming import PLACES, zip_of
from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from shared_scoring.leaderboard.snapshot import (
    MANIFEST,
    RUNS,
    TABLES,
    SnapshotManifest,
    SnapshotRun,
    track_tables,
    transcript_path,
)
from shared_scoring.leaderboard.table import Table

_WITHDRAWN = "withdrawn"
_NOTE = "UPDATE snapshots SET withdrawn = array_append(withdrawn, $2) WHERE number = $1"
_DECODER = msgspec.json.Decoder(SnapshotRun)


class RunList:
    """A snapshot's runs as they are added, and the tables that they make."""

    def __init__(self) -> None:
        self.lines = store.Deflater()
        self.table = Table()
        self.runs = self.withdrawn = 0

    def add(self, run: SnapshotRun) -> None:
        self.lines.write(msgspec.json.encode(run) + b"\n")
        self.table.add(run.totals(self.runs))
        self.runs += 1
        self.withdrawn += run.withdrawn


@asynccontextmanager
async def changing(database: Database, *, at_one_moment: bool = False) -> AsyncIterator[Database]:
    """Open the transaction for making a snapshot or purging a run, so that neither misses the other."""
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


async def finalize(database: Database, number: int, manifest: SnapshotManifest, listed: RunList) -> Snapshot:
    """Put the manifest, the tables and the list of runs before the transcripts, and take the hash of the whole."""
    tables, runs = store.deflated(msgspec.json.encode(track_tables(listed.table))), listed.lines.finish()
    hashes = {TABLES: tables.hash, RUNS: runs.hash}
    manifest = replace(manifest, runs=listed.runs, withdrawn=listed.withdrawn, files=hashes)
    text = msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"
    first = {MANIFEST: store.deflated(text), TABLES: tables, RUNS: runs}
    await store.remove_members(database, number, first)
    await store.add_members(database, number, [(PLACES[path], path, file) for path, file in first.items()])

    await database.fetch("UPDATE snapshots SET sha256 = '' WHERE number = $1", number)
    digest, size = hashlib.sha256(), 0
    async for piece in zip_of(database, Snapshot(number, manifest, "", 0)):
        digest.update(piece)
        size += len(piece)
    query = "UPDATE snapshots SET manifest = $2, sha256 = $3, size = $4 WHERE number = $1"
    await database.fetch(query, number, text.decode(), digest.hexdigest(), size)
    return Snapshot(number, manifest, digest.hexdigest(), size)


async def withdraw(database: Database, run_id: str) -> list[str]:
    """Take a run's transcript and names out of every snapshot, and return their names. The run's figures stay.

    It is called within `changing`.
    """
    held = await store.holding(database, run_id)
    for number, manifest, sha256, *_ in held:
        listed = await asyncio.to_thread(_listed_without, await store.body_of(database, number, RUNS), run_id)
        await store.remove_members(database, number, [transcript_path(run_id)])
        await database.fetch(_NOTE, number, run_id)
        await finalize(database, number, replace(manifest, first_sha256=manifest.first_sha256 or sha256), listed)
    return [snapshot.manifest.name for snapshot in held]


def _listed_without(body: bytes, run_id: str) -> RunList:
    listed = RunList()
    for run in _without(lambda: map(_DECODER.decode, store.inflated_lines(body)), run_id):
        listed.add(run)
    return listed


def _without(runs: Callable[[], Iterator[SnapshotRun]], run_id: str) -> Iterator[SnapshotRun]:
    """Yield the runs, with this one withdrawn.

    A model id or a seed may be the very thing that was private, so it goes with the last run that bears it.
    """

    def is_gone(run: SnapshotRun) -> bool:
        return run.withdrawn or run.id == run_id

    rows: dict[tuple[str, str], tuple[str, str]] = {}
    seeds: dict[str, str] = {}
    for run in filter(is_gone, runs()):
        rows.setdefault((run.model_id, run.verdict.effort), (f"{_WITHDRAWN}-{run.id}", ""))
        if run.verdict.seed not in RANKED_SEEDS:
            seeds.setdefault(run.verdict.seed, f"{_WITHDRAWN}-{run.id}")
    for run in runs():
        if not is_gone(run):
            rows.pop((run.model_id, run.verdict.effort), None)
            seeds.pop(run.verdict.seed, None)

    for run in runs():
        if not is_gone(run):
            yield run
            continue
        row, seed = (run.model_id, run.verdict.effort), seeds.get(run.verdict.seed, run.verdict.seed)
        model_id, effort = rows.get(row, row)
        verdict = replace(run.verdict, run_hash="", model_id=model_id, effort=effort, seed=seed, setup=_WITHDRAWN)
        yield replace(
            run, withdrawn=True, transcript=None, verdict=verdict, model=_WITHDRAWN, model_id=model_id, handle=None
        )
