"""Replacing a file in one step."""

import os
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """A crash leaves the old content or the new. The caller holds a lock, since the draft's name is fixed."""
    draft = path.with_name(f"{path.name}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
