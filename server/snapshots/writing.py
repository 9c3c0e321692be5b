"""Changing a snapshot: the transaction for it, writing its lists and its hash, and taking out a purged run."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from server.db.pool import Database
from server.snapshots import store
from server.snapshots.store import Snapshot
from server.snapshots.streaming import PLACES, zip_of
from shared_scoring.leaderboard.evidence import Check
from shared_scoring.leaderboard.ranking import RANKED_SEEDS, RowKey
from shared_scoring.leaderboard.snapshot import (
    CHECKS,
    LISTS,
    MANIFEST,
    OPEN,
    RUNS,
    TABLES,
    OpenEntry,
    SnapshotCheck,
    SnapshotManifest,
    SnapshotRun,
    transcript_path,
)
from shared_scoring.leaderboard.snapshot_tables import SnapshotTables

T = TypeVar("T")

_WITHDRAWN = "withdrawn"
_NOTE = "UPDATE snapshots SET withdrawn = array_append(withdrawn, $2) WHERE number = $1"


class CheckList:
    """A snapshot's spot checks as they are added. Only their deflated lines hold their positions."""

    def __init__(self) -> None:
        self.lines = store.Deflater()
        self.checks: list[Check] = []

    def add(self, check: SnapshotCheck) -> None:
        self.lines.write(_line(check))
        self.checks.append(check.check)


class RunList:
    """A snapshot's runs as they are added, and the lists that they make."""

    def __init__(self, ranking: int, checks: CheckList, begun: Sequence[OpenEntry]) -> None:
        self._checks, self._begun = checks, begun
        self._lines = store.Deflater()
        self._tables = SnapshotTables(ranking, checks.checks, (entry.key for entry in begun))
        self._rows: set[RowKey] = set()
        self.runs = self.purged = 0

    def add(self, run: SnapshotRun) -> None:
        self._lines.write(_line(run))
        self._tables.add(run)
        self._rows.add(run.cell.row)
        self.runs += 1
        self.purged += run.purged

    def finish(self) -> dict[str, store.DeflatedFile]:
        """Return every list by its path. An open entry of a row without runs is left out: no purge could reach it."""
        return {
            TABLES: store.deflated(msgspec.json.encode(self._tables.tables())),
            OPEN: store.deflated(b"".join(_line(entry) for entry in self._begun if entry.key.row in self._rows)),
            CHECKS: self._checks.lines.finish(),
            RUNS: self._lines.finish(),
        }


def _line(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"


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
    """Put the manifest and the lists of its format before the transcripts, and take the hash of the whole."""
    lists = {path: file for path, file in listed.finish().items() if path in LISTS[manifest.format_version]}
    hashes = {path: file.hash for path, file in lists.items()}
    manifest = replace(manifest, runs=listed.runs, purged=listed.purged, files=hashes)
    text = msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"
    first = {MANIFEST: store.deflated(text)} | lists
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
        bodies = {path: await store.body_of(database, number, path) for path in manifest.files if path != TABLES}
        listed = await asyncio.to_thread(_listed_without, bodies, manifest.ranking, run_id)
        await store.remove_members(database, number, [transcript_path(run_id)])
        await database.fetch(_NOTE, number, run_id)
        await finalize(database, number, replace(manifest, first_sha256=manifest.first_sha256 or sha256), listed)
    return [snapshot.manifest.name for snapshot in held]


def _listed_without(bodies: dict[str, bytes], ranking: int, run_id: str) -> RunList:
    """Make a snapshot's lists anew from their deflated bodies, with this run purged."""

    def lines(path: str, kind: type[T]) -> Iterator[T]:
        return map(msgspec.json.Decoder(kind).decode, store.inflated_lines(bodies.get(path, b"")))

    checks, purge = CheckList(), _Purge(lambda: lines(RUNS, SnapshotRun), run_id)
    for check in lines(CHECKS, SnapshotCheck):
        checks.add(check)
    listed = RunList(ranking, checks, [purge.open_entry(entry) for entry in lines(OPEN, OpenEntry)])
    for run in lines(RUNS, SnapshotRun):
        listed.add(purge.run(run))
    return listed


class _Purge:
    """Takes one run's texts out of a snapshot's lines.

    A model id or a seed may be the very thing that was private, so it goes with the last run that bears it.
    """

    def __init__(self, runs: Callable[[], Iterator[SnapshotRun]], run_id: str) -> None:
        self._run_id = run_id
        self._rows: dict[tuple[str, str], tuple[str, str]] = {}
        self._seeds: dict[str, str] = {}
        for run in filter(self._is_gone, runs()):
            self._rows.setdefault((run.model_id, run.verdict.effort), (f"{_WITHDRAWN}-{run.id}", ""))
            if run.verdict.seed not in RANKED_SEEDS:
                self._seeds.setdefault(run.verdict.seed, f"{_WITHDRAWN}-{run.id}")
        for run in runs():
            if not self._is_gone(run):
                self._rows.pop((run.model_id, run.verdict.effort), None)
                self._seeds.pop(run.verdict.seed, None)

    def _is_gone(self, run: SnapshotRun) -> bool:
        return run.purged or run.id == self._run_id

    def run(self, run: SnapshotRun) -> SnapshotRun:
        if not self._is_gone(run):
            return run
        row, seed = (run.model_id, run.verdict.effort), self._seeds.get(run.verdict.seed, run.verdict.seed)
        model_id, effort = self._rows.get(row, row)
        verdict = replace(run.verdict, run_hash="", model_id=model_id, effort=effort, seed=seed, setup=_WITHDRAWN)
        return replace(
            run, purged=True, transcript=None, verdict=verdict, model=_WITHDRAWN, model_id=model_id, handle=None
        )

    def open_entry(self, entry: OpenEntry) -> OpenEntry:
        row = entry.model_id, entry.effort
        model_id, effort = self._rows.get(row, row)
        return replace(entry, model_id=model_id, effort=effort)
