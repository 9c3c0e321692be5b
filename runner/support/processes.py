"""Stopping a tree of processes."""

import time
from collections.abc import Collection
from contextlib import suppress

import psutil

_POLL_SECONDS = 0.02


def stop_processes(asked: Collection[psutil.Process], grace: float, others: Collection[psutil.Process] = ()) -> None:
    """Ask some to end, and give them `grace` seconds. Then kill what is left of them and of the others."""
    for end, processes in ((psutil.Process.terminate, asked), (psutil.Process.kill, [*asked, *others])):
        for process in processes:
            with suppress(psutil.Error):
                end(process)
        deadline = time.monotonic() + grace
        while any(map(_is_alive, processes)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)


def _is_alive(process: psutil.Process) -> bool:
    """psutil's `wait_procs` would count a zombie as alive, and take the exit status from its owner."""
    try:
        # The main thread can be a zombie while others, and so the port, live on.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.Error:
        return False
