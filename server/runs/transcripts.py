"""A run's stored bytes. A run that is purged and sent again has its old id but a new number."""

import io
import sys
from collections.abc import Iterator

from server.db.pool import Database

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_LEVEL = 3  # Level 6 is a sixth smaller, and takes three times as long.


def pack(body: bytes) -> bytes:
    return zstd.compress(body, level=_LEVEL)


def unpack(packed: bytes) -> bytes:
    """The bytes that were submitted."""
    return zstd.decompress(packed)


def unpacked_pieces(packed: bytes, size: int) -> Iterator[bytes]:
    with zstd.ZstdFile(io.BytesIO(packed)) as file:
        while piece := file.read(size):
            yield piece


async def number_of(database: Database, run_id: str) -> int | None:
    found = await database.fetch("SELECT number FROM shown_runs WHERE id = $1", run_id)
    return int(found[0]["number"]) if found else None


async def packed(database: Database, number: int) -> bytes | None:
    found = await database.fetch("SELECT body FROM transcripts WHERE run = $1", number)
    return bytes(found[0]["body"]) if found else None
