"""Clearing away what a killed server or a killed PostgreSQL left behind."""

import hashlib
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from shared_scoring.system.processes import is_alive, stop_tree


def cluster_name(data_dir: Path) -> str:
    """The name that every PostgreSQL process of this folder shows in its title. A copy of the folder has another."""
    found = data_dir.stat()
    return "anteproof-" + hashlib.sha256(f"{found.st_dev}:{found.st_ino}".encode()).hexdigest()[:16]


def processes_of(name: str) -> list[psutil.Process]:
    """The cluster's living processes. Titles can be read where another user's working folder cannot."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.name().startswith("postgres"):
                title = " ".join(process.cmdline())
                if f"cluster_name={name}" in title or title.startswith(f"postgres: {name}:"):
                    found.append(process)
    return found


def end_processes(name: str) -> None:
    """End the cluster's processes: by a fast shutdown, else an immediate one, else by force. No commit is lost."""
    requests = [] if sys.platform == "win32" else [(signal.SIGINT, 10), (signal.SIGQUIT, 3)]
    stop_tree(lambda: processes_of(name), *requests)


def remove_stale_lock(cluster: Path) -> None:
    """PostgreSQL would take a zombie, or a new process with the old number, for the lock's owner."""
    lock = cluster / "postmaster.pid"
    with suppress(OSError, ValueError, psutil.Error):
        pid, _, started, *_ = lock.read_bytes().splitlines()
        owner = psutil.Process(int(pid))
        if is_alive(owner) and owner.name().startswith("postgres") and abs(owner.create_time() - int(started)) < 5:
            return  # Someone started it by hand. Ours will refuse to start, and say so.
    lock.unlink(missing_ok=True)
