"""Care for files that are the user's."""

import os
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """A crash leaves the old content or the new. The caller holds the save folder's lock."""
    draft = path.with_name(f"{path.name}.draft")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def shown(path: Path) -> str:
    """For messages, which people paste into bug reports."""
    home = Path.home()
    return str("~" / path.relative_to(home) if path.is_relative_to(home) else path)
