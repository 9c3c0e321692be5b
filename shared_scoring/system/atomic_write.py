"""Replacing a file in one step. A crash leaves the old content or the new, and on return the new is on the disk."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

# Windows cannot open a folder, and some network drives cannot sync one.
_NO_FOLDER_SYNC = (errno.EACCES, errno.EBADF, errno.EINVAL, errno.ENOTSUP)


def atomic_write(path: Path, content: bytes, *, private: bool = False) -> None:
    """Replace a file's content in one step, as `atomic_file` does."""
    with atomic_file(path, private=private) as file:
        file.write(content)


@contextmanager
def atomic_file(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Open a draft that replaces the file when the block ends. If the block raises, nothing changes.

    A private file is its owner's alone, and any other keeps its permissions. A symbolic link stays, and its target
    is replaced.
    """
    path, mode = Path(os.path.realpath(path)), 0o600 if private else 0o666
    draft = path.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if not private:
                with suppress(FileNotFoundError, PermissionError):  # some drives have no modes
                    shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    _sync_folder(path.parent)


def _sync_folder(folder: Path) -> None:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _NO_FOLDER_SYNC:
            raise
