"""Work on every core, in order, with only a little of it in memory at a time."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import TypeVar

from runner.faults import RunnerFault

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
