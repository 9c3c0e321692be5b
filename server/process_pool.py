"""Worker processes for slow work, which in threads would share the interpreter with the event loop."""

import asyncio
import gc
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

import pebble
import psutil

from shared_scoring.system.processes import exit_with_parent

P = ParamSpec("P")
T = TypeVar("T")

_MOST_PROCESSES = 8
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # a transcript is many objects, all alive until its verdict
_NICENESS = 5  # readers come first when submissions fill every core
_BACKGROUND_NICENESS = 19
_SPAWN = multiprocessing.get_context("spawn")


class WorkerDied(Exception):
    """The process died before it finished its work."""


def default_pool_size(workers: int) -> int:
    """Return how many processes each of the server's workers needs, so that together they fill the cores."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores // workers, _MOST_PROCESSES))


class ProcessPool:
    """Runs functions in up to `count` processes, which start when needed and are replaced if they die.

    With a count of 0 the work is done in a thread instead, which starts at once.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool = self._new_pool()

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Return the work's result. If its process dies, it is done again, once."""
        try:
            return await self.run_once(work, *args, **kwargs)
        except WorkerDied:
            return await self.run_once(work, *args, **kwargs)

    async def run_once(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Return the work's result, or raise WorkerDied."""
        pool = self._pool
        try:
            return await asyncio.wrap_future(pool.submit(work, *args, **kwargs))
        except BrokenExecutor as error:
            if pool is self._pool:
                self._pool = self._new_pool()
                pool.shutdown(wait=False)
            raise WorkerDied from error

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _new_pool(self) -> Executor:
        if not self._count:
            return ThreadPoolExecutor(1, thread_name_prefix="pool")
        return ProcessPoolExecutor(self._count, _SPAWN, _prepare, (False,))


class BackgroundWorker:
    """One process at the lowest priority, for one call at a time. Cancelling the call kills the process.

    Only this uses pebble, whose pool starts every process at once and took more CPU for each submission.
    """

    def __init__(self) -> None:
        self._pool: pebble.ProcessPool | None = None

    async def run_once(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Return the work's result, or raise WorkerDied."""
        if self._pool is None or not self._pool.active:  # The death of an idle process breaks pebble's pool.
            self.close()
            self._pool = pebble.ProcessPool(1, 0, _prepare, (True,), _SPAWN)
        try:
            return await asyncio.wrap_future(self._pool.schedule(work, args, kwargs))
        except (pebble.ProcessExpired, BrokenExecutor) as error:
            raise WorkerDied from error

    def close(self) -> None:
        if self._pool:
            self._pool.stop()  # type: ignore[no-untyped-call]
            self._pool.join()


def _prepare(background: bool) -> None:
    """Lower a new process's priority. It finishes its work through Ctrl-C, and never outlives its server."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent()
    if hasattr(os, "nice"):
        os.nice(_BACKGROUND_NICENESS if background else _NICENESS)
    elif background:
        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS)  # type: ignore[attr-defined]
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
