"""Verifying one published transcript. This is the slow part of an audit, so workers do it."""

import gc
import hashlib
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import NamedTuple, TypeVar

import msgspec

from runner.faults import RunnerFault
from shared_scoring.leaderboard.duplicates import MoveFingerprint, fingerprint_of
from shared_scoring.leaderboard.snapshot import FileHash, SnapshotVerdict
from shared_scoring.system.releases import Release
from shared_scoring.text.secrets import HIDDEN
from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript, printable
from shared_scoring.transcript.schema import Transcript
from shared_scoring.verdict import Refusal
from shared_scoring.verify import verify

# What a board leaves in the place of private text.
_MASKS = HIDDEN.encode(), "\N{HORIZONTAL ELLIPSIS}".encode()
_HOME = b"~"


class Rejudged(NamedTuple):
    file: FileHash
    verdict: SnapshotVerdict | str  # or why it has none
    model: str = ""
    handle: str | None = None
    trail: MoveFingerprint | None = None
    redacted: bool = False  # perhaps; two games that differed only in private text then have one hash
    masked: frozenset[str] = frozenset()  # the fields that redaction may have changed; never the score or the track


def rejudge(body: bytes, releases: Sequence[Release]) -> Rejudged:
    """The board judged the transcript as it was sent, and published it redacted."""
    file = FileHash(sha256=hashlib.sha256(body).hexdigest(), size=len(body))
    try:
        transcript = decode_transcript(body)
    except MalformedTranscript as error:
        return Rejudged(file, f"its transcript is {error}")
    verdict = verify(transcript, releases)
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
    )


def _masked_fields(transcript: Transcript) -> Iterator[str]:
    """A board hides a home folder in the names of its rows just as in a transcript, but not a model's own host."""
    model = transcript.model
    if _holds(msgspec.json.encode((model, transcript.submitter)), *_MASKS):
        yield from ("model", "handle", "modelId", "effort")
    setup = model.prompt_hash, model.settings, model.asked_settings, transcript.code_hash
    if _holds(msgspec.json.encode(setup), *_MASKS, _HOME):
        yield from ("setupId", "setup")
    if _holds(transcript.config.seed.encode(), *_MASKS, _HOME):  # Such a seed is never a ranked one.
        yield from ("seed", "evidence", "heldBack", "flags", "repeats")


def _holds(text: bytes, *masks: bytes) -> bool:
    return any(mask in text for mask in masks)


# MERGED
# Work on every core, in order, with only a little of it in memory at a time.

Label = TypeVar("Label")
Result = TypeVar("Result")

_MOST_JOBS = 8
_QUEUED_FOR_EACH = 8
_QUEUED_BYTES = 64 * 2**20
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # a transcript is many objects, all alive until its verdict


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_JOBS)


def in_parallel(
    work: Callable[[bytes], Result], bodies: Iterable[tuple[Label, bytes | None]], jobs: int
) -> Generator[tuple[Label, Result | None], None, None]:
    """A label without a body keeps its place, and has no result. One job works in this process."""
    if jobs == 1:
        yield from ((label, None if body is None else work(body)) for label, body in bodies)
        return
    queue: deque[tuple[Label, int, Future[Result] | None]] = deque()
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), initializer=_prepare)
    try:
        for label, body in bodies:
            queue.append((label, 0, None) if body is None else (label, len(body), pool.submit(work, body)))
            while len(queue) > jobs * _QUEUED_FOR_EACH or sum(size for _, size, _ in queue) > _QUEUED_BYTES:
                first, _, future = queue.popleft()
                yield first, future.result() if future else None
        yield from ((label, future.result() if future else None) for label, _, future in queue)
    except BrokenExecutor:
        raise RunnerFault("a verifying process was killed, perhaps for lack of memory; try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare() -> None:
    """A worker leaves Ctrl-C to its parent, and never outlives it."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    threading.Thread(target=follow, daemon=True).start()
