"""A snapshot's files: deflated once, and kept by their hash."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from server.db.pool import Database
from shared_scoring.leaderboard.snapshot import FileHash

_RAW = -15  # a deflate stream with no header, as zip has it
_READ_BYTES = 2**12

_ADD_FILES = """
    INSERT INTO snapshot_files SELECT * FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bytea[])
    ON CONFLICT DO NOTHING
"""
_ADD_MEMBERS = "INSERT INTO snapshot_members SELECT $1, * FROM unnest($2::bigint[], $3::text[], $4::text[])"
_DROP_UNUSED = """
    DELETE FROM snapshot_files WHERE sha256 = ANY($1) AND NOT EXISTS (SELECT FROM snapshot_members WHERE file = sha256)
"""
_BODY = "SELECT body FROM snapshot_members JOIN snapshot_files ON sha256 = file WHERE snapshot = $1 AND path = $2"


class DeflatedFile(NamedTuple):
    sha256: str
    size: int
    crc: int
    body: bytes

    @property
    def hash(self) -> FileHash:
        return FileHash(sha256=self.sha256, size=self.size)


class Deflater:
    """Takes a file in parts, and keeps only its deflated form."""

    def __init__(self) -> None:
        self._packer = zlib.compressobj(wbits=_RAW)
        self._digest = hashlib.sha256()
        self._body = bytearray()
        self._size = self._crc = 0

    def write(self, part: bytes) -> None:
        self._body += self._packer.compress(part)
        self._digest.update(part)
        self._size += len(part)
        self._crc = zlib.crc32(part, self._crc)

    def finish(self) -> DeflatedFile:
        self._body += self._packer.flush()
        return DeflatedFile(self._digest.hexdigest(), self._size, self._crc, bytes(self._body))


def deflated(content: bytes) -> DeflatedFile:
    deflater = Deflater()
    deflater.write(content)
    return deflater.finish()


def inflated(body: bytes) -> bytes:
    return zlib.decompress(body, _RAW)


def inflated_lines(body: bytes) -> Iterator[bytes]:
    unpacker, rest = zlib.decompressobj(_RAW), b""
    for start in range(0, len(body), _READ_BYTES):
        *lines, rest = (rest + unpacker.decompress(body[start : start + _READ_BYTES])).split(b"\n")
        yield from lines


async def add(database: Database, snapshot: int, members: Sequence[tuple[int, str, DeflatedFile]]) -> None:
    """Each member is its place, its path and its file."""
    places, paths, files = zip(*members, strict=True)
    await database.fetch(_ADD_FILES, *zip(*files, strict=True))
    await database.fetch(_ADD_MEMBERS, snapshot, places, paths, [file.sha256 for file in files])


async def remove(database: Database, snapshot: int, paths: Iterable[str]) -> None:
    query = "DELETE FROM snapshot_members WHERE snapshot = $1 AND path = ANY($2) RETURNING file"
    await database.fetch(_DROP_UNUSED, [row[0] for row in await database.fetch(query, snapshot, list(paths))])


async def body_of(database: Database, snapshot: int, path: str) -> bytes:
    """Still deflated."""
    return bytes((await database.fetch(_BODY, snapshot, path))[0][0])
