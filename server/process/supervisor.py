"""Several workers on one port. uvicorn's own supervisor would leave them running when it is killed."""

import logging
import multiprocessing
import os
import shutil
import signal
import socket
import tempfile
import time
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

import psutil
from prometheus_client.multiprocess import mark_process_dead

from server import errors
from server.metrics import FOLDER_VARIABLE
from server.process.logs import start_logging
from server.process.worker import DRAIN_SECONDS, exit_on_signals, work
from server.settings import Settings
from shared_scoring.system.processes import exit_with_parent, stop_tree

_EXIT_SECONDS = 5
_SPAWN = multiprocessing.get_context("spawn")

logger = logging.getLogger(__name__)


def supervise(settings: Settings, listener: socket.socket) -> None:
    """Keep the workers running until a signal's SystemExit, then let them drain."""
    workers: list[BaseProcess] = []
    with tempfile.TemporaryDirectory(prefix="anteproof-metrics-", ignore_cleanup_errors=True) as folder:
        os.environ[FOLDER_VARIABLE] = folder  # The library reads it on import, so it has to be inherited.
        try:
            while True:
                while len(workers) < settings.workers:
                    worker = _SPAWN.Process(target=_child, args=(settings, listener, folder))
                    worker.start()
                    workers.append(worker)
                wait([worker.sentinel for worker in workers], timeout=errors.AFTER_LOSS)
                if dead := [worker for worker in workers if not worker.is_alive()]:
                    for gone in dead:
                        workers.remove(gone)
                        mark_process_dead(gone.pid, folder)  # type: ignore[no-untyped-call]
                    time.sleep(errors.AFTER_LOSS)  # so that workers which cannot start do not spin
                    for gone in dead:
                        logger.warning("worker %s ended with status %s; starting another", gone.pid, gone.exitcode)
        finally:
            listener.close()  # Otherwise new clients would queue for workers that are leaving.
            stop_tree(
                lambda: [psutil.Process(worker.pid) for worker in workers if worker.is_alive()],
                (signal.SIGTERM, DRAIN_SECONDS + _EXIT_SECONDS),
            )


def _child(settings: Settings, listener: socket.socket, folder: str) -> None:
    exit_on_signals()
    start_logging(settings.log_level)
    exit_with_parent(lambda: shutil.rmtree(folder, ignore_errors=True))  # The port is then free for a restart.
    work(settings, listener)
