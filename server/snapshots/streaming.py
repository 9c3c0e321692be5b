"""A snapshot's zip, a piece at a time. No connection is held between pieces, and nothing grows with the runs.

The zip's records are written by hand. `zipfile` takes no members that are already deflated, keeps every member in
memory, and may write other bytes in another version of Python. These must never change: people cite their hash.
"""

import struct
from collections.abc import AsyncIterator
from datetime import datetime
from typing import NamedTuple

from server.db.pool import Database
from server.snapshots.store import Snapshot
from shared_scoring.leaderboard.snapshot import CHECKS, MANIFEST, OPEN, RUNS, TABLES

# A transcript's place is that of its line in `RUNS`, from 0.
PLACES = {MANIFEST: -5, TABLES: -4, OPEN: -3, CHECKS: -2, RUNS: -1}
PIECE_BYTES = 2**18
_PAGE = 250

# No row at all means that the zip is no longer the one that was asked for.
_MEMBERS = """
    SELECT page.* FROM snapshots LEFT JOIN LATERAL (
        SELECT place, file, path, crc, octet_length(body), size
        FROM snapshot_members, LATERAL (SELECT * FROM snapshot_files WHERE sha256 = file OFFSET 0) AS stored
        WHERE snapshot = $1 AND place >= $3 AND place < $4
    ) AS page ON true
    WHERE number = $1 AND sha256 = $2 ORDER BY place
"""
_SLICES = """
    SELECT (SELECT substring(body FROM start + 1 FOR $3) FROM snapshot_files WHERE sha256 = file)
    FROM unnest($1::text[], $2::integer[]) WITH ORDINALITY AS slice (file, start, place) ORDER BY place
"""

_FULL_16, _FULL_32 = 0xFFFF, 0xFFFFFFFF  # in a field, each says that ZIP64's record has the value
_PLAIN, _ZIP64 = 20, 45  # the versions that a reader needs
_DEFLATED = 8
_UNIX = 3 << 8
_ORDINARY_FILE = 0o100644 << 16


class ZipMember(NamedTuple):
    path: str  # ASCII
    crc: int
    compressed_size: int
    size: int  # under 4 GiB


class SnapshotChanged(Exception):
    """A purge reached the snapshot while it was being read."""


async def zip_of(database: Database, snapshot: Snapshot) -> AsyncIterator[bytes]:
    """Yield a snapshot's zip."""
    async for _, piece in _placed_pieces(database, snapshot, 0):
        yield piece


async def part_of_zip(database: Database, snapshot: Snapshot, part: range) -> AsyncIterator[bytes]:
    """Yield a range of the bytes of a snapshot's zip."""
    async for end, piece in _placed_pieces(database, snapshot, part.start):
        begin = end - len(piece)
        if end > part.start:
            yield piece[max(0, part.start - begin) : part.stop - begin]
        if end >= part.stop:
            return


async def _placed_pieces(database: Database, snapshot: Snapshot, skip: int) -> AsyncIterator[tuple[int, bytes]]:
    """Yield the zip's pieces, each with the offset of its end. Contents within the first `skip` bytes are not read.

    The members are gone through twice, so that the directory need not be kept.
    """
    at, end = snapshot.manifest.created_at, 0
    async for page in _pages(database, snapshot):
        slices: list[tuple[bytes, str, int]] = []
        held = 0
        for file, member in page:
            for start in range(0, member.compressed_size, PIECE_BYTES):
                size = min(PIECE_BYTES, member.compressed_size - start)
                if held + size > PIECE_BYTES:
                    yield end, await _piece(database, slices)
                    slices, held = [], 0
                header = b"" if start else member_header(member, at)
                end += len(header) + size
                if end > skip:
                    slices.append((header, file, start))
                    held += size
        if slices:
            yield end, await _piece(database, slices)

    members = offset = directory_size = 0
    async for page in _pages(database, snapshot):
        entries = bytearray()
        for _, member in page:
            entries += directory_entry(member, at, offset)
            offset += len(member_header(member, at)) + member.compressed_size
        members += len(page)
        directory_size += len(entries)
        yield end + directory_size, bytes(entries)
    last = directory_end(members, offset, directory_size)
    yield end + directory_size + len(last), last


async def _pages(database: Database, snapshot: Snapshot) -> AsyncIterator[list[tuple[str, ZipMember]]]:
    for start in range(min(PLACES.values()), snapshot.manifest.runs, _PAGE):
        if not (rows := await database.fetch(_MEMBERS, snapshot.number, snapshot.sha256, start, start + _PAGE)):
            raise SnapshotChanged
        if page := [(file, ZipMember(*member)) for _, file, *member in rows if file]:
            yield page


async def _piece(database: Database, slices: list[tuple[bytes, str, int]]) -> bytes:
    headers, files, starts = zip(*slices, strict=True)
    bodies = [row[0] for row in await database.fetch(_SLICES, files, starts, PIECE_BYTES)]
    if None in bodies:
        raise SnapshotChanged
    return b"".join(header + body for header, body in zip(headers, bodies, strict=True))


def member_header(member: ZipMember, at: datetime) -> bytes:
    """Return the record that goes before a member's content."""
    return b"PK\3\4" + _described(member, at, _PLAIN, b"") + member.path.encode()


def directory_entry(member: ZipMember, at: datetime, offset: int) -> bytes:
    """Return the directory's record of the member whose header is at `offset`."""
    extra = struct.pack("<HHQ", 1, 8, offset) if offset >= _FULL_32 else b""
    version = _ZIP64 if extra else _PLAIN
    place = struct.pack("<HHHII", 0, 0, 0, _ORDINARY_FILE, min(offset, _FULL_32))
    head = struct.pack("<4sH", b"PK\1\2", _UNIX | version)
    return head + _described(member, at, version, extra) + place + member.path.encode() + extra


def directory_end(members: int, offset: int, size: int) -> bytes:
    """Return the records that end a zip, whose directory has this offset and size."""
    few = min(members, _FULL_16)
    end = struct.pack("<4sHHHHIIH", b"PK\5\6", 0, 0, few, few, min(size, _FULL_32), min(offset, _FULL_32), 0)
    if members < _FULL_16 and max(offset, size) < _FULL_32:
        return end
    wide = struct.pack("<4sQHHIIQQQQ", b"PK\6\6", 44, _ZIP64, _ZIP64, 0, 0, members, members, size, offset)
    return wide + struct.pack("<4sIQI", b"PK\6\7", 0, offset + size, 1) + end


def _described(member: ZipMember, at: datetime, version: int, extra: bytes) -> bytes:
    time, date = at.hour << 11 | at.minute << 5 | at.second // 2, (at.year - 1980) << 9 | at.month << 5 | at.day
    return struct.pack("<HHHHHIIIHH", version, 0, _DEFLATED, time, date, *member[1:], len(member.path), len(extra))
