"""The processes that verify transcripts. In threads they would share the interpreter with the event loop."""

import asyncio
import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from typing import ParamSpec, TypeVar

from shared_scoring.system.processes import exit_with_parent

P = ParamSpec("P")
T = TypeVar("T")

_MOST = 8
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # a transcript is many objects, all alive until its verdict
_PIPE_BYTES = 2**20
_NICENESS = 5  # readers come first when submissions fill every core


def default_pool_size(workers: int) -> int:
    """For each worker, so that together they fill the cores."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores // workers, _MOST))


class ProcessPool:
    """With a count of 0 the work is done in a thread instead, which starts at once."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool = self._new_pool()

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """If a judge is killed, the work that was under way is done again, once."""
        pool = self._pool
        try:
            return await asyncio.wrap_future(pool.submit(work, *args, **kwargs))
        except BrokenExecutor:
            if pool is self._pool:
                self._pool = self._new_pool()
                pool.shutdown(wait=False)
            return await asyncio.wrap_future(self._pool.submit(work, *args, **kwargs))

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _new_pool(self) -> Executor:
        if not self._count:
            return ThreadPoolExecutor(1, thread_name_prefix="judge")
        pool = ProcessPoolExecutor(self._count, multiprocessing.get_context("spawn"), initializer=_prepare)
        _widen_pipe(pool)
        return pool


def _widen_pipe(pool: ProcessPoolExecutor) -> None:
    """A usual game then reaches its judge in one write, not in seven that each wait for the other side."""
    if sys.platform == "linux":
        import fcntl

        with suppress(PermissionError):  # The system allows less, which is only slower.
            fcntl.fcntl(pool._call_queue._writer, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)  # type: ignore[attr-defined]


def _prepare() -> None:
    """A judge finishes its work through Ctrl-C, and never outlives its server."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    exit_with_parent()
