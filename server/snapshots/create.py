"""Making a snapshot: every run that the public can see at one moment, with its transcript as published."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import closing
from datetime import datetime
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from server.db.pool import Database
from server.errors import BadRequest
from server.leaderboard.evidence import open_entries
from server.process_pool import ProcessPool, default_pool_size
from server.runs import log, releases, transcripts
from server.runs.redaction import redact, redact_json, shown_reason
from server.snapshots import store, writing
from server.snapshots.store import Snapshot
from shared_scoring.leaderboard.snapshot import (
    NAME,
    RANKING,
    OpenEntry,
    SnapshotCheck,
    SnapshotManifest,
    SnapshotRun,
    SnapshotVerdict,
    transcript_path,
)
from shared_scoring.spot_check import CheckResult, SpotCheck
from shared_scoring.system.releases import Release
from shared_scoring.transcript.codec import MalformedTranscript, parse_transcript
from shared_scoring.verdict import Flag, Refusal, Track
from shared_scoring.verify import verify
from shared_scoring.version import ENGINE_VERSION, VERIFIER_VERSION, VERSION

_BATCH_BYTES = 2**19  # of stored transcripts
_BATCH_RUNS = 200
_FEW_RUNS = 100  # which are done before a process could start
_PAGE = 200

_SHOWN = """
    SELECT number, id, model_name, handle, model_id, submitter, trusted, vouched, repeats, waiting, withdrawn, led,
        date_part('epoch', coalesce(counts_since, received_at)) AS since,
        verifier_version, run_hash, game, deck, stake, target_ante, seed, own_model_id, effort, setup, setup_label,
        score, outcome, evidence, held_back, official, flags, cost_usd,
        (SELECT octet_length(body) FROM transcripts WHERE run = number) AS compressed_size
    FROM shown_runs WHERE number > $1 ORDER BY number LIMIT $2
"""
_NEXT_CHECK = """
    SELECT number, id, checked_at, checker, report, document FROM standing_spot_checks AS checks
    WHERE number > $1 AND EXISTS (SELECT FROM shown_runs WHERE shown_runs.id = ANY(games)) ORDER BY number LIMIT 1
"""


class _ShownRun(NamedTuple):
    number: int
    compressed_size: int  # of its stored transcript
    run: SnapshotRun  # without its transcript's hash


class Created(NamedTuple):
    """A new snapshot, and what an audit of it may object to."""

    snapshot: Snapshot
    outdated: int  # runs that an earlier verifier judged
    altered: list[str]  # the ids of runs whose verdict does not survive redaction


class _PublishedRun(NamedTuple):
    run: SnapshotRun
    file: store.DeflatedFile
    altered: bool


def check_name(name: str) -> None:
    """Raise `BadRequest` unless a snapshot may have this name."""
    if not NAME.fullmatch(name):
        raise BadRequest(
            f"{name[:80]!r} cannot name a snapshot: expected up to 64 ASCII letters, digits, dots, hyphens and "
            "underscores, beginning and ending with a letter or digit"
        )
    if redact(name) != name:
        raise BadRequest(f"{name!r} cannot name a snapshot: it looks like a private address or a key")


async def create_snapshot(
    database: Database, name: str, reason: str, progress: Callable[[int, int], None] = lambda done, total: None
) -> Created:
    """Make a snapshot, whole or not at all. Submissions and hosted moves go on meanwhile."""
    check_name(name)
    async with writing.changing(database, at_one_moment=True) as board:
        number, at, total = await _begin(board, name)
        builds = await releases.current(board)
        begun = [OpenEntry.of(key) for key in sorted(set(await open_entries(board)))]
        listed, outdated, altered = writing.RunList(RANKING, await _checks(board), begun), 0, []
        async for batch in _published(board, builds, 0 if total < _FEW_RUNS else default_pool_size(1)):
            members = []
            for run, file, is_altered in batch:
                members.append((listed.runs, transcript_path(run.id), file))
                listed.add(run)
                outdated += run.verdict.verifier_version != VERIFIER_VERSION
                altered += [run.id] if is_altered else []
            await store.add_members(board, number, members)
            progress(listed.runs, total)
        manifest = SnapshotManifest(
            ranking=RANKING,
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
        snapshot = await writing.finalize(board, number, manifest, listed)
        await log.add(board, "snapshot", name, reason, f"SHA-256 {snapshot.sha256}")
        return Created(snapshot, outdated, altered)


async def _begin(database: Database, name: str) -> tuple[int, datetime, int]:
    """Reserve the name, and return the snapshot's number, its moment, and how many runs the public can see."""
    if taken := await store.named(database, name):
        made = f"{taken.manifest.name!r} was made on {taken.manifest.created_at:%Y-%m-%d}"
        raise BadRequest(f"a snapshot named {made}, and a name is never used twice")
    query = """
        INSERT INTO snapshots (name, manifest, sha256, size) VALUES ($1, '', '', 0)
        RETURNING number, date_trunc('second', statement_timestamp()), (SELECT count(*) FROM shown_runs)
    """
    number, at, runs = (await database.fetch(query, name))[0]
    return number, at, runs


