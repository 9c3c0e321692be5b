"""Making a snapshot: every run that the public can see at one moment, with its transcript as published."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import closing
from typing import NamedTuple

from msgspec.structs import replace

from server.db.pool import Database
from server.errors import BadRequest
from server.process_pool import ProcessPool, default_pool_size
from server.runs import log, releases, transcripts
from server.runs.redaction import redact, redact_json, shown_reason
from server.snapshots import files, writing
from server.snapshots.catalogue import Snapshot
from server.snapshots.writing import ShownRun
from shared_scoring.leaderboard.snapshot import NAME, SnapshotManifest, SnapshotRun, SnapshotVerdict, transcript_path
from shared_scoring.system.releases import Release
from shared_scoring.transcript.codec import MalformedTranscript, parse_transcript
from shared_scoring.verdict import Refusal
from shared_scoring.verify import verify
from shared_scoring.version import ENGINE_VERSION, VERIFIER_VERSION, VERSION

_BATCH_BYTES = 2**19  # of stored transcripts
_BATCH_RUNS = 200
_FEW_RUNS = 100  # which are done before a process could start


class Frozen(NamedTuple):
    snapshot: Snapshot
    outdated: int  # runs that an earlier verifier judged
    altered: list[str]  # the ids of runs whose verdict does not survive redaction


class _PublishedRun(NamedTuple):
    run: SnapshotRun
    file: files.DeflatedFile
    altered: bool


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise BadRequest(
            f"{name[:80]!r} cannot name a snapshot: expected up to 64 ASCII letters, digits, dots, hyphens and "
            "underscores, beginning and ending with a letter or digit"
        )
    if redact(name) != name:
        raise BadRequest(f"{name!r} cannot name a snapshot: it looks like a private address or a key")


async def freeze(
    database: Database, name: str, reason: str, progress: Callable[[int, int], None] = lambda done, total: None
) -> Frozen:
    """All or nothing. Submissions and hosted moves go on meanwhile."""
    check_name(name)
    async with writing.changing(database, at_one_moment=True) as board:
        number, at, total = await writing.begin(board, name)
        builds = await releases.current(board)
        listed, outdated, altered = writing.RunList(), 0, []
        async for batch in _published(board, builds, 0 if total < _FEW_RUNS else default_pool_size(1)):
            members = []
            for run, file, is_altered in batch:
                members.append((listed.runs, transcript_path(run.id), file))
                listed.add(run)
                outdated += run.verdict.verifier_version != VERIFIER_VERSION
                altered += [run.id] if is_altered else []
            await files.add(board, number, members)
            progress(listed.runs, total)
        manifest = SnapshotManifest(
            name=name,
            reason=shown_reason(reason),
            created_at=at,
            version=VERSION,
            verifier_version=VERIFIER_VERSION,
            engine_version=ENGINE_VERSION,
            releases=builds,
            runs=total,
            files={},
        )
        snapshot = await writing.seal(board, number, manifest, listed)
        await log.add(board, "snapshot", name, reason, f"SHA-256 {snapshot.sha256}")
        return Frozen(snapshot, outdated, altered)


async def _published(board: Database, builds: Sequence[Release], processes: int) -> AsyncIterator[list[_PublishedRun]]:
    """In order, with one batch under way for each process."""
    under_way: list[asyncio.Task[list[_PublishedRun]]] = []
    with closing(ProcessPool(processes)) as pool:
        async for batch in _batches(board):
            packed = await writing.packed_transcripts(board, [shown.number for shown in batch])
            under_way.append(asyncio.create_task(pool.run(_publish, [shown.run for shown in batch], packed, builds)))
            if len(under_way) > processes:
                yield await under_way.pop(0)
        for task in under_way:
            yield await task


async def _batches(board: Database) -> AsyncIterator[list[ShownRun]]:
    batch: list[ShownRun] = []
    async for shown in writing.shown_runs(board):
        batch.append(shown)
        if len(batch) == _BATCH_RUNS or sum(one.packed_size for one in batch) >= _BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch


def _publish(runs: list[SnapshotRun], packed: list[bytes], builds: Sequence[Release]) -> list[_PublishedRun]:
    """A run's hash covers its model id, so where redaction hid something the hash is that of what is left."""
    published = []
    for run, stored in zip(runs, packed, strict=True):
        body = transcripts.unpack(stored)
        shown, verdict, altered = redact_json(body), run.verdict, False
        if shown != body and verdict.verifier_version == VERIFIER_VERSION:
            again = _verdict_of(shown, builds)
            verdict = replace(verdict, run_hash=again.run_hash) if again else verdict
            altered = again != verdict
        file = files.deflated(shown)
        published.append(_PublishedRun(replace(run, transcript=file.hash, verdict=verdict), file, altered))
    return published


def _verdict_of(body: bytes, builds: Sequence[Release]) -> SnapshotVerdict | None:
    try:
        verdict = verify(parse_transcript(body), builds)
    except MalformedTranscript:
        return None
    return None if isinstance(verdict, Refusal) else SnapshotVerdict.of(verdict)
