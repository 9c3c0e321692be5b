"""Stopping the processes of one launch, and no others, perhaps long after whoever launched them has died."""

import os
import signal
import sys
from contextlib import suppress

import psutil
from msgspec import Struct

from shared_scoring.system.processes import stop_tree

LAUNCH_VARIABLE = "ANTEPROOF_LAUNCH"


class Launch(Struct):
    """Process ids are reused, so an id alone proves nothing."""

    token: str  # the value of LAUNCH_VARIABLE, which every process of the launch inherits
    program: str  # the game's file name
    pid: int | None = None
    created: float | None = None
    port: int | None = None


def stop_launch(launch: Launch, grace: float) -> None:
    """Stop a launch's processes. Each is asked, since a launcher does not pass the signal on to the game."""
    stop_tree(lambda: _members(launch), (signal.SIGTERM, 0), (signal.SIGTERM, grace))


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
