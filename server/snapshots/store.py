"""Snapshots in the database: which there are, and their files, each deflated once and kept by its hash."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from server.db.pool import Database
from shared_scoring.leaderboard.snapshot import FileHash, SnapshotManifest, transcript_path

_RAW = -15  # a deflate stream with no header, as zip has it
_READ_BYTES = 2**12

_SELECT = "SELECT number, manifest, sha256, size, withdrawn FROM snapshots"
_ADD_FILES = """
    INSERT INTO snapshot_files SELECT * FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bytea[])
    ON CONFLICT DO NOTHING
"""
_ADD_MEMBERS = "INSERT INTO snapshot_members SELECT $1, * FROM unnest($2::bigint[], $3::text[], $4::text[])"
_DROP_UNUSED = """
    DELETE FROM snapshot_files WHERE sha256 = ANY($1) AND NOT EXISTS (SELECT FROM snapshot_members WHERE file = sha256)
"""
_BODY = "SELECT body FROM snapshot_members JOIN snapshot_files ON sha256 = file WHERE snapshot = $1 AND path = $2"


class Snapshot(NamedTuple):
    """A stored snapshot, less its files."""

    number: int
    manifest: SnapshotManifest
    sha256: str  # of its zip as it is now
    size: int
    withdrawn: Sequence[str] = ()  # runs' ids


class DeflatedFile(NamedTuple):
    """A file as a zip holds it. The hash, the size and the CRC are those of its content."""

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
        self._compressor = zlib.compressobj(wbits=_RAW)
        self._digest = hashlib.sha256()
        self._body = bytearray()
        self._size = self._crc = 0

    def write(self, part: bytes) -> None:
        self._body += self._compressor.compress(part)
        self._digest.update(part)
        self._size += len(part)
        self._crc = zlib.crc32(part, self._crc)

    def finish(self) -> DeflatedFile:
        self._body += self._compressor.flush()
        return DeflatedFile(self._digest.hexdigest(), self._size, self._crc, bytes(self._body))


def deflated(content: bytes) -> DeflatedFile:
    deflater = Deflater()
    deflater.write(content)
    return deflater.finish()


def inflated(body: bytes) -> bytes:
    return zlib.decompress(body, _RAW)


def inflated_lines(body: bytes) -> Iterator[bytes]:
    """Yield a deflated file's lines, without inflating all of it at once."""
    decompressor, rest = zlib.decompressobj(_RAW), b""
    for start in range(0, len(body), _READ_BYTES):
        *lines, rest = (rest + decompressor.decompress(body[start : start + _READ_BYTES])).split(b"\n")
        yield from lines


async def every(database: Database) -> list[Snapshot]:
    """Return all snapshots, newest first."""
    return await _found(database, "ORDER BY number DESC")


async def named(database: Database, name: str) -> Snapshot | None:
    """Return the snapshot of this name, in any case."""
    return next(iter(await _found(database, "WHERE lower(name) = lower($1)", name)), None)


async def holding(database: Database, run_id: str) -> list[Snapshot]:
    """Return the snapshots that hold a run's transcript, oldest first."""
    where = "WHERE number IN (SELECT snapshot FROM snapshot_members WHERE path = $1) ORDER BY number"
    return await _found(database, where, transcript_path(run_id))


async def latest_name(database: Database) -> str | None:
    found = await database.fetch("SELECT name FROM snapshots ORDER BY number DESC LIMIT 1")
    return str(found[0][0]) if found else None


async def _found(database: Database, clauses: str, *arguments: object) -> list[Snapshot]:
    return [
        Snapshot(number, msgspec.json.decode(manifest, type=SnapshotManifest), *rest)
        for number, manifest, *rest in await database.fetch(f"{_SELECT} {clauses}", *arguments)
    ]


async def add_members(database: Database, snapshot: int, members: Sequence[tuple[int, str, DeflatedFile]]) -> None:
    """Put files in a snapshot. Each member is its place, its path and its file."""
    places, paths, files = zip(*members, strict=True)
    await database.fetch(_ADD_FILES, *zip(*files, strict=True))
    await database.fetch(_ADD_MEMBERS, snapshot, places, paths, [file.sha256 for file in files])


async def remove_members(database: Database, snapshot: int, paths: Iterable[str]) -> None:
    """Take files out of a snapshot, and delete those that no other holds."""
    query = "DELETE FROM snapshot_members WHERE snapshot = $1 AND path = ANY($2) RETURNING file"
    await database.fetch(_DROP_UNUSED, [row[0] for row in await database.fetch(query, snapshot, list(paths))])


async def body_of(database: Database, snapshot: int, path: str) -> bytes:
    """Return one of a snapshot's files, still deflated."""
    return bytes((await database.fetch(_BODY, snapshot, path))[0][0])
