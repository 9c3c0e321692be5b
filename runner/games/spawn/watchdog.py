"""A child process that releases the runner's lease if the runner cannot: after `kill -9`, or a second Ctrl-C."""

import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from runner.games.spawn.launch import keyless_environment, start_detached
from runner.games.spawn.leases import Lease

_IMPORT_ROOT = Path(__file__).parents[3]


@contextmanager
def watched(lease: Lease) -> Iterator[None]:
    """Run a watchdog for the length of the block. It wakes when its input closes, as leaving the block does too."""
    command = [sys.executable, "-m", __name__, str(lease.save_folder), str(lease.grace), lease.name]
    with start_detached(command, _IMPORT_ROOT, keyless_environment(), stdin=subprocess.PIPE):
        yield


def _watch(save_folder: str, grace: str, name: str) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a service manager sends it to the runner's children too
    sys.stdin.buffer.read()
    Lease(Path(save_folder), float(grace), name).release_after_holder()


if __name__ == "__main__":
    _watch(*sys.argv[1:])
