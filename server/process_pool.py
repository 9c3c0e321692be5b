"""Worker processes for slow work, which in threads would share the interpreter with the event loop."""

import asyncio
import gc
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, InvalidStateError
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar

import pebble
import psutil

from shared_scoring.system.processes import exit_with_parent

P = ParamSpec("P")
T = TypeVar("T")

_MOST_PROCESSES = 8
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # a transcript is many objects, all alive until its verdict
_NICENESS = 5  # readers come first when submissions fill every core
_BACKGROUND_NICENESS = 19


class WorkerDied(Exception):
    """The process died before it finished its work."""


def default_pool_size(workers: int) -> int:
    """Return how many processes each of the server's workers needs, so that together they fill the cores."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores // workers, _MOST_PROCESSES))


class ProcessPool:
    """Runs functions in `count` processes, which start on first use and are replaced if they die.

    Cancelling a call kills the process that works on it. A `background` pool has the lowest priority.
    With a count of 0 the work is done in a thread instead, which starts at once.
    """

    def __init__(self, count: int, *, background: bool = False) -> None:
        self._count = count
        self._background = background
        self._pool: pebble.ProcessPool | None = None
        self._pending: set[Future[Any]] = set()

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Return the work's result. If its process dies, it is done again, once."""
        try:
            return await self.run_once(work, *args, **kwargs)
        except WorkerDied:
            return await self.run_once(work, *args, **kwargs)

    async def run_once(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Return the work's result, or raise WorkerDied."""
        if not self._count:
            return await asyncio.to_thread(work, *args, **kwargs)
        future = self._working_pool().schedule(work, args, kwargs)
        self._pending.add(future)
        try:
            return await asyncio.wrap_future(future)
        except (pebble.ProcessExpired, BrokenExecutor) as error:
            if self._pool and not self._pool.active:
                self.close()
            raise WorkerDied from error
        finally:
            self._pending.discard(future)

    def close(self) -> None:
        """Kill the processes, and fail the work that is under way or waiting."""
        if self._pool:
            self._pool.stop()  # type: ignore[no-untyped-call]
            self._pool.join()
            self._pool = None
        for future in self._pending:  # pebble leaves what it had not yet handed out waiting for ever.
            with suppress(InvalidStateError):
                future.set_exception(BrokenExecutor())

    def _working_pool(self) -> pebble.ProcessPool:
        if self._pool is None or not self._pool.active:  # The death of an idle process breaks the whole pool.
            self.close()
            context = multiprocessing.get_context("spawn")
            self._pool = pebble.ProcessPool(self._count, 0, _prepare, (self._background,), context)
        return self._pool


def _prepare(background: bool) -> None:
    """Lower a new process's priority, and see that it never outlives its server."""
    exit_with_parent()
    if hasattr(os, "nice"):
        os.nice(_BACKGROUND_NICENESS if background else _NICENESS)
    elif background:
        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS)  # type: ignore[attr-defined]
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
