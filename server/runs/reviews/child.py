"""A process that works at a low priority. Unlike a pool's, it can be killed in mid-work, and is never waited for."""

import asyncio
import multiprocessing
import os
import pickle
import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Generic, TypeVar

import psutil

from shared_scoring.system.processes import exit_with_parent

T = TypeVar("T")

MOST_CPU_SECONDS = 120  # for one piece of work, after which the process dies

_NICENESS = 10  # below the judges


class ChildDied(Exception):
    pass


class Child(Generic[T]):
    """It starts on first use, and takes one piece of work at a time. An `idle` one gets only the time left over."""

    def __init__(self, work: Callable[[bytes], T], *, idle: bool) -> None:
        self._work = work
        self._idle = idle
        self._started: tuple[BaseProcess, Connection, ThreadPoolExecutor] | None = None

    async def run(self, given: bytes) -> T:
        _, pipe, thread = self._started = self._started or self._start()

        def exchange() -> T:
            pipe.send_bytes(given)
            result: T = pipe.recv()
            return result

        try:
            return await asyncio.wrap_future(thread.submit(exchange))
        except asyncio.CancelledError:
            self.close()
            raise
        except (EOFError, OSError) as error:
            self.close()
            raise ChildDied from error

    def close(self) -> None:
        if self._started:
            (process, pipe, thread), self._started = self._started, None
            process.kill()
            thread.submit(pipe.close)
            thread.shutdown(wait=False)

    def _start(self) -> tuple[BaseProcess, Connection, ThreadPoolExecutor]:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        with theirs:
            process = context.Process(target=_serve, args=(pickle.dumps(self._work), self._idle, theirs), daemon=True)
            process.start()
        return process, ours, ThreadPoolExecutor(1, thread_name_prefix="review")


def _lower_priority(idle: bool) -> None:
    process = psutil.Process()
    if lowest := getattr(psutil, "IDLE_PRIORITY_CLASS", None):  # Windows
        process.nice(lowest)
        return
    process.nice(max(process.nice(), 19 if idle else _NICENESS))
    if idle and hasattr(os, "SCHED_IDLE"):
        with suppress(OSError):  # Some sandboxes have no scheduling classes.
            os.sched_setscheduler(process.pid, os.SCHED_IDLE, os.sched_param(0))
        # Outside containers Linux may share time between sessions first, so the database would still have to wait.
        with suppress(OSError):
            os.setsid()
            Path("/proc/self/autogroup").write_text("19", encoding="ascii")


def _serve(pickled_work: bytes, idle: bool, pipe: Connection) -> None:
    """The work is unpickled last, so that its imports give way too, and cannot keep an orphan alive."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent()
    _lower_priority(idle)
    work = pickle.loads(pickled_work)
    with suppress(EOFError, ConnectionError):
        while True:
            given = pipe.recv_bytes()
            if hasattr(signal, "setitimer"):
                signal.setitimer(signal.ITIMER_PROF, MOST_CPU_SECONDS)
            pipe.send(work(given))
