"""Several workers on one port. uvicorn's own supervisor would leave them running when it is killed."""

import logging
import multiprocessing
import os
import shutil
import socket
import tempfile
import threading
import time
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from prometheus_client.multiprocess import mark_process_dead

from server.board import Settings
from server.metrics import FOLDER_VARIABLE
from server.process.logs import start_logging
from server.process.worker import DRAIN_SECONDS, exit_on_signals, work

_PAUSE_SECONDS = 1  # so that workers which cannot start do not spin
_EXIT_SECONDS = 5

logger = logging.getLogger(__name__)


def supervise(count: int, settings: Settings, listener: socket.socket) -> None:
    """Keep `count` workers running until a signal's SystemExit, then let them drain."""
    workers: list[BaseProcess] = []
    with tempfile.TemporaryDirectory(prefix="anteproof-metrics-", ignore_cleanup_errors=True) as folder:
        os.environ[FOLDER_VARIABLE] = folder  # The library reads it on import, so it has to be inherited.
        try:
            while True:
                while len(workers) < count:
                    worker = multiprocessing.get_context("spawn").Process(target=_child, args=(settings, listener))
                    worker.start()
                    workers.append(worker)
                wait([worker.sentinel for worker in workers], timeout=_PAUSE_SECONDS)
                if dead := [worker for worker in workers if not worker.is_alive()]:
                    for gone in dead:
                        workers.remove(gone)
                        mark_process_dead(gone.pid, folder)  # type: ignore[no-untyped-call]
                    time.sleep(_PAUSE_SECONDS)
                    for gone in dead:
                        logger.warning("worker %s ended with status %s; starting another", gone.pid, gone.exitcode)
        finally:
            listener.close()  # Otherwise new clients would queue for workers that are leaving.
            _stop(workers)


def _stop(workers: list[BaseProcess]) -> None:
    for worker in workers:
        worker.terminate()
    deadline = time.monotonic() + DRAIN_SECONDS + _EXIT_SECONDS
    for worker in workers:
        worker.join(max(0, deadline - time.monotonic()))
        worker.kill()
        worker.join()


def _child(settings: Settings, listener: socket.socket) -> None:
    exit_on_signals()
    start_logging()
    threading.Thread(target=_follow_parent, daemon=True).start()
    work(settings, listener)


def _follow_parent() -> None:
    """Leave at once, so that the port is free for whatever restarts the board."""
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(os.environ[FOLDER_VARIABLE], ignore_errors=True)
        os._exit(1)