async def _checks(database: Database) -> writing.CheckList:
    """List the spot checks that stand and cover a public run, reading one at a time."""
    listed, after = writing.CheckList(), 0
    while found := await database.fetch(_NEXT_CHECK, after):
        after, check_id, at, checker, stored_report, stored_document = found[0]
        report = replace(msgspec.json.decode(stored_report, type=CheckResult), differing_moves=())
        document = msgspec.json.decode(transcripts.decompress(stored_document), type=SpotCheck)
        listed.add(SnapshotCheck(id=check_id, checked_at=at, checker=checker, report=report, document=document))
    return listed


async def _shown_runs(database: Database) -> AsyncIterator[_ShownRun]:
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
                **{name: row[name] for name in ("repeats", "waiting", "withdrawn", "led", "since")},
            )
            yield _ShownRun(row["number"], row["compressed_size"], run)


async def _compressed_transcripts(database: Database, numbers: Sequence[int]) -> list[bytes]:
    query = "SELECT body FROM transcripts WHERE run = ANY($1) ORDER BY run"
    return [bytes(row[0]) for row in await database.fetch(query, numbers)]


async def _published(board: Database, builds: Sequence[Release], processes: int) -> AsyncIterator[list[_PublishedRun]]:
    """Yield the runs as they are published, in order, with one batch under way for each process."""
    under_way: list[asyncio.Task[list[_PublishedRun]]] = []
    with closing(ProcessPool(processes)) as pool:
        async for batch in _batches(board):
            stored = await _compressed_transcripts(board, [shown.number for shown in batch])
            under_way.append(asyncio.create_task(pool.run(_publish, [shown.run for shown in batch], stored, builds)))
            if len(under_way) > processes:
                yield await under_way.pop(0)
        for task in under_way:
            yield await task


async def _batches(board: Database) -> AsyncIterator[list[_ShownRun]]:
    batch: list[_ShownRun] = []
    async for shown in _shown_runs(board):
        batch.append(shown)
        if len(batch) == _BATCH_RUNS or sum(one.compressed_size for one in batch) >= _BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch


def _publish(runs: list[SnapshotRun], compressed: list[bytes], builds: Sequence[Release]) -> list[_PublishedRun]:
    """Redact and deflate transcripts. Where redaction hid something, the run's hash is that of what is left."""
    published = []
    for run, stored in zip(runs, compressed, strict=True):
        body = transcripts.decompress(stored)
        shown, verdict, altered = redact_json(body), run.verdict, False
        if shown != body and verdict.verifier_version == VERIFIER_VERSION:
            again = _verdict_of(shown, builds)
            verdict = replace(verdict, run_hash=again.run_hash) if again else verdict
            altered = again != verdict
        file = store.deflated(shown)
        published.append(_PublishedRun(replace(run, transcript=file.hash, verdict=verdict), file, altered))
    return published


def _verdict_of(body: bytes, builds: Sequence[Release]) -> SnapshotVerdict | None:
    try:
        verdict = verify(parse_transcript(body), builds)
    except MalformedTranscript:
        return None
    return None if isinstance(verdict, Refusal) else SnapshotVerdict.of(verdict)
