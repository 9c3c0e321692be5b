"""Compressing and reading a run's stored bytes. A run that is purged and sent again has its old id but a new number."""

import io
import sys
from collections.abc import Iterator

from server.db.pool import Database

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_LEVEL = 3  # Level 6 is a sixth smaller, and takes three times as long.


def compress(body: bytes) -> bytes:
    """Compress bytes for the database."""
    return zstd.compress(body, level=_LEVEL)


def decompress(stored: bytes) -> bytes:
    """Undo `compress`. There is no limit on size, since the board itself wrote the bytes."""
    return zstd.decompress(stored)


def decompressed_pieces(stored: bytes, size: int) -> Iterator[bytes]:
    """Undo `compress`, `size` bytes at a time."""
    with zstd.ZstdFile(io.BytesIO(stored)) as file:
        while piece := file.read(size):
            yield piece


async def number_of(database: Database, run_id: str) -> int | None:
    """Return the number of a run that the public may see."""
    found = await database.fetch("SELECT number FROM shown_runs WHERE id = $1", run_id)
    return int(found[0]["number"]) if found else None


async def compressed(database: Database, number: int) -> bytes | None:
    """Return a run's transcript as it is stored, or None if it has been purged."""
    found = await database.fetch("SELECT body FROM transcripts WHERE run = $1", number)
    return bytes(found[0]["body"]) if found else None
