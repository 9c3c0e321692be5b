"""Stopping the processes of one launch, and no others, perhaps long after whoever launched them has died."""

import os
import sys
import time
from contextlib import suppress

import psutil
from msgspec import Struct

LAUNCH_VARIABLE = "ANTEPROOF_LAUNCH"

_POLL_SECONDS = 0.02


class Launch(Struct):
    """Process ids are reused, so an id alone proves nothing."""

    token: str  # the value of LAUNCH_VARIABLE, which every process of the launch inherits
    program: str  # the game's file name
    pid: int | None = None
    created: float | None = None
    port: int | None = None


def stop_launch(launch: Launch, grace: float) -> None:
    for end in (psutil.Process.terminate, psutil.Process.kill):
        processes = _members(launch)
        for process in processes:
            with suppress(psutil.Error):
                end(process)
        if survivors := _outlasting(processes, grace):
            for process in survivors:  # their parent may be gone, so that they would not be found again
                with suppress(psutil.Error):
                    process.kill()
            _outlasting(survivors, grace)


def _members(launch: Launch) -> set[psutil.Process]:
    found: set[psutil.Process] = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if _belongs(process := psutil.Process(pid), launch):
                found.add(process)
                found.update(process.children(recursive=True))
    return found


def _belongs(process: psutil.Process, launch: Launch) -> bool:
    if process.pid == launch.pid and process.create_time() == launch.created:
        return True
    # An orphan stays in the launch's session, except under Wine, where only its name gives it away.
    in_session = sys.platform != "win32" and os.getsid(process.pid) == launch.pid
    suspect = in_session or process.name() == launch.program
    return suspect and process.environ().get(LAUNCH_VARIABLE) == launch.token


def _outlasting(processes: set[psutil.Process], seconds: float) -> set[psutil.Process]:
    """psutil's `wait_procs` would count a zombie as alive, and take the exit status from its owner."""
    deadline = time.monotonic() + seconds
    while (processes := set(filter(_is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return processes


def _is_alive(process: psutil.Process) -> bool:
    try:
        if not process.is_running():
            return False
        # The main thread can be a zombie while others, and so the port, live on.
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.Error:
        return False
