"""A throwaway board's folder. One that a killed runner left is removed when the next is asked for."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

BOARD = "board"  # the data folder within it

_PREFIX = "anteproof-demo-"
_OWNER = "owner.lock"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    sweep()
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name, FileLock(Path(name, _OWNER)):
        Path(name).chmod(0o711)  # Under root, the database runs as another user.
        yield Path(name)


def sweep() -> None:
    """A folder gets its board only once its owner holds the lock, so one that is just being made is safe."""
    for board in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{BOARD}"):
        folder = board.parent
        with suppress(OSError):
            is_ours = not folder.is_symlink() and (sys.platform == "win32" or folder.stat().st_uid == os.getuid())
            if is_ours and not _is_held(folder / _OWNER) and not is_served(board):
                shutil.rmtree(folder)


def is_served(data_dir: Path) -> bool:
    """Whether a server is using that data folder."""
    return _is_held(data_dir / "server.lock")


def _is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    try:
        with FileLock(lock, timeout=0):
            return False
    except (Timeout, OSError):
        return True
