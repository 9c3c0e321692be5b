"""Care for files that are the user's."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from runner.faults import GameFault


def shown(path: Path) -> str:
    """For messages, which people paste into bug reports."""
    home = Path.home()
    return str("~" / path.relative_to(home) if path.is_relative_to(home) else path)


@contextmanager
def file_errors(task: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = f": {shown(Path(error.filename))}" if error.filename else ""
        raise GameFault(f"Cannot {task}: {error.strerror or type(error).__name__}{place}.") from None
