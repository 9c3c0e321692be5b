"""Verifying a snapshot's transcripts again. This is the slow part of an audit, so it runs on every core."""

import gc
import hashlib
import multiprocessing
import os
import signal
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

import msgspec

from runner.faults import RunnerFault
from shared_scoring.leaderboard.duplicates import MoveFingerprint, fingerprint_of
from shared_scoring.leaderboard.setups import Setup, setup_by_build
from shared_scoring.leaderboard.snapshot import FileHash, SnapshotRun, SnapshotVerdict
from shared_scoring.system.processes import exit_with_parent
from shared_scoring.system.releases import Release
from shared_scoring.text.secrets import HIDDEN
from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript, printable
from shared_scoring.transcript.schema import Transcript
from shared_scoring.verdict import Refusal
from shared_scoring.verify import verify

# What a board leaves in the place of private text.
_MASKS = HIDDEN.encode(), "\N{HORIZONTAL ELLIPSIS}".encode()
_HOME = b"~"

_MOST_JOBS = 8
_BATCH_RUNS = 500
_BATCH_BYTES = 16 * 2**20
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # a transcript is many objects, all alive until its verdict

_Listed = tuple[SnapshotRun, bytes | None]  # with its transcript


class Rejudged(NamedTuple):
    """What this release makes of a published transcript."""

    file: FileHash
    verdict: SnapshotVerdict | str  # or why it has none
    model: str = ""
    handle: str | None = None
    fingerprint: MoveFingerprint | None = None
    redacted: bool = False  # perhaps; two games that differed only in private text then have one hash
    masked: frozenset[str] = frozenset()  # the fields that redaction may have changed; never the score or the track
    setup_by_build: Setup | None = None  # which release 0.6.0 listed for a baseline or an agent too


def rejudge(body: bytes, version: int, releases: Sequence[Release]) -> Rejudged:
    """Verify a published transcript, and score it as the verifier of that version did.

    The board judged it as it was sent, so redaction may explain a difference.
    """
    file = FileHash(sha256=hashlib.sha256(body).hexdigest(), size=len(body))
    try:
        transcript = decode_transcript(body)
    except MalformedTranscript as error:
        return Rejudged(file, f"its transcript is {error}")
    verdict = verify(transcript, releases, version=version)
    if isinstance(verdict, Refusal):
        return Rejudged(file, f"its transcript is refused: {verdict.message}")
    return Rejudged(
        file,
        SnapshotVerdict.of(verdict),
        printable(transcript.model.name).strip() or verdict.model_id,
        printable(transcript.submitter) if transcript.submitter else None,
        fingerprint_of(transcript, verdict.outcome),
        _holds(body, *_MASKS, _HOME),
        frozenset(_masked_fields(transcript)),
        setup_by_build(transcript.model, transcript.code_hash),
    )


def _masked_fields(transcript: Transcript) -> Iterator[str]:
    """Yield the fields that redaction may have changed.

    A board hides a home folder in the names of its rows just as in a transcript, but not a model's own host.
    """
    model = transcript.model
    if _holds(msgspec.json.encode((model, transcript.submitter)), *_MASKS):
        yield from ("model", "handle", "modelId", "effort")
    if _holds(model.base_url_host.encode(), *_MASKS):  # The host decides whether a cost of 0 is known.
        yield "costUsd"
    setup = model.prompt_hash, model.settings, model.asked_settings, transcript.code_hash
    may_be_program = not model.prompt_hash and _holds(model.model_id.encode(), *_MASKS)
    if may_be_program or _holds(msgspec.json.encode(setup), *_MASKS, _HOME):
        yield from ("setupId", "setup")
    if _holds(transcript.config.seed.encode(), *_MASKS, _HOME):  # Such a seed is never a ranked one.
        yield from ("seed", "evidence", "heldBack", "flags", "repeats")


def _holds(text: bytes, *masks: bytes) -> bool:
    return any(mask in text for mask in masks)


def default_jobs() -> int:
    """Return how many transcripts to verify at once: one for each core that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_JOBS)


def rejudge_all(
    runs: Iterable[_Listed], releases: Sequence[Release], jobs: int
) -> Generator[tuple[SnapshotRun, Rejudged | None], None, None]:
    """Yield each run, in order, with what its transcript gives if it has one. One job works in this process."""
    work = partial(rejudge, releases=releases)
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _prepare) if jobs > 1 else None
    try:
        for batch in _batches(runs):
            bodies = [body for _, body in batch if body is not None]
            versions = [run.verdict.verifier_version for run, body in batch if body is not None]
            results = pool.map(work, bodies, versions) if pool else map(work, bodies, versions)
            yield from ((run, None if body is None else next(results)) for run, body in batch)
    except BrokenExecutor:
        raise RunnerFault("a verifying process was killed, perhaps for lack of memory; try --jobs 1") from None
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def _batches(runs: Iterable[_Listed]) -> Iterator[list[_Listed]]:
    batch, size = [], 0
    for run, body in runs:
        batch.append((run, body))
        size += len(body or b"")
        if size > _BATCH_BYTES or len(batch) == _BATCH_RUNS:
            yield batch
            batch, size = [], 0
    yield batch


def _prepare() -> None:
    """Make a worker leave Ctrl-C to its parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    exit_with_parent()
