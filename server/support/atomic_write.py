"""Replacing a file in one step. A reader, or a crash, finds the old content or all of the new."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


@contextmanager
def atomic_write(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """A private file is its owner's alone. Any other keeps the permissions that it had."""
    path = path.resolve()
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    draft.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        with draft.open("wb") as file:
            if not private and path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    with suppress(OSError):  # Not every system can sync a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
