"""Ending processes, so that none is left behind."""

import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

import psutil

_KILL_SECONDS = 10


def stop_tree(find: Callable[[], Iterable[psutil.Process]], *requests: tuple[int, float]) -> None:
    """Stop the processes that `find` lists: send each signal and wait up to its seconds, then kill what is left.

    The first signal spares children, which their parent is to stop. `find` is asked anew at each step, so it can
    list processes that were started meanwhile.
    """
    known: set[psutil.Process] = set()
    for step, (how, seconds) in enumerate([*requests, (None, _KILL_SECONDS)]):
        known.update(find())
        pids, signalled = {process.pid for process in known}, []
        for process in known:
            with suppress(psutil.Error):
                if how is None:
                    process.kill()
                elif step or process.ppid() not in pids:
                    process.send_signal(how)
                else:
                    continue
                signalled.append(process)
        deadline = time.monotonic() + seconds
        while any(map(is_alive, signalled)) and time.monotonic() < deadline:
            time.sleep(0.01)


def is_alive(process: psutil.Process) -> bool:
    """Say whether a process still runs. psutil's `wait_procs` counts a zombie as alive, and takes its exit status."""
    try:
        # The main thread can be a zombie while others, and so the port, live on.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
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
