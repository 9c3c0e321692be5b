"""Ending processes, so that none is left behind."""

import multiprocessing
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

_KILL_SECONDS = 10


def stop_tree(find: Callable[[], list[psutil.Process]], *requests: tuple[int, float]) -> None:
    """Send each signal and wait up to its seconds, then kill. The first leaves children for their parent to stop."""
    for step, (how, seconds) in enumerate([*requests, (None, _KILL_SECONDS)]):
        processes = find()
        pids = {process.pid for process in processes}
        for process in processes:
            with suppress(psutil.Error):
                if how is None:
                    process.kill()
                elif step or process.ppid() not in pids:
                    process.send_signal(how)
        deadline = time.monotonic() + seconds
        while any(map(is_alive, processes)) and time.monotonic() < deadline:
            time.sleep(0.01)


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def exit_with_parent(clean_up: Callable[[], object] = lambda: None) -> None:
    """Have this child of `multiprocessing` leave as soon as its parent ends, even by a kill."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            clean_up()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()
